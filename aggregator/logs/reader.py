"""A file's bytes as entries and diagnostics."""

import webencodings

from aggregator.errors import UserError
from aggregator.logs.dates import find_date
from aggregator.logs.entries import read_entry
from aggregator.logs.markup import Markup
from aggregator.logs.outline import clean, outline
from aggregator.logs.vocabulary import STANDARD_FILES
from aggregator.model import MAX_ENTRIES, Diagnostic, Entry, Progress, silent

MAX_LINES = 2_000_000


def file_kind(path: str) -> str:
    """LRN, ERR, FEAT or HEAL for a standard file, and "" for any other."""
    return STANDARD_FILES.get(path.rpartition("/")[2].lower(), "")


def read_log(data: bytes, path: str, progress: Progress = silent) -> tuple[tuple[Entry, ...], tuple[Diagnostic, ...]]:
    """Read one file. No fault in an entry stops it; only a file past the limits is refused."""
    diagnostics = []

    def complain(at: int, code: str, message: str) -> None:
        diagnostics.append(Diagnostic(path, at + 1, code, message))

    decoded, encoding = webencodings.decode(data, "utf-8")
    text = clean(decoded)
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{path} has more than {MAX_LINES:,} lines; split it, or move it out of the logs")
    if (stray := text.find("\ufffd")) >= 0 and text.count("\ufffd") > data.count("\ufffd".encode(encoding.name)):
        complain(text.count("\n", 0, stray), "not-utf8", "bytes that are not UTF-8 were replaced; save it as UTF-8")
    elif "\x00" in decoded[:2]:
        complain(0, "not-utf8", "the file looks like UTF-16 with no byte order mark; save it as UTF-8")

    kind = file_kind(path)
    markup, found = outline(text, standard=bool(kind))
    blocks = []
    entries: list[Entry] = []
    for block in found:
        if len(entries) == MAX_ENTRIES:
            raise UserError(f"{path} has more than {MAX_ENTRIES:,} entries; move old ones out of the logs")
        if len(entries) % 500 == 0:
            progress(f"reading {path}:{block.heading.at + 1}")
        entries.append(read_entry(block, path, kind, complain))
        blocks.append(range(block.heading.at, block.end))
    for at in markup.unclosed:
        complain(at, "unclosed-fence", "this fence or comment is not closed, so it hides nothing; close it")
    for at in markup.conflicts:
        complain(at, "merge-conflict", "a merge conflict was committed, and both sides are read; resolve it")
    if kind and (unread := _first_dated_line(markup, blocks)) is not None:
        fix = "start each with a heading such as '## [LRN-20260301-001] title'"
        complain(unread, "unread-text", f"dated text outside every entry is not counted; {fix}")
    return tuple(entries), tuple(diagnostics)


def _first_dated_line(markup: Markup, entries: list[range]) -> int | None:
    """The first line outside every entry, fence and comment that holds a date."""
    start = 0
    for entry in (*entries, range(len(markup.lines), 0)):
        for at in range(start, entry.start):
            if markup.lines[at] and at not in markup.fenced and find_date(markup.lines[at][:500]):
                return at
        start = entry.stop
    return None
