"""Chooses the patterns that still need an eval case, as JSON for another workflow."""

import json
from pathlib import Path

from aggregator.changes.evals import keys_with_cases
from aggregator.errors import UserError
from aggregator.report.items import Item
from aggregator.text import inert_json, shorten

# The receiver reads the JSON from one environment variable, and Linux allows such a variable 128 KiB.
JSON_LIMIT = 120_000
_LISTED = 20
_LONGEST = 1_000
_OTHER_LISTS = ("approaching", "watching", "stale", "history")


def covered_keys(workspace: Path, evals_path: str) -> frozenset[str]:
    """The keys that have an eval case."""
    try:
        if not (workspace / evals_path).is_dir():
            return frozenset()
        return keys_with_cases(workspace, evals_path)
    except OSError as error:
        raise UserError(f"cannot read {evals_path[:80]}: {error.strerror}; check `evals-path`") from None


def candidates(report: Item, covered: frozenset[str]) -> list[Item]:
    """The ready patterns that have no case or came back in spite of one, and then the promoted ones that need one."""
    wanted = []
    for pattern in report["promotion_ready"]:
        if pattern["eval_candidate"] and (pattern["reopened"] or pattern["pattern_key"] not in covered):
            wanted.append(pattern)
    for name in _OTHER_LISTS:
        wanted += [pattern for pattern in report[name] if pattern.get("eval_candidate")]
    return wanted


def as_json(patterns: list[Item]) -> tuple[str, int]:
    """One line of JSON with as many whole patterns as fit, the highest ranked first, and their number."""
    texts: list[str] = []
    room = JSON_LIMIT - len("[]")
    for pattern in patterns:
        text = inert_json(json.dumps(_brief(pattern), separators=(",", ":")))
        if len(text) < room:
            texts.append(text)
            room -= len(text) + 1
    return f"[{','.join(texts)}]", len(texts)


def _brief(pattern: Item) -> Item:
    """The pattern with its newest evidence only, so that a much repeated one still fits."""
    brief = dict(pattern)
    for name, value in pattern.items():
        if isinstance(value, list):
            brief[name] = value[-_LISTED:]
    brief["evidence"] = [shorten(line, _LONGEST) for line in brief["evidence"]]
    brief["recommended_action"] = shorten(brief["recommended_action"], 4 * _LONGEST)
    return brief
