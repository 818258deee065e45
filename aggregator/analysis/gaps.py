"""Why the agent went wrong: the gap type of a pattern."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from aggregator.analysis.model import Event
from aggregator.model import Entry


class Signal(NamedTuple):
    """An entry points to `gap` if `pattern` is found in its lower-cased `field`."""

    gap: str
    field: str
    pattern: str
    reason: str


# An entry gives the first signal that it matches.
SIGNALS = (
    Signal("tool_gap", "kind", r"^feat$", "a capability was requested"),
    Signal("knowledge_gap", "category", r"knowledge.gap", "logged as a knowledge gap"),
    Signal("tool_gap", "trigger", r"missing|capabilit|tool.gap", "a heal was set off by a missing capability"),
    Signal("knowledge_gap", "trigger", r"env|external", "a heal was set off by the environment"),
    Signal(
        "ambiguity",
        "summary",
        r"ambigu|unclear|contradict|conflicting|misinterpret|misunderst|歧义|含糊|不明确|误解",
        "the entries speak of unclear instructions",
    ),
    Signal(
        "reasoning_failure",
        "summary",
        r"\bforgot|\bdespite\b|already (?:documented|known|told)|ignored the (?:rule|instruction)|忘记|忘了|明知",
        "the entries speak of a known rule that was not followed",
    ),
    Signal(
        "tool_gap",
        "summary",
        r"command not found|not installed|no (?:tool|script|helper)\b|by hand|manually|workaround|未安装|手动|缺少工具",
        "the entries speak of a missing tool or a workaround",
    ),
    Signal(
        "skill_gap",
        "summary",
        r"\bkeeps? \w+ing\b|repeatedly|wrong order|反复|总是",
        "the entries speak of failing again and again",
    ),
    Signal("skill_gap", "source", r"simplify.and.harden|review", "review keeps raising it"),
    Signal("skill_gap", "kind", r"^heal$", "the same procedure had to be healed"),
    Signal("knowledge_gap", "category", r"correction", "the agent was corrected"),
)
_AFTER_PROMOTION = {
    "promoted": ("reasoning_failure", "seen again after its rule was promoted"),
    "promoted_to_skill": ("skill_gap", "seen again after it was promoted to a skill"),
}


def gap_type(newest_first: Sequence[Entry], reopened_after: Event | None, rule_was_there: bool) -> tuple[str, str]:
    """The gap type and a short reason. Of the entries' signals the commonest decides, and the table breaks ties."""
    for entry in newest_first:
        if entry.gap_type:
            return entry.gap_type, "an entry's Gap-Type says so"
    if reopened_after:
        return _AFTER_PROMOTION[reopened_after.status]
    if rule_was_there:
        return "reasoning_failure", "seen after an instruction file had a rule for it"
    rows = sorted(row for row in map(_first_signal, newest_first) if row is not None)
    if not rows:
        return "knowledge_gap", "nothing points to another cause"
    votes = Counter(SIGNALS[row].gap for row in rows)
    signal = max((SIGNALS[row] for row in rows), key=lambda each: votes[each.gap])
    return signal.gap, signal.reason


def _first_signal(entry: Entry) -> int | None:
    for row, signal in enumerate(SIGNALS):
        if (text := getattr(entry, signal.field)) and re.search(signal.pattern, text.lower()):
            return row
    return None
