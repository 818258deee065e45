"""The whole job: read, analyse, report. The command line, the action and `aggregator.scan` all call this."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING
from urllib.parse import quote

from aggregator.analysis.agenda import Agenda, make_agenda
from aggregator.analysis.analyse import analyse
from aggregator.analysis.likeness import find_groups
from aggregator.analysis.model import Analysis
from aggregator.errors import UserError
from aggregator.model import Origin, Progress, silent
from aggregator.report.document import ROOT, Report, build, listed
from aggregator.scanning import Sources, merge_states, read_scan, sources_of
from aggregator.settings import Settings
from aggregator.state.cache import Cache

if TYPE_CHECKING:
    from aggregator.changes.diff import Patch


@dataclass(frozen=True)
class Result:
    """A finished run."""

    settings: Settings
    agenda: Agenda
    sources: Sources
    previous: dict[str, dict[str, int]] | None  # the last run's `listed`, if the cache had it
    run_id: str
    trigger: str

    @cached_property
    def document(self) -> dict[str, Report]:
        """The validated report. It is built when it is asked for, since the terminal and the patches do without it."""
        with _collector_paused():
            return build(self.agenda, self.run_id, self.trigger)

    @property
    def analysis(self) -> Analysis:
        return self.agenda.analysis

    @property
    def report(self) -> Report:
        """The mapping under `learning_aggregator_ci`."""
        return self.document[ROOT]

    @property
    def listed(self) -> dict[str, dict[str, int]]:
        """The keys and counts of each list, by which a later run can tell what is new."""
        return listed(self.report)

    @property
    def found_logs(self) -> bool:
        """Whether any log was read, be it an empty one."""
        return bool(self.agenda.scan.files)

    @property
    def fails(self) -> bool:
        """Whether `fail-on` matches. Paths that lead to no log at all must not pass for a clean result."""
        if self.settings.fail_on == "never":
            return False
        if self.settings.is_set("path") and not self.found_logs:
            return True
        if self.settings.fail_on == "ready":
            return bool(self.report["summary"]["promotion_ready_total"])
        return bool(self.report["summary"]["followup_required"])

    def link(self, location: str, commit: str | None = None) -> str | None:
        """The address of a `path:line` in its own repository, if that is known: as scanned, or in a commit."""
        path, _, line = location.rpartition(":")
        url, own_path = self.sources.get(path, ("", ""))
        if not url or own_path.startswith("../"):
            return None
        if commit:
            url = f"{url.partition('/blob/')[0]}/blob/{commit}"
        return f"{url}/{quote(own_path)}?plain=1#L{line}"


def run(
    settings: Settings,
    *,
    run_id: str = "local",
    trigger: str = "local",
    origin: Origin | None = None,
    log: Callable[[str], None] = silent,
    progress: Progress = silent,
    evals_path: str = ".evals",
) -> Result:
    """The result of scanning the logs, or of merging saved scans. A refusal is a `UserError`."""
    if not os.path.isdir(settings.root):  # noqa: PTH112
        raise UserError(f"{settings.root} is no folder; name the project's root")
    with _collector_paused():
        cache = Cache(settings, log)
        eval_keys = None
        if settings.from_state:
            scan, sources, settings = merge_states(settings, cache)
        else:
            scan = read_scan(settings, origin or Origin(), cache, progress, log)
            sources = sources_of(scan)
            eval_keys = _keys_with_eval_cases(settings, evals_path)
        progress("looking for patterns and repeats")
        analysis = analyse(scan, settings, partial(cache.find_groups, find=find_groups), eval_keys)
        agenda = make_agenda(analysis, scan, settings)
        result = Result(settings, agenda, sources, cache.old.listed, run_id, trigger)
        if cache.file:
            progress("saving the state")
            cache.save(analysis, result.listed)
    return result


def keys_patch(result: Result) -> "Patch":
    """The patch that adds every suggested key. A merge has no files, and so an empty patch."""
    from aggregator.changes.diff import Patch, to_patch
    from aggregator.changes.keys import add_keys

    if result.settings.from_state:
        return Patch(b"")
    return to_patch(add_keys(result.agenda))


def _keys_with_eval_cases(settings: Settings, evals_path: str) -> frozenset[str] | None:
    """None where the project keeps no index of eval cases."""
    if not os.path.isdir(settings.root / evals_path):  # noqa: PTH112
        return None
    from aggregator.changes.evals import has_index, keys_with_cases

    if not has_index(settings.root, evals_path):
        return None
    return keys_with_cases(settings.root, evals_path)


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
