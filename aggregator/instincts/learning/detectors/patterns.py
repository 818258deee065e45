"""`code_pattern`: constructs that edits keep adding, and kinds of file that change together."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from aggregator.instincts.capture.edits import CONSTRUCTS, LANGUAGES, extension
from aggregator.instincts.learning.detectors.kinds import kind
from aggregator.instincts.learning.model import Detector, Json, Lesson, Observation, counted, slug, tally

GROUP = "Conventions"
_NAMES = {"go": "Go", "python": "Python", "js": "JavaScript and TypeScript", "rust": "Rust"}
# A session that touches more kinds than this pairs everything with everything.
_MOST_KINDS = 6
_USUAL = (
    *("errorf-wrap", "t-errorf", "log", "dataclass", "pathlib", "logging", "print", "union-none", "mock"),
    *("await", "interface", "named-export", "console", "map-err", "println"),
)


def see(memory: Json, seen: Observation) -> None:
    if seen.event == "edit":
        for construct in seen.constructs:
            tally(memory.setdefault("constructs", {}), construct, seen.ts)
        if changed := kind(seen.file):
            tally(memory.setdefault("kinds", {}), changed, seen.ts, most=30)


class _Use(NamedTuple):
    language: str
    construct: str
    # The moment that it shares with its rivals; empty if it has none.
    moment: str
    does: str
    ts: str
    edits: int


def _uses(memory: Json) -> Iterator[_Use]:
    for key, (ts, count) in memory.get("constructs", {}).items():
        language, _, construct = key.partition(":")
        if construct in CONSTRUCTS.get(language, {}):
            job, does, _ = CONSTRUCTS[language][construct]
            yield _Use(language, construct, job and f"wrote {language} {job}", does, ts, count)


def moments(memory: Json) -> Iterator[str]:
    yield from (use.moment for use in _uses(memory) if use.moment)
    yield from (f"changed {changed}" for changed in memory.get("kinds", {}))


def lessons(memory: Json) -> Iterator[Lesson]:
    uses = list(_uses(memory))
    for use in uses:
        with_rivals = sum(other.edits for other in uses if other.moment == use.moment)
        if not use.moment or 2 * use.edits > with_rivals:
            yield _construct(use)
    kinds = memory.get("kinds", {})
    if len(kinds) <= _MOST_KINDS:
        for first, second in combinations(sorted(kinds), 2):
            yield _together(first, second, kinds)


def _construct(use: _Use) -> Lesson:
    pattern = f"New {_NAMES[use.language]} code {use.does}."
    lesson = Lesson(
        name=slug("code", use.language, use.construct),
        type="code_pattern",
        ts=use.ts,
        pattern=pattern,
        application=f"{_NAMES[use.language]} code that fits in {use.does}.",
        note=f"added by {counted(use.edits, 'edit')}",
        group=GROUP,
        files=LANGUAGES[use.language],
    )
    # Only a choice between rivals is worth telling, and only if it is not the one that an agent makes anyway.
    if use.moment and use.construct not in _USUAL:
        lesson = lesson._replace(triggers=LANGUAGES[use.language])
    if use.moment:
        lesson = lesson._replace(moments=(use.moment,))
    return lesson


def _together(first: str, second: str, kinds: Json) -> Lesson:
    return Lesson(
        name=slug("together", first, "and", second),
        type="code_pattern",
        ts=max(kinds[first][0], kinds[second][0]),
        pattern=f"`{first}` and `{second}` files change together.",
        application=f"A change to `{first}` usually needs one to `{second}`, and the other way round.",
        note=f"{counted(kinds[first][1], 'edit')} and {counted(kinds[second][1], 'edit')}",
        group=GROUP,
        files=tuple(dict.fromkeys(map(extension, (first, second)))),
        moments=(f"changed {first}", f"changed {second}"),
    )


DETECTOR = Detector(see, lessons, moments)
