"""Which task each sighting proves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from aggregator.model import Commit, Entry

_BULK = 10  # lessons; a log that is committed only now and then gets so many at once


def nth_or_last(items: tuple[str, ...] | list[str], index: int) -> str:
    """The item of a comma list that belongs to a sighting: the last one takes all that remain. "" if it is empty."""
    if not items:
        return ""
    return items[min(index, len(items) - 1)]


def _tasks_and_sessions(entry: Entry) -> Iterator[tuple[str, str]]:
    """The Task-ID and Session-ID of each sighting in turn, until both lists have reached their last item."""
    for index in range(max(len(entry.tasks), len(entry.sessions))):
        yield nth_or_last(entry.tasks, index), nth_or_last(entry.sessions, index)


class Tasks:
    """Names tasks, from what all records together say of sessions and spellings. "" is an unknown task."""

    def __init__(self, records: Iterable[Entry]) -> None:
        self._spellings: dict[str, str] = {}  # by the name in lower case
        self._tasks_of_session: dict[str, set[str]] = defaultdict(set)
        self._scopes: dict[str, set[str]] = defaultdict(set)
        self._lessons: Counter[tuple[str, str]] = Counter()  # how many each of git's tasks brought
        for record in records:
            if record.commits:
                self._lessons[record.commits[0].task, record.commits[0].scope] += 1
            if record.tasks or record.sessions:
                self._add_declared(record)
            for commit in record.commits:
                self._add_commit(commit)

    def declared(self, entry: Entry) -> list[str]:
        """One task for each sighting in order; the last takes the rest."""
        tasks = []
        for task, session in _tasks_and_sessions(entry):
            if task:
                tasks.append(self._spellings[task.casefold()])
            else:
                tasks.append(self._of_session(session))
        return tasks or [entry.work]

    def committed(self, commit: Commit) -> str:
        """The task of a commit. Its scope is shown only where the name alone would stand for two tasks."""
        if not commit.scope:
            return self._of_session(commit.task)
        if len(self._scopes[commit.task]) > 1:
            return f"{commit.task} ({commit.scope})"
        return commit.task

    def came_in_bulk(self, entry: Entry) -> bool:
        """Whether only git knows a lesson's task, and that task brought many other lessons too."""
        if entry.tasks or entry.sessions or entry.work or not entry.commits:
            return False
        return self._lessons[entry.commits[0].task, entry.commits[0].scope] >= _BULK

    def _add_declared(self, record: Entry) -> None:
        for task, session in _tasks_and_sessions(record):
            self._add_spelling(task)
            self._add_spelling(session)
            if task and session:
                self._tasks_of_session[session.casefold()].add(task.casefold())

    def _add_commit(self, commit: Commit) -> None:
        if commit.scope:
            self._scopes[commit.task].add(commit.scope)
        else:
            self._add_spelling(commit.task)

    def _add_spelling(self, name: str) -> None:
        """Of the spellings of one name, the first in sorted order is shown."""
        folded = name.casefold()
        self._spellings[folded] = min(name, self._spellings.get(folded, name))

    def _of_session(self, session: str) -> str:
        """The one task that a session appears with, else the session itself; "" if it appears with several."""
        tasks = self._tasks_of_session.get(session.casefold(), {session.casefold()})
        if len(tasks) > 1:
            return ""
        (task,) = tasks
        return self._spellings[task]
