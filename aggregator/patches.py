"""The patches behind `keys`, `promote` and `dismiss`. They are printed for a person to apply, and never applied."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from aggregator.errors import UserError
from aggregator.logs.edits import Lines, Wish, add_rule, edit_entries
from aggregator.logs.files import MAX_FILE_BYTES
from aggregator.model import PROMOTED_STATUSES, Entry, Findings, Occurrence, Pattern, Repeat
from aggregator.report.patch import Patch, diff, plain_rule
from aggregator.settings import Settings
from aggregator.text import printable

_DECIDED = (*PROMOTED_STATUSES, "wont_fix", "superseded")


def look_up(findings: Findings, key: str) -> tuple[Pattern | None, Repeat | None]:
    """The pattern and the repeat that go by a key. At least one does."""
    pattern = next((each for each in findings.patterns if each.key == key), None)
    repeat = next((each for each in findings.repeats if each.key == key), None)
    if not (pattern or repeat):
        known = [each.key for each in findings.patterns] + [each.key for each in findings.repeats]
        close = get_close_matches(key[:200], known, n=1)
        fix = f"did you mean {close[0]!r}?" if close else "'learning-aggregator report' lists the keys"
        raise UserError(f"no pattern or repeat has the key {key[:200]!r}; {fix}")
    return pattern, repeat


def add_keys(findings: Findings, only: Collection[str]) -> Patch:
    """Give each repeat's entries its suggested key."""
    for key in only:
        look_up(findings, key)
    wishes: dict[Entry, Wish] = defaultdict(Wish)
    for repeat in findings.repeats:
        if not only or repeat.key in only:
            for record in _records(each for each in repeat.occurrences if repeat.key not in each.entry.keys):
                wishes[record] = Wish((*wishes[record].keys, repeat.key))
    return _log_patch(wishes)


def dismiss(findings: Findings, settings: Settings, key: str) -> Patch:
    """Mark a key's entries `wont_fix`."""
    return _close(findings, settings, key, "wont_fix")


def promote(findings: Findings, settings: Settings, key: str, into: str, rule: str) -> Patch:
    """Add a key's rule to an instruction file, and mark its entries `promoted`."""
    patch = _close(findings, settings, key, "promoted")
    if not patch.data:
        return patch
    pattern, repeat = look_up(findings, key)
    if os.path.realpath(into) in map(os.path.realpath, {record.path for record in _records(findings.occurrences)}):
        raise UserError(f"{into} is one of the logs; name an instruction file, such as AGENTS.md")
    text = printable(" ".join(rule.split())) or plain_rule(_rule(pattern, repeat))
    return patch._replace(data=_file_patch(into, lambda data: add_rule(data, into, text)) + patch.data)


def _rule(pattern: Pattern | None, repeat: Repeat | None) -> str:
    """The rule that the report shows for the key."""
    if repeat and not (pattern and pattern.verdict == "promotion_ready"):
        return repeat.rule
    assert pattern
    newest = pattern.occurrences[-1].entry
    return pattern.rule or newest.rule or newest.advice or newest.summary


def _close(findings: Findings, settings: Settings, key: str, status: str) -> Patch:
    pattern, repeat = look_up(findings, key)
    occurrences = repeat.occurrences if repeat else pattern.occurrences if pattern else ()
    # Earlier decisions keep their dates, unless this one reverses them all.
    marked = {record for record in _records(occurrences) if record.status not in _DECIDED}
    marked = marked or {record for record in _records(occurrences) if record.status not in (status, "superseded")}
    wishes = {}
    for occurrence in occurrences:
        keys = () if key in occurrence.entry.keys else (key,)
        for record in occurrence.records:
            # A Resolved date before Logged would be ignored, with a diagnostic.
            early = record.logged and record.logged.day > settings.scan_date.toordinal()
            if record in marked:
                wishes[record] = Wish(keys, status, "" if early else settings.scan_date.isoformat())
            elif keys:
                wishes[record] = Wish(keys)
    others = sorted({other for record in marked for other in record.keys} - {key})
    notes = (f"these entries also have other keys, which this closes too: {', '.join(others)}",) if others else ()
    return _log_patch(wishes)._replace(notes=notes)


def _records(occurrences: Iterable[Occurrence]) -> list[Entry]:
    return [record for occurrence in occurrences for record in occurrence.records]


def _log_patch(wishes: dict[Entry, Wish]) -> Patch:
    by_file: dict[str, dict[int, Wish]] = defaultdict(dict)
    for record, wish in wishes.items():
        by_file[record.path][record.line] = wish
    parts, skipped = [], []
    for path in sorted(by_file):
        try:
            parts.append(_file_patch(path, partial(edit_entries, path=path, wishes=by_file[path])))
        except UserError as error:
            skipped.append(str(error))
    return Patch(b"".join(parts), tuple(skipped))


def _file_patch(path: str, edit: Callable[[bytes], Lines]) -> bytes:
    """git patches no link, so the patch names the file that a link leads to."""
    file, here = Path(os.path.realpath(path)), Path(os.path.realpath("."))
    if not file.is_relative_to(here):
        raise UserError(f"no patch can be made for {path}, which is outside the working directory; run from above it")
    try:
        exists = file.exists()
        if exists and (not file.is_file() or file.stat().st_size > MAX_FILE_BYTES):
            raise UserError(f"no patch can be made for {path}, which is no text file; name a Markdown file")
        lines = edit(file.read_bytes() if exists else b"")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}; make it readable") from None
    return diff(file.relative_to(here).as_posix(), lines.lines, lines.edits, exists)
