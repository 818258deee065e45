"""What edits keep doing: the constructs that they add, the files that go together, and where new files go."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import combinations

from msgspec import Struct

from aggregator.instincts.capture.edits import CONSTRUCTS, LANGUAGES, extension
from aggregator.instincts.capture.tokens import is_token, word_set
from aggregator.instincts.learning.detectors import Tally, tally, times
from aggregator.instincts.model import Construct, Lesson, Observation, Place, Together, slug

_TESTS = (
    *("*_test.go", "test_*.py", "*_test.py"),
    *("*.test.ts", "*.test.tsx", "*.test.js", "*.spec.ts", "*.spec.tsx", "*.spec.js"),
)
_NAMED = (*_TESTS, "*.stories.tsx", "*.d.ts", "*.pb.go", "CHANGELOG.md", "README.md", "package.json", "Cargo.toml")
_TEST_FOLDERS = word_set("test tests __tests__ spec e2e")
# Nearly everything is under one of these, so saying so says nothing.
_PLAIN_ROOTS = word_set("src lib app apps cmd internal pkg packages crates")
# Of rival constructs, those that an agent chooses anyway.
_USUAL = word_set(
    "errorf-wrap t-errorf log dataclass pathlib logging print union-none mock await interface named-export console "
    "map-err println"
)
# A session that touches more kinds than this pairs everything with everything.
_MOST_KINDS = 6
_DEPTH = 4


class Conventions(Struct):
    constructs: Tally = {}
    changed: Tally = {}
    created: Tally = {}
    # By a kind of file and a folder.
    places: Tally = {}

    def see(self, seen: Observation) -> None:
        if seen.event != "edit":
            return
        for construct in seen.constructs:
            language, _, name = construct.partition(":")
            if name in CONSTRUCTS.get(language, {}):
                tally(self.constructs, construct, seen.ts)
        if kind := kind_of(seen.file):
            tally(self.changed, kind, seen.ts, most=30)
        if seen.created and "*" in kind:
            tally(self.created, kind, seen.ts, most=20)
            for folder in _folders(seen.file, kind):
                tally(self.places, f"{kind} {folder}", seen.ts)

    def moments(self) -> Iterator[str]:
        yield from filter(None, map(_choice, self.constructs))
        yield from (f"changed {kind}" for kind in self.changed)
        yield from (f"created {kind}" for kind in self.created)

    def lessons(self) -> Iterator[Lesson]:
        for key, count in self.constructs.items():
            (language, _, name), choice = key.partition(":"), _choice(key)
            with_rivals = sum(each.times for other, each in self.constructs.items() if _choice(other) == choice)
            if not choice or 2 * count.times > with_rivals:
                yield Construct(
                    name=slug("code", language, name),
                    ts=count.ts,
                    times=count.times,
                    language=language,
                    construct=name,
                    files=LANGUAGES[language],
                    # Only a choice between rivals is worth telling.
                    triggers=LANGUAGES[language] if choice and name not in _USUAL else (),
                    moments=(choice,) if choice else (),
                )
        for first, second in combinations(sorted(self.changed) if len(self.changed) <= _MOST_KINDS else (), 2):
            yield Together(
                name=slug("together", first, "and", second),
                ts=max(self.changed[first].ts, self.changed[second].ts),
                times=min(self.changed[first].times, self.changed[second].times),
                kinds=(first, second),
                files=tuple(dict.fromkeys(map(extension, (first, second)))),
                moments=(f"changed {first}", f"changed {second}"),
            )
        for key, count in self.places.items():
            kind, folder = key.split(" ")
            if 2 * count.times > times(self.created, kind):
                yield Place(
                    name=slug("new", kind, "in", folder) if folder else slug("new", kind, "beside-code"),
                    ts=count.ts,
                    times=count.times,
                    kind=kind,
                    folder=folder,
                    files=(extension(kind),),
                    # Other files go where the task takes them, and `tests/` is where any agent would put a test.
                    triggers=(extension(kind),) if kind in _TESTS and folder != "tests" else (),
                    moments=(f"created {kind}",),
                    covers=tuple(
                        slug("new", kind, "in", folder[:end]) for end, sign in enumerate(folder) if sign == "/"
                    ),
                )


def _choice(construct: str) -> str:
    """The moment that a construct shares with its rivals; empty if it has none."""
    language, _, name = construct.partition(":")
    job = CONSTRUCTS[language][name][0]
    return job and f"wrote {language} {job}"


@lru_cache(maxsize=4096)
def kind_of(file: str) -> str:
    """A kind that is finer than the extension, such as `*.test.ts` or `migrations/*.sql`; empty if it has none."""
    *folders, name = file.split("/")
    plain = extension(file)
    for folder in ("migrations", "locales", "tests" if plain == "*.rs" else ""):
        if plain and folder and folder in folders:
            return f"{folder}/{plain}"
    return next((pattern for pattern in _NAMED if fnmatchcase(name, pattern)), plain)


def _folders(file: str, kind: str) -> list[str]:
    """The folders above a new file that are worth naming. An empty one stands for beside the code."""
    folders = file.split("/")[:-1]
    if kind in _TESTS and not _TEST_FOLDERS.intersection(folders):
        return [] if kind == "*_test.go" else [""]  # Go leaves no choice
    paths = ["/".join(folders[: depth + 1]) for depth in range(min(len(folders), _DEPTH))]
    return [path for path in paths if is_token(path) and path not in _PLAIN_ROOTS]
