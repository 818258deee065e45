"""One session's memory: what lets it be learned from a turn at a time, and twice with the same result."""

import json
from collections.abc import Iterator
from functools import lru_cache

from aggregator.instincts.capture.edits import extension, sensitive_topic
from aggregator.instincts.capture.naming import program_name
from aggregator.instincts.capture.project import digest
from aggregator.instincts.capture.shell import steps
from aggregator.instincts.learning.detectors import DETECTORS
from aggregator.instincts.learning.model import Json, Lesson, Observation
from aggregator.instincts.learning.outcomes import outcomes
from aggregator.instincts.learning.runs import edited_files

# Raise this when a detector's memory changes shape. An older memory is dropped; its evidence stays.
_MEMORY_VERSION = 2
_RECENT_CALLS = 2000


class Session:
    """Calls are known again by ID. Those too old for their IDs to be kept are known by time: up to `floor`."""

    def __init__(self, floor: str = "", last: str = "", memory: str | None = None) -> None:
        self.memory: Json = json.loads(memory) if memory else {}
        self.floor, self.last = floor, last
        if self.memory.get("version") != _MEMORY_VERSION:
            self.floor = last
            self.memory = {"version": _MEMORY_VERSION, "calls": {}, "told": [], "said": {}, "moments": []}
        self.uses: dict[str, str] = {}
        self._parts = [(detector, self.memory.setdefault(name, {})) for name, detector in DETECTORS.items()]

    def is_new(self, call: str, ts: str) -> bool:
        return ts > self.floor and call not in self.memory["calls"]

    def known_calls(self) -> dict[str, str]:
        """The time of each recent call, by its ID."""
        return dict(self.memory["calls"])

    def see(self, seen: Observation) -> None:
        if not self.is_new(seen.id, seen.ts):
            return
        self.memory["calls"][seen.id] = seen.ts
        self.last = max(self.last, seen.ts)
        for each in (*_shell_edits(seen), seen):
            self.uses.update(dict.fromkeys(_used(each), self.last))
            for detector, memory in self._parts:
                detector.see(memory, each)
        if seen.told:
            # What the session had done before it was told, it did of its own accord.
            self.memory["told"] = sorted({*self.memory["told"], *(set(seen.told) - self._lessons().keys())})

    def _lessons(self) -> dict[str, Lesson]:
        return {lesson.name: lesson for detector, memory in self._parts for lesson in detector.lessons(memory)}

    def news(self) -> tuple[dict[str, Lesson | None], list[str]]:
        """The lessons that changed since the last time (None where one is taken back), and the new moments."""
        lessons = self._lessons()
        before = self.memory["said"]
        said = {name: digest(str(tuple(lesson)), 8) for name, lesson in lessons.items()}
        changed = {name: lessons.get(name) for name in before | said if before.get(name) != said.get(name)}
        moments: set[str] = set()
        for detector, memory in self._parts:
            moments.update(detector.moments(memory))
        new = sorted(moments.difference(self.memory["moments"]))
        self.memory |= {"said": said, "moments": self.memory["moments"] + new}
        return changed, new

    def was_told(self, name: str) -> bool:
        return name in self.memory["told"]

    def dump(self) -> str:
        """The memory as JSON, without the oldest calls."""
        calls = self.memory["calls"]
        for call in sorted(calls, key=calls.get)[:-_RECENT_CALLS]:
            # What shares the floor's instant would be shut out with it.
            if calls[call] < self.last:
                self.floor = max(self.floor, calls[call])
            del calls[call]
        return json.dumps(self.memory, separators=(",", ":"))


def _shell_edits(seen: Observation) -> Iterator[Observation]:
    """An edit for each file of the project that a command wrote, as with `sed -i` or `cat >`."""
    if any(step.written for step in steps(seen.cmd)):
        for run in outcomes(seen).reached:
            for file in edited_files(run):
                yield seen._replace(event="edit", outcome="ok", signatures=(), file=file, topic=sensitive_topic(file))


def _used(seen: Observation) -> set[str]:
    """The tools and kinds of file that an observation shows to be in use."""
    if seen.event == "edit":
        return {extension(seen.file) or "file"}
    if seen.event == "search":
        return {"search"}
    return _tools(seen.cmd)


@lru_cache(maxsize=4096)
def _tools(command: str) -> set[str]:
    tools = set()
    for step in steps(command):
        if step.form:
            tools.update([step.form, *map(program_name, step.name)])
    return tools
