"""`enforce --check`: the changes that put a check behind a rule, if it stands its proof."""

from collections.abc import Callable, Iterator
from pathlib import Path

from aggregator.changes import evals
from aggregator.changes.files import change_file
from aggregator.changes.model import Changes
from aggregator.changes.rules import track_rule
from aggregator.checks import FOLDER, proof, syntax
from aggregator.checks.format import parse, text_of
from aggregator.checks.model import Check, file_of
from aggregator.checks.paperwork import Paperwork
from aggregator.checks.reading import MAX_CHECKS, read_folder
from aggregator.checks.running import opened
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
    check, content = _read(draft, subject.key)
    earlier = _earlier(check, settings.root)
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

    file = change_file(settings.root, check.source, lambda _: content)
    parts = [Changes((file,))]
    if subject.needs_tracker and subject.rule:
        tracker = Tracker(subject.key, promoted=Moment(settings.scan_date.toordinal()))
        parts.append(track_rule(settings, tracker, subject.rule))
    if check.judges_files:
        parts.append(evals.add_check_to_cases(settings.root, subject.key))
    return Changes(
        files=tuple(each for part in parts for each in part.files),
        notes=(*_notes(subject, check, earlier), *(n for part in parts for n in part.notes)),
        key=subject.key,
    )


def _read(draft: bytes, key: str) -> tuple[Check, bytes]:
    """The check, and the file that it will be."""
    source = file_of(key)
    if len(Path(source).name) > _LONGEST_NAME:
        raise UserError("the key is too long for a file's name; give the rule a shorter one, with promote --key")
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


def _earlier(check: Check, root: Path) -> Check | None:
    """The check whose place this one takes. Where there is none, the folder must have room."""
    checks, unreadable = read_folder(root)
    if fault := next((each for each in unreadable if each.source == FOLDER), None):
        raise UserError(f"{fault.source} cannot be read: {fault.reason}")
    if len(checks) + len(unreadable) >= MAX_CHECKS and not (root / check.source).exists():
        raise UserError(f"the project has {MAX_CHECKS} checks, which is the limit; retire one first")
    return next((each for each in checks if each.source == check.source), None)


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
