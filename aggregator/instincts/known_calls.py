"""Which imported calls are new. A call may be known from a hook, from an earlier import, or from a forked session."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from aggregator.instincts.agents.call import ID_TEXT_CHARS, Call, Json
from aggregator.instincts.capture.observe import line_id
from aggregator.instincts.store.ledger import Ledger

# An ID of this length is random, and so names one call in any session. A shorter one does so only with its time.
_RANDOM_ID_CHARS = 20


class Imported:
    """A call, and its line for the log. The call loses the texts that its ID does not need, which may be large."""

    def __init__(self, line: Json, call: Call) -> None:
        call.output = call.old_text = ""
        call.original, call.replacements = None, ()
        call.new_text = call.new_text[:ID_TEXT_CHARS]
        self.line = line
        self.call = call
        self.id: str = line["id"]
        self.session: str = line["session"]
        self.time: str = line["ts"]


def only_new(calls: list[Imported], ledger: Ledger) -> list[Json]:
    """The lines of the calls that the ledger does not know, each once, in the order of their times."""
    calls = sorted(calls, key=lambda call: call.time)
    by_project = defaultdict(list)
    for call in calls:
        by_project[call.line["project"]].append(call)
    new: set[Imported] = set()
    for project, its_calls in by_project.items():
        new.update(_Sessions(ledger, project).new_among(its_calls))
    return [call.line for call in calls if call in new]


class _Sessions:
    """What the ledger knows of one project's sessions."""

    def __init__(self, ledger: Ledger, project: str) -> None:
        self._ledger = ledger
        self._project = project
        self._session = cache(lambda name: ledger.session(project, name))

    def new_among(self, calls: list[Imported]) -> list[Imported]:
        by_session = defaultdict(list)
        for call in calls:
            by_session[call.session].append(call)
        new = {call for name, its_calls in by_session.items() for call in self._new_in_session(name, its_calls)}
        copies = self._copies([call for call in calls if call.call.may_be_copy], new)
        return [call for call in calls if call in new and call not in copies]

    def _new_in_session(self, name: str, calls: list[Imported]) -> Iterator[Imported]:
        session = self._session(name)
        # Recorded payloads come first, so that a transcript beside them is matched with them too.
        seen = session.known_calls()
        for call in calls:
            if not call.call.started and call.id not in seen and session.is_new(call.id, call.time):
                seen[call.id] = call.time
                yield call
        yield from self._not_seen_by_a_hook([call for call in calls if call.call.started], seen)

    def _not_seen_by_a_hook(self, calls: list[Imported], seen: dict[str, str]) -> Iterator[Imported]:
        """A hook that is given no ID makes one from its time, which lies between the call's start and its end."""
        times = sorted(set(seen.values()))
        unmatched = set(seen)
        met = set()
        for call in calls:
            if call.id in met:
                continue
            met.add(call.id)
            during = times[bisect_left(times, call.call.started) : bisect_right(times, call.time)]
            ids = (line_id(call.call.id_at(time)) for time in during)
            match = next((id for id in ids if id in unmatched), None)
            if match:
                unmatched.remove(match)
            elif self._session(call.session).is_new(call.id, call.time):
                yield call

    def _copies(self, calls: list[Imported], new: set[Imported]) -> set[Imported]:
        """The calls that a fork took over from another session, which alone counts them."""
        if not new.intersection(calls):
            return set()
        groups: dict[str, list[Imported]] = defaultdict(list)
        for call in calls:
            groups[_fork_key(call)].append(call)
        known = self._known_anywhere()
        relatives = self._relatives(calls)
        went_alone = _first_own_calls(groups)
        copies: set[Imported] = set()
        for key, group in groups.items():
            if key not in known and new.issuperset(group) and not self._is_known_to_a_relative(group[0], relatives):
                # Nothing says which session is the fork. The parent is likelier to have gone on first.
                owner = min(group, key=lambda call: (went_alone.get(call.session, ""), call.session)).session
                copies.update(call for call in group if call.session != owner)
            else:
                copies.update(group)
        return copies

    def _known_anywhere(self) -> set[str]:
        known: set[str] = set()
        for name in self._ledger.open_sessions(self._project):
            for id, time in self._session(name).known_calls().items():
                known.update((id, f"{id} {time}"))
        return known

    def _relatives(self, calls: list[Imported]) -> dict[str, list[str]]:
        """For each session, those that were ever imported with the same first call. The ledger notes each for good."""
        relatives: dict[str, list[str]] = {}
        for call in calls:
            if call.session not in relatives:
                fact = f"sessions of {self._project} that open with {_fork_key(call)}"
                relatives[call.session] = sorted({*self._ledger.fact(fact, []), call.session})
                self._ledger.set_fact(fact, relatives[call.session])
        return relatives

    def _is_known_to_a_relative(self, call: Imported, relatives: dict[str, list[str]]) -> bool:
        """A session whose IDs are no longer kept still knows its calls by their times."""
        return any(not self._session(name).is_new(call.id, call.time) for name in relatives[call.session])


def _fork_key(call: Imported) -> str:
    """What a call has in common with its copies."""
    if len(call.call.id) >= _RANDOM_ID_CHARS:
        return call.id
    return f"{call.id} {call.time}"


def _first_own_calls(groups: dict[str, list[Imported]]) -> dict[str, str]:
    """By session, the time of its first call that no other session has."""
    first: dict[str, str] = {}
    for group in groups.values():
        if all(call.session == group[0].session for call in group):
            first.setdefault(group[0].session, group[0].time)
    return first
