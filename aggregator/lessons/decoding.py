"""A log's bytes as text."""

import re

import webencodings

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_INLINE_CODE = re.compile(r"`[^`]*+`")
# Replacement characters, question marks in their place, and UTF-8 that was taken for Windows-1252.
_GARBLE = re.compile("\ufffd|[?]{3,}|[Â-ï][¡-¿€‚ƒ„†‡ˆ‰Š‹ŒŽ‘’“”•˜™š›œžŸ]{1,2}")
_INVISIBLE = "\x00\xad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
_CONTROLS = (*range(0x01, 0x09), *range(0x0B, 0x20), *range(0x7F, 0xA1), 0x2028, 0x2029, 0xFFFE, 0xFFFF)
_REPLACEMENTS = dict.fromkeys(_INVISIBLE, "") | dict.fromkeys(map(chr, _CONTROLS), " ")


def decode(data: bytes) -> str:
    """The text with LF for its line ends, and U+FFFD for bytes that are neither UTF-8 nor marked as UTF-16."""
    return _with_lf(webencodings.decode(data, "utf-8")[0])


def _with_lf(text: str) -> str:
    if "\r" not in text:
        return text
    if "\n" in text:
        return text.replace("\r\n", "\n")
    return text.replace("\r", "\n")


def clean(text: str) -> str:
    """The text without colour codes and invisible characters, with spaces for controls and LF for line ends."""
    text = _with_lf(text)
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    for character, replacement in _REPLACEMENTS.items():
        if character in text:
            text = text.replace(character, replacement)
    return text


def encoding_fault(data: bytes, text: str) -> tuple[int, str] | None:
    """The line index and a message, where the bytes were not what `decode` took them for."""
    stray = text.find("\ufffd")
    if stray >= 0:
        encoding = webencodings.decode(data[:4], "utf-8")[1]
        if text.count("\ufffd") > data.count("\ufffd".encode(encoding.name)):
            return text.count("\n", 0, stray), "bytes that are not UTF-8 were replaced; save it as UTF-8"
    if b"\0" in data[:2]:
        return 0, "the file looks like UTF-16 with no byte order mark; save it as UTF-8"
    return None


def is_garbled(text: str) -> bool:
    """Whether much of a text, outside inline code, is what saving it in a wrong encoding leaves behind."""
    if text.isascii() and "???" not in text:
        return False
    prose = _INLINE_CODE.sub("", text[:1000])
    return sum(map(len, _GARBLE.findall(prose))) > max(4, len(prose) / 10)
