"""Masks credentials in text.

Each kind of credential has a module that finds where its credentials stand. This runs on every log entry and, in a
fresh interpreter, on every tool call of an agent. So a module is imported, and its patterns are compiled, only when a
cheap test says that it may find something. Every search is bounded or uses up what it reads, so time is linear.
"""

from __future__ import annotations

MASK = "[masked]"

# Where a credential starts and ends in a text.
Span = tuple[int, int]

# A text is searched once for each cue, so they are few. Each set below says which of them call for one module.
_CUES = ("key", "pass", "token", "auth", "secret", "pw", "cred", "bearer", "salt", "login", "cookie", "identified ")
_CUES_WITH_A_SIGN = {
    "_": ("_pat", "_pin", "_psk"),
    "-": ("-securestring", "-cli "),
    "q": ("rabbitmqctl", "mysqladmin"),
    "|": ("echo ", "printf "),
    "<": ("<<<",),
    " ": ("net user", "unseal "),
}
_OTHER_LANGUAGES = ("密", "口令", "令牌", "パスワード", "пароль", "contraseña")
_FOR_NAMED = frozenset(
    ["key", "pass", "token", "auth", "secret", "pw", "cred", "bearer", "salt", "_pat", "_pin", "_psk"]
).union(_OTHER_LANGUAGES)
_FOR_PHRASES = frozenset(["identified ", "cookie", "login", "cred", "auth", "-securestring"])
_FOR_NEARBY = frozenset(["pass", "secret", "cred", "login", "密"])
_FOR_COMMANDS = frozenset(
    ["login", "-cli ", "rabbitmqctl", "mysqladmin", "echo ", "printf ", "<<<", "net user", "unseal "]
)

# Turns each byte that a token may hold into an "x", and any other into a space, so that one search finds a long run.
_TOKEN_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+"
_TO_X = bytes(ord("x") if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
LONG_RUN = b"x" * 16
_MOST_PASSES = 8


def mask(text: str) -> str:
    """Return the text with each credential replaced by `MASK`. Only a private key's block loses its line breaks."""
    # A mask can lay bare a credential that was joined to the one before it, so look again.
    for _ in range(_MOST_PASSES):
        spans = _find_by_shape(text) + _find_by_context(text)
        if not spans:
            return text
        text = _replace(text, spans)
    return text


def has_any(text: str, cues: tuple[str, ...]) -> bool:
    """Return whether one of the cues is in the text."""
    return any(map(text.__contains__, cues))


def _find_by_shape(text: str) -> list[Span]:
    spans: list[Span] = []
    outline = text.encode("ascii", "replace").translate(_TO_X)
    if LONG_RUN in outline:
        import aggregator.masking.shapes as shapes

        spans += shapes.find(text, outline)
    if "@" in text or ("/" in text and has_any(text, ("://", "sqlplus"))):
        import aggregator.masking.addresses as addresses

        spans += addresses.find(text)
    return spans


def _find_by_context(text: str) -> list[Span]:
    # "İ" is the one letter whose lower case is longer, which would shift the positions after it.
    lowered = text.replace("İ", "I").lower()
    cues = _cues_in(lowered)
    spans: list[Span] = []
    if cues & _FOR_NAMED:
        spans += _find_by_name(text, lowered)
    if cues & _FOR_PHRASES:
        import aggregator.masking.phrases as phrases

        spans += phrases.find(text, lowered)
    if cues & _FOR_NEARBY or "@" in text:
        import aggregator.masking.nearby as nearby

        spans += nearby.find(text, lowered)
    if cues & _FOR_COMMANDS or _has_an_option(text):
        import aggregator.masking.commands as commands

        spans += commands.find(text, lowered)
    return spans


def _cues_in(lowered: str) -> set[str]:
    """Return the cues that are in the text. A search for one character is much the cheapest, so that comes first."""
    cues = {cue for cue in _CUES if cue in lowered}
    for sign, more in _CUES_WITH_A_SIGN.items():
        if sign in lowered:
            cues.update([cue for cue in more if cue in lowered])
    if not lowered.isascii():
        cues.update([cue for cue in _OTHER_LANGUAGES if cue in lowered])
    return cues


def _find_by_name(text: str, lowered: str) -> list[Span]:
    import aggregator.masking.named as named

    spans = named.find(text, lowered)
    if "|\n" in text or "|\r" in text:
        import aggregator.masking.tables as tables

        spans += tables.find(text)
    return spans


def _has_an_option(text: str) -> bool:
    return "-" in text and text.count(" -") > text.count(" - ")


def _replace(text: str, spans: list[Span]) -> str:
    """Return the text with one mask for each run of spans that overlap."""
    pieces: list[str] = []
    copied = 0
    for start, end in sorted(spans):
        if start > copied or not pieces:
            pieces += [text[copied:start], MASK]
        copied = max(copied, end)
    pieces.append(text[copied:])
    return "".join(pieces)
