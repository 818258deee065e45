"""Which dependencies are added, and with what."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec import Struct

from aggregator.instincts.capture.edits import LANGUAGES
from aggregator.instincts.capture.shell import Step
from aggregator.instincts.capture.tokens import is_token
from aggregator.instincts.learning import policy
from aggregator.instincts.learning.detectors import Tally, tally
from aggregator.instincts.learning.outcomes import outcomes
from aggregator.instincts.model import Adder, Dependency, Lesson, Observation, slug

_ADDERS = {
    **dict.fromkeys(("npm install", "npm i", "npm add", "pnpm add", "yarn add", "bun add"), "js"),
    **dict.fromkeys(("uv add", "poetry add", "pdm add", "pip install", "pip3 install"), "python"),
    "cargo add": "rust",
    "go get": "go",
}
_MANIFESTS = {"go.mod": "go", "package.json": "js", "Cargo.toml": "rust"}
_PACKAGE = re.compile(r"(@?[A-Za-z][\w./-]*?)(?:\[[\w,-]*\])?(?:[@=<>~].*)?", re.ASCII)
_VALUE_FLAGS = ("-r", "-e", "-c", "-p", "-F", "--features", "--filter", "--group", "--package", "--index-url", "-i")
_MOST = 20


class Dependencies(Struct):
    # Each by its language, a space and its name.
    packages: Tally = {}
    adders: Tally = {}

    def see(self, seen: Observation) -> None:
        for package in seen.dependencies if seen.event == "edit" else ():
            tally(self.packages, f"{_MANIFESTS.get(seen.file.rpartition('/')[2], 'python')} {package}", seen.ts, _MOST)
        for run in outcomes(seen).passed if seen.event == "bash" else ():
            language = _ADDERS.get(" ".join(run.step.form.split()[-2:]))
            for package in _packages(run.step) if language else ():
                tally(self.packages, f"{language} {package}", seen.ts, _MOST)
                if policy.is_tame(run.command):
                    tally(self.adders, f"{language} {run.step.form}", seen.ts, _MOST)

    def moments(self) -> Iterable[str]:
        return [f"added {key.split()[0]}" for key in self.adders]

    def lessons(self) -> Iterator[Lesson]:
        for key, count in self.packages.items():
            language, package = key.split(" ")
            name = slug("depends-on", package)
            yield Dependency(name=name, ts=count.ts, times=count.times, package=package, files=LANGUAGES[language])
        for key, count in self.adders.items():
            language, _, form = key.partition(" ")
            yield Adder(
                name=slug("add-with", form),
                ts=count.ts,
                times=count.times,
                command=form,
                files=LANGUAGES[language],
                triggers=LANGUAGES[language],
                moments=(f"added {language}",),
            )


def _packages(step: Step) -> list[str]:
    if {"-g", "--global"}.intersection(step.options):
        return []
    values = {word for flag, word in pairwise(step.words) if flag in _VALUE_FLAGS}
    found = (_PACKAGE.fullmatch(word) for word in step.arguments if word not in values)
    return [match[1] for match in found if match and is_token(match[1]) and match[1] != "pip"]
