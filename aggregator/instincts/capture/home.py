# ruff: noqa: PTH103, PTH108, PTH110, PTH111, PTH112, PTH118, PTH120, PTH123, PTH202
"""Where things are under `$PRODUCTIONOS_HOME`, and how they are written: for the owner alone."""

import os
import time

GLOBAL = "global"

LOG = "analytics/skill-usage.jsonl"
SETTINGS = "config/settings.json"
LEDGER = "instincts/ledger.sqlite3"
HINTS = "instincts/cache/hints"
CHECKS = "instincts/cache/checks"
TOLD = "instincts/cache/told"
LOCK = "instincts/cache/lock"
TROUBLE = "instincts/cache/trouble.log"

_TROUBLE_BYTES = 32_000


def path(*parts: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get("PRODUCTIONOS_HOME") or "~/.productionos"), *parts)


def timestamp() -> str:
    """Now, in the one form that is stored: UTC to the millisecond, so that text order is time order."""
    seconds = time.time()
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{int(seconds % 1 * 1000):03}Z"


def make_folder(folder: str) -> None:
    if folder and not os.path.isdir(folder):
        make_folder(os.path.dirname(folder))
        os.makedirs(folder, 0o700, exist_ok=True)


def open_private(file: str, flags: int) -> int:
    make_folder(os.path.dirname(file))
    return os.open(file, flags | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)


def append(file: str, lines: bytes) -> None:
    """Add whole lines in one write, so that parallel writers never mix and a torn line spoils only itself."""
    with open(open_private(file, os.O_RDWR | os.O_APPEND), "r+b", buffering=0) as stream:
        if stream.seek(0, os.SEEK_END):
            stream.seek(-1, os.SEEK_END)
            if stream.read(1) != b"\n":
                lines = b"\n" + lines
        if stream.write(lines) != len(lines):
            raise OSError(f"no space left for {file}")


def replace(file: str, data: bytes) -> None:
    """Write a file whole or not at all, in a private folder. Raises `UserError`."""
    from pathlib import Path

    from aggregator.files import write_atomically

    make_folder(os.path.dirname(file))
    write_atomically(Path(file), data, 0o600)


def why_not_learning() -> str:
    """Empty while learning is on. Settings that cannot be read may have been meant to turn it off, so they do."""
    file = path(SETTINGS)
    try:
        with open(file, "rb") as stream:
            import json

            wanted = json.loads(stream.read().strip(b" \r\n") or b"{}").get("auto_learn", True)
    except FileNotFoundError:
        return ""
    except (OSError, ValueError, AttributeError, RecursionError) as error:
        return f"{file} is not a readable JSON object ({error}); repair or delete it"
    return f"auto_learn is false in {file}" if str(wanted).lower() in ("false", "0", "off", "no") else ""


def note_trouble(message: str) -> None:
    """Keep a line for `status`. Where even that fails there is nobody left to tell."""
    from contextlib import suppress

    from aggregator.masking.plain import plain_text

    file = path(TROUBLE)
    with suppress(OSError):
        if os.path.exists(file) and os.path.getsize(file) > _TROUBLE_BYTES:
            os.unlink(file)
        append(file, f"{timestamp()} {ascii(plain_text(message[:2000]))[1:-1][:300]}\n".encode())
