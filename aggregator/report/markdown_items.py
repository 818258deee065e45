"""Writes one finding, pattern, entry or diagnostic as Markdown."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from aggregator.analysis.agenda import Finding, Repository
from aggregator.analysis.model import Occurrence, Outcome, Pattern, Remedy, Repeat
from aggregator.model import Diagnostic, Entry, LogFile, iso_day
from aggregator.report import escaping, words
from aggregator.report.items import weekly_sightings
from aggregator.report.steps import Steps
from aggregator.settings import Settings
from aggregator.text import plural, shorten

_BARS = "▁▂▃▄▅▆▇█"
# What a brief item keeps: characters of a name, a summary and a rule, and the newest entries of a list.
_NAME = 100
_SUMMARY = 140
_RULE = 500
_LISTED = 4


def sparkline(counts: Sequence[int]) -> str:
    """One bar a count. Only zero gets the lowest bar."""
    top = max(*counts, 1)
    return "".join(_BARS[math.ceil(count / top * (len(_BARS) - 1))] for count in counts)


@dataclass(frozen=True, slots=True)
class Writer:
    """Knows where locations lead, what the last run found, how a decision is asked for, and whether to be brief."""

    settings: Settings
    steps: Steps
    link: Callable[[str], str | None] | None
    previous: Mapping[str, Mapping[str, int]] | None
    decide: Callable[[Finding], str] | None
    brief: bool

    def finding(self, finding: Finding) -> str:
        """The key with its facts, the entries, the rule, and the way to decide."""
        facts = [self._title(finding), *words.facts(finding), *self._repositories(finding)]
        weeks = weekly_sightings(finding.tally, self.settings.scan_date.toordinal())
        if finding.kind == "ready" and any(weeks):
            facts.append(f"`{sparkline(weeks)}` in 12 weeks")
        effects = " ".join(words.effects(finding))
        parts = [
            " · ".join(facts),
            self._entries(finding.occurrences),
            self._rule(finding.remedy),
            " ".join(self._prose(warning, _RULE) for warning in words.warnings(finding)),
            self._decision(finding) or escaping.commands(self.steps.of(finding)),
            effects and f"<sub>{effects}</sub>",
        ]
        return "\n\n".join(filter(None, parts))

    def approaching(self, finding: Finding) -> str:
        """A list item that says what the pattern still needs."""
        needs = f"needs {words.needs(finding.tally, self.settings.threshold)}"
        return self._list_item(finding, [f"seen {words.seen(finding.tally)}", needs], self._decision(finding))

    def stale(self, finding: Finding) -> str:
        """A list item that says how to dismiss the pattern."""
        decision = self._decision(finding) or "\n".join(f"- {escaping.code(step)}" for step in self.steps.of(finding))
        return self._list_item(finding, [f"last seen on {iso_day(finding.tally.last_seen or 0)}"], decision)

    def watched_row(self, pattern: Pattern) -> str:
        newest = pattern.tally.occurrences[-1].entry
        return escaping.row(self._key(pattern), self._prose(newest.summary, _SUMMARY))

    def promoted_row(self, promoted: tuple[Pattern, Outcome]) -> str:
        pattern, outcome = promoted
        verdict = words.OUTCOMES[outcome.verdict]
        return escaping.row(self._key(pattern), iso_day(outcome.promoted_on), str(outcome.before), verdict)

    def closed_row(self, pattern: Pattern) -> str:
        if boundary := pattern.tally.boundary:
            return escaping.row(self._key(pattern), self._prose(boundary.status), iso_day(boundary.moment.day))
        return escaping.row(self._key(pattern), self._prose(pattern.occurrences[-1].status), "")

    def entry_row(self, occurrence: Occurrence) -> str:
        entry = occurrence.entry
        return escaping.row(
            self._reference(entry), self._prose(occurrence.status), self._prose(entry.summary, _SUMMARY)
        )

    def file_row(self, file: LogFile) -> str:
        name = escaping.link(escaping.code(self._clip(file.path, _RULE)), self._url(f"{file.path}:1"))
        return escaping.row(name, self._prose(file.form or "entries"), str(len(file.entries)))

    def repository_row(self, repository: Repository) -> str:
        counts = [str(repository.findings.get(kind, 0)) for kind in words.TITLES]
        return escaping.row(escaping.code(self._clip(repository.name, _NAME)), str(repository.entries), *counts)

    def diagnostic(self, diagnostic: Diagnostic) -> str:
        return f"- {self._place(diagnostic.location)} **{diagnostic.code}** {self._prose(diagnostic.message, _RULE)}"

    def change(self, finding: Finding) -> str:
        """How a finding differs from the last run: `new` in its list, `+N` sightings, or not at all."""
        subject = finding.subject
        list_name = "repeats" if isinstance(subject, Repeat) else subject.verdict
        if self.previous is None or list_name == "history":
            return ""
        before = self.previous.get(list_name, {}).get(finding.key)
        if before is None:
            return "new"
        if finding.tally.recurrences > before:
            return f"+{finding.tally.recurrences - before}"
        return ""

    def _list_item(self, finding: Finding, facts: list[str], decision: str) -> str:
        newest = finding.occurrences[-1].entry
        line = " · ".join([self._title(finding), *facts, *self._repositories(finding)])
        item = f"- {line}<br>{self._reference(newest)} {self._prose(newest.summary, _SUMMARY)}"
        return f"{item}\n{textwrap.indent(decision, '  ')}".rstrip()

    def _decision(self, finding: Finding) -> str:
        return self.decide(finding) if self.decide else ""

    def _title(self, finding: Finding) -> str:
        title = f"**{escaping.code(self._clip(finding.key, _NAME))}**"
        if change := self.change(finding):
            title += f" **{change}**"
        return title

    def _repositories(self, finding: Finding) -> list[str]:
        """Words for where the finding is, if several repositories were scanned."""
        names = [escaping.code(self._clip(name, _NAME)) for name in finding.repositories]
        return [f"in {', '.join(names)}"] if names else []

    def _rule(self, remedy: Remedy) -> str:
        if existing := remedy.existing:
            label = f"**{words.rule_label(remedy)}** {self._place(existing.rule.location)}"
            return f"> {label}: {self._prose(existing.rule.text, _RULE)}"
        proposal = remedy.proposal
        lines = [f"**Rule:** {self._prose(proposal.text, _RULE)}"]
        if proposal.why:
            lines.append(f"**Why:** {self._prose(proposal.why, _RULE)}")
        lines += [f"<sub>Or: {self._prose(wording, _RULE // 2)}</sub>" for wording in proposal.other_wordings]
        return "> " + "<br>".join(lines)

    def _entries(self, occurrences: Sequence[Occurrence]) -> str:
        lines = []
        if self.brief and len(occurrences) > _LISTED + 1:
            lines.append(f"- {plural(len(occurrences) - _LISTED, 'earlier entry', 'earlier entries')}, then:")
            occurrences = occurrences[-_LISTED:]
        for each in occurrences:
            lines.append(f"- {self._reference(each.entry)} {self._prose(each.entry.summary, _SUMMARY)}")
        return "\n".join(lines)

    def _key(self, pattern: Pattern) -> str:
        """The key for a table, leading to the pattern's latest entry."""
        return escaping.link(self._prose(pattern.key), self._url(pattern.occurrences[-1].entry.location))

    def _reference(self, entry: Entry) -> str:
        """An entry's ID as a link to its line; where there is no link, with its location."""
        label = self._clip(entry.label, _NAME)
        if url := self._url(entry.location):
            return escaping.link(escaping.text(label), url)
        return f"{escaping.code(label)} ({self._place(entry.location)})"

    def _place(self, location: str) -> str:
        return escaping.link(escaping.code(self._clip(location, _RULE)), self._url(location))

    def _url(self, location: str) -> str | None:
        return self.link(location) if self.link else None

    def _prose(self, value: str, length: int = _NAME) -> str:
        return escaping.text(self._clip(value, length))

    def _clip(self, value: str, length: int) -> str:
        return shorten(value, length) if self.brief else value
