"""Chooses the patterns that still need an eval case, as JSON for another workflow."""

import json
import re
from pathlib import Path
from typing import Any

import webencodings
import yaml

from aggregator.errors import UserError
from aggregator.report.agenda import Item
from aggregator.text import shorten

# The receiver reads the JSON from one environment variable, and Linux allows such a variable 128 KiB.
JSON_LIMIT = 120_000
_LISTED, _LONGEST = 20, 1_000

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_KEY_FIELD = re.compile(r"^pattern-key[ \t]*:(.*(?:\n[ \t-].*)*)", re.MULTILINE | re.IGNORECASE)


def covered_keys(evals: Path) -> set[str]:
    """The `pattern-key` of each file under `cases/`."""
    keys: set[str] = set()
    try:
        for path in (evals / "cases").rglob("*"):
            if path.is_file():
                with path.open("rb") as file:
                    keys.update(_keys(webencodings.decode(file.read(65_536), "utf-8")[0]))
    except OSError as error:
        raise UserError(f"cannot read {error.filename}: {error.strerror}; check `evals-path`") from None
    return keys


def candidates(report: Item, covered: set[str]) -> list[Item]:
    """Ready patterns that have no case, or that came back in spite of one."""
    wanted = (pattern for pattern in report["promotion_ready"] if pattern["eval_candidate"])
    return [pattern for pattern in wanted if pattern["reopened"] or pattern["pattern_key"] not in covered]


def as_json(patterns: list[Item]) -> tuple[str, int]:
    """One line of JSON with as many whole patterns as fit, the highest ranked first, and their number."""
    texts: list[str] = []
    room = JSON_LIMIT - len("[]")
    for pattern in patterns:
        # Spelled as an escape, `##[` is no command to the runner where a later step prints it.
        text = json.dumps(_brief(pattern), separators=(",", ":")).replace("##[", "#\\u0023[")
        if len(text) < room:
            texts.append(text)
            room -= len(text) + 1
    return f"[{','.join(texts)}]", len(texts)


def _brief(pattern: Item) -> Item:
    """The pattern with its newest evidence only, so that a much repeated one still fits."""
    brief: dict[str, Any] = {
        name: value[-_LISTED:] if isinstance(value, list) else value for name, value in pattern.items()
    }
    brief["evidence"] = [shorten(line, _LONGEST) for line in brief["evidence"]]
    brief["recommended_action"] = shorten(brief["recommended_action"], 4 * _LONGEST)
    return brief


def _keys(text: str) -> list[str]:
    """Only the one field is parsed, so that a slip elsewhere in the front matter does not hide the case."""
    front = _FRONT_MATTER.match("\n".join(text.splitlines()))
    field = _KEY_FIELD.search(front[1]) if front else None
    if not field:
        return []
    try:
        value = yaml.load(field[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return []
    return [key for key in (value if isinstance(value, list) else [value]) if isinstance(key, str)]
