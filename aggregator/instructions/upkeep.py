"""What wants tidying in the instruction files. That a rule's mistake has not been seen lately is no reason."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path, PurePosixPath

from aggregator import git
from aggregator.analysis.existing_rules import is_an_order, is_learned, without_why
from aggregator.instructions.agents import ADVISED_LINES, CODEX, InstructionFile, codex_bytes, find_files
from aggregator.instructions.fingerprints import wording
from aggregator.instructions.folder import Folder
from aggregator.instructions.generators import find_builds
from aggregator.instructions.ignoring import ignored
from aggregator.instructions.paths import MAX_PATHS, needed_paths
from aggregator.model import Rule, Upkeep, silent
from aggregator.prose.opposites import are_opposite, as_meant, sides
from aggregator.text import printable

_NEAR = 0.9  # of a limit
_WORDS_OF_A_SENTENCE = 8
_PART_OF_A_WHOLE = re.compile(r"\s|\||[-*+] \[.\]")  # nested, a row or a checkbox
# What terms leave out, and may be all that two rules differ in.
_EXACT = re.compile(r"`[^`]+`|\d+|\b(?:[b-z]|only|or|if|unless|on|off|over|under|more|may|up|down|out)\b|[<>=+#]")
_MOST_OF_A_KIND = 50


def find_upkeep(root: Path, rules: Sequence[Rule], with_history: bool) -> tuple[Upkeep, ...]:
    """The rules whose path git shows to be deleted, those that stand twice, and the files that are near a limit."""
    if not rules:
        return ()
    folder = Folder(root, silent)
    files = find_files(folder)
    built = {path for build in find_builds(folder, [file.path for file in files]) for path in build.outputs}
    own = _removable(folder, [rule for rule in rules if rule.text and rule.path not in built])
    found = list(_with_deleted_paths(folder, own))[:_MOST_OF_A_KIND] if with_history else []
    named = {each.location for each in found}
    whole = {rule: line for rule, line in own.items() if _stands_alone(rule, line)}
    found += [each for each in _twice(whole, files) if each.location not in named][:_MOST_OF_A_KIND]
    return (*found, *_near_limits(folder, files))


def _removable(folder: Folder, rules: Sequence[Rule]) -> dict[Rule, str]:
    """The first line of each rule that is neither code, which may be an example, nor rewritten by a tool."""
    lines: dict[tuple[str, int], str] = {}
    for path in {rule.path for rule in rules}:
        if source := folder.source(path):
            prose = (at for block in source.blocks if block.kind != "fence" for at in range(block.start, block.end))
            lines |= {(path, at + 1): source.document.lines[at] for at in prose if not source.is_generated(at)}
    return {rule: lines[rule.path, rule.line] for rule in rules if (rule.path, rule.line) in lines}


def _with_deleted_paths(folder: Folder, rules: Iterable[Rule]) -> Iterator[Upkeep]:
    """A path may be written from the root or from the rule's own folder. One that never existed may be an example."""
    absent: dict[tuple[Rule, str], set[str]] = {}
    partly_true: set[Rule] = set()
    for rule in rules:
        for path in needed_paths(without_why(rule.text), of_a_rule=True):
            places = {os.path.normpath(place) for place in (path, PurePosixPath(rule.path).parent / path)}
            if len(absent) >= MAX_PATHS:
                break
            if any(os.path.lexists(folder.root / place) for place in places):
                partly_true.add(rule)
            else:
                absent[rule, path] = places
    deleted = _deleted(folder.root, {place for places in absent.values() for place in places})
    by_rule = defaultdict(list)
    for (rule, path), places in absent.items():
        if places & deleted:
            by_rule[rule].append(path)
    for rule, paths in by_rule.items():
        were = "was" if len(paths) == 1 else "were"
        message = f"The rule names {' and '.join(paths[:3])}, which {were} deleted or moved. Correct it"
        if rule in partly_true:
            yield Upkeep("deleted-path", rule.path, rule.line, f"{message}, since it also names what is still there.")
        else:
            yield Upkeep("deleted-path", rule.path, rule.line, f"{message}, or retire it.", rule.text)


def _deleted(root: Path, absent: Collection[str]) -> set[str]:
    """Those of these absent files and folders that the branch once had, and that are no product of a build today."""
    if not absent:
        return set()
    options = ("--format=", "--name-only", "--relative", "--no-renames", "--no-show-signature", "--diff-filter=A", "-z")
    try:
        added = git.run(root, "--literal-pathspecs", "log", *options, "--full-history", "HEAD", "--", *sorted(absent))
        index = git.run(root, "-c", "core.fsmonitor=false", "ls-files", "-t", "-z") if added else b""
    except git.GitError:
        return set()
    once = _with_folders(os.fsdecode(added).replace("\n", "").split("\0")).intersection(absent)
    # A sparse checkout lacks files that the project has, and a short path may mean a file in a package.
    listed = [(line[0], line[2:]) for line in os.fsdecode(index).split("\0") if line]
    today = _with_folders([path for mark, path in listed if mark == "S" or path not in once])
    left = {path for path in once if not any(f"/{each}".endswith(f"/{path}") for each in today if each != path)}
    left -= _with_folders([path for mark, path in listed if mark == "S"])
    return left - {path.rstrip("/") for path in ignored(root, [*left, *(f"{path}/" for path in left)])}


def _with_folders(paths: Sequence[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


def _stands_alone(rule: Rule, first_line: str) -> bool:
    """Whether it is an order or a whole sentence. A row, a label or a detail is rightly repeated."""
    text = rule.text.rstrip("*")
    if rule.trackers or is_learned(rule):
        return True
    is_a_pointer = len(text.split()) < 3 and "`" in text  # as in "Runbook: `docs/a.md`."
    is_a_sentence = (text.endswith((".", "。")) and not is_a_pointer) or len(text.split()) >= _WORDS_OF_A_SENTENCE
    return not (_PART_OF_A_WHOLE.match(first_line) or text.endswith((":", "："))) and (
        is_a_sentence or is_an_order(rule)
    )


def _order(rule: Rule) -> str:
    return as_meant(without_why(rule.text), rule.heading)


def _meaning(rule: Rule) -> Hashable:
    """What two rules share that differ only in layout, in the order of their words, or in words such as "always"."""
    order = _order(rule)
    wanted, ruled_out = sides(order)
    exact = frozenset(_EXACT.findall(order.lower()))
    return (frozenset(wanted), frozenset(ruled_out), exact) if len(wanted | ruled_out) > 1 else wording(order)


def _twice(first_lines: Mapping[Rule, str], files: Sequence[InstructionFile]) -> Iterator[Upkeep]:
    """Each copy that no agent needs, since all that read it read another. A tracked or an earlier one stays."""
    readers = {file.path: file for file in files}
    by_meaning = defaultdict(list)
    for rule in first_lines:
        by_meaning[_meaning(rule)].append(rule)
    for copies in by_meaning.values():
        if all(first_lines[rule][:1].isdigit() for rule in copies):  # the same step of several procedures
            continue
        copies.sort(key=lambda rule: not rule.trackers)
        spare: dict[Rule, Rule] = {}
        for one, other in combinations(copies[:_MOST_OF_A_KIND], 2):
            for kept, copy in ((one, other), (other, one)):
                if kept not in spare and copy not in spare and _makes_needless(kept, copy, readers):
                    spare[copy] = kept
        for copy, kept in spare.items():
            yield Upkeep("stands-twice", copy.path, copy.line, f"The same rule stands at {kept.location}.", copy.text)


def _makes_needless(kept: Rule, copy: Rule, files: dict[str, InstructionFile]) -> bool:
    if are_opposite(_order(kept), _order(copy)):
        return False
    if kept.path == copy.path:
        return True
    return kept.path in files and copy.path in files and files[copy.path].agents <= files[kept.path].always


def _near_limits(folder: Folder, files: Sequence[InstructionFile]) -> Iterator[Upkeep]:
    for file in files:
        source = folder.source(file.path)
        if source is None:
            continue
        limits = [(agent, source.line_count, most, "lines", "are advised for") for agent, most in ADVISED_LINES.items()]
        for agent, size, most, unit, verb in [
            (CODEX, len(source.data), codex_bytes(folder), "bytes", "are read by"),
            *limits,
        ]:
            if agent in file.always and size >= _NEAR * most:
                message = f"The file has {size:,} {unit}, and at most {most:,} {verb} {agent}."
                yield Upkeep("near-limit", printable(file.path), 1, message)
                break
