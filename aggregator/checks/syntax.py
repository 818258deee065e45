"""Runs ast-grep for the `code` checks.

It runs in a scratch folder, on copies, with a configuration of ours. So it loads nothing that a repository names.
"""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from aggregator.checks.model import Check
from aggregator.errors import UserError

MOST_SECONDS = 120
_NO_SUFFIX = ".script"  # a file without a suffix is taken to be in its check's language
_MATCH = re.compile(rb"^::warning file=\S*?(\d+)\.\w+,line=(\d+),endLine=(\d+),title=(\d+)::", re.MULTILINE)
# To ast-grep, TypeScript with JSX is another language. To the author of a check it is not.
_TYPESCRIPT = {".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "tsx"}


class Source(NamedTuple):
    """A text, and the checks to try on it. Its path says whether it is in their language."""

    path: str
    text: bytes
    checks: Sequence[Check]


class Match(NamedTuple):
    """The lines that a match spans, from 1."""

    check: Check
    first: int
    last: int


def validate(checks: Sequence[Check]) -> None:
    """Raise a `UserError` unless ast-grep takes all these checks."""
    matches([Source("", b"", checks)])


def faults(checks: Sequence[Check]) -> dict[Check, str]:
    """Why each check that ast-grep does not take is refused. One bad rule aborts a run, so the rest are halved."""
    try:
        validate(checks)
    except UserError as error:
        if len(checks) == 1:
            return {checks[0]: str(error)}
        return faults(checks[::2]) | faults(checks[1::2])
    return {}


def may_match(check: Check, text: bytes) -> bool:
    """Whether a text has the names that the check's pattern calls. Without them, it need not be parsed."""
    return all(name in text and word.search(text) for name, word in _names(check.rule))


@cache
def _names(rule: str) -> list[tuple[bytes, re.Pattern[bytes]]]:
    pattern = json.loads(rule)["rule"].get("pattern")
    # A comment in a pattern need not be in the match.
    if not isinstance(pattern, str) or re.search(r"#|/[/*]|--", pattern):
        return []
    names = re.findall(rb"(?<![\w$])([A-Za-z_]\w*)(?=[.(])", pattern.encode())
    return [(name, re.compile(rb"%s\b" % name)) for name in names]


def matches(sources: Sequence[Source]) -> list[list[Match]]:
    """The matches in each source. There is one run for each language."""
    by_language: dict[str, dict[int, list[Check]]] = {}
    for at, source in enumerate(sources):
        for check in source.checks:
            by_language.setdefault(_language(check, source.path), {}).setdefault(at, []).append(check)
    found: list[list[Match]] = [[] for _ in sources]
    for language, wanted in by_language.items():
        checks = list(dict.fromkeys(check for each in wanted.values() for check in each))
        files = {f"{at}{_suffix(sources[at].path)}": sources[at].text for at in wanted}
        for match in _MATCH.finditer(_run(language, checks, files)):
            at, first, last, rule = map(int, match.groups())
            if checks[rule] in wanted[at]:
                found[at].append(Match(checks[rule], first, last))
    return found


def _suffix(path: str) -> str:
    suffix = re.search(r"[^/](\.[A-Za-z0-9]{1,20})$", path)
    return suffix[1] if suffix else _NO_SUFFIX


def _language(check: Check, path: str) -> str:
    dialect = _TYPESCRIPT.get(_suffix(path), check.language)
    if dialect != check.language and check.language in ("typescript", "ts", "tsx") and _fits(check, dialect):
        return dialect
    return check.language


@cache
def _fits(check: Check, language: str) -> bool:
    return not faults([check._replace(language=language)])


def _run(language: str, checks: Sequence[Check], files: dict[str, bytes]) -> bytes:
    """One line for each match. ast-grep's JSON would repeat a minified file for every match in it."""
    rules = (
        json.loads(check.rule) | {"id": str(at), "language": language, "severity": "warning"}
        for at, check in enumerate(checks)
    )
    command = (_program(), "scan", "--config=config.yml", "--rule=rules.yml", "--format=github", "files")
    ignore_files = [f"--no-ignore={kind}" for kind in ("hidden", "dot", "exclude", "global", "parent", "vcs")]
    try:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            config = {"ruleDirs": [], "languageGlobs": {language: [f"*{_NO_SUFFIX}"]}}
            (folder / "config.yml").write_text(json.dumps(config))
            (folder / "rules.yml").write_text("\n---\n".join(json.dumps(r, ensure_ascii=False) for r in rules), "utf-8")
            (folder / "files").mkdir()
            for file, text in files.items():
                # ast-grep's own comment would excuse a hit without a reason.
                (folder / "files" / file).write_bytes(text.replace(b"ast-grep-ignore", b"ast-grep_ignore"))
            done = subprocess.run(
                (*command, *ignore_files), cwd=folder, input=b"", capture_output=True, timeout=MOST_SECONDS
            )
    except subprocess.TimeoutExpired:
        raise UserError(f"ast-grep took more than {MOST_SECONDS} seconds; simplify the rule") from None
    except OSError as error:
        raise UserError(f"ast-grep cannot be run: {error.strerror}; check it, and the temporary folder") from None
    if done.returncode:
        raise UserError(f"code: ast-grep refuses it ({_cause(done.stderr)}); see ast-grep.github.io/reference/rule")
    return done.stdout


def _cause(errors: bytes) -> str:
    """The last of the causes that ast-grep lists is the most exact."""
    causes = re.findall(r"(?m)^(?:╰▻|Error:) (?:error: line \d+ column \d+: )?(.*)", errors.decode(errors="replace"))
    return causes[-1][:200] if causes else "it gives no cause"


@cache
def _program() -> str:
    """The program that was installed with this package. PATH may lead into the repository, so it is not searched."""
    from importlib import metadata  # it takes as long to import as YAML does

    try:
        installed = metadata.files("ast-grep-cli") or []
    except metadata.PackageNotFoundError:
        installed = []
    for file in installed:
        if file.name in ("ast-grep", "ast-grep.exe") and os.path.isfile(file.locate()):  # noqa: PTH113
            return os.fspath(file.locate())
    how = "'pipx inject learning-aggregator ast-grep-cli', or 'pip install ast-grep-cli' beside this program"
    raise UserError(f"a code check needs ast-grep, the extra learning-aggregator[code]; install it with {how}")
