"""`promote`: puts a rule where the agents read it, and closes the entries that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePosixPath

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import ExistingRule
from aggregator.changes import evals
from aggregator.changes.files import change_file, real_path
from aggregator.changes.logs import edit_logs, other_keys_note, records_of, to_close, with_key
from aggregator.changes.lookup import Problem, checked_key, find_problem
from aggregator.changes.model import Changes, FileChange
from aggregator.changes.rule_text import copied_rule, own_rule
from aggregator.errors import UserError
from aggregator.instructions.edits import add_rule, add_tracker
from aggregator.instructions.placement import reach_warnings, size_warnings, targets
from aggregator.lessons.edits import EntryEdit
from aggregator.model import Entry, Moment, Tracker
from aggregator.report import words
from aggregator.settings import Settings
from aggregator.text import plural, shorten

_MOST_NAMED = 20


def promote(
    agenda: Agenda,
    name: str,
    *,
    rule: str = "",
    into: Sequence[str] = (),
    new_key: str = "",
    with_eval: bool = False,
    evals_path: str = ".evals",
) -> Changes:
    """The changes that promote a key, or the entries with some IDs.

    `rule` is a person's own wording, `into` their own choice of files, and `new_key` their own key. With `with_eval`,
    an eval case is written under `evals_path` too.
    """
    problem = find_problem(agenda, name)
    key = checked_key(new_key) if new_key else problem.key
    if not key:
        raise UserError(f"{name[:80]} has no key; choose one with --key")
    _check_are_no_logs(agenda, into)
    folders = _folders(records_of(problem.occurrences))
    promotion = _Promotion(agenda.settings, problem, key, rule, tuple(into), folders, evals_path if with_eval else "")
    repositories = sorted(folders)
    if into:
        repositories = repositories[:1]
    parts = [promotion.write_rule(repository) for repository in repositories]
    logs = promotion.close_entries(dict(zip(repositories, parts, strict=True)))
    cases = promotion.write_eval(parts[0])
    return Changes(
        files=tuple(file for part in (*parts, logs, cases) for file in part.files),
        notes=tuple(dict.fromkeys(note for part in (*parts, logs, cases) for note in part.notes)),
        skipped=(*logs.skipped, *cases.skipped),
        key=key,
        rule=parts[0].rule,
    )


def _folders(records: Sequence[Entry]) -> dict[str, PurePosixPath]:
    """Where each record's repository lies. The root's own may have a name, but has no folder of that name."""
    folders = {record.repository: PurePosixPath() for record in records}
    for record in records:
        if record.repository and record.path.startswith(f"{record.repository}/"):
            folders[record.repository] = PurePosixPath(record.repository)
    return folders


def _check_are_no_logs(agenda: Agenda, paths: Sequence[str]) -> None:
    root = agenda.settings.root
    logs = {(root / file.path).resolve() for file in agenda.scan.files if file.entries} if paths else set()
    for path in paths:
        if (root / real_path(root, path)).resolve() in logs:
            raise UserError(f"{path} is one of the logs; name an instruction file, such as AGENTS.md")


@dataclass(frozen=True, slots=True)
class _Promotion:
    settings: Settings
    problem: Problem
    key: str
    own_words: str
    into: tuple[str, ...]
    folders: dict[str, PurePosixPath]  # where each repository lies
    evals_path: str  # empty where no eval case is wanted

    def write_rule(self, repository: str) -> Changes:
        """The instruction files of one repository with the rule, or with a tracker comment for the rule they have."""
        existing = self.problem.existing
        if existing and not self.own_words and existing.rule.repository == repository:
            return self._track(existing, repository)
        notes = []
        if self.own_words:
            rule = own_rule(self.own_words)
        else:
            rule = copied_rule(self.settings.root, self.problem.proposal)
            notes += [
                f"{caution} To use other words, give --rule." for caution in words.cautions(self.problem.proposal)
            ]
        root, folder = self.settings.root, self.folders[repository]
        paths = self.into or [str(folder / path) for path in targets(root / folder)]
        files = []
        for path in dict.fromkeys(real_path(root, path) for path in paths):
            edit = partial(add_rule, path=path, rule=rule, tracker=self._tracker(repository))
            files.append(change_file(root, path, edit))
        return Changes(files=tuple(files), notes=(*notes, *self._warnings(folder, files)), rule=rule)

    def close_entries(self, written: dict[str, Changes]) -> Changes:
        """The logs with the entries keyed and promoted. `written` has each repository's changes to its instructions."""
        edits = with_key(self.problem.occurrences, self.key)
        closed = to_close(self.problem.occurrences, "promoted")
        for record in closed:
            if record.editable:
                files = written.get(record.repository, next(iter(written.values()))).files
                keys = edits.get(record, EntryEdit()).keys
                edits[record] = EntryEdit(keys=keys, status="promoted", fields=self._fields(record, files))
        notes = (*self._lookalikes_note(closed), *other_keys_note(closed, [self.key, self.problem.key]))
        return replace(edit_logs(self.settings.root, edits), notes=notes)

    def write_eval(self, written: Changes) -> Changes:
        """The eval case for a rule that was just written or found, and its row in the index, if they are wanted."""
        root, day = self.settings.root, self.settings.scan_date
        if not self.evals_path:
            return Changes()
        if self.key in evals.keys_with_cases(root, self.evals_path):
            return Changes(notes=(f"{self.key} has an eval case already.",))
        holders = written.files
        if not holders and self.problem.existing:
            holders = (change_file(root, self.problem.existing.rule.path, bytes),)
        entries = [each.entry for each in self.problem.occurrences]
        case = evals.Case(
            id=evals.eval_id(root, day, self.evals_path),
            key=self.key,
            rule=written.rule,
            day=day,
            promoted_to=holders,
            sources=[entry.id for entry in entries if entry.id],
            evidence=[f"{entry.label}: {entry.summary}" for entry in entries],
        )
        return evals.add_case(root, case, self.evals_path)

    def _track(self, existing: ExistingRule, repository: str) -> Changes:
        rule = existing.rule
        is_tracked = any(tracker.key == self.key for tracker in rule.trackers)
        if is_tracked and not (self.problem.is_broken or to_close(self.problem.occurrences, "promoted")):
            return Changes(rule=rule.text)
        edit = partial(add_tracker, line=rule.line, tracker=self._tracker(repository), path=rule.path)
        verb = "has" if existing.tracked else "seems to have"
        quoted = shorten(rule.text, 400)
        note = (
            f'{rule.location} {verb} this rule already, so only a tracker comment is added: "{quoted}" '
            "To write a rule all the same, give --rule."
        )
        return Changes(files=(change_file(self.settings.root, rule.path, edit),), notes=(note,), rule=rule.text)

    def _tracker(self, repository: str) -> Tracker:
        records = to_close(self.problem.occurrences, "promoted") or records_of(self.problem.occurrences)
        ids = [record.id for record in records if record.id and (self.into or record.repository == repository)]
        settings = self.settings
        eval_id = ""
        if self.evals_path and self.key not in evals.keys_with_cases(settings.root, self.evals_path):
            eval_id = evals.eval_id(settings.root, settings.scan_date, self.evals_path)
        return Tracker(self.key, tuple(dict.fromkeys(ids)), Moment(settings.scan_date.toordinal()), eval_id)

    def _fields(self, record: Entry, files: Sequence[FileChange]) -> tuple[tuple[str, str], ...]:
        folder = f"{self.folders[record.repository]}/"
        fields = [("Promoted-To", ", ".join(file.path.removeprefix(folder) for file in files))]
        when = self.settings.as_of.isoformat() if self.settings.as_of else f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        # A date before Logged would be ignored.
        if not record.logged or record.logged.day <= self.settings.scan_date.toordinal():
            fields.append(("Promoted-Date", when))
        return tuple(fields)

    def _warnings(self, folder: PurePosixPath, files: Sequence[FileChange]) -> list[str]:
        """Why an agent might not get to read the rule."""
        top = self.settings.root / folder
        paths = [file.path.removeprefix(f"{folder}/") for file in files]
        warnings = reach_warnings(top, paths)
        for path, file in zip(paths, files, strict=True):
            warnings += size_warnings(top, path, file.new)
        return warnings

    def _lookalikes_note(self, closed: Sequence[Entry]) -> tuple[str, ...]:
        places = [f"{record.label} ({record.location})" for record in closed if self.problem.key not in record.keys]
        if not places:
            return ()
        named = ", ".join(places[:_MOST_NAMED])
        if len(places) > _MOST_NAMED:
            named += f" and {len(places) - _MOST_NAMED} more"
        count = plural(len(places), "entry that reads", "entries that read")
        return (f"This closes {count} alike: {named}.",)
