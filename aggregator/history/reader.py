"""What a scan asks of git."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from aggregator.errors import UserError
from aggregator.git import GitError, NoHistory
from aggregator.history.differences import Differences
from aggregator.history.lineage import trace
from aggregator.history.repository import Repository
from aggregator.history.rule_dates import date_rules
from aggregator.history.scope import Scope, Search
from aggregator.history.work_trees import by_work_tree, real_path, work_tree
from aggregator.lessons.files import Found, expand, shown
from aggregator.lessons.places import STANDARD_PLACE
from aggregator.lessons.scan import reads_usual_places
from aggregator.model import Diagnostic, Entry, LogFile, Progress, Rule
from aggregator.settings import Settings
from aggregator.state.cache import Cache
from aggregator.text import printable

_SHALLOW = (
    "this clone is shallow, so older lessons have no task, and those that were overwritten earlier are not seen; "
    "check out with fetch-depth: 0, or run git fetch --unshallow"
)


class History:
    """The histories of the work trees that one scan reads. Where one cannot be had, a diagnostic says why."""

    def __init__(self, settings: Settings, saved: Cache, progress: Progress) -> None:
        self._settings = settings
        self._saved = saved
        self._progress = progress
        self._differences = Differences(saved.old.history, progress)
        self._repository = cache(partial(Repository, progress=progress))
        self.diagnostics: list[Diagnostic] = []
        self.past: dict[str, list[Entry]] = {}  # by the path of a log of the same work tree

    def of_logs(self, found: Sequence[Found], files: Sequence[LogFile]) -> list[LogFile]:
        """The logs, with each entry's commits, day and former IDs. This fills `past`."""
        traced = list(files)
        if self._settings.lineage == "declared":
            return traced
        search = self._search()
        for top, places in by_work_tree(each.file for each in found).items():
            logs = [files[place] for place in places]
            try:
                if top is None:
                    raise NoHistory("this is not in a git work tree")
                scope = Scope(top, search, [found[place] for place in places], logs)
                lineage = trace(self._repository(top), scope, logs, self._differences)
            except (GitError, UserError) as error:
                self._note_unread(logs[0].path, error)
                continue
            self.past[logs[0].path] = lineage.past
            if lineage.is_shallow:
                self.diagnostics.append(Diagnostic(logs[0].path, 1, "shallow-clone", _SHALLOW))
            for place, log in zip(places, lineage.logs, strict=True):
                traced[place] = log
        self._saved.keep_history(self._differences.used, files, traced)
        return traced

    def of_deleted_logs(self) -> list[Entry]:
        """The lessons in the history of a project that has no log left."""
        top = work_tree(real_path(self._settings.root))
        if top is None or self._settings.lineage == "declared":
            return []
        try:
            return trace(self._repository(top), Scope(top, self._search(), (), ()), (), self._differences).past
        except (GitError, UserError) as error:
            self._note_unread(STANDARD_PLACE, error)
            return []

    def of_rules(self, folder: Path, rules: Sequence[Rule]) -> list[Rule]:
        """The rules of a folder, with the days on which they and their tracker comments reached the branch."""
        dated: dict[Rule, Rule] = {}
        by_file: dict[Path, list[Rule]] = defaultdict(list)
        for rule in rules if self._settings.lineage != "declared" else ():
            by_file[folder / rule.path].append(rule)
        files = list(by_file)
        for top, places in by_work_tree(files).items():
            if top is None:
                continue
            by_path = {real_path(files[at]).relative_to(top).as_posix(): by_file[files[at]] for at in places}
            name = shown(top, real_path(self._settings.root))
            with suppress(GitError):  # what keeps git from answering is said of the logs
                known = self._saved.old.arrivals.get(name)
                found, arrivals = date_rules(self._repository(top), by_path, known, self._progress)
                self._saved.keep_arrivals(name, arrivals)
                dated |= found
        return [dated.get(rule, rule) for rule in rules]

    def _search(self) -> Search:
        root = self._settings.root
        return Search(root, expand(self._settings.path, root), reads_usual_places(self._settings))

    def _note_unread(self, path: str, error: Exception) -> None:
        unknown = f"tasks and overwritten lessons are unknown, as history cannot be read: {printable(str(error))}"
        if self._settings.lineage == "git":
            message = f"{unknown}; mend that, or drop --lineage git"
            self.diagnostics.append(Diagnostic(path, 1, "no-git-history", message))
        elif not isinstance(error, NoHistory):
            message = f"{unknown}; mend that, or pass --lineage declared"
            self.diagnostics.append(Diagnostic(path, 1, "unread-history", message))
