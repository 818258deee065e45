"""Tasks and dates from git: gives each entry the commits that added it and raised its count."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from aggregator.errors import UserError
from aggregator.git import GitError
from aggregator.history.dating import Dating
from aggregator.history.differences import Differences
from aggregator.history.marks import Difference, Mark, mark, numbered
from aggregator.history.repository import Change, Repository, Revision, is_cut_off
from aggregator.history.timeline import Step, Task, TaskNames, steps
from aggregator.history.tracks import Landing, Tracks
from aggregator.history.work_trees import by_work_tree, real_path
from aggregator.lessons.files import Found, is_log
from aggregator.model import Diagnostic, Entry, LogFile, Moment
from aggregator.text import printable

# What the work tree adds has no task, and comes after every commit.
_UNCOMMITTED = Landing(Task(), 2**62, "", {})
_SHALLOW = (
    "history is cut short, so older entries have no task; check out with fetch-depth: 0, or run git fetch --unshallow"
)


def add_lineage(
    root: Path, found: Sequence[Found], files: Sequence[LogFile], differences: Differences
) -> tuple[list[LogFile], list[Diagnostic]]:
    """The files with their entries' commits and days. Where history cannot be had, a diagnostic says why."""
    traced = list(files)
    diagnostics = []
    for top, places in by_work_tree(each.file for each in found).items():
        logs = [files[place] for place in places]
        try:
            if top is None:
                raise GitError("this is not in a git work tree")
            paths = [_path_in(top, found[place].file) for place in places]
            replay = _replay(Repository(top), paths, logs, _followed(top, root, paths, logs), differences)
        except (GitError, UserError) as error:
            message = f"tasks are unknown because {printable(str(error))}; scan a full clone, or drop --lineage git"
            diagnostics.append(Diagnostic(logs[0].path, 1, "no-git-history", message))
            continue
        if replay.is_shallow:
            diagnostics.append(Diagnostic(logs[0].path, 1, "shallow-clone", _SHALLOW))
        for place, file in zip(places, replay.finish(logs), strict=True):
            traced[place] = file
    return traced, diagnostics


def _path_in(top: Path, file: Path) -> str:
    return real_path(file).relative_to(top).as_posix()


def _followed(top: Path, root: Path, paths: Sequence[str], logs: Sequence[LogFile]) -> set[str]:
    """The paths whose history matters: each folder of logs, since entries move within it, and each lone log."""
    logs_in = Counter(log.folder for log in logs)
    folders = {folder: real_path(root / folder) for folder in logs_in}
    followed = set()
    for path, log in zip(paths, logs, strict=True):
        folder = folders[log.folder]
        is_inside = folder.is_relative_to(top) and (top / path).is_relative_to(folder)
        is_for_logs = folder != top and (logs_in[log.folder] > 1 or folder.name.startswith("."))
        if is_inside and (is_for_logs or log.form == "entries"):
            followed.add(folder.relative_to(top).as_posix())
        else:
            followed.add(path)
    return followed


def _replay(
    repository: Repository, paths: Sequence[str], logs: Sequence[LogFile], followed: set[str], differences: Differences
) -> "_Replay":
    timeline = list(steps(repository.history(followed).revisions, repository.parents))
    revisions = [revision for step in timeline for revision in (*step.brought, step.revision)]
    changes = [change for revision in revisions for change in revision.changes if _is_of_a_log(change, followed)]
    forms = {path: log.form for path, log in zip(paths, logs, strict=True)}
    with repository.objects() as read:
        replay = _Replay(differences.of(changes, forms, read))
        for step in timeline:
            replay.take(step, is_cut_off(step.revision, read))
    return replay


def _is_of_a_log(change: Change, followed: set[str]) -> bool:
    """Whether the changed file would be read as a log, going by its path below the followed folder that holds it."""
    folder = change.path
    while folder := folder.rpartition("/")[0]:
        if folder in followed:
            return is_log(change.path.removeprefix(f"{folder}/"))
    return is_log(change.path)


class _Replay:
    """One repository's entries, as its commits are taken in turn."""

    def __init__(self, differences: Mapping[Change, Difference]) -> None:
        self.is_shallow = False
        self._differences = differences
        self._tracks = Tracks()
        self._task_names = TaskNames()
        self._committed: Counter[Mark] = Counter()  # what the main line holds so far
        self._moments: dict[str, Moment | None] = {}  # by commit ID

    def take(self, step: Step, cut_off: bool) -> None:
        revision = step.revision
        difference = self._difference(revision)
        if step.on_main_line:
            self._committed.update(difference)
        if cut_off:
            self.is_shallow |= bool(difference)
            landing = Landing(Task(), revision.committed_at, "", {})
        else:
            self._moments.update((each.id, each.moment) for each in (revision, *step.brought))
            task = self._task_names.of(step)
            landing = Landing(task, revision.committed_at, revision.id, self._writers(step.brought))
        self._tracks.apply(difference, landing)

    def finish(self, logs: Sequence[LogFile]) -> list[LogFile]:
        """The logs with what git knows of their entries. The work tree is one more version, which may reword some."""
        marks = [numbered(map(mark, log.entries)) for log in logs]
        difference: Counter[Mark] = Counter()
        for of_log in marks:
            difference.update(dict.fromkeys(of_log, 1))
        difference.subtract(self._committed)
        self._tracks.apply(difference, _UNCOMMITTED)
        dating = Dating(self._tracks.all, self._moments)
        traced = []
        for log, of_log in zip(logs, marks, strict=True):
            entries = [self._traced(entry, each, dating) for entry, each in zip(log.entries, of_log, strict=True)]
            traced.append(replace(log, entries=tuple(entries)))
        return traced

    def _difference(self, revision: Revision) -> Counter[Mark]:
        """What a commit changed in all logs together, in which an entry that only moved is no change."""
        total: Counter[Mark] = Counter()
        for change in revision.changes:
            total.update(dict(self._differences.get(change, ())))
        return total

    def _writers(self, branch: Iterable[Revision]) -> dict[Mark, str]:
        writers: dict[Mark, str] = {}
        for revision in branch:
            for each, more in self._difference(revision).items():
                if more > 0:
                    writers.setdefault(each, revision.id)
        return writers

    def _traced(self, entry: Entry, its_mark: Mark, dating: Dating) -> Entry:
        track = self._tracks.of(its_mark)
        if track is None:
            return entry
        return dating.dated(replace(entry, commits=tuple(track.commits)), track)
