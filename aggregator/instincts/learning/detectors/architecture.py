"""`architecture_decision`: where new files of a kind go, which dependencies are added, and with what."""

import re
from collections.abc import Iterator

from aggregator.instincts.capture.edits import LANGUAGES, extension
from aggregator.instincts.capture.naming import SETUP
from aggregator.instincts.capture.shell import Step
from aggregator.instincts.capture.tokens import is_token
from aggregator.instincts.learning import safety
from aggregator.instincts.learning.detectors.kinds import is_test, kind
from aggregator.instincts.learning.detectors.patterns import GROUP
from aggregator.instincts.learning.model import Detector, Json, Lesson, Observation, counted, slug, tally
from aggregator.instincts.learning.outcomes import outcomes

_TYPE = "architecture_decision"
_BESIDE = "."
_DEPTH = 4
# Nearly everything is under one of these, so saying so says nothing.
_PLAIN_ROOTS = ("src", "lib", "app", "apps", "cmd", "internal", "pkg", "packages", "crates")
_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "e2e"}
_ADDERS = {
    **dict.fromkeys(("npm install", "npm i", "npm add", "pnpm add", "yarn add", "bun add"), "js"),
    **dict.fromkeys(("uv add", "poetry add", "pdm add", "pip install", "pip3 install"), "python"),
    "cargo add": "rust",
    "go get": "go",
}
_MANIFESTS = {"go.mod": "go", "package.json": "js", "Cargo.toml": "rust"}
_PACKAGE = re.compile(r"(@?[A-Za-z][\w./-]*?)(?:\[[\w,-]*\])?(?:[@=<>~].*)?", re.ASCII)
_VALUE_FLAGS = ("-r", "-e", "-c", "-p", "-F", "--features", "--filter", "--group", "--package", "--index-url", "-i")


def see(memory: Json, seen: Observation) -> None:
    if seen.event == "edit":
        _see_edit(memory, seen)
    elif seen.event == "bash":
        for run in outcomes(seen).passed:
            if run.step.role == SETUP:
                _see_setup(memory, run.step, seen.ts)


def _see_edit(memory: Json, seen: Observation) -> None:
    new = kind(seen.file)
    if seen.created and "*" in new:
        tally(memory.setdefault("new", {}), new, seen.ts, most=20)
        for place in _places(seen.file, new):
            tally(memory.setdefault("places", {}), f"{new} {place}", seen.ts)
    for package in seen.dependencies:
        language = _MANIFESTS.get(seen.file.rpartition("/")[2], "python")
        tally(memory.setdefault("packages", {}), f"{language} {package}", seen.ts, most=20)


def _see_setup(memory: Json, step: Step, ts: str) -> None:
    language = _ADDERS.get(" ".join(step.form.split()[-2:]))
    if language and not {"-g", "--global"}.intersection(step.options):
        for package in _packages(step):
            tally(memory.setdefault("packages", {}), f"{language} {package}", ts, most=20)
            if not safety.is_unsafe(step.options):
                tally(memory.setdefault("adders", {}), f"{language} {step.form}", ts, most=20)


def _places(file: str, new: str) -> list[str]:
    folders = file.split("/")[:-1]
    if new == "*_test.go":
        # Go leaves no choice.
        return []
    if is_test(new) and not _TEST_FOLDERS.intersection(folders):
        return [_BESIDE]
    paths = ["/".join(folders[: depth + 1]) for depth in range(min(len(folders), _DEPTH))]
    return [path for path in paths if is_token(path) and path not in _PLAIN_ROOTS]


def _packages(step: Step) -> list[str]:
    values = {word for flag, word in zip(step.words, step.words[1:], strict=False) if flag in _VALUE_FLAGS}
    found = (_PACKAGE.fullmatch(word) for word in step.arguments if word not in values)
    return [match[1] for match in found if match and is_token(match[1]) and match[1] != "pip"]


def moments(memory: Json) -> Iterator[str]:
    yield from (f"created {new}" for new in memory.get("new", {}))
    yield from (f"added {key.split()[0]}" for key in memory.get("adders", {}))


def lessons(memory: Json) -> Iterator[Lesson]:
    for key, (ts, count) in memory.get("places", {}).items():
        new, place = key.split(" ")
        if 2 * count > memory["new"].get(new, ["", 0])[1]:
            yield _place(new, place, ts, count)
    for key, (ts, count) in memory.get("packages", {}).items():
        language, package = key.split(" ")
        yield _dependency(language, package, ts, count)
    for key, (ts, _) in memory.get("adders", {}).items():
        language, _, form = key.partition(" ")
        added = [each.split()[1] for each in memory["packages"] if each.startswith(language)]
        yield _adder(language, form, ts, added[:3])


def _place(new: str, place: str, ts: str, count: int) -> Lesson:
    name, where = slug("new", new, "in", place), f"in `{place}/`"
    if place == _BESIDE:
        name, where = slug("new", new, "beside-code"), "beside the code that they test"
    above = [place[:end] for end, sign in enumerate(place) if sign == "/"]
    return Lesson(
        name=name,
        type=_TYPE,
        ts=ts,
        pattern=f"New `{new}` files go {where}.",
        application=f"The next `{new}` file belongs {where}.",
        note=f"{counted(count, 'file')} created there",
        group=GROUP,
        files=(extension(new),),
        # Other files go where the task takes them, and `tests/` is where any agent would put a test.
        triggers=(extension(new),) if is_test(new) and place != "tests" else (),
        moments=(f"created {new}",),
        covers=tuple(slug("new", new, "in", path) for path in above),
    )


def _dependency(language: str, package: str, ts: str, count: int) -> Lesson:
    return Lesson(
        name=slug("depends-on", package),
        type=_TYPE,
        ts=ts,
        pattern=f"`{package}` keeps being added as a dependency.",
        application=f"`{package}` is the library chosen for its job.",
        note=f"added {counted(count, 'time')}",
        group=GROUP,
        files=LANGUAGES[language],
    )


def _adder(language: str, form: str, ts: str, added: list[str]) -> Lesson:
    return Lesson(
        name=slug("add-with", form),
        type=_TYPE,
        ts=ts,
        pattern=f"Dependencies are added with `{form}`.",
        application=f"A new dependency goes in through `{form}`.",
        note=f"added {', '.join(added)}",
        group=GROUP,
        files=LANGUAGES[language],
        triggers=LANGUAGES[language],
        moments=(f"added {language}",),
    )


DETECTOR = Detector(see, lessons, moments)
