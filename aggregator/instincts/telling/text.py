"""Small helpers for text that is shown."""

from aggregator.masking import mask

LINE_CHARS = 400


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def one_line(text: str, most: int = LINE_CHARS) -> str:
    """The text without credentials, line breaks or characters that a terminal would act on."""
    text = mask(text[: 4 * most])
    if not text.isprintable():
        text = "".join(sign if sign.isprintable() else " " for sign in text)
    return shortened(" ".join(text.split()), most)


def shortened(text: str, most: int = LINE_CHARS) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."
