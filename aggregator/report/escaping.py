"""Puts one line of untrusted text into GitHub's Markdown so that it stays text.

GitHub finds mentions, references, addresses, emoji and formulas after it has parsed the Markdown, so a backslash does
not stop them. It leaves code alone, and so such words become code spans. Callers never start a line with the result.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
# A run of visible ASCII without backticks, less the punctuation around it.
_WORD = re.compile(r"([\w@#$:](?:[!-_a-~]*[\w@#$:/])?)", re.ASCII)
_ACTIVE = re.compile(
    r"""[@$] | \#\w | :// | www\. | (?<![a-z])gh-\d    # mention, formula, reference, address
    | :[\w+-]{1,60}:                                   # emoji
    | (?<![a-z0-9-])[0-9a-f]{7,40}(?![a-z0-9-])        # commit
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_MAYBE_ACTIVE = re.compile(r"[@$#:]|\.(?<=[wW]\.)|-(?<=[hH]-)|[0-9a-fA-F]{7}")  # much quicker, and nearly always false
# An underscore is markup unless it stands between two letters or digits.
_MARKUP = re.compile(r"[\\`*\[\]<>&~^_](?!(?<=[^\W_]_)[^\W_])")
_BACKTICKS = re.compile(r"`+")
_LONGEST_RUN = 8  # parsers give up on very long delimiters, which would let the content out


def text(value: str) -> str:
    """Prose, with its own code spans kept."""
    if "`" not in value and not _is_active(value):
        return _escaped(value)
    written = []
    # Neighbours are joined first: two code spans that touch would read as one longer delimiter.
    for is_code, run in groupby(_pieces(value), key=lambda piece: piece[1]):
        write = code if is_code else _escaped
        written.append(write("".join(words for words, _ in run)))
    return "".join(written)


def _pieces(value: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it has to be shown as code."""
    for place, part in enumerate(_CODE_SPAN.split(value)):
        is_code_span = place % 2 == 1
        if not is_code_span and _is_active(part):
            yield from ((word, _is_active(word)) for word in _WORD.split(part) if word)
        elif part:
            yield part, is_code_span


def code(value: str) -> str:
    """A code span."""
    value, delimiter = _delimited(value, 1)
    if not value or value.strip("` ") != value:
        value = f" {value} "
    return f"{delimiter}{value}{delimiter}"


def commands(lines: list[str]) -> str:
    """A block of shell commands."""
    body, fence = _delimited("\n".join(lines), 3)
    return f"{fence}sh\n{body}\n{fence}"


def link(label: str, url: str | None) -> str:
    """`label`, which is Markdown already, as a link where there is an address."""
    return f"[{label}]({quote(url, safe='%/:?=#@+,')})" if url else label


def row(*cells: str) -> str:
    """A table row of cells that are Markdown already."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _is_active(value: str) -> bool:
    return bool(_MAYBE_ACTIVE.search(value) and _ACTIVE.search(value))


def _escaped(value: str) -> str:
    return _MARKUP.sub(lambda found: "\\" + found[0], value)


def _delimited(value: str, shortest: int) -> tuple[str, str]:
    """The value as it may stand in code, and a run of backticks that it does not hold."""
    # Printed in a job's log, `##[` would be a command to the runner wherever it stands.
    value = value.replace("##[", "##\N{ZERO WIDTH SPACE}[")
    if "`" not in value:
        return value, "`" * shortest
    value = _BACKTICKS.sub(lambda run: run[0][:_LONGEST_RUN], value)
    return value, "`" * max(shortest, max(map(len, _BACKTICKS.findall(value))) + 1)
