"""Names the files in git's index that look like logs, and that a scan does not read."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from aggregator import git
from aggregator.errors import UserError
from aggregator.lessons.files import Found, is_log
from aggregator.lessons.reader import decode_log, read_lesson, split_log
from aggregator.lessons.vocabulary import words
from aggregator.model import Entry
from aggregator.text import printable

# Names that say what a file holds, and names that other documents have too.
_PLAIN_NAME = re.compile(
    r"\b(?:learnings|lessons? ?(?:learn(?:ed|t)|log)|lessons$|mistakes|napkin|gotchas|pitfalls|cerebrum"
    r"|retrospectives?|retros?$|lecciones|li[cç][oõ]es)\b|教[训訓]|踩坑"
)
_POSSIBLE_NAME = re.compile(
    r"\b(?:lessons?|learning|retros?|post ?mortems?|incidents|corrections|guardrails|journals?"
    r"|progress|knowledge|memory|memories|feedback|errors|failures|bugs|(?:bug|error|failure) ?log|solutions|jules"
    r"|troubleshooting|til|learned|insights|reflections|fixes|known issues|anti ?patterns|self improvement|scratchpad"
    r"|(?:agent|ai|dev) ?(?:notes|log))\b"
)
# What is in these folders is someone else's, or made up, or a copy, or was written before the work.
_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third.party|site-packages|templates?|assets|examples?|samples?|fixtures|testdata"
    r"|tests?|backups?|research|references|commands|prompts|workflows)/"
)
_TEXT_SUFFIXES = (".md", ".mdc", ".markdown", ".txt")
# Logs in these are only named, since no form reads them.
DATA_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml")
_TELLING_MEMBER = re.compile(rb"""\b(?:fix|root.?cause|insight|learning|mistake|prevention)"?: ?"?(?:[^\s"]++ ){3}""")
_FILES_LOOKED_AT = 200
_FILES_LOOKED_AT_IN_A_FOLDER = 5
_BYTES_LOOKED_AT = 30_000
_FEWEST_LESSONS = 2
_LONGEST_NAME = 5  # words


def likely_logs(root: Path, read: Iterable[Found]) -> tuple[str, ...]:
    """The files, and folders of files, whose names and first lines are those of logs."""
    known = {os.path.realpath(found.file) for found in read}
    places: dict[str, list[str]] = {}
    for path in _tracked(root):
        if (place := _place_of(path)) and os.path.realpath(root / path) not in known:
            places.setdefault(place, []).append(path)
    plainest_first = sorted(places, key=lambda place: (not _has_plain_name(place), place.count("/"), place))
    likely = (place for place in plainest_first[:_FILES_LOOKED_AT] if _is_likely(root, place, places[place]))
    return tuple(sorted(map(printable, likely)))


def first_entries(file: Path, path: str) -> list[Entry]:
    """The entries at the start of a file. A file that nobody asked for never stops a run."""
    try:
        return [read_lesson(lesson) for lesson in split_log(decode_log(_start_of(file)), path)[:20]]
    except UserError:
        return []


def _start_of(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.read(_BYTES_LOOKED_AT)
    except OSError:
        return b""


def _tracked(root: Path) -> Iterator[str]:
    patterns = [f":(icase)*{suffix}" for suffix in (*_TEXT_SUFFIXES, *DATA_SUFFIXES)]
    try:
        listed = git.run(root, "ls-files", "-z", "--", *patterns)
    except git.GitError:
        return
    yield from (path for path in map(os.fsdecode, listed.split(b"\0")) if not _NOT_OURS.search(path.lower()))


def _place_of(path: str) -> str:
    """The folder of logs that a file may be in, else the file if its own name may be a log's, else ""."""
    *folders, name = path.split("/")
    if is_log(name):
        for depth, folder in enumerate(folders, 1):
            is_possible = _POSSIBLE_NAME.fullmatch(words(folder).removeprefix("agent ")) and not _has_plain_name(name)
            if is_possible or _PLAIN_NAME.search(words(folder)):
                return "/".join(folders[:depth])
    stem = words(name.rpartition(".")[0])
    return path if _PLAIN_NAME.search(stem) or _POSSIBLE_NAME.search(stem) else ""


def _has_plain_name(place: str) -> bool:
    name = place.rpartition("/")[2].lower()
    name = name.rpartition(".")[0] if name.endswith(_TEXT_SUFFIXES) else name
    return words(name).count(" ") < _LONGEST_NAME and _PLAIN_NAME.search(words(name)) is not None


def _is_likely(root: Path, place: str, paths: list[str]) -> bool:
    """A plain name needs only lessons. Any other needs most of them to have advice and a date, as a guide's lack."""
    top = os.path.realpath(root)
    files = {path: Path(os.path.realpath(root / path)) for path in paths[:_FILES_LOOKED_AT_IN_A_FOLDER]}
    files = {path: file for path, file in files.items() if file.is_relative_to(top) and file.is_file()}
    if place.lower().endswith(DATA_SUFFIXES):
        return any(len(_TELLING_MEMBER.findall(_start_of(file))) >= _FEWEST_LESSONS for file in files.values())
    entries = [entry for path, file in files.items() for entry in first_entries(file, path)]
    name = words(place.rpartition("/")[2])
    is_a_course = place not in paths and name == "lessons"
    # A progress file gives only the lessons that it sets apart, so they vouch for it.
    if (_has_plain_name(place) and not is_a_course) or name in ("progress txt", "progress md"):
        return len(entries) >= _FEWEST_LESSONS or any(entry.advice or entry.editable for entry in entries)
    if name.endswith(("memory", "memories")) and any(entry.whole_file and entry.advice for entry in entries):
        return True
    telling = sum(
        bool(entry.editable or (entry.logged and entry.advice not in ("", entry.summary))) for entry in entries
    )
    return telling >= _FEWEST_LESSONS and telling * 2 >= len(entries)
