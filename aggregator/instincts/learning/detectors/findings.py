"""A check raises one rule, or security-sensitive code is edited, session after session."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.edits import LANGUAGES
from aggregator.instincts.capture.tokens import is_token
from aggregator.instincts.learning.detectors import remember
from aggregator.instincts.learning.outcomes import outcomes
from aggregator.instincts.learning.runs import Run
from aggregator.instincts.model import Cause, Finding, Kind, Lesson, Observation, Sensitive, slug

_MOST_RULES, _MOST_NAMES = 60, 3
# A pass of any of these shows that the code compiles.
_COMPILING = (naming.BUILD, naming.LINT, naming.TEST)


class _Raised(Struct):
    ts: str
    form: str
    job: list[str]
    failed: bool
    tolerated: bool = False
    gone: bool = False
    edits: list[str] = []
    details: list[str] = []


class Findings(Struct):
    rules: dict[str, _Raised] = {}
    topics: dict[str, Sensitive] = {}

    def see(self, seen: Observation) -> None:
        if seen.event == "edit":
            self._see_edit(seen)
        elif seen.event == "bash" and (self.rules or seen.signatures):
            ended = outcomes(seen)
            raised = {cause: runs[0] for cause, runs in ended.suspects.items() if runs and cause.checker}
            for cause, run in raised.items():
                self._raise(cause, run, seen)
            for signature in self.rules.keys() - {cause.signature for cause in raised}:
                rule, cause = self.rules[signature], Cause.of(signature)
                compiles = cause.kind == Kind.COMPILE and cause.family != "tsc"
                rule.gone |= any(
                    run.job == rule.job or (compiles and run.step.role in _COMPILING) for run in ended.passed
                )

    def _see_edit(self, seen: Observation) -> None:
        name = seen.file.rpartition("/")[2]
        name = name if is_token(name) else "..."
        if seen.topic and seen.topic not in self.topics:
            cues, own = (f"security:{seen.topic}",), slug("security", seen.topic)
            self.topics[seen.topic] = Sensitive(name=own, ts=seen.ts, topic=seen.topic, file=name, triggers=cues)
        for rule in self.rules.values():
            if not rule.gone:
                remember(rule.edits, name, _MOST_NAMES)

    def _raise(self, cause: Cause, run: Run, seen: Observation) -> None:
        if cause.signature in self.rules or len(self.rules) < _MOST_RULES:
            new = _Raised(seen.ts, run.step.form, run.job, seen.outcome == "fail")
            rule = self.rules.setdefault(cause.signature, new)
            rule.tolerated = seen.outcome == "ok"
            if cause.detail:
                remember(rule.details, cause.detail, _MOST_NAMES)

    def lessons(self) -> Iterator[Lesson]:
        for signature, rule in self.rules.items():
            cause, is_put_right = Cause.of(signature), rule.gone and bool(rule.edits)
            tool, language = (cause.checker.tool, cause.checker.language) if cause.checker else ("", "")
            yield Finding(
                name=cause.name(),
                ts=rule.ts,
                cause=cause,
                commands=(rule.form,),
                details=tuple(sorted(rule.details)),
                failed=rule.failed,
                edits=tuple(rule.edits) if is_put_right else (),
                left=not is_put_right and (rule.tolerated or (rule.gone and cause.kind == Kind.COMPILE)),
                tools=tuple(dict.fromkeys(filter(None, (rule.form, tool)))),
                files=LANGUAGES.get(language, ()),
                triggers=(signature, *LANGUAGES.get(language, ())),
            )
        yield from self.topics.values()

    def moments(self) -> Iterable[str]:
        return ()
