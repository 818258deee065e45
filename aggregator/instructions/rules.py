"""Reads the rules in a project's instruction files, each with its tracker comments."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from aggregator import markdown
from aggregator.analysis.likeness.words import terms
from aggregator.instructions.agents import CLAUDE, GEMINI, IMPORT_HOPS, find_files, with_imports
from aggregator.instructions.folder import Folder
from aggregator.instructions.source import Source
from aggregator.instructions.trackers import read_tracker
from aggregator.lessons.values import prose
from aggregator.model import Entry, Rule, Tracker, silent
from aggregator.text import printable

MAX_RULES = 20_000
RULE_KINDS = ("item", "row", "paragraph", "quote", "fence")
_LONGEST_RULE, _LONGEST_HEADING = 2_000, 200
_LINES_IN_A_PART = 4
_MOST_PARTS = 50
_MOST_PLACES = 2_000
_NAMES_IN_ANY_FOLDER = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")
_IMPORT_HOPS_BY_NAME = {"CLAUDE.md": IMPORT_HOPS[CLAUDE], "GEMINI.md": IMPORT_HOPS[GEMINI]}
_MARKDOWN_FILE = re.compile(r"[\w./-]{1,200}\.mdc?\b")
_SENTENCE_ENDS = tuple(".!?。！？；")


def read_rules(root: Path, entries: Iterable[Entry] = (), log: Callable[[str], None] = silent) -> tuple[Rule, ...]:
    """Every rule in the root's instruction files, and in those that the entries lead to, by path and line.

    `log` is told of each file that is skipped.
    """
    folder = Folder(root, log)
    entries = list(entries)
    paths = {file.path for file in find_files(folder)}
    for name in ("TOOLS.md", *_promoted_to(entries), *_files_near(root, entries)):
        hops = _IMPORT_HOPS_BY_NAME.get(name.rpartition("/")[2], 0)
        paths.update(path for path, _ in with_imports(folder, name, hops))
    # A log that an instruction file imports is still a log: a lesson is not its own rule.
    paths -= {folder.real_path(path) for path in {entry.path for entry in entries}}
    rules: list[Rule] = []
    for path in sorted(paths):
        if source := folder.source(path):
            rules += islice(rules_in(source, printable(path)), MAX_RULES + 1)
        if len(rules) > MAX_RULES:
            log(f"the rules from {rules[MAX_RULES].location} on were not read: the limit is {MAX_RULES:,} rules")
            break
    return tuple(rules[:MAX_RULES])


def _promoted_to(entries: Sequence[Entry]) -> list[str]:
    """The files of the project that entries say they were promoted to."""
    names = {name for entry in entries if entry.handoff for name in _MARKDOWN_FILE.findall(entry.handoff)}
    return sorted(name for name in names if not name.startswith(("/", "..")))[:_MOST_PLACES]


def _files_near(root: Path, entries: Sequence[Entry]) -> list[str]:
    """The files that agents look for in the folders above a log or a related file."""
    logs = sorted({entry.path.rpartition("/")[0] for entry in entries})
    related = sorted({file.rpartition("/")[0] for entry in entries for file in entry.files})
    named = _with_parents([*logs, *related][:_MOST_PLACES])[:_MOST_PLACES]
    folders = [folder for folder in named if os.path.isdir(root / folder)]  # noqa: PTH112 (a name may be too long)
    return [f"{folder}/{name}" for folder in folders for name in _NAMES_IN_ANY_FOLDER]


def _with_parents(folders: Sequence[str]) -> list[PurePosixPath]:
    """These folders and those above them, once each, short of the root. One outside the root is left out."""
    found: dict[PurePosixPath, None] = {}
    for path in map(PurePosixPath, folders):
        if not path.is_absolute() and ".." not in path.parts:
            found.update(dict.fromkeys([path, *path.parents][:-1]))
    return list(found)


def rules_in(source: Source, path: str) -> Iterator[Rule]:
    """The rules of one file, in order."""
    document = source.document
    headings = {heading.at: heading.text for heading in document.headings}
    comments = _TrackerComments(document)
    heading = ""
    for block in source.blocks:
        if block.kind == "heading":
            (heading,) = prose((headings[block.start], _LONGEST_HEADING))
        elif block.kind in RULE_KINDS:
            texts = islice(_texts(document, block), MAX_RULES + 1)
            parts = [Rule(path, at + 1, text, heading) for at, text in texts if text]
            if parts:
                yield from _with_trackers(parts, comments.of(block, parts[0].text))


def _texts(document: markdown.Document, block: markdown.Block) -> Iterator[tuple[int, str]]:
    """The first line and the text of each rule in a block."""
    for start, end in _parts(document.lines, block):
        lines = document.lines[start:end]
        if block.kind == "row":
            text = " | ".join(filter(None, markdown.cells(lines[0])))
        elif block.kind == "item":
            text = "\n".join(markdown.item_lines(lines))
        else:
            text = "\n".join(lines)
        yield start, prose((text.strip(), _LONGEST_RULE))[0]


def _parts(lines: list[str], block: markdown.Block) -> Iterator[tuple[int, int]]:
    """A block is one rule, but for code, which is cut at blank lines, and long runs of prose, cut after sentences."""
    start = block.start
    is_long = block.kind in ("paragraph", "quote") and block.end - block.start > _LINES_IN_A_PART
    for at in range(block.start, block.end):
        line = lines[at].strip()
        if block.kind == "fence" and not line:
            yield start, at
            start = at + 1
        elif is_long and line.endswith(_SENTENCE_ENDS):
            yield start, at + 1
            start = at + 1
    yield start, block.end


def _with_trackers(parts: list[Rule], trackers: Sequence[Tracker]) -> list[Rule]:
    """A comment cannot stand inside a block, so it goes to the part that has most of its key's words."""
    if not trackers:
        return parts
    words = [set(terms(part.text)) for part in parts[:_MOST_PARTS]]
    by_part = defaultdict(list)
    for tracker in trackers:
        key_words = set(terms(tracker.key))
        shared = [len(key_words & each) for each in words]
        by_part[shared.index(max(shared))].append(tracker)
    return [replace(part, trackers=tuple(by_part[index])) for index, part in enumerate(parts)]


class _TrackerComments:
    """The tracker comments of a document, and the blocks that they belong to."""

    def __init__(self, document: markdown.Document) -> None:
        self.document = document
        self.by_line: dict[int, list[Tracker]] = defaultdict(list)  # by the line on which the comment ends
        for comment in document.comments:
            if tracker := read_tracker(comment.text):
                self.by_line[comment.end - 1].append(tracker)

    def of(self, block: markdown.Block, text: str) -> list[Tracker]:
        """The comments directly above a block, and those among its own text."""
        if not self.by_line:
            return []
        inside = [tracker for at in range(block.start, block.end) for tracker in self.by_line.get(at, ())]
        above = self._ending_at(block.start - 1)
        if not above and block.start and not self.document.source[block.start - 1].strip():
            # A formatter puts a blank line under a comment, but so does deleting its rule. The key's words decide.
            apart = self._ending_at(block.start - 2)
            words = set(terms(text)) if apart else set()
            above = [tracker for tracker in apart if not words.isdisjoint(terms(tracker.key))]
        return above + inside

    def _ending_at(self, last: int) -> list[Tracker]:
        """The trackers in the run of lines up to `last` that hold comments and nothing else."""
        first = last + 1
        while first > self.document.body_start and self._is_comment(first - 1):
            first -= 1
        return [tracker for at in range(first, last + 1) for tracker in self.by_line.get(at, ())]

    def _is_comment(self, at: int) -> bool:
        return not self.document.lines[at].strip() and self.document.source[at].rstrip().endswith("-->")
