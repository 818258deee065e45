"""One session's memory: what lets it be learned from a turn at a time, and twice with the same result."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct, field, json

from aggregator.instincts.capture.edits import extension, sensitive_topic
from aggregator.instincts.capture.naming import program_name
from aggregator.instincts.capture.project import digest
from aggregator.instincts.capture.shell import steps
from aggregator.instincts.learning.detectors import Detector
from aggregator.instincts.learning.detectors.conventions import Conventions
from aggregator.instincts.learning.detectors.dependencies import Dependencies
from aggregator.instincts.learning.detectors.findings import Findings
from aggregator.instincts.learning.detectors.recovery import Recoveries
from aggregator.instincts.learning.detectors.refusals import Refusals
from aggregator.instincts.learning.detectors.usage import Usage
from aggregator.instincts.learning.outcomes import outcomes
from aggregator.instincts.learning.runs import edited_files
from aggregator.instincts.model import Lesson, Observation

_RECENT_CALLS = 2000


class Memory(Struct):
    # The time of each recent call, by its ID.
    calls: dict[str, str] = {}
    told: list[str] = []
    # What the ledger has had: a digest of each lesson, and the moments.
    said: dict[str, str] = {}
    moments: list[str] = []
    recoveries: Recoveries = field(default_factory=Recoveries)
    refusals: Refusals = field(default_factory=Refusals)
    findings: Findings = field(default_factory=Findings)
    usage: Usage = field(default_factory=Usage)
    conventions: Conventions = field(default_factory=Conventions)
    dependencies: Dependencies = field(default_factory=Dependencies)

    @property
    def detectors(self) -> tuple[Detector, ...]:
        return self.recoveries, self.refusals, self.findings, self.usage, self.conventions, self.dependencies


class Session:
    """Calls are known again by ID. Those too old for their IDs to be kept are known by time: up to `floor`."""

    def __init__(self, floor: str = "", first: str = "", last: str = "", memory: Memory | None = None) -> None:
        self.floor, self.first, self.last = floor if memory else last, first, last
        self.memory = memory or Memory()
        self.uses: dict[str, str] = {}

    def is_new(self, call: str, ts: str) -> bool:
        return ts > self.floor and call not in self.memory.calls

    def known_calls(self) -> dict[str, str]:
        return dict(self.memory.calls)

    def see(self, seen: Observation) -> None:
        if seen.event != "start":
            self.first = min(self.first or seen.ts, seen.ts)
        if not self.is_new(seen.id, seen.ts):
            return
        self.memory.calls[seen.id] = seen.ts
        self.last = max(self.last, seen.ts)
        for each in (*_shell_edits(seen), seen):
            self.uses.update(dict.fromkeys(_used(each), self.last))
            for detector in self.memory.detectors:
                detector.see(each)
        if seen.told:
            # What the session had done before it was told, it did of its own accord.
            self.memory.told = sorted({*self.memory.told, *(set(seen.told) - self.lessons().keys())})

    def lessons(self) -> dict[str, Lesson]:
        return {lesson.name: lesson for detector in self.memory.detectors for lesson in detector.lessons()}

    def news(self) -> tuple[dict[str, Lesson | None], list[str]]:
        """The lessons that changed since the last time (None where one is taken back), and the new moments."""
        lessons, before = self.lessons(), self.memory.said
        said = self.memory.said = {name: digest(json.encode(lesson).decode(), 8) for name, lesson in lessons.items()}
        moments = {moment for detector in self.memory.detectors for moment in detector.moments()}
        new = sorted(moments.difference(self.memory.moments))
        self.memory.moments += new
        return {name: lessons.get(name) for name in before | said if before.get(name) != said.get(name)}, new

    def drop_old_calls(self) -> None:
        calls = self.memory.calls
        for call in sorted(calls, key=calls.__getitem__)[:-_RECENT_CALLS]:
            # What shares the floor's instant would be shut out with it.
            if calls[call] < self.last:
                self.floor = max(self.floor, calls[call])
            del calls[call]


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
    return {"search"} if seen.event == "search" else tools_in(seen.cmd)


@lru_cache(maxsize=4096)
def tools_in(command: str) -> set[str]:
    return {tool for step in steps(command) if step.form for tool in (step.form, *map(program_name, step.name))}
