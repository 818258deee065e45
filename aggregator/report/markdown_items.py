"""Writes one pattern, repeat, entry or diagnostic of a report as Markdown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from aggregator.report import escaping
from aggregator.report.agenda import Item
from aggregator.text import plural, shorten

T = TypeVar("T")

_BARS = "▁▂▃▄▅▆▇█"
# What a brief item keeps: characters of a name, a summary and a rule, and the newest entries of a list.
_NAME, _SUMMARY, _RULE, _LISTED = 100, 140, 220, 4


def sparkline(counts: Sequence[int]) -> str:
    """One bar a count. Only zero gets the lowest bar."""
    top = max(*counts, 1)
    return "".join(_BARS[-(-count * (len(_BARS) - 1) // top)] for count in counts)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


@dataclass(frozen=True, slots=True)
class Writer:
    """Knows where locations lead, what the last run found, and whether to be brief."""

    link: Callable[[str], str | None] | None
    previous: Mapping[str, Mapping[str, int]] | None
    brief: bool

    def ready(self, pattern: Item) -> str:
        facts = [
            self._title(pattern["pattern_key"], self.change("promotion_ready", pattern)),
            self._seen(pattern),
            f"{pattern['priority']} priority",
            pattern["gap_type"].replace("_", " "),
            f"`{sparkline(pattern['weekly_sightings'])}` in 12 weeks",
        ]
        if pattern["last_seen"] and not any(pattern["weekly_sightings"]):
            facts.append(f"last seen {pattern['last_seen']}")
        if pattern["reopened"]:
            facts.append(self._since_closed(pattern))
        evidence, more = self._newest(self._evidence(pattern))
        lines = [f"- {self._reference(*entry)} {self._prose(summary, _SUMMARY)}" for *entry, summary in evidence]
        return "\n\n".join(
            [
                " · ".join(facts),
                self._prose(pattern["recommended_action"], _RULE),
                "\n".join(lines + [f"- {more}"] * bool(more)),
                *self._steps(pattern),
            ]
        )

    def came_back(self, pattern: Item) -> str:
        is_approaching = "needs" in pattern and "recommendation" not in pattern
        change = self.change("approaching", pattern) if is_approaching else ""
        similar = [(entry["id"], entry["location"]) for entry in pattern.get("similar_since", ())]
        line = f"- {self._title(pattern['pattern_key'], change)} · {self._since_closed(pattern)}: "
        if "evidence" in pattern:
            live = [(id_, location) for id_, location, _ in self._evidence(pattern)]
            return f"{line}{self._references(live + similar)}<br>{self._prose(pattern['recommended_action'], _RULE)}"
        latest = [("latest", pattern["locations"][-1])] if pattern["sightings_since"] else []
        return line + self._references(similar + latest)

    def repeat(self, repeat: Item) -> str:
        facts = [self._title(repeat["suggested_key"], self.change("repeats", repeat)), self._seen(repeat)]
        if repeat["meets_threshold"]:
            facts.append("enough for a rule")
        if repeat["basis"] == "key":
            facts.append("closed and logged again")
        elif repeat["shared_terms"]:
            facts.append("shares " + ", ".join(self._prose(term, _NAME) for term in repeat["shared_terms"][:3]))
        lines = [" · ".join(facts)]
        if repeat["suggested_rule"]:
            lines.append(f"Suggested rule: {self._prose(repeat['suggested_rule'], _RULE)}")
        lines.append(self._references([(entry["id"], entry["location"]) for entry in repeat["entries"]]))
        return "\n\n".join(["<br>".join(lines), *self._steps(repeat)])

    def pattern_row(self, list_name: str, pattern: Item) -> str:
        key = self._key(pattern, self.change(list_name, pattern))
        return escaping.row(key, pattern["priority"], str(pattern["recurrence_count"]), pattern["needs"])

    def stale_row(self, pattern: Item) -> str:
        steps = ", then ".join(escaping.code(step) for step in pattern["next_steps"])
        return escaping.row(self._key(pattern, self.change("stale", pattern)), pattern["last_seen"], steps)

    def held_row(self, pattern: Item) -> str:
        quiet = plural(pattern["days_since_promotion"], "day")
        return escaping.row(self._key(pattern), pattern["promoted_on"], f"{pattern['sightings_before']}", quiet)

    def closed_row(self, pattern: Item) -> str:
        return escaping.row(self._key(pattern), self._prose(pattern["status"], _NAME), pattern["closed_on"] or "")

    def entry_row(self, entry: Item) -> str:
        return escaping.row(
            self._reference(entry["id"], entry["location"]),
            self._prose(entry["status"], _NAME),
            self._prose(entry["summary"], _SUMMARY),
        )

    def diagnostic(self, diagnostic: Item) -> str:
        message = self._prose(diagnostic["message"], 2 * _RULE)
        return f"- {self._place(diagnostic['location'])} **{diagnostic['code']}** {message}"

    def change(self, list_name: str, item: Item) -> str:
        """How a live item differs from the last run: `new` in its list, `+N` sightings, or not at all."""
        if self.previous is None:
            return ""
        before = self.previous.get(list_name, {}).get(item.get("pattern_key") or item["suggested_key"])
        if before is None:
            return "new"
        return f"+{item['recurrence_count'] - before}" if item["recurrence_count"] > before else ""

    def _title(self, key: str, change: str) -> str:
        return f"**{escaping.code(self._clip(key, _NAME))}**" + (f" **{change}**" if change else "")

    def _key(self, pattern: Item, change: str = "") -> str:
        """The key for a table, leading to the pattern's latest entry."""
        label = escaping.link(self._prose(pattern["pattern_key"], _NAME), self._url(pattern["locations"][-1]))
        return f"{label} **{change}**" if change else label

    def _seen(self, item: Item) -> str:
        tasks = f" in {item['distinct_tasks']} tasks" if item["distinct_tasks"] > 1 else ""
        return _times(item["recurrence_count"]) + tasks

    def _since_closed(self, pattern: Item) -> str:
        if "promoted_on" not in pattern:
            return f"reopened, seen {_times(pattern['recurrence_count'])} since it was closed"
        signs = [f"seen {_times(pattern['sightings_since'])}"] if pattern["sightings_since"] else []
        if similar := pattern["similar_since"]:
            signs.append(plural(len(similar), "similar entry", "similar entries"))
        before = f" ({pattern['sightings_before']} before)" if pattern["sightings_since"] else ""
        return f"{' and '.join(signs) or 'reopened'} since the rule of {pattern['promoted_on']}{before}"

    def _steps(self, item: Item) -> list[str]:
        return [escaping.commands(item["next_steps"])] if item["next_steps"] else []

    def _evidence(self, pattern: Item) -> list[tuple[str, str, str]]:
        """The ID, location and summary of each live entry."""
        parts = (line.partition(": ") for line in pattern["evidence"])
        return [(id_, place, summary) for (id_, _, summary), place in zip(parts, pattern["locations"], strict=True)]

    def _references(self, entries: Sequence[tuple[str, str]]) -> str:
        shown, more = self._newest(entries)
        return f"{', '.join(self._reference(*entry) for entry in shown)} {more}".rstrip()

    def _reference(self, id_: str, location: str) -> str:
        """An entry's ID as a link to its line; where there is no link, with its location."""
        label = self._clip(id_, _NAME)
        if url := self._url(location):
            return escaping.link(escaping.text(label), url)
        return f"{escaping.code(label)} ({self._place(location)})"

    def _place(self, location: str) -> str:
        return escaping.link(escaping.code(self._clip(location, _RULE)), self._url(location))

    def _url(self, location: str) -> str | None:
        return self.link(location) if self.link else None

    def _newest(self, entries: Sequence[T]) -> tuple[Sequence[T], str]:
        """The entries to list, and words for the rest."""
        if not self.brief or len(entries) <= _LISTED + 1:
            return entries, ""
        return entries[-_LISTED:], f"and {len(entries) - _LISTED} earlier"

    def _prose(self, value: str, length: int) -> str:
        return escaping.text(self._clip(value, length))

    def _clip(self, value: str, length: int) -> str:
        return shorten(value, length) if self.brief else value
