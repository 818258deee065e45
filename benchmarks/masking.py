"""Measures how many credentials the masking catches, and how much harmless text it changes.

    python benchmarks/masking.py credentials RULES.json [--half design] [--show]
    python benchmarks/masking.py harmless FOLDER... [--half design] [--show]

RULES.json is the list of rules of the Kingfisher scanner, each with examples; docs/trust.md says how to get it.
Both samples are cut in two by a hash, of the vendor's name or of the file's path. Work on the masking with
`--half design`, and look at the other half only to publish its figure.
"""

import argparse
import hashlib
import json
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from aggregator.masking import mask

LOOKALIKE = re.compile(r"(?i)pass(?:w|phrase)|pwd|secret|token|credential|auth(?!or\b)|[a-z][_ -]?key|密码|密钥")
TEXT_FILES = {".md", ".sample", ".rst", ".py", ".js", ".ts", ".yml", ".jsonl"}
# A credential counts as masked when no run of this many of its characters is left.
READABLE = 8


def half_of(name: str) -> str:
    """Return "design" or "held-out", always the same for one name."""
    return ("design", "held-out")[hashlib.sha256(name.encode()).digest()[0] % 2]


def secret_in(example: str, pattern: str) -> str:
    """Return what the rule captures in its example, or "" where Python cannot run the rule."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            match = re.search(pattern, example)
        except re.error:
            return ""
    if not match:
        return ""
    return match.groupdict().get("TOKEN") or max(match.groups(""), key=len, default="")


def credentials(rules: Path, half: str) -> Iterator[tuple[str, str]]:
    """Yield each example and its secret. Rules that Kingfisher hides are for user names, hosts and the like."""
    for rule in json.loads(rules.read_bytes()):
        if rule["visible"] and half_of(rule["id"].split(".")[1]) == half:
            for example in rule["examples"]:
                if secret := secret_in(example, rule["pattern"]):
                    yield example, secret


def is_missed(example: str, secret: str) -> bool:
    """Return whether a telling part of the secret is still there after masking."""
    masked = mask(example)
    if "://" in secret:
        # The rule captures a whole address, of which only a part is secret.
        return secret in masked
    parts = [secret[start : start + READABLE] for start in range(max(len(secret) - READABLE, 0) + 1)]
    return any(masked.count(part) == example.count(part) for part in parts)


def strings_in(value: object) -> Iterator[str]:
    """Yield the strings of a JSON value."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def lines_of(file: Path) -> list[str]:
    """Return a file's lines or, for a recorded session, the lines of its commands and their output."""
    text = file.read_text("utf-8", "replace")
    if file.suffix == ".jsonl":
        text = "\n".join(strings_in([json.loads(row) for row in text.split("\n") if row.strip()]))
    return text.split("\n")


def harmless(folders: list[Path], half: str) -> list[str]:
    """Return the distinct lines in the folders, leaving out tests, which hold made-up credentials."""
    lines: set[str] = set()
    for folder in folders:
        for file in folder.rglob("*"):
            path = file.relative_to(folder).as_posix()
            if file.suffix in TEXT_FILES and file.is_file() and "test" not in path and half_of(path) == half:
                lines.update(line.strip() for line in lines_of(file) if len(line) < 2000)
    return sorted(lines)


def print_share(title: str, part: int, whole: int) -> None:
    print(f"{title}: {part:,} of {whole:,} ({part / whole:.2%})")


def score_credentials(rules: Path, half: str, show: bool) -> None:
    sample = list(credentials(rules, half))
    missed = [example for example, secret in sample if is_missed(example, secret)]
    if show:
        print(*(repr(mask(example)[:200]) for example in missed), sep="\n")
    print_share("credentials masked", len(sample) - len(missed), len(sample))


def score_harmless(folders: list[Path], half: str, show: bool) -> None:
    lines = harmless(folders, half)
    changed = [line for line in lines if mask(line) != line]
    if show:
        print(*(f"{line[:200]}\n  -> {mask(line)[:200]}" for line in changed), sep="\n")
    print_share("lines changed", len(changed), len(lines))
    lookalikes = list(filter(LOOKALIKE.search, lines))
    print_share("of those with a word such as token", len(list(filter(LOOKALIKE.search, changed))), len(lookalikes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sample", choices=["credentials", "harmless"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--half", choices=["design", "held-out"], default="design")
    parser.add_argument("--show", action="store_true", help="print each line that went wrong")
    options = parser.parse_args()
    if options.sample == "credentials":
        score_credentials(options.paths[0], options.half, options.show)
    else:
        score_harmless(options.paths, options.half, options.show)


if __name__ == "__main__":
    main()
