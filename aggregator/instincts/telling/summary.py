"""What `status` says of a project's instincts: how many there are, what waits, and whether telling them helped."""

from collections import Counter
from collections.abc import Iterator

from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.capture.project import Project
from aggregator.instincts.learning import confidence
from aggregator.instincts.model import HABITS, Instinct
from aggregator.instincts.store import folders, index
from aggregator.instincts.store.document import Document
from aggregator.instincts.store.ledger import Ledger, Share
from aggregator.instincts.telling.text import counted


def lines(book: Ledger, project: Project, now: str) -> Iterator[tuple[str, str]]:
    """Each line's topic and its text."""
    sessions, documents = book.count_sessions(project.id), folders.read_all(project.id)[0]
    own = index.of_files(book, project.id, documents, now)
    shared = index.of_files(book, GLOBAL, folders.read_all(GLOBAL)[0], now)
    bands = Counter(confidence.band(instinct.confidence) for instinct in own)
    yield "Sessions", f"{sessions:,} in this project"
    yield (
        "Instincts",
        f"{', '.join(f'{count} {band}' for band, count in bands.items()) or 'none'}; {len(shared)} global",
    )
    if not bands["strong"] + bands["proven"]:
        yield "Not yet", f"nothing of this project's is given at session start: {_why_not(sessions, documents)}"
    every = [*own, *(instinct for instinct in shared if instinct.name not in documents)]
    for instinct in every:
        for line in waiting(instinct):
            yield "Waiting", line
    for instinct in every:
        standing = book.standing(project.id, instinct.name)
        if standing.told and instinct.type and instinct.type not in HABITS:
            before, since = map(_share, book.effect(standing))
            yield "Effect", f"{instinct.name}: met in {before} before it was first told, and in {since} since"


def waiting(instinct: Instinct) -> list[str]:
    """A line for each held fix, with the command that approves it. What one session showed is not told anyway."""
    commands = [f"pos-instincts approve {instinct.name}", f"pos-instincts approve {instinct.name} --fix 2"]
    held = instinct.held if instinct.observations > 1 or instinct.confidence >= confidence.EMERGING else ()
    return [f"{fix} This is held until you run `{command}`." for fix, command in zip(held, commands, strict=False)]


def _share(share: Share) -> str:
    if not share.sessions:
        return "0 of 0 sessions"
    return f"{share.met:,} of {counted(share.sessions, 'session')} ({share.met / share.sessions:.0%})"


def _why_not(sessions: int, documents: dict[str, Document]) -> str:
    if not sessions:
        return "no session is recorded here; `pos-instincts import` learns from past transcripts"
    if any(document.confidence >= confidence.STRONG for document in documents.values()):
        return "all has faded from disuse"
    if sessions < 3:
        return f"it takes three sessions, and there is evidence from {counted(sessions, 'session')}"
    return "no failure or habit has recurred in three sessions"
