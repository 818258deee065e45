"""JSON for the hook. It uses only the compiled core of `json`, since the package takes a tenth of a hook's time."""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Json = dict[str, "Any"]


class _Defaults:
    """What `json.JSONDecoder` gives the scanner."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = _json.make_scanner(_Defaults)  # type: ignore[arg-type]
_encode = _json.make_encoder(None, str, _json.encode_basestring_ascii, None, ":", ",", False, False, True)


def first_value(text: str) -> tuple[object, str]:
    """The value that the text opens with, or None, and the rest of the text."""
    try:
        value, end = _scan(text, len(text) - len(text.lstrip()))
    except (ValueError, RecursionError, StopIteration, SystemError):
        # Python 3.11 raises the last where it finds no `json` package to take its own error from.
        return None, text
    return value, text[end:]


def parse_object(text: str | bytes) -> Json:
    """The JSON object that the text holds, or an empty one if it holds anything else."""
    if isinstance(text, bytes):
        text = text.decode(_encoding(text), "replace")
    value, rest = first_value(text)
    return value if isinstance(value, dict) and not rest.strip() else {}


def _encoding(data: bytes) -> str:
    if data.startswith(b"{") and data[1:2] != b"\0":
        return "utf-8"

    import json

    return json.detect_encoding(data)


def dumps(value: object) -> str:
    """The value on one line, in ASCII."""
    return "".join(_encode(value, 0))
