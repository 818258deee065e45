"""`promote`: puts a rule where the agents read it, and closes the entries that it came from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.lookup import find_problem
from aggregator.analysis.model import ExistingRule, Problem, records_of
from aggregator.analysis.wording import DIFFERING_ADVICE, HOME_PATH, needs_own_words
from aggregator.changes import evals
from aggregator.changes.eval_case import Case
from aggregator.changes.files import read_file
from aggregator.changes.logs import checked_key, edit_logs, has_other_keys, is_edited, to_close, with_key
from aggregator.changes.model import Changes
from aggregator.changes.rule_text import copied_rule, own_rule
from aggregator.changes.rules import Context, checked_into, folder_of, write_rule
from aggregator.errors import UserError
from aggregator.instructions.agents import authors_of
from aggregator.instructions.edits import rule_at
from aggregator.instructions.ignoring import ignored
from aggregator.instructions.paths import home_folder
from aggregator.instructions.refusals import NeedsChoice
from aggregator.instructions.removal import announced_by, rule_markdown
from aggregator.instructions.source import Source
from aggregator.lessons.edits import EntryEdit
from aggregator.masking import mask
from aggregator.model import Entry, Moment, Tracker
from aggregator.report import words
from aggregator.settings import Settings
from aggregator.text import plural, shorten

_MOST_NAMED = 20


class _Words(NamedTuple):
    """What a promotion writes."""

    text: str  # the Markdown of the rule
    cautions: list[str]  # what a person should know about where it came from
    announced: str = ""  # the list or code below a rule that exists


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
    problem = find_problem(agenda.analysis, name)
    key = checked_key(new_key) if new_key else problem.key
    if not key:
        raise UserError(f"{name[:80]} has no key; choose one with --key")
    settings = replace(agenda.settings, into=tuple(into) or agenda.settings.into)
    root, day = settings.root, settings.scan_date
    is_new_case = with_eval and key not in evals.keys_with_cases(root, evals_path)
    tracker = Tracker(key, (), Moment(day.toordinal()), evals.eval_id(root, day, evals_path) if is_new_case else "")
    (text, cautions, _), written = _write_rules(replace(agenda, settings=settings), problem, tracker, rule)
    parts = [*written.values(), _close_entries(settings, problem, key, written)]
    if is_new_case:
        parts.append(evals.add_case(root, _case(settings, problem, tracker, parts[0]), evals_path))
    elif with_eval:
        parts.append(Changes(notes=(f"{key} has an eval case already.",)))
    files = tuple(file for part in parts for file in part.files)
    return Changes(
        files=files,
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        cautions=tuple(cautions) if files else (),
        skipped=tuple(line for part in parts for line in part.skipped),
        key=key,
        rule=text,
    )


def check_rule(agenda: Agenda, problem: Problem) -> None:
    """Refuse as `promote` would, where it has no words for the problem's rule or no file to put them in."""
    _write_rules(agenda, problem, Tracker(problem.key, (), Moment(agenda.settings.scan_date.toordinal()), ""), "")


def _write_rules(
    agenda: Agenda, problem: Problem, tracker: Tracker, own_words: str
) -> tuple[_Words, dict[PurePosixPath, Changes]]:
    """The rule, and the changes that write it in each repository."""
    settings = agenda.settings
    _check_are_no_logs(agenda, settings.into)
    if not own_words and problem.members and needs_own_words(problem.remedy):
        _check_are_readable(agenda, problem)
    rule = _wording(settings.root, problem, own_words)
    if contrary := agenda.rule_against(problem, rule.text if own_words else ""):
        clash = f'seems to go against {contrary.location}, "{shorten(contrary.text, 200)}"'
        if not own_words:
            raise NeedsChoice(f"the rule {clash}, and is left out until that is corrected or retired", "rule")
        rule.cautions.append(f"The rule {clash}. Correct or retire one of them.")

    existing = problem.remedy.existing
    is_recorded = existing and existing.tracked and tracker.key == problem.key and not to_close(problem.own, "promoted")
    reword = bool(own_words) or not existing
    written = {}
    for folder, records in _by_folder(problem, together=bool(settings.into)).items():
        sources = () if is_recorded else tuple(dict.fromkeys(record.reference for record in records if record.id))
        context = _context(agenda, problem, folder, records)._replace(announced=rule.announced)
        written[folder] = write_rule(settings, replace(tracker, sources=sources), rule.text, context, reword=reword)
    return rule, written


def _check_are_no_logs(agenda: Agenda, paths: Sequence[str]) -> None:
    root = agenda.settings.root
    logs = {(root / file.path).resolve() for file in agenda.scan.files if file.entries} if paths else set()
    for path in paths:
        if (root / checked_into(root, path)).resolve() in logs:
            raise UserError(f"{path} is one of the logs; name an instruction file, such as AGENTS.md")


def _check_are_readable(agenda: Agenda, problem: Problem) -> None:
    """Advice in a wrong encoding is dropped as the log is read, which may be why there is none."""
    logs = {record.path for record in records_of(problem.members)}
    for each in agenda.analysis.diagnostics:
        if each.code == "not-utf8" and each.path in logs:
            raise NeedsChoice(f"no advice was recognised, perhaps because {each.location} is not UTF-8", "rule")


def _wording(root: Path, problem: Problem, own_words: str) -> _Words:
    """A person's own words, or else the rule that exists, or else the proposal."""
    existing = problem.remedy.existing
    if own_words:
        return _Words(own_rule(own_words), [])
    if existing:
        verb = "has" if existing.tracked else "seems to have"
        found = f"{existing.rule.location} {verb} this rule already, so no other words are written"
        text, announced = _as_written(root, existing)
        return _Words(text, [f'{found}: "{shorten(existing.rule.text, 400)}"'], announced)
    if problem.members and DIFFERING_ADVICE in problem.remedy.proposal.cautions:
        raise NeedsChoice("the lessons each give other advice, and no one wording would hold for them all", "rule")
    if not problem.members or needs_own_words(problem.remedy):
        raise NeedsChoice("no usable advice was recognised in the lessons", "rule")
    proposal = problem.remedy.proposal
    text = copied_rule(root, proposal)
    # The report saw only the start of long advice, so the whole is searched here.
    cautions = words.cautions(proposal._replace(cautions=tuple(set(proposal.cautions) - {HOME_PATH})))
    if home := home_folder(text):
        cautions.append(f"The rule names {home}, one person's home folder, which is wrong on every other machine.")
    return _Words(text, sorted(cautions))


def _as_written(root: Path, existing: ExistingRule) -> tuple[str, str]:
    """A rule's Markdown, and that of the list or code which it announces."""
    source = Source(read_file(root, existing.rule.path) or b"")
    placed = rule_at(source, existing.rule.line)
    if not placed:
        return existing.rule.text, ""
    return mask(rule_markdown(source, placed)), mask(announced_by(source, placed))


def _by_folder(problem: Problem, *, together: bool) -> dict[PurePosixPath, list[Entry]]:
    """The records that the tracker comment names in each repository, or all of them under the root."""
    records = records_of(problem.own)
    named = to_close(problem.own, "promoted") or records
    if together or not records:
        return {PurePosixPath(): named}
    folders = sorted(set(map(folder_of, records)))
    return {folder: [record for record in named if folder_of(record) == folder] for folder in folders}


def _context(agenda: Agenda, problem: Problem, folder: PurePosixPath, records: Sequence[Entry]) -> Context:
    known = {rule.path.removeprefix(f"{folder}/") for rule in agenda.scan.rules if folder_of(rule) == folder}
    logs = {record.path.removeprefix(f"{folder}/") for record in records}
    private = bool(logs) and ignored(agenda.settings.root / folder, logs) == logs
    work = {path for record in records for path in _work(record, folder)}
    return Context(folder, sorted(known), work, private, problem.is_broken, authors_of(logs))


def _work(record: Entry, folder: PurePosixPath) -> Iterator[str]:
    """The files that a lesson is about. Its log stands in for them where it names none, or is a package's own."""
    log = PurePosixPath(record.path.removeprefix(f"{folder}/"))
    in_package = len(log.parts) > 2 and not log.parts[0].startswith(".")
    if in_package or not record.files:
        yield str(log)
    else:
        yield from (path.removeprefix("./") for path in record.files)


def _close_entries(settings: Settings, problem: Problem, key: str, written: Mapping[PurePosixPath, Changes]) -> Changes:
    """The logs with the entries keyed and promoted. One that also has another key keeps its status, for that key."""
    edits = with_key(problem.own, key)
    closed = to_close(problem.own, "promoted")
    when = settings.as_of.isoformat() if settings.as_of else f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    for record in closed:
        if is_edited(record) and not has_other_keys(record, (key, problem.key)):
            folder = folder_of(record)
            homes = written.get(folder, next(iter(written.values()))).homes
            fields = [("Promoted-To", ", ".join(file.path.removeprefix(f"{folder}/") for file in homes))]
            # A date before Logged would be ignored.
            if not record.logged or record.logged.day <= settings.scan_date.toordinal():
                fields.append(("Promoted-Date", when))
            edits[record] = EntryEdit(keys=edits.get(record, EntryEdit()).keys, status="promoted", fields=tuple(fields))
    return replace(edit_logs(settings.root, edits), notes=_unkeyed_note(closed, problem.key))


def _unkeyed_note(closed: Sequence[Entry], key: str) -> tuple[str, ...]:
    places = [f"{record.label} ({record.place})" for record in closed if key not in record.keys]
    if not places:
        return ()
    named = ", ".join(places[:_MOST_NAMED])
    if len(places) > _MOST_NAMED:
        named += f" and {len(places) - _MOST_NAMED} more"
    return (f"This closes {plural(len(places), 'entry', 'entries')} that did not have the key: {named}.",)


def _case(settings: Settings, problem: Problem, tracker: Tracker, written: Changes) -> Case:
    entries = [each.entry for each in problem.own]
    return Case(
        id=tracker.eval_id,
        key=tracker.key,
        rule=written.rule,
        day=settings.scan_date,
        promoted_to=written.homes,
        sources=[entry.id for entry in entries if entry.id],
        evidence=[f"{entry.label}: {entry.summary}" for entry in entries],
    )
