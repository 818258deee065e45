"""Which instincts hold on a given day and in a given project, and the index of hints made from them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from aggregator.instincts.briefing.text import sentence
from aggregator.instincts.capture import hints, home
from aggregator.instincts.capture.edits import LANGUAGES, extension
from aggregator.instincts.capture.naming import CHECKS
from aggregator.instincts.capture.project import Project
from aggregator.instincts.capture.shell import steps
from aggregator.instincts.learning import confidence
from aggregator.instincts.learning.model import HABITS, Json
from aggregator.instincts.store import folders
from aggregator.instincts.store.document import Document
from aggregator.instincts.store.folders import Instinct
from aggregator.instincts.store.ledger import Ledger
from aggregator.instincts.times import days_between

_MARKERS = {
    "go.mod": LANGUAGES["go"],
    "Cargo.toml": LANGUAGES["rust"],
    "package.json": ("*.js",),
    **dict.fromkeys(("pyproject.toml", "setup.py", "requirements.txt"), LANGUAGES["python"]),
}
_LANGUAGE_WORDS = {"Go": "go", "Python": "python", "Rust": "rust", "JavaScript": "js", "TypeScript": "js"}
_MOST_HINTS, _MOST_ENTRIES = 200, 500


def weigh(scope: str, documents: Mapping[str, Document], uses: Mapping[str, str], now: str) -> list[Instinct]:
    """Each with what is left of its confidence, the surest first. One that names no tool or file cannot fade."""
    weighed = []
    for name, document in documents.items():
        subjects = document.words("tools") or document.words("files")
        last = max([document.time("last_seen"), *(uses.get(subject, "") for subject in subjects)])
        idle = 0
        if subjects and last:
            idle = days_between(last, now)
        weighed.append(Instinct(scope, name, document, confidence.faded(document.meta["confidence"], idle)))
    return sorted(weighed, key=lambda instinct: (-instinct.confidence, instinct.name))


def relevant(project: Project, own: list[Instinct], shared: list[Instinct], uses: Mapping[str, str]) -> list[Instinct]:
    """The project's instincts, and the global ones that have a use there and that it has not learned as well itself."""
    in_use = uses.keys() | _kinds_on_disk(project)
    known = {instinct.name for instinct in own if instinct.confidence >= confidence.STRONG}
    return own + [instinct for instinct in shared if instinct.name not in known and _reaches(instinct, project, in_use)]


def _reaches(instinct: Instinct, project: Project, in_use: set[str]) -> bool:
    document = instinct.document
    if document.meta.get("promoted_from") == project.id and folders.file(project.id, instinct.name).exists():
        return False
    tools, files = document.words("tools"), document.words("files")
    if not {"tools", "files"} & document.meta.keys():
        tools, files = _mentioned(f"{document.section('Pattern')} {document.section('Application')}"[:1000])
    if tools and in_use.issuperset(tools):
        return True
    return not (tools or files) or not in_use.isdisjoint(files)


def _mentioned(text: str) -> tuple[list[str], list[str]]:
    """The first check and the kinds of file that a person's own text mentions."""
    checks = []
    for code in text.split("`")[1::2]:
        checks += [step.form for step in steps(code) if step.role in CHECKS]
    files: list[str] = []
    for word, language in _LANGUAGE_WORDS.items():
        if re.search(rf"\w {word}\b", text):
            files += LANGUAGES[language]
    return checks[:1], files


def _kinds_on_disk(project: Project) -> set[str]:
    """What the top of the project shows, so that its first session gets what it needs."""
    with suppress(OSError):
        names = [path.name for path in islice(Path(project.root).iterdir(), _MOST_ENTRIES)]
        return {kind for name in names for kind in _MARKERS.get(name, (extension(name),))}
    return set()


def update_hints(
    ledger: Ledger, scope: str, documents: Mapping[str, Document | None], now: str, whole: bool = False
) -> None:
    """Put these files' hints into a scope's index; with `whole`, they are all its files."""
    before, exists = hints.read_index(scope), Path(hints.index_file(scope)).exists()
    index = {}
    if not whole:
        index = {name: hint for name, hint in before.items() if name not in documents}
    if not (whole or exists):
        documents = {**folders.read_all(scope, but=documents)[0], **documents}
    index |= _hints(ledger, scope, documents, now)
    index = dict(sorted(index.items(), key=lambda item: (-item[1][0], item[0]))[:_MOST_HINTS])
    if index != before or not exists:
        home.replace(hints.index_file(scope), json.dumps(index).encode())


def _hints(ledger: Ledger, scope: str, documents: Mapping[str, Document | None], now: str) -> Json:
    """By name, the weight, triggers and text of each that is sure enough for a hint."""
    present = {name: document for name, document in documents.items() if document}
    found = {}
    for instinct in weigh(scope, present, ledger.uses(scope), now):
        weight, triggers = instinct.document.meta["confidence"], _triggers(instinct)
        if triggers and weight >= confidence.EMERGING:
            if instinct.type not in HABITS:
                weight += 1
            found[instinct.name] = [weight, triggers, f"- {sentence(instinct)}"]
    return found


def _triggers(instinct: Instinct) -> list[str]:
    """A failure shows that its tool is in use, so nothing has faded. An edit calls only for what no briefing has."""
    triggers = instinct.document.words("triggers")
    if confidence.EMERGING <= instinct.confidence < confidence.STRONG:
        return triggers
    return [cue for cue in triggers if ":" in cue]
