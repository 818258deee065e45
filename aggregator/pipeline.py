"""The whole job: read, collapse, group, rank, report. The command line and the action both call this."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from aggregator import state
from aggregator.analysis.findings import analyse
from aggregator.analysis.likeness import find_groups
from aggregator.analysis.merging import merge_scans
from aggregator.cache import Cache
from aggregator.errors import UserError
from aggregator.logs.files import expand, find_logs
from aggregator.logs.scan import read_files
from aggregator.model import Findings, Origin, Progress, Scan, silent
from aggregator.report.document import ROOT, Report, build, listed
from aggregator.report.patch import Patch
from aggregator.settings import Settings
from aggregator.text import printable

# For each log's path in the report: the address of its repository, and its path there.
Sources = dict[str, tuple[str, str]]
_MOST_FOLDERS_IN_A_COMMAND = 8


@dataclass(frozen=True, slots=True)
class Result:
    """A finished run."""

    settings: Settings
    findings: Findings
    document: dict[str, Report]
    sources: Sources
    previous: dict[str, dict[str, int]] | None  # the last run's keys and counts by list, if the cache had them

    @property
    def report(self) -> Report:
        return self.document[ROOT]

    @property
    def fails(self) -> bool:
        """Whether `fail-on` matches."""
        summary = self.report["summary"]
        matches = {"ready": summary["promotion_ready_total"], "followup": summary["followup_required"]}
        return bool(matches.get(self.settings.fail_on))

    def link(self, location: str) -> str | None:
        """The address of a `path:line` in its own repository, where that is known."""
        path, _, line = location.rpartition(":")
        url, own_path = self.sources.get(path, ("", ""))
        return f"{url}/{quote(own_path)}?plain=1#L{line}" if url and not own_path.startswith("../") else None


def run(
    settings: Settings,
    *,
    run_id: str = "local",
    trigger: str = "local",
    origin: Origin | None = None,
    log: Callable[[str], None] = silent,
    progress: Progress = silent,
) -> Result:
    """Scan the logs, or merge saved scans, into a validated report. A refusal is a `UserError`."""
    with _collector_paused():
        cache = Cache(settings.cache_path, log)
        if settings.from_state:
            scan, sources, settings = _merge(settings, cache)
        else:
            scan = _read(settings, origin or Origin(), cache, progress)
            sources = {file.path: (scan.origin.url, file.path) for file in scan.files}
        progress("looking for patterns and repeats")
        findings = analyse(scan, settings, lambda entries: cache.groups(scan, entries, find_groups))
        progress("checking the report")
        built = build(findings, settings, run_id, trigger)
        cache.new = replace(cache.new, listed=listed(built[ROOT]))
        cache.save(findings)
    return Result(settings, findings, built, sources, cache.old.listed)


def keys_patch(result: Result) -> Patch:
    """The patch that adds every suggested key. A merge has no files, and so no patch."""
    from aggregator.patches import add_keys

    return Patch(b"") if result.settings.from_state else add_keys(result.findings, ())


def _read(settings: Settings, origin: Origin, cache: Cache, progress: Progress) -> Scan:
    found, diagnostics = find_logs(settings.path)
    files = read_files(found, cache.old.scan.files if cache.old.scan else (), progress)
    if settings.lineage == "git":
        from aggregator.logs.lineage import add_lineage
        from aggregator.logs.versions import Versions

        versions = Versions(cache.old.history)
        files, more = add_lineage(found, files, versions, progress)
        diagnostics += more
        cache.new = replace(cache.new, history=versions.used)
    origin = replace(origin, name=printable(origin.name or Path.cwd().name))
    scan = Scan(origin, tuple(files), tuple(diagnostics), settings.lineage)
    cache.new = replace(cache.new, scan=scan)
    return scan


def _merge(settings: Settings, cache: Cache) -> tuple[Scan, Sources, Settings]:
    """The merged scan, and the settings with which one scan of all its folders would give the same report."""
    if settings.path != Settings().path:
        raise UserError("paths and from-state exclude each other; scan the paths into a state of their own")
    files = state.find_states(expand(settings.from_state))
    if cache.file and os.path.realpath(cache.file) in map(os.path.realpath, files):
        raise UserError(f"the cache would overwrite the state {cache.file}; give the merge a cache-path of its own")
    scan, sources = merge_scans(state.load_scans(files))
    if settings.lineage == "git" and scan.lineage != "git":
        raise UserError("lineage is git, but some states were made without it; scan every repository with it")
    folders = tuple(sorted({file.folder for file in scan.files}))
    path = folders if 0 < len(folders) <= _MOST_FOLDERS_IN_A_COMMAND else ("**/.learnings",)
    return scan, sources, replace(settings, path=path, lineage=scan.lineage)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A run makes millions of objects and no cycles, so looking for cycles would only cost time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
