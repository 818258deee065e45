"""Which task each sighting proves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from aggregator.model import Commit, Entry


def _pairs(entry: Entry) -> Iterator[tuple[str, str]]:
    """The Task-ID and Session-ID of each sighting in turn, until both lists have reached their last item."""
    tasks, sessions = entry.tasks or ("",), entry.sessions or ("",)
    for index in range(max(len(tasks), len(sessions))):
        yield tasks[min(index, len(tasks) - 1)], sessions[min(index, len(sessions) - 1)]


class Tasks:
    """Names tasks, from what all records together say of sessions and spellings. "" is an unknown task."""

    def __init__(self, records: Iterable[Entry]) -> None:
        self._spelling: dict[str, str] = {}
        self._of_session: dict[str, set[str]] = defaultdict(set)
        self._scopes: dict[str, set[str]] = defaultdict(set)
        for record in records:
            for task, session in _pairs(record) if record.tasks or record.sessions else ():
                self._note(task)
                self._note(session)
                if task and session:
                    self._of_session[session.casefold()].add(task.casefold())
            for commit in record.commits:
                if commit.scope:
                    self._scopes[commit.task].add(commit.scope)
                else:
                    self._note(commit.task)

    def _note(self, name: str) -> None:
        folded = name.casefold()
        self._spelling[folded] = min(name, self._spelling.get(folded, name))

    def _session(self, session: str) -> str:
        tasks = self._of_session.get(session.casefold(), {session.casefold()})
        return self._spelling[next(iter(tasks))] if len(tasks) == 1 else ""

    def declared(self, entry: Entry) -> list[str]:
        """One task for each sighting in order; the last takes the rest."""
        if not (entry.tasks or entry.sessions):
            return [""]
        return [self._spelling[task.casefold()] if task else self._session(session) for task, session in _pairs(entry)]

    def committed(self, commit: Commit) -> str:
        """The task of a commit. Its scope is shown only where the name alone would stand for two tasks."""
        if not commit.scope:
            return self._session(commit.task)
        return commit.task if len(self._scopes[commit.task]) == 1 else f"{commit.task} ({commit.scope})"
