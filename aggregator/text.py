"""Small helpers for wording, and for showing text that came from outside."""

import re

from aggregator.masking import mask


def plural(count: int, noun: str, several: str = "") -> str:
    """A count with its noun, such as "1 task" or "2 tasks"."""
    return f"{count} {noun if count == 1 else several or noun + 's'}"


def printable(text: str) -> str:
    """The text on one line, masked, with an escape for each character that a terminal would act on or hide."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() or each == "\u3000" else ascii(each)[1:-1] for each in text)
    return mask(text)


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, ending in an ellipsis where some were cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def inert(lines: str) -> str:
    """Lines that a workflow runner would not take for commands, should they be printed in a job."""
    return re.sub(r"(?m)^([^\S\n]*+:):", r"\1 :", lines.replace("##[", "## ["))


def inert_json(text: str) -> str:
    """The same JSON, with an escape in what a workflow runner would take for a command."""
    return text.replace("##[", "#\\u0023[")
