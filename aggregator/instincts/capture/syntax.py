"""The pieces of a shell command, and the command without the text that it is fed or the values that are not plain."""

import re

from aggregator.masking.ordinary import plain_path
from aggregator.masking.plain import plain_words

LEFT_OUT = '"..."'

_SUBSTITUTION = r"\$\((?:[^()]++|\([^()]*+\))*+\)"
# What a word may hold besides plain characters, by the text that opens it.
_PARTS_OF_A_WORD = {
    "$(": _SUBSTITUTION,
    "$'": r"\$'(?:[^'\\]++|\\.)*+'?",
    "$": r"\$",
    "\\": r"\\.",
    "'": r"'[^']*+'?",
}
_HERE_DOCUMENT = r"""(?<!<)<<(-?)[ \t]*((?:'[^'\n]*'|\\?"[^"\n\\]*\\?"|[^\s;&|()<>'"])+)"""
_POWERSHELL_STRING = r"""(?s)@(['"])\r?\n.*?(?:\n\1@|\Z)"""
# In lower case.
_PRINTERS = ("echo", "printf", "print", "yes", "write-output", "write-host", "set-content", "add-content", "out-file")
_LONGEST_WORD = 160


def pieces(command: str) -> list[tuple[str, str, str]]:
    """Each piece as a redirection, a separator and a word as typed, of which at most one is not empty."""
    return re.findall(_pattern(command), command)


def _pattern(command: str) -> str:
    """It has only the parts that the command needs, since a hook feels the time that it takes to compile."""
    parts = [part for opening, part in _PARTS_OF_A_WORD.items() if opening in command]
    if '"' in command:
        inside = [part for part in parts if "'" not in part]
        parts.append('"(?:' + "|".join([r'[^"\\$]++', *inside]) + ')*+"?')
    word = "|".join([r"""[^\s;&|()<>'"\\$]++""", *parts])
    return rf"(?s)(\d?[<>]++(?:&\d?)?|&>>?)|(&&|\|\|?|[;&()\n])|\\\n|#[^\n]*|((?:{word})++)"


def unquoted(word: str) -> str:
    return word.replace('"', "").replace("'", "")


def with_plain_values(command: str) -> str:
    """The command with a mask for each value that is not plain."""
    parts: list[str] = []
    # For each step, where its words are in `parts`.
    steps: list[list[int]] = [[]]
    position, redirection = 0, ""
    for piece in re.finditer(_pattern(command), command):
        parts.append(command[position : piece.start()])
        position, text = piece.end(), piece[0]
        if piece[2]:
            steps.append([])
        elif piece[3] and redirection and "&" not in redirection[1:]:
            text = plain_path(text)
        elif piece[3]:
            steps[-1].append(len(parts))
        elif text.startswith("#"):
            text = "#" + " ".join(plain_words(["", *text[1:].split(" ")])[1:])
        parts.append(text)
        redirection = piece[1] or ""
    for places in steps:
        for place, word in zip(places, plain_words([parts[place] for place in places]), strict=True):
            parts[place] = word
    return "".join(parts)


def without_input(command: str) -> str:
    """The command less its here-documents, its here-strings, what it echoes, and any very long word."""
    command = without_here_documents(command)
    if "@'" in command or '@"' in command:
        command = re.sub(_POWERSHELL_STRING, LEFT_OUT, command)
    if len(command) <= _LONGEST_WORD and not _feeds(command):
        return command
    kept: list[str] = []
    position = 0
    for start, end in _fed_spans(command):
        if kept and not command[position:start].strip():
            position = end
            continue
        kept += [command[position:start], LEFT_OUT]
        position = end
    return "".join([*kept, command[position:]])


def without_here_documents(command: str) -> str:
    if "<<" not in command:
        return command
    kept: list[str] = []
    # For each document still to come, whether its end may be indented with tabs, and the word that ends it.
    awaited: list[tuple[str, str]] = []
    for line in command.split("\n"):
        if not awaited:
            kept.append(line)
            awaited = re.findall(_HERE_DOCUMENT, line)
            continue
        indented, marker = awaited[0]
        if indented:
            line = line.lstrip("\t")
        if line.rstrip("\r") == unquoted(marker).replace("\\", ""):
            del awaited[0]
    return "\n".join(kept)


def _feeds(text: str) -> bool:
    return "<<<" in text or any(map(text.lower().__contains__, _PRINTERS))


def _fed_spans(command: str) -> list[tuple[int, int]]:
    """Where the words to leave out start and end. All that is echoed goes, since a group or loop may redirect it."""
    spans = []
    printing, redirection, starts_step = False, "", True
    for piece in re.finditer(_pattern(command), command):
        word = piece[3]
        if piece[2]:
            printing, starts_step = False, True
        elif word:
            if _is_fed(word, printing, redirection) or (starts_step and _is_bare_text(word)):
                spans.append((piece.start() + _length_of_name(word, printing or bool(redirection)), piece.end()))
            else:
                printing = printing or _is_printer(word, starts_step)
            starts_step = False
        redirection = piece[1] or ""
    return spans


def _is_printer(word: str, starts_step: bool) -> bool:
    """`print` and `yes` are everyday words, so they count only as a step's first."""
    name = word.rpartition("`")[2].rpartition("/")[2].lstrip("\\").lower()
    return name in _PRINTERS and (starts_step or name not in ("print", "yes"))


def _is_bare_text(word: str) -> bool:
    """PowerShell prints a quoted word that stands alone. A quoted program has a path or a variable in it."""
    return word[0] in "'\"" and word[1:2] not in ("$", "/", ".", "~")


def _is_fed(word: str, printing: bool, redirection: str) -> bool:
    if redirection and "&" not in redirection[1:]:
        return redirection.endswith("<<<")
    if printing or len(word) > _LONGEST_WORD:
        return True
    # A quoted script or a substitution that feeds text of its own.
    return " " in word and any(cue in word for cue in ("<<<", "echo", "printf"))


def _length_of_name(word: str, is_input: bool) -> int:
    """How much of the word is the `NAME=` of an assignment, which stays."""
    name, equals, _ = word.partition("=")
    if equals and name.isidentifier() and not is_input:
        return len(name) + 1
    return 0
