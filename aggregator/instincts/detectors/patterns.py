"""`code_pattern`: constructs that edits keep adding, and kinds of file that change together."""

from collections.abc import Iterator
from itertools import combinations

from aggregator.instincts.capture.edits import CONSTRUCTS, LANGUAGES, extension
from aggregator.instincts.detectors.kinds import kind
from aggregator.instincts.model import Detector, Json, Lesson, Observation, counted, slug, tally

GROUP = "Conventions"
_NAMES = {"go": "Go", "python": "Python", "js": "JavaScript and TypeScript", "rust": "Rust"}
# A session that touches more kinds than this pairs everything with everything.
_MOST_KINDS = 6


def see(memory: Json, seen: Observation) -> None:
    if seen.event == "edit":
        for construct in seen.constructs:
            tally(memory.setdefault("constructs", {}), construct, seen.ts)
        if changed := kind(seen.file):
            tally(memory.setdefault("kinds", {}), changed, seen.ts, most=30)


def _known(memory: Json) -> Iterator[tuple[str, str, str, str, str, int]]:
    for key, (ts, count) in memory.get("constructs", {}).items():
        language, _, construct = key.partition(":")
        if construct in CONSTRUCTS.get(language, {}):
            job, does, _ = CONSTRUCTS[language][construct]
            yield language, construct, f"wrote {language} {job}" if job else "", does, ts, count


def moments(memory: Json) -> Iterator[str]:
    yield from (moment for _, _, moment, *_ in _known(memory) if moment)
    yield from (f"changed {changed}" for changed in memory.get("kinds", {}))


def lessons(memory: Json) -> Iterator[Lesson]:
    known = list(_known(memory))
    for language, construct, moment, does, ts, count in known:
        if moment and 2 * count <= sum(other[-1] for other in known if other[2] == moment):
            continue
        pattern = f"New {_NAMES[language]} code {does}."
        yield Lesson(
            name=slug("code", language, construct),
            type="code_pattern",
            ts=ts,
            pattern=pattern,
            application=f"{_NAMES[language]} code that fits in {does}.",
            note=f"added by {counted(count, 'edit')}",
            group=GROUP,
            files=LANGUAGES[language],
            triggers=LANGUAGES[language],
            moments=(moment,) if moment else (),
            shared_pattern=pattern,
        )
    kinds = memory.get("kinds", {})
    for first, second in combinations(sorted(kinds) if len(kinds) <= _MOST_KINDS else (), 2):
        files = tuple(dict.fromkeys(map(extension, (first, second))))
        yield Lesson(
            name=slug("together", first, "and", second),
            type="code_pattern",
            ts=max(kinds[first][0], kinds[second][0]),
            pattern=f"`{first}` and `{second}` files change together.",
            application=f"A change to `{first}` usually needs one to `{second}`, and the other way round.",
            note=f"{counted(kinds[first][1], 'edit')} and {counted(kinds[second][1], 'edit')}",
            group=GROUP,
            files=files,
            triggers=files,
            moments=(f"changed {first}", f"changed {second}"),
        )


DETECTOR = Detector(see, lessons, moments)
