"""Reads the rules in a project's instruction files, each with its tracker comments."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from aggregator import markdown
from aggregator.instructions.agents import CLAUDE, GEMINI, IMPORT_HOPS, find_files, with_imports
from aggregator.instructions.folder import Folder
from aggregator.instructions.generators import find_builds
from aggregator.instructions.source import Source
from aggregator.instructions.tracking import Placed, with_trackers
from aggregator.lessons.values import prose
from aggregator.model import Entry, Rule, silent
from aggregator.prose.opposites import lists_the_forbidden
from aggregator.text import printable

MAX_RULES = 20_000
RETIRED_FILE = ".learning-aggregator/retired.md"
_RULE_KINDS = ("item", "row", "paragraph", "quote", "fence")
_LONGEST_RULE, _LONGEST_HEADING = 2_000, 200
_LINES_IN_A_PART = 4
_MOST_PLACES = 2_000
_NAMES_IN_ANY_FOLDER = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")
_IMPORT_HOPS_BY_NAME = {"CLAUDE.md": IMPORT_HOPS[CLAUDE], "GEMINI.md": IMPORT_HOPS[GEMINI]}
_LOOP_LOG = "progress.txt"
_MARKDOWN_FILE = re.compile(r"[\w./-]{1,200}\.mdc?\b")
_SENTENCE_ENDS = tuple(".!?。！？；")


def read_rules(
    root: Path, entries: Iterable[Entry] = (), log: Callable[[str], None] = silent, into: Sequence[str] = ()
) -> tuple[Rule, ...]:
    """Every rule in the root's instruction files, in those that the entries lead to and in `into`, by path and line.

    `log` is told of each file that is skipped.
    """
    folder = Folder(root, log)
    entries = list(entries)
    paths = {file.path for file in find_files(folder)}
    # Below the root, the file beside a loop's log is the loop's prompt. Its steps are no rules for the project.
    loops = {entry.path.removesuffix(_LOOP_LOG) for entry in entries if entry.path.endswith(f"/{_LOOP_LOG}")}
    prompts = {loop + name for loop in loops for name in _NAMES_IN_ANY_FOLDER if _LOOP_LOG in folder.text(loop + name)}
    prompts -= {*paths, *into}
    paths.update(path for build in find_builds(folder, sorted(paths)) for path in build.sources)
    for name in ("TOOLS.md", *into, *_promoted_to(entries), *_files_near(root, entries)):
        hops = _IMPORT_HOPS_BY_NAME.get(name.rpartition("/")[2], 0)
        paths.update(path for path, _ in with_imports(folder, name, hops))
    # A log that an instruction file imports is still a log: a lesson is not its own rule.
    paths -= {folder.real_path(path) for path in {entry.path for entry in entries}}
    rules: list[Rule] = []
    for path in sorted(paths):
        if source := folder.source(path):
            rules += [rule for rule in rules_in(source, printable(path)) if rule.trackers or path not in prompts]
        if len(rules) > MAX_RULES:
            log(f"the rules from {rules[MAX_RULES].location} on were not read: the limit is {MAX_RULES:,} rules")
            break
    return (*rules[:MAX_RULES], *_retired(folder))


def _retired(folder: Folder) -> list[Rule]:
    """The tracker comments of the rules that were retired, with no text, since no agent reads them."""
    path = folder.real_path(RETIRED_FILE)
    source = path and folder.source(path)
    rules = rules_in(source, RETIRED_FILE) if source else []
    return [replace(rule, text="") for rule in rules if rule.trackers]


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


def rules_in(source: Source, path: str) -> list[Rule]:
    """The rules of one file, in order. A tracker comment that has lost its rule is one too, with no text."""
    return [placed.rule for placed in placed_rules(source, path)]


def placed_rules(source: Source, path: str) -> list[Placed]:
    """The rules of one file, in order, each with its lines."""
    document = source.document
    headings = {heading.at: heading.text for heading in document.headings}
    found: list[Placed] = []
    heading = lead_in = ""
    for block in source.blocks:
        if block.kind != "item":
            last_line = document.lines[block.end - 1]
            lead_in = f": {last_line.strip()}" if block.kind == "paragraph" and lists_the_forbidden(last_line) else ""
        if block.kind == "heading":
            (heading,) = prose((headings[block.start], _LONGEST_HEADING))
        elif block.kind in _RULE_KINDS:
            texts = islice(_texts(document, block), max(MAX_RULES + 1 - len(found), 0))
            above = heading + lead_in if block.kind == "item" else heading
            found += [Placed(Rule(path, at + 1, text, above), block, end) for at, end, text in texts if text]
    return with_trackers(source, path, found)


def _texts(document: markdown.Document, block: markdown.Block) -> Iterator[tuple[int, int, str]]:
    """The first line, the end and the text of each rule in a block."""
    for start, end in _parts(document.lines, block):
        lines = document.lines[start:end]
        if block.kind == "row":
            text = " | ".join(filter(None, markdown.cells(lines[0])))
        elif block.kind == "item":
            text = "\n".join(markdown.item_lines(lines))
        else:
            text = "\n".join(lines)
        yield start, end, prose((text.strip(), _LONGEST_RULE))[0]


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
