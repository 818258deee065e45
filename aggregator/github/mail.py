"""Tells what a person wrote in a comment from what their mail program put below it."""

from __future__ import annotations

import re

_WHEN = re.compile(r"\b(19|20)\d\d\b|\d:\d\d")
# Most are known by their shape, since the words are in the language of the person's mail program.
_ADDED = re.compile(
    rf"""
      \ *>                                                       # a quotation
    | On\ (?=.*({_WHEN.pattern})).*(\n(?!On\ ).*)?\bwrote:       # its introduction, where GitHub took the rest out
    | --\ ?$ | —\ *$                                             # a signature, or the foot of a notification
    | (?i:(many\ )?thanks|thank\ you|cheers|((best|kind)\ )?regards|best)[,.!]?\ *$  # a greeting above a name
    | (Sent\ (from|with|via)|Get\ Outlook\ for)\ .{{1,60}}$      # a phone's signature
    | _{{8,}}\ *$ | -{{3,}}[^-\n]+-{{3,}}\ *$                    # the line above a message with no quotation marks
    | \S+\ ?[:：](?=.*[\w*]@[\w*]+\.[a-z*]|.*\n.*\b20\d\d\b.*\d:\d\d)  # its sender, by an address or the date below,
      .*(\n\S+\ ?[:：].*){{2}}                                    # and two more headers
    """,
    re.MULTILINE | re.VERBOSE,
)
_INTRODUCTION_LINES = 3


def own_words(text: str) -> str:
    """The text above any signature or quoted message. A block of code is the person's, whatever it holds."""
    start, in_code = 0, False
    for line in text.split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if not in_code and _ADDED.match(text, start):
            return _without_introduction(text[:start].strip())
        start += len(line) + 1
    return text.strip()


def _without_introduction(text: str) -> str:
    """Drops a last line like "Am 30.03.2026 um 09:07 schrieb someone:". One that is wrapped starts with the date."""
    if not text.endswith((":", "：")):
        return text
    lines = text.split("\n")
    for length in range(1, _INTRODUCTION_LINES + 1):
        if "" not in lines[-length:] and _WHEN.search("\n".join(lines[-length:])):
            return "\n".join(lines[:-length]).strip()
    return "\n".join(lines[:-1]).strip()
