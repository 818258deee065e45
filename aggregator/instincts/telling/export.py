"""Strong recoveries and findings as `.learnings/` entries: one for each session that ran into the problem."""

from aggregator.instincts.capture.project import digest
from aggregator.instincts.learning import confidence
from aggregator.instincts.model import FINDING, FOREIGN, RECOVERY, Evidence, Instinct, slug
from aggregator.instincts.store.ledger import Ledger
from aggregator.instincts.telling import wording

# By type: the ID's prefix, the heading's category, and the section that holds the advice.
_FORMS = {
    RECOVERY: ("ERR", RECOVERY, "Suggested Fix"),
    FINDING: ("LRN", "best_practice", "Suggested Action"),
}
_ENTRY = """\
## [{id}] {category}

**Logged**: {logged}
**Priority**: medium
**Status**: pending

### Summary
{summary}

### Details
In this session, {note}.

{advice}### Metadata
- Source: pos-instincts
- Pattern-Key: {key}
- Session-ID: {session}
- Occurrence-ID: {occurrence}

---
"""


def entries(ledger: Ledger, instincts: list[Instinct]) -> list[str]:
    """Oldest first. ProductionOS's lines name no session, so they make no entry."""
    found = []
    for instinct in instincts:
        if instinct.type not in _FORMS or instinct.confidence < confidence.STRONG or instinct.silent:
            continue
        forgotten = ledger.standing(instinct.scope, instinct.name).forgotten
        for evidence in ledger.confirmations(instinct.scope, instinct.name, forgotten):
            if not evidence.session.startswith(FOREIGN):
                found.append((evidence.ts, _entry(instinct, evidence)))
    return [entry for _, entry in sorted(found)]


def key_of(name: str) -> str:
    """The Pattern-Key of an instinct, and of the rule that is made from it."""
    return slug(name).replace("-", ".", 1).replace("-", "_")


def _entry(instinct: Instinct, evidence: Evidence) -> str:
    prefix, category, advice_heading = _FORMS[instinct.type]
    ts = evidence.ts
    # Not the project's ID: it changes with the remote, and the same session must stay the same occurrence.
    occurrence = digest(f"{instinct.name} {evidence.session}", 20)
    return _ENTRY.format(
        id=f"{prefix}-{ts[:10].replace('-', '')}-{occurrence[:8].upper()}",
        category=category,
        logged=f"{ts[:19]}Z",
        summary=_prose(instinct.pattern or wording.pattern(evidence.lesson)),
        note=wording.note(evidence.lesson, instinct.lesson),
        advice=f"### {advice_heading}\n{_prose(instinct.application)}\n\n" if instinct.application else "",
        key=key_of(instinct.name),
        session=evidence.session,
        occurrence=f"instinct-{occurrence}",
    )


def _prose(text: str) -> str:
    """People edit this text, and the aggregator must not read it as a heading, a field, a fence or a comment."""
    text = text.replace("<!--", "< !--").replace(" | ", " \\| ")
    label = text.replace("：", ":").partition(":")[0]
    field_like = label != text and len(label) < 40 and "`" not in label
    plain = (text[:1].isalnum() or text.startswith("`")) and not text.startswith("```")
    if plain and not field_like:
        return text
    return f"As noted, “{text}”"
