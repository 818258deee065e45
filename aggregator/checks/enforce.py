"""`enforce --check`: the changes that put a check behind a rule, if it stands its proof."""

from collections.abc import Callable, Iterator
from pathlib import Path

from aggregator.changes import evals
from aggregator.changes.files import change_file
from aggregator.changes.model import Changes
from aggregator.changes.rules import track_rule
from aggregator.checks import FOLDER, proof, syntax
from aggregator.checks.format import parse, text_of
from aggregator.checks.model import Check, Checks, Unreadable, file_of
from aggregator.checks.paperwork import Paperwork
from aggregator.checks.reading import MAX_CHECKS, read_folder
from aggregator.checks.repository import opened
from aggregator.checks.subject import Subject
from aggregator.checks.writing import tidied
from aggregator.errors import UserError
from aggregator.masking import MASK, mask
from aggregator.model import Moment, Tracker
from aggregator.settings import Settings

_LONGEST_NAME = 255  # of a file


def enforce(
    subject: Subject, settings: Settings, draft: bytes, tell: Callable[[str], None], accept_noise: bool = False
) -> Changes:
    """The check's file, with the rule's tracker comment and eval case where those need it. `tell` hears the proof."""
    standing = read_folder(settings.root)
    check, content = _read(draft, subject.key, _file_for(subject.key, standing))
    _prove(check, subject, settings, tell, accept_noise)
    parts = [Changes((change_file(settings.root, check.source, lambda _: content),))]
    if subject.needs_tracker and subject.rule:
        written = subject.rule.since.day if subject.rule.since else settings.scan_date.toordinal()
        tracker = Tracker(subject.key, promoted=Moment(min(written, settings.scan_date.toordinal())))
        parts.append(track_rule(settings, tracker, subject.rule))
    if check.judges_files:
        parts.append(evals.add_check_to_cases(settings.root, subject.key))
    earlier = next((each for each in standing.checks if each.source == check.source), None)
    return Changes(
        files=tuple(file for part in parts for file in part.files),
        notes=(*_notes(subject, check, earlier), *(note for part in parts for note in part.notes)),
        key=subject.key,
    )


def _prove(check: Check, subject: Subject, settings: Settings, tell: Callable[[str], None], accept_noise: bool) -> None:
    paperwork = Paperwork(settings.root, settings.path)
    proof.try_examples(check, paperwork)
    if check.judges_files:
        with opened(settings.root) as repository:
            proof.try_paths(check, repository)
            found = proof.try_history(check, repository, paperwork)
        for line in proof.describe(found, subject.lessons):
            tell(line)
        if found.is_noisy and not accept_noise:
            cause = f"it fires on {found.share}, which is more than one in {proof.NOISY_ONE_IN}"
            raise UserError(f"refused: {cause}; narrow it or, if those hits are real, give --accept-noise")
    elif check.kind == "command":
        tell("The check passes its examples. Only the agents' hooks judge commands, so history cannot speak of it.")
    else:
        tell(f"The check records that {check.elsewhere} holds the rule. History cannot speak of that.")


def _file_for(key: str, standing: Checks) -> str:
    """The file that the key has, however its name is encoded, or else a new one, for which there must be room."""
    if fault := next((each for each in standing.unreadable if each.source == FOLDER), None):
        raise UserError(f"{fault.source} cannot be read: {fault.reason}")
    files: list[Check | Unreadable] = [*standing.checks, *standing.unreadable]
    if own := [each.source for each in files if each.key == key and each.source.endswith(".yml")]:
        return own[0]
    if len(files) >= MAX_CHECKS:
        raise UserError(f"the project has {MAX_CHECKS} checks, which is the limit; retire one first")
    if len(Path(file_of(key)).name) > _LONGEST_NAME:
        raise UserError("the key is too long for a file's name; give the rule a shorter one, with promote --key")
    return file_of(key)


def _read(draft: bytes, key: str, source: str) -> tuple[Check, bytes]:
    """The check, and the content of its file."""
    try:
        parse(draft, key, source)
        content = tidied(draft)
        check = parse(content, key, source)
        if check.kind == "code":
            syntax.validate([check])
    except UserError as error:
        raise UserError(f"refused: the check cannot be read: {error}") from None
    if MASK in check.message + check.elsewhere and MASK not in text_of(draft):
        raise UserError("refused: the check's message holds what looks like a credential; take that out")
    return check, content


def _notes(subject: Subject, check: Check, earlier: Check | None) -> Iterator[str]:
    if earlier and earlier != check:
        yield f"This replaces the check in {check.source}."
    if earlier and earlier.blocking and not check.blocking:
        yield "That check is blocking, and this one is not; to keep it so, add 'blocking: true'."
    if check.blocking:
        yield f"It is blocking: a hit {'stops the command' if check.kind == 'command' else 'fails the run'}."
    if any(mask(text) != text for text in (*check.bad, *check.good)):
        yield "An example looks like a credential. Apply the patch only if that is made up."
    if subject.proposal and not subject.rule:
        yield f"No instruction file has the rule yet; 'learning-aggregator promote {subject.key}' writes it."
