"""Line edits as a unified diff that `git apply` takes."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from aggregator.errors import UserError
from aggregator.masking import mask

_CONTEXT = 3
_UNFIT_TO_SHOW = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|\r(?!\r*$)|##\[|^\s*::")
_CODE_OR_MARKUP = re.compile(r"(`[^`]*+`)|(<(?=[A-Za-z!/?])|(?<=!)\[|(?<!\S)@|^[#>]|^[`~](?=``|~~))")


class Patch(NamedTuple):
    """A patch, which may be empty; why some files are not in it; and what else its reader should know."""

    data: bytes
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def plain_rule(text: str) -> str:
    """A log's advice as Markdown that stays text in an instruction file: no HTML, image or `@` import."""
    return _CODE_OR_MARKUP.sub(lambda match: match[1] or f"\\{match[2]}", text).replace("##[", "## [")


def diff(path: str, lines: Sequence[bytes], edits: Mapping[int, Sequence[bytes]], exists: bool = True) -> bytes:
    """One file's part of a patch.

    It has no `diff --git` line, so git takes its paths from the working directory, as reports do. Context stops
    short of any line with a credential, a control character or a workflow command.
    """
    if not lines:
        body = [b"@@ -0,0 +1,%d @@\n" % len(edits[0]), *(_line(b"+", line) for line in edits[0])]
    else:
        changed = {at: new for at, new in edits.items() if list(new) != [lines[at]]}
        body = list(_hunks(path, lines, changed))
    old = _name("a", path) if exists else b"/dev/null"
    return b"".join([b"--- %s\n+++ %s\n" % (old, _name("b", path)), *body]) if body else b""


def _name(side: str, path: str) -> bytes:
    name = os.fsencode(f"{side}/{path}")
    if re.search(rb'[\x00-\x1f"\\#]', name):
        return b'"%s"' % re.sub(rb'[\x00-\x1f"\\#]', lambda match: b"\\%03o" % match[0][0], name)
    return name + b"\t" * (b" " in name)


def _line(sign: bytes, line: bytes) -> bytes:
    return sign + line if line.endswith(b"\n") else sign + line + b"\n\\ No newline at end of file\n"


def _hunks(path: str, lines: Sequence[bytes], edits: Mapping[int, Sequence[bytes]]) -> Iterator[bytes]:
    masked = set(mask(b"".join(lines).decode(errors="replace")).split("\n"))

    def fit(at: int) -> bool:
        text = lines[at].decode(errors="replace").removesuffix("\n")
        return text in masked and not _UNFIT_TO_SHOW.search(text)

    spans: list[list[int]] = []
    for at in sorted(edits):
        # An insertion need not show the line before it; but git wants the line after, unless the file ends.
        inserts = edits[at][0] == lines[at]
        if not ((inserts or fit(at)) and (at + 1 == len(lines) or fit(at + 1))):
            cause = f"a patch would have to show a credential or control text near line {at + 1}"
            raise UserError(f"no patch can be made for {path}: {cause}; remove that, or edit the file by hand")
        start, end = at + 1, at + 1
        while start > max(at - _CONTEXT, 0) and fit(start - 1):
            start -= 1
        while end < min(at + 1 + _CONTEXT, len(lines)) and fit(end):
            end += 1
        if spans and start <= spans[-1][1]:
            spans[-1][1] = end
        else:
            spans.append([start, end, at])
    shift = 0
    for start, end, first in spans:
        body = [
            each for at in range(min(start, first), end) for each in _changes(lines[at], edits.get(at), at >= start)
        ]
        length = sum(not each.startswith(b"-") for each in body)
        yield b"@@ -%d,%d +%d,%d @@\n" % (start + 1, end - start, start + 1 + shift, length)
        yield from body
        shift += length - (end - start)


def _changes(old: bytes, new: Sequence[bytes] | None, shown: bool) -> list[bytes]:
    if new and new[0] != old:
        return [_line(b"-", old), *(_line(b"+", line) for line in new)]
    return [_line(b" ", old)] * shown + [_line(b"+", line) for line in (new or ())[1:]]
