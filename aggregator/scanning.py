"""Gets the scan that a run analyses: from a repository's files, or from saved states."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aggregator import checks, instructions
from aggregator.analysis.merging import Move, Sources, combined, merge_scans, sources_of
from aggregator.errors import UserError
from aggregator.history.reader import History
from aggregator.history.work_trees import by_work_tree, real_path, work_tree
from aggregator.instructions.upkeep import find_upkeep
from aggregator.lessons.files import Found
from aggregator.lessons.recut import with_recut_ids
from aggregator.lessons.scan import likely_logs, other_logs, read_logs
from aggregator.model import CheckRecord, Entry, LogFile, Origin, Progress, Scan, silent
from aggregator.review.record import read_reviews
from aggregator.settings import Settings
from aggregator.state.cache import Cache
from aggregator.text import printable

__all__ = ["Sources", "merge_states", "read_scan", "sources_of"]

_MOST_FOLDERS_IN_A_COMMAND = 8


class _Repository(NamedTuple):
    """One of the repositories whose logs a scan reads."""

    name: str  # "" where it is the only one
    folder: str  # its top, relative to the scan's root; "" for the root's own repository
    logs: Sequence[int]  # the places of its logs in the scan


def read_scan(
    settings: Settings, origin: Origin, cache: Cache, progress: Progress, log: Callable[[str], None] = silent
) -> Scan:
    """The logs that the settings name, with the rules of the repositories that hold them."""
    origin = replace(origin, name=printable(origin.name or Path(os.path.abspath(settings.root)).name))  # noqa: PTH100
    found, files, diagnostics = read_logs(settings, cache.logs(), progress)
    history = History(settings, cache, progress)
    files = history.of_logs(found, files)

    past: list[Entry] = []
    parts = []
    for repository in _repositories(settings.root, origin.name, found):
        beside = _beside_the_logs(settings, repository, _entries_of(repository, files), history, log)
        parts.append(Move(printable(repository.folder), repository.name).scan(beside) if repository.name else beside)
        for place in repository.logs:
            past += [replace(entry, repository=repository.name) for entry in history.past.get(files[place].path, ())]
            files[place] = _in_repository(files[place], repository.name)

    whole = combined(parts)
    if not found and any(rule.trackers for rule in whole.rules):
        past = history.of_deleted_logs()  # a rule that broke must not seem untried once its logs are gone
    promoted = (source for rule in whole.rules for tracker in rule.trackers for source in tracker.sources)
    recorded = (*promoted, *settings.dismissed, *settings.ignore_repeats, *settings.keep_apart)
    scan = replace(
        whole,
        origin=origin,
        files=tuple(with_recut_ids(found, files, past, recorded)),
        diagnostics=(*diagnostics, *history.diagnostics),
        lineage=settings.lineage,
        past=tuple(past),
        other_logs=other_logs(settings),
        likely_logs=likely_logs(settings, found),
    )
    cache.new = replace(cache.new, scan=scan)
    return scan


def _repositories(root: Path, own_name: str, found: Sequence[Found]) -> list[_Repository]:
    """One for each work tree that holds logs. Logs outside every work tree go with the root."""
    root = real_path(root)
    own_tree = work_tree(root)
    by_folder: dict[str, list[int]] = {}
    for tree, logs in by_work_tree(each.file for each in found).items():
        folder = ""
        if tree is not None and tree != own_tree:
            folder = Path(os.path.relpath(tree, root)).as_posix()
        by_folder.setdefault(folder, []).extend(logs)
    if len(by_folder) < 2:
        return [_Repository("", "", range(len(found)))]
    if own_name in by_folder:
        own_name = "."
    return [_Repository(printable(folder) or own_name, folder, logs) for folder, logs in by_folder.items()]


def _entries_of(repository: _Repository, files: Sequence[LogFile]) -> list[Entry]:
    """A repository's entries, with the paths that a scan from its own top would give them."""
    entries = [entry for place in repository.logs for entry in files[place].entries]
    if not repository.folder:
        return entries
    return [replace(entry, path=entry.path.removeprefix(f"{repository.name}/")) for entry in entries]


def _beside_the_logs(
    settings: Settings, repository: _Repository, entries: Sequence[Entry], history: History, log: Callable[[str], None]
) -> Scan:
    """One repository's rules, reviews and checks, with paths from its own top."""
    top = settings.root / repository.folder
    rules = instructions.read_rules(top, entries, log, () if repository.folder else settings.into)
    return Scan(
        origin=Origin(),
        files=(),
        diagnostics=(),
        rules=tuple(history.of_rules(top, rules)),
        upkeep=find_upkeep(top, rules, with_history=settings.lineage != "declared"),
        reviews=tuple(read_reviews(top)),
        checks=_read_checks(top, settings),
        missing_paths=tuple(instructions.missing_paths(top, entries)),
    )


def _read_checks(top: Path, settings: Settings) -> tuple[CheckRecord, ...]:
    if not os.path.lexists(top / checks.FOLDER):
        return ()
    from aggregator.checks.outcomes import read_records  # RE2 and pathspec are slow to import

    return read_records(top, settings.path)


def _in_repository(file: LogFile, name: str) -> LogFile:
    if not name:
        return file
    return replace(file, entries=tuple(replace(entry, repository=name) for entry in file.entries))


def merge_states(settings: Settings, cache: Cache) -> tuple[Scan, Sources, Settings]:
    """The merged scan, its sources, and the settings with which one scan of all its folders gives the same report."""
    from aggregator.state.saved_scans import find_states, load_scans

    if settings.path != Settings().path:
        raise UserError("paths and from-state exclude each other; scan the paths into a state of their own")
    states = find_states(settings.root, settings.from_state)
    for state in states:
        if cache.file and real_path(cache.file) == real_path(settings.root / state):
            raise UserError(f"the cache would overwrite the state {state}; give the merge a cache-path of its own")
    scan, sources = merge_scans(load_scans(settings.root, states))
    if settings.lineage == "git" and scan.lineage == "declared":
        raise UserError("lineage is git, but some states were made without it; scan every repository with it")
    return scan, sources, replace(settings, path=_paths_to_scan(scan), lineage=scan.lineage)


def _paths_to_scan(scan: Scan) -> tuple[str, ...]:
    """The paths that lead a command to the logs of a merge."""
    logs_in = Counter(file.folder for file in scan.files)
    standard, others = set(), set()
    for file in scan.files:
        if file.folder.rpartition("/")[2] == ".learnings":
            standard.add(file.folder)
        elif any(entry.editable for entry in file.entries) or logs_in[file.folder] > 1:
            others.add(file.folder)
        else:
            # Such as tasks/lessons.md, whose neighbours are no logs.
            others.add(file.path)
    if len(standard) > _MOST_FOLDERS_IN_A_COMMAND or not scan.files:
        standard = {"**/.learnings"}
    return tuple(sorted(standard | others))
