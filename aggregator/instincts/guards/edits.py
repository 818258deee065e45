"""Judges what an edit added. Clients tell different parts of an edit, so the file before and after is put together."""

from pathlib import Path
from typing import NamedTuple

from aggregator import git
from aggregator.checks.judging import Judge
from aggregator.checks.lines import as_utf8
from aggregator.checks.model import Check, Hit
from aggregator.checks.paperwork import Paperwork
from aggregator.instincts.agents.call import Call, Json, Kind
from aggregator.instincts.capture.project import Project, native
from aggregator.instincts.guards.cache import Breach
from aggregator.text import printable

_MOST_BYTES = 8_000_000
_MOST_READINGS = 16


class _Versions(NamedTuple):
    """A file after an edit, and each text that it may have had before. None stands for no file."""

    befores: list[str | None]
    after: str
    # False where the texts are only the edit's own, so that their lines are not the file's.
    is_whole: bool = True


def breaches(paths: dict[Call, str], fields: list[Json], project: Project) -> list[Breach]:
    """The checks, given by their fields, that these edits broke. Each edit has its path from the project's top."""
    judge = Judge(map(_check, fields), Paperwork(Path(project.root)))
    found = []
    for call, path in paths.items():
        file = Path(native(call.origin.cwd), native(call.path))
        for hit in _sure_hits(judge, path, _versions(call, file)):
            if _would_be_committed(hit, file):
                found.append((printable(hit.check.key), hit.check.message, printable(hit.location)))
    return found


def _check(fields: Json) -> Check:
    lists: Json = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    return Check(**fields | lists)


def _sure_hits(judge: Judge, path: str, versions: _Versions) -> list[Hit]:
    """The hits of the checks that are broken however the edit is read. One whose line is in doubt has none."""
    after = _encoded(versions.after)
    first, *others = [judge.edit(path, None if text is None else _encoded(text), after) for text in versions.befores]
    hits = [hit for hit in first if all(any(other.check == hit.check for other in each) for each in others)]
    placed = [
        hit if versions.is_whole and all(hit in each for each in others) else hit._replace(line=0) for hit in hits
    ]
    return list(dict.fromkeys(placed))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _would_be_committed(hit: Hit, file: Path) -> bool:
    """Whether `check` would see the hit too. It passes over ignored files, and goes by HEAD for what is new."""
    try:
        if git.attempt(file.parent, "check-ignore", "--quiet", "--", f"./{file.name}").returncode == 0:
            return False
    except git.GitError:
        return True
    return not hit.check.file or (hit.check.file == "changed") == (_committed(file) is not None)


def _versions(call: Call, file: Path) -> _Versions:
    if call.created:
        return _Versions([None], call.new_text)
    if call.kind == Kind.WRITE:
        return _Versions([_committed(file) if call.original is None else call.original], call.new_text)
    replacements = [(_with_lf(old), _with_lf(new)) for old, new in call.replacements]
    after = _text_of(file)
    if call.original is not None:
        # Another call may have changed the file since, so it is trusted only where the edit cannot be made again.
        redone = _redone(_with_lf(call.original), replacements)
        if (whole := after if redone is None else redone) is not None:
            return _Versions([call.original], whole)
    if after is not None and (befores := _undone(after, replacements)):
        return _Versions([*befores], after)
    return _Versions([call.old_text], call.new_text, is_whole=False)


def _redone(text: str, replacements: list[tuple[str, str]]) -> str | None:
    for old, new in replacements:
        if not old or old not in text:
            return None
        text = text.replace(old, new)
    return text


def _undone(text: str, replacements: list[tuple[str, str]]) -> list[str]:
    """Each text from which the replacements could have made this one. None if they are not found, or too often."""
    texts = [text]
    for old, new in reversed(replacements):
        if not new:
            # Where it was taken out is not known, and does not matter: it added nothing.
            texts = [f"{each}\n{old}" for each in texts]
        elif sum(each.count(new) for each in texts) > _MOST_READINGS:
            return []
        else:
            texts = [before for each in texts for before in _with_one_replaced(each, new, old)]
    return texts


def _with_one_replaced(text: str, part: str, other: str) -> list[str]:
    pieces = text.split(part)
    return [part.join(pieces[:at]) + other + part.join(pieces[at:]) for at in range(1, len(pieces))]


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def _text_of(file: Path) -> str | None:
    try:
        if not file.is_file() or file.stat().st_size > _MOST_BYTES:
            return None
        return as_utf8(file.read_bytes()).decode(errors="replace")
    except OSError:
        return None


def _committed(file: Path) -> str | None:
    try:
        return as_utf8(git.run(file.parent, "cat-file", "blob", f"HEAD:./{file.name}")).decode(errors="replace")
    except git.GitError:
        return None
