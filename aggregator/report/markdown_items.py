"""Writes one finding, pattern, entry or diagnostic as Markdown."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from aggregator.analysis.agenda import Agenda, Repository
from aggregator.analysis.model import Occurrence, Problem, Remedy
from aggregator.analysis.news import Breach
from aggregator.analysis.remedies import needs_a_check
from aggregator.model import Diagnostic, Entry, LogFile, Upkeep, iso_day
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

# Gives the address of a `path:line` in a commit, or as it was scanned.
Link = Callable[[str, str | None], str | None]


def sparkline(counts: Sequence[int]) -> str:
    """One bar a count. Only zero gets the lowest bar."""
    top = max(*counts, 1)
    return "".join(_BARS[math.ceil(count / top * (len(_BARS) - 1))] for count in counts)


def _as_list(steps: Sequence[str]) -> str:
    return "\n".join(f"- {escaping.code(step)}" for step in steps)


@dataclass(frozen=True, slots=True)
class Writer:
    """Knows where locations lead, what the last run found, how a decision is asked for, and whether to be brief."""

    agenda: Agenda
    steps: Steps
    link: Link | None
    previous: Mapping[str, Mapping[str, int]] | None
    decide: Callable[[Problem], str] | None
    retire: Callable[[Upkeep], str] | None
    brief: bool

    @property
    def settings(self) -> Settings:
        return self.agenda.settings

    def finding(self, finding: Problem) -> str:
        """The key with its facts, the entries, the rule, and the way to decide."""
        facts = [self._title(finding), *words.facts(finding, self.settings.threshold), *self._repositories(finding)]
        weeks = weekly_sightings(finding.tally, self.settings.scan_date.toordinal())
        if finding.kind == "ready" and any(weeks):
            facts.append(f"`{sparkline(weeks)}` in 12 weeks")
        effects = " ".join(words.effects(finding))
        parts = [
            " · ".join(facts),
            f"{self._entries(finding.occurrences)}\n{self._hits(finding)}".strip(),
            self._beside(finding),
            self._rule(finding),
            " ".join(self._prose(warning, _RULE) for warning in words.warnings(finding, self.agenda)),
            self._next_steps(finding),
            effects and f"<sub>{effects}</sub>",
        ]
        return "\n\n".join(filter(None, parts))

    def approaching(self, problem: Problem) -> str:
        """A list item that says what the pattern still needs."""
        facts = words.facts(problem, self.settings.threshold)
        return self._list_item(problem, facts, self._decision(problem))

    def stale(self, problem: Problem) -> str:
        """A list item that says how to dismiss the pattern."""
        decision = self._decision(problem) or _as_list(self.steps.dismiss(problem))
        return self._list_item(problem, [f"last seen on {iso_day(problem.strict.last_seen or 0)}"], decision)

    def possible(self, problem: Problem) -> str:
        """A list item with the entries that may be one problem."""
        facts = [self._title(problem), *words.facts(problem, self.settings.threshold), *self._repositories(problem)]
        return f"- {' · '.join(facts)}\n{textwrap.indent(self._entries(problem.occurrences), '  ')}"

    def breach(self, breach: Breach) -> str:
        """A list item with a lesson, and the rule that it seems to go against."""
        entry, rule = breach.lesson.entry, breach.rule.rule
        lesson = f"{self._reference(entry)} {self._prose(entry.summary, _SUMMARY)}"
        against = f"**Seems to go against** {self._place(rule.location)}: {self._prose(rule.text, _RULE)}"
        return f"- {lesson}<br>{against}<br>{escaping.code(self.steps.enforce(breach.rule))}"

    def upkeep(self, upkeep: Upkeep) -> str:
        """A list item that says what is wrong with a rule, and how to take it out."""
        decision = (self.retire and self.retire(upkeep)) or _as_list(self.steps.retire(upkeep))
        item = f"- {self._place(upkeep.location)} {self._prose(upkeep.message, _RULE)}"
        if upkeep.rule:
            item += f"<br>**Rule:** {self._prose(upkeep.rule, _RULE)}"
        return f"{item}\n{textwrap.indent(decision, '  ')}".rstrip()

    def watched_row(self, problem: Problem) -> str:
        return escaping.row(self._key(problem), self._prose(problem.occurrences[-1].entry.summary, _SUMMARY))

    def promoted_row(self, problem: Problem) -> str:
        outcome = problem.outcome
        assert outcome
        said = words.outcome_of(outcome)
        return escaping.row(self._key(problem), iso_day(outcome.promoted_on), str(outcome.before), said)

    def closed_row(self, problem: Problem) -> str:
        if boundary := problem.strict.boundary:
            return escaping.row(self._key(problem), self._prose(boundary.status), iso_day(boundary.moment.day))
        return escaping.row(self._key(problem), self._prose(problem.keyed[-1].status), "")

    def entry_row(self, occurrence: Occurrence) -> str:
        entry = occurrence.entry
        return escaping.row(
            self._reference(entry), self._prose(occurrence.status), self._prose(entry.summary, _SUMMARY)
        )

    def file_row(self, file: LogFile) -> str:
        name = escaping.link(escaping.code(self._clip(file.path, _RULE)), self._url(f"{file.path}:1"))
        return escaping.row(
            name, self._prose(file.form), str(len(file.entries)), self._prose(words.left_out(file), _RULE)
        )

    def repository_row(self, repository: Repository) -> str:
        counts = [str(repository.findings.get(kind, 0)) for kind in words.TITLES]
        return escaping.row(escaping.code(self._clip(repository.name, _NAME)), str(repository.entries), *counts)

    def diagnostic(self, diagnostic: Diagnostic) -> str:
        return f"- {self._place(diagnostic.location)} **{diagnostic.code}** {self._prose(diagnostic.message, _RULE)}"

    def change(self, finding: Problem) -> str:
        """How a finding differs from the last run: `new` in its list, `+N` sightings, or not at all."""
        list_name = finding.verdict if finding.tally is finding.strict else "repeats"
        if self.previous is None or list_name == "history":
            return ""
        before = self.previous.get(list_name, {}).get(finding.key)
        if before is None:
            return "new"
        if finding.tally.recurrences > before:
            return f"+{finding.tally.recurrences - before}"
        return ""

    def _list_item(self, finding: Problem, facts: list[str], decision: str) -> str:
        newest = finding.occurrences[-1].entry
        line = " · ".join([self._title(finding), *facts, *self._repositories(finding)])
        item = f"- {line}<br>{self._reference(newest)} {self._prose(newest.summary, _SUMMARY)}"
        item += f"<br>{self._rule_lines(finding.remedy)[0]}"
        return f"{item}\n{textwrap.indent(decision, '  ')}".rstrip()

    def _decision(self, finding: Problem) -> str:
        return self.decide(finding) if self.decide else ""

    def _title(self, finding: Problem) -> str:
        title = f"**{escaping.code(self._clip(finding.key, _NAME))}**"
        if change := self.change(finding):
            title += f" **{change}**"
        return title

    def _repositories(self, finding: Problem) -> list[str]:
        """Words for where the finding is, if several repositories were scanned."""
        names = [escaping.code(self._clip(name, _NAME)) for name in finding.repositories]
        return [f"in {', '.join(names)}"] if names else []

    def _next_steps(self, problem: Problem) -> str:
        """The boxes, or else the commands. No box writes a check, so that command stands beside them."""
        decision, existing = self._decision(problem), problem.remedy.existing
        if not decision:
            return escaping.commands(self.steps.of(problem))
        if existing and needs_a_check(problem) and (step := self.steps.enforce(existing, problem.key)) not in decision:
            return f"{escaping.commands([step])}\n\n{decision}"
        return decision

    def _hits(self, problem: Problem) -> str:
        hits = problem.outcome.hits[-_LISTED:] if problem.outcome else ()
        lines = []
        for hit in hits:
            url = self._url(f"{hit.path}:{hit.line or 1}", hit.commit)
            lines.append(f"- {escaping.link(escaping.code(self._clip(hit.location, _RULE)), url)} {words.hit(hit)}")
        return "\n".join(lines)

    def _rule(self, problem: Problem) -> str:
        if not (problem.members or problem.remedy.existing):
            return ""
        return "> " + "<br>".join(self._rule_lines(problem.remedy))

    def _rule_lines(self, remedy: Remedy) -> list[str]:
        if existing := remedy.existing:
            label = f"**{words.rule_label(remedy)}** {self._place(existing.rule.location)}"
            return [f"{label}: {self._prose(existing.rule.text, _RULE)}"]
        proposal = remedy.proposal
        lines = [f"**{words.proposal_label(remedy)}:** {self._prose(proposal.text, _RULE)}"]
        if proposal.why:
            lines.append(f"**Why:** {self._prose(proposal.why, _RULE)}")
        lines += [f"<sub>Or: {self._prose(wording, _RULE // 2)}</sub>" for wording in proposal.other_wordings]
        return lines

    def _entries(self, occurrences: Sequence[Occurrence]) -> str:
        lines = []
        if self.brief and len(occurrences) > _LISTED + 1:
            lines.append(f"- {plural(len(occurrences) - _LISTED, 'earlier entry', 'earlier entries')}, then:")
            occurrences = occurrences[-_LISTED:]
        for each in occurrences:
            lines.append(f"- {self._reference(each.entry)} {self._prose(each.entry.summary, _SUMMARY)}")
        return "\n".join(lines)

    def _beside(self, problem: Problem) -> str:
        """The new lessons that read like a reviewed group."""
        if not (problem.is_reviewed and problem.lookalikes):
            return ""
        return f"Reads like these:\n\n{self._entries(problem.lookalikes)}"

    def _key(self, problem: Problem) -> str:
        """The key for a table, leading to its latest entry."""
        keyed = problem.keyed
        return escaping.link(self._prose(problem.key), self._url_of(keyed[-1].entry) if keyed else None)

    def _reference(self, entry: Entry) -> str:
        """An entry's ID as a link to its line; where there is no link, with its place."""
        label = self._clip(entry.label, _NAME)
        if url := self._url_of(entry):
            return escaping.link(escaping.text(label), url) + " (in history)" * bool(entry.gone)
        return f"{escaping.code(label)} ({escaping.code(self._clip(entry.place, _RULE))})"

    def _place(self, location: str) -> str:
        return escaping.link(escaping.code(self._clip(location, _RULE)), self._url(location))

    def _url(self, location: str, commit: str | None = None) -> str | None:
        return self.link(location, commit) if self.link else None

    def _url_of(self, entry: Entry) -> str | None:
        return self._url(entry.location, entry.gone.commit if entry.gone else None)

    def _prose(self, value: str, length: int = _NAME) -> str:
        return escaping.text(self._clip(value, length))

    def _clip(self, value: str, length: int) -> str:
        return shorten(value, length) if self.brief else value
