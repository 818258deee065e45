"""Picks out of a report what a maintainer has to look at."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from aggregator.text import plural

Item = Mapping[str, Any]

# Diagnostics about how the scan was set up, which put the whole report in doubt.
SET_UP_CODES = ("no-logs", "shallow-clone")


def rule_failed(pattern: Item) -> bool:
    """Whether the pattern, or something like it, was seen after its promotion."""
    return bool(pattern.get("sightings_since") or pattern.get("similar_since"))


def open_repeats(report: Item) -> list[Item]:
    """The repeats that are neither promoted nor dismissed, and that a pattern does not already show in full."""
    lists = ("promotion_ready", "approaching", "stale")
    shown = {(pattern["pattern_key"], pattern["recurrence_count"]) for name in lists for pattern in report[name]}
    return [
        repeat
        for repeat in report["repeats"]
        if repeat["recurrence_count"]
        and (repeat["basis"] != "key" or (repeat["suggested_key"], repeat["recurrence_count"]) not in shown)
    ]


@dataclass(frozen=True, slots=True)
class Agenda:
    """The findings, most pressing kind first."""

    ready: list[Item]
    came_back: list[Item]
    repeats: list[Item]
    approaching: list[Item]
    stale: list[Item]

    @classmethod
    def of(cls, report: Item) -> "Agenda":
        came_back = [pattern for pattern in report["approaching"] if pattern["reopened"]]
        came_back += (pattern for pattern in report["stale"] if pattern.get("similar_since"))
        came_back += filter(rule_failed, report["history"])
        return cls(
            ready=report["promotion_ready"],
            came_back=sorted(came_back, key=lambda pattern: "promoted_on" not in pattern),
            repeats=sorted(open_repeats(report), key=lambda repeat: -repeat["recurrence_count"]),
            approaching=[pattern for pattern in report["approaching"] if not pattern["reopened"]],
            stale=report["stale"],
        )

    def phrases(self) -> list[str]:
        """One phrase for each list that holds something."""
        wordings = (
            (self.ready, "pattern is ready for a rule", "patterns are ready for a rule"),
            (self.came_back, "closed pattern came back", "closed patterns came back"),
            (self.repeats, "problem looks repeated", "problems look repeated"),
            (self.approaching, "pattern is approaching", "patterns are approaching"),
            (self.stale, "pattern is stale", "patterns are stale"),
        )
        return [plural(len(items), one, many) for items, one, many in wordings if items]
