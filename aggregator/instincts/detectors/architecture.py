"""`architecture_decision`: where new files of a kind go, which dependencies are added, and with what."""

import re
from collections.abc import Iterator

from aggregator.instincts.capture.edits import LANGUAGES, extension
from aggregator.instincts.capture.shell import Step, is_token, steps
from aggregator.instincts.detectors.kinds import is_test, kind
from aggregator.instincts.detectors.patterns import GROUP
from aggregator.instincts.model import Detector, Json, Lesson, Observation, counted, slug, tally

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
        if seen.created and (new := kind(seen.file)).count("*"):
            tally(memory.setdefault("new", {}), new, seen.ts, most=20)
            for place in _places(seen.file, new):
                tally(memory.setdefault("places", {}), f"{new} {place}", seen.ts)
        for package in seen.dependencies:
            language = _MANIFESTS.get(seen.file.rpartition("/")[2], "python")
            tally(memory.setdefault("packages", {}), f"{language} {package}", seen.ts, most=20)
    elif seen.event == "bash" and seen.outcome == "ok":
        for step in steps(seen.cmd):
            language = _ADDERS.get(" ".join(step.form.split()[-2:]), "") if step.role == "setup" else ""
            for package in _packages(step) if language else ():
                tally(memory.setdefault("packages", {}), f"{language} {package}", seen.ts, most=20)
                tally(memory.setdefault("adders", {}), f"{language} {step.form}", seen.ts, most=20)


def _places(file: str, new: str) -> list[str]:
    folders = file.split("/")[:-1]
    if is_test(new) and not _TEST_FOLDERS.intersection(folders):
        # Go leaves no choice.
        return [] if new.endswith(".go") else [_BESIDE]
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
            where = "beside the code that they test" if place == _BESIDE else f"in `{place}/`"
            above = [place[:end] for end, sign in enumerate(place) if sign == "/"]
            yield Lesson(
                name=slug("new", new, "beside-code" if place == _BESIDE else f"in-{place}"),
                type=_TYPE,
                ts=ts,
                pattern=f"New `{new}` files go {where}.",
                application=f"The next `{new}` file belongs {where}.",
                note=f"{counted(count, 'file')} created there",
                group=GROUP,
                files=(extension(new),),
                triggers=(extension(new),),
                moments=(f"created {new}",),
                covers=tuple(slug("new", new, "in", path) for path in above),
            )
    for table, name, template, application in (
        (
            "packages",
            "depends-on",
            "`{}` keeps being added as a dependency.",
            "`{}` is the library chosen for its job.",
        ),
        ("adders", "add-with", "Dependencies are added with `{}`.", "A new dependency goes in through `{}`."),
    ):
        for key, (ts, count) in memory.get(table, {}).items():
            language, _, what = key.partition(" ")
            added = ", ".join([key.split()[1] for key in memory["packages"] if key.startswith(language)][:3])
            yield Lesson(
                name=slug(name, what),
                type=_TYPE,
                ts=ts,
                pattern=template.format(what),
                application=application.format(what),
                note=f"added {added}" if table == "adders" else f"added {counted(count, 'time')}",
                group=GROUP,
                files=LANGUAGES[language],
                triggers=LANGUAGES[language],
                moments=(f"added {language}",) if table == "adders" else (),
            )


DETECTOR = Detector(see, lessons, moments)
