"""Strong recoveries and findings as `.learnings/` entries: one for each session that ran into the problem."""

from aggregator.instincts import confidence
from aggregator.instincts.briefing import one_line
from aggregator.instincts.capture.project import digest
from aggregator.instincts.ledger import FOREIGN, Evidence, Ledger
from aggregator.instincts.model import slug
from aggregator.instincts.store import Instinct

# By type: the ID's prefix, the heading's category, and the section that holds the advice.
_FORMS = {
    "error_recovery": ("ERR", "error_recovery", "Suggested Fix"),
    "review_finding": ("LRN", "best_practice", "Suggested Action"),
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

### {advice_heading}
{advice}

### Metadata
- Source: pos-instincts
- Pattern-Key: {key}
- Session-ID: {session}
- Occurrence-ID: {occurrence}

---
"""


def entries(ledger: Ledger, instincts: list[Instinct]) -> list[str]:
    """Oldest first. ProductionOS's lines name no session, so they make no entry."""
    found = [
        (evidence.ts, _entry(instinct, evidence))
        for instinct in instincts
        if instinct.type in _FORMS and instinct.confidence >= confidence.STRONG and not instinct.is_routine
        for evidence in ledger.confirmations(
            instinct.scope, instinct.name, ledger.standing(instinct.scope, instinct.name).forgotten
        )
        if not evidence.session.startswith(FOREIGN)
    ]
    return [entry for _, entry in sorted(found)]


def _entry(instinct: Instinct, evidence: Evidence) -> str:
    prefix, category, advice_heading = _FORMS[instinct.type]
    ts = evidence.ts
    # Not the project's ID: it changes with the remote, and the same session must stay the same occurrence.
    occurrence = digest(f"{instinct.name} {evidence.session}", 20)
    return _ENTRY.format(
        id=f"{prefix}-{ts[:10].replace('-', '')}-{occurrence[:8].upper()}",
        category=category,
        logged=f"{ts[:19]}Z",
        summary=_prose(instinct.document.section("Pattern") or evidence.lesson.pattern),
        note=one_line(evidence.lesson.note),
        advice_heading=advice_heading,
        advice=_prose(instinct.document.section("Application") or evidence.lesson.pattern),
        key=slug(instinct.name).replace("-", ".", 1).replace("-", "_"),
        session=evidence.session,
        occurrence=f"instinct-{occurrence}",
    )


def _prose(text: str) -> str:
    """People edit this text, and the aggregator must not read it as a heading, a field, a fence or a comment."""
    text = one_line(text, 1000).replace("<!--", "< !--").replace(" | ", " \\| ")
    label = text.replace("：", ":").partition(":")[0]
    field_like = label != text and len(label) < 40 and "`" not in label
    plain = (text[:1].isalnum() or text.startswith("`")) and not text.startswith("```")
    return text if plain and not field_like else f"As noted, “{text}”"
