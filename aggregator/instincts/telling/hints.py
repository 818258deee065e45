"""Writes the index from which the hook gives hints."""

import json
from itertools import islice

from aggregator.instincts.capture import hints, home
from aggregator.instincts.learning import confidence
from aggregator.instincts.model import HABITS, Instinct
from aggregator.instincts.store import index
from aggregator.instincts.store.ledger import Ledger
from aggregator.instincts.telling.briefing import what_to_do
from aggregator.instincts.telling.text import counted, shortened

_MOST = 200


def update(ledger: Ledger, scope: str, now: str) -> None:
    """Bring a scope's hints up to date with its files. Each is a weight, its triggers and its text."""
    index.update(ledger, scope)
    found = {}
    for instinct in islice(ledger.best(scope, "hint"), _MOST):
        # A failure shows that its tool is in use, so nothing has faded. An edit calls only for what no briefing has.
        cues = [cue for cue in instinct.triggers if ":" in cue]
        if len(cues) < len(instinct.triggers):
            is_emerging = confidence.EMERGING <= index.faded(ledger, instinct, now).confidence < confidence.STRONG
            cues = list(instinct.triggers) if is_emerging else cues
        if cues:
            found[instinct.name] = [instinct.confidence + (instinct.type not in HABITS), cues, _text(instinct)]
    if found != hints.read_index(scope):
        home.replace(hints.index_file(scope), json.dumps(found).encode())


def _text(instinct: Instinct) -> str:
    count = counted(instinct.observations, "session") + (" of another project" if instinct.scope == home.GLOBAL else "")
    text = shortened(f"{instinct.pattern} {what_to_do(instinct)}".strip())
    return f"- {text} Seen in {count}." if instinct.observations else f"- {text}"
