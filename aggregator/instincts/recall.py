"""Which instincts hold on a given day and in a given project, and the index of hints made from them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from aggregator.instincts import confidence, store
from aggregator.instincts.briefing import sentence
from aggregator.instincts.capture import hints, home
from aggregator.instincts.capture.edits import LANGUAGES, extension
from aggregator.instincts.capture.project import Project
from aggregator.instincts.capture.shell import CHECKS, steps
from aggregator.instincts.document import Document
from aggregator.instincts.ledger import Ledger
from aggregator.instincts.store import Instinct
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
        idle = days_between(last, now) if subjects and last else 0
        weighed.append(Instinct(scope, name, document, confidence.faded(document.meta["confidence"], idle)))
    return sorted(weighed, key=lambda instinct: (-instinct.confidence, instinct.name))


def relevant(project: Project, own: list[Instinct], shared: list[Instinct], uses: Mapping[str, str]) -> list[Instinct]:
    """The project's instincts, and the global ones that have a use there and that it has not learned as well itself."""
    in_use = uses.keys() | _kinds_on_disk(project)
    known = {i.name for i in own if i.confidence >= confidence.STRONG}
    reaching = [i for i in shared if i.name not in known and _reaches(i, project, in_use)]
    return own + reaching


def _reaches(instinct: Instinct, project: Project, in_use: set[str]) -> bool:
    document = instinct.document
    if document.meta.get("promoted_from") == project.id and store.file(project.id, instinct.name).exists():
        return False
    tools, files = document.words("tools"), document.words("files")
    if not {"tools", "files"} & document.meta.keys():
        # Someone else wrote this file, so go by the checks and the languages that it mentions.
        text = f"{document.section('Pattern')} {document.section('Application')}"[:1000]
        tools = [step.tool for code in text.split("`")[1::2] for step in steps(code) if step.role in CHECKS][:1]
        named = {language for word, language in _LANGUAGE_WORDS.items() if re.search(rf"\w {word}\b", text)}
        files = [kind for language in named for kind in LANGUAGES[language]]
    return not (tools or files) or (bool(tools) and in_use.issuperset(tools)) or not in_use.isdisjoint(files)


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
    before = hints.read_index(scope)
    if not whole and not Path(hints.index_file(scope)).exists():
        documents = {**store.read_all(scope, but=documents)[0], **documents}
    index = {} if whole else {name: hint for name, hint in before.items() if name not in documents}
    present = {name: document for name, document in documents.items() if document}
    for instinct in weigh(scope, present, ledger.uses(scope), now):
        stored = instinct.document.meta["confidence"]
        # A failure shows that its tool is in use, so nothing has faded. An edit calls only for what is not told at the
        # start of a session.
        on_edit = confidence.EMERGING <= instinct.confidence < confidence.STRONG
        triggers = [cue for cue in instinct.document.words("triggers") if ":" in cue or on_edit]
        if triggers and stored >= confidence.EMERGING:
            weight = stored + (instinct.type not in confidence.HABITS)
            index[instinct.name] = [weight, triggers, f"- {sentence(instinct)}"]
    index = dict(sorted(index.items(), key=lambda item: (-item[1][0], item[0]))[:_MOST_HINTS])
    if index != before or not Path(hints.index_file(scope)).exists():
        home.replace(hints.index_file(scope), json.dumps(index).encode())
