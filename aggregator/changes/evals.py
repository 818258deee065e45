"""Eval cases as the eval-creator skill keeps them: a file under `cases/`, and a row in `EVAL_INDEX.md`."""

import json
import os
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import count, islice, pairwise
from pathlib import Path

from aggregator import markdown
from aggregator.changes import eval_index
from aggregator.changes.files import change_file, read_file, real_path
from aggregator.changes.model import Changes, FileChange
from aggregator.checks import FOLDER
from aggregator.errors import UserError
from aggregator.instructions.source import Source
from aggregator.lessons.decoding import decode
from aggregator.markdown.front_matter import front_matter
from aggregator.text import printable, shorten

EVALS_FOLDER = ".evals"
INDEX = "EVAL_INDEX.md"
_MOST_CASES = 10_000
_BYTES_OF_A_CASE = 65_536
_BYTES_OF_THE_INDEX = 4 * 2**20
_MOST_EVIDENCE = 10
_COMMAND = "learning-aggregator check --rule"
_BARE_COMMAND = r"[\w .=/-]+"

_CASE = """\
---
id: {id}
pattern-key: {key}
source: [{sources}]
promoted-rule: {rule}
promoted-to: {promoted_to}
created: {day}
last-run: never
last-result: skip
evidence-level: presence
---

## What This Tests

That the agents are still given the rule which was written after these sightings:

{evidence}

## Precondition

- None. If an instruction file below is gone, the case fails.

## Verification Method

{checks}

A `rule-check` shows that the rule is written down, and not that an agent follows it. Where the mistake itself can be
caught, `learning-aggregator enforce` adds a `command-check` here.

## Expected Result

**Pass:** Each check above gives what it expects.
**Fail:** The rule was removed or reworded, or a command found the mistake.

## Recovery Action

Put the rule back, or bring this case up to date with its wording. Mend each place that a command names.
"""
_ABOUT_THE_COMMAND = (
    "This runs the rule's check on all that was added since the check was. It needs `learning-aggregator`, and the",
    "whole history (`fetch-depth: 0`).",
)


@dataclass(frozen=True, slots=True)
class Case:
    """What an eval case says of one promotion."""

    id: str  # from `eval_id`
    key: str
    rule: str  # its Markdown
    day: date
    promoted_to: Sequence[FileChange]  # the instruction files that hold the rule
    sources: Sequence[str] = ()  # entry IDs
    evidence: Sequence[str] = ()  # a line for each sighting, the oldest first


def has_index(root: Path, folder: str = EVALS_FOLDER) -> bool:
    """Whether the project keeps an index of eval cases."""
    return os.path.isfile(root / folder / INDEX)  # noqa: PTH113 (Path.is_file raises on a name that is too long)


def keys_with_cases(root: Path, folder: str = EVALS_FOLDER) -> frozenset[str]:
    """The keys in the front matter of the files under `cases/`, and those in the index."""
    evals = root / folder
    # A folder that the user named may lie anywhere, but a link in the repository may not lead out of it.
    bounds = Path(os.path.realpath(root))
    if Path(folder).is_absolute() or ".." in Path(folder).parts:
        bounds = Path(os.path.realpath(evals))
    keys = set(eval_index.keys_in(_start_of(evals / INDEX, _BYTES_OF_THE_INDEX, bounds)))
    keys.update(key for _, own_keys in _cases(evals, bounds) for key in own_keys)
    return frozenset(keys - {""})


def eval_id(root: Path, day: date, folder: str = EVALS_FOLDER) -> str:
    """The first ID of this day that neither a case nor the index has."""
    index = read_file(root, f"{folder}/{INDEX}") or b""
    names = (f"eval-{day:%Y%m%d}-{number:03}" for number in count(1))
    return next(
        name for name in names if name.encode() not in index and not os.path.lexists(root / _file(folder, name))
    )


def add_case(root: Path, case: Case, folder: str = EVALS_FOLDER) -> Changes:
    """The case's file, and the index with its row. The index is made if there is none."""
    index = f"{folder}/{INDEX}"
    old = read_file(root, index)
    summary = shorten(" ".join(_first_line(case.rule).split()), 100)
    row = (case.id, case.key, summary, "never", "skip", case.day.isoformat())
    text = _case_text(case).encode()
    if _has_check(root, case.key):
        text = _with_check(text, case.key)
    files = (
        FileChange(real_path(root, index), old, eval_index.with_row(old or b"", index, row)),
        FileChange(real_path(root, _file(folder, case.id)), None, text),
    )
    return Changes(files)


def add_check_to_cases(root: Path, key: str, folder: str = EVALS_FOLDER) -> Changes:
    """The cases of a key, each with a step that runs the key's check."""
    cases = sorted(file for file, keys in _cases(root / folder, Path(os.path.realpath(root))) if key in keys)
    paths = dict.fromkeys(real_path(root, file.relative_to(root).as_posix()) for file in cases if file.suffix == ".md")
    files = [change_file(root, path, lambda data: _with_check(data, key)) for path in paths]
    return Changes(tuple(replace(file, optional=True) for file in files if file.new != file.old))


def without_cases(root: Path, keys: Collection[str], folder: str = EVALS_FOLDER) -> Changes:
    """The removal of the cases, with their rows, that test nothing but these keys' rules and checks."""
    files, notes = [], []
    for file, own_keys in sorted(_cases(root / folder, Path(os.path.realpath(root)))):
        if own_keys and set(own_keys) <= set(keys) and not file.is_symlink():
            path = real_path(root, file.relative_to(root).as_posix())
            old = read_file(root, path) or b""
            if _has_only_our_steps(Source(old)):
                files.append(FileChange(path, old, None))
            else:
                notes.append(f"{path} tests more than the rule, so it stays; take out any step that needs the rule.")
    if files and has_index(root, folder):
        names = {Path(file.path).stem for file in files}
        files.append(change_file(root, f"{folder}/{INDEX}", lambda data: eval_index.without_rows(data, names)))
    return Changes(tuple(files), tuple(notes))


def _file(folder: str, name: str) -> str:
    return f"{folder}/cases/{name}.md"


# Reading


def _has_check(root: Path, key: str) -> bool:
    """Whether the key has a check that a command can run."""
    if not os.path.lexists(root / FOLDER):
        return False
    from aggregator.checks.reading import read_folder

    return any(check.key == key and check.judges_files for check in read_folder(root).checks)


def _cases(evals: Path, bounds: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each file under `cases/`, with its keys."""
    if _is_within(evals / "cases", bounds):
        for file in islice((evals / "cases").rglob("*"), _MOST_CASES):
            yield file, _keys_in_case(_start_of(file, _BYTES_OF_A_CASE, bounds))


def _is_within(path: Path, bounds: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(bounds)


def _start_of(file: Path, size: int, bounds: Path) -> bytes:
    """The first bytes of a plain file within bounds, and none of anything else."""
    try:
        if not (file.is_file() and _is_within(file, bounds)):
            return b""
        with file.open("rb") as opened:
            return opened.read(size)
    except OSError as error:
        raise UserError(f"cannot read {file}: {error.strerror}; make it readable, or check `evals-path`") from None


def _keys_in_case(data: bytes) -> list[str]:
    """Only the one field is parsed as YAML, so that a slip elsewhere in the front matter does not hide the case."""
    import yaml

    document = markdown.scan(decode(data).lstrip())
    values = front_matter(document)
    ends = [value.at for value in values[1:]] + [document.body_start - 1]
    for value, end in zip(values, ends, strict=False):
        if value.name.lower() == "pattern-key":
            try:
                found = yaml.load("\n".join(document.source[value.at : end]).partition(":")[2], yaml.BaseLoader)
            except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
                return []
            if not isinstance(found, list):
                found = [found]
            return [key for key in found if isinstance(key, str)]
    return []


def _has_only_our_steps(case: Source) -> bool:
    steps = [each.text for each in case.document.headings if each.text.endswith("-check")]
    return 0 < len(steps) == steps.count("rule-check") + case.text.count(_COMMAND)


# Writing


def _with_check(data: bytes, key: str) -> bytes:
    """A case with a step that runs the check, at the end of its Verification Method, and with evidence to match."""
    command = _COMMAND + ("=" if key.startswith("-") else " ") + shlex.quote(key)
    line = f"command: {command if re.fullmatch(_BARE_COMMAND, command) else _quoted(command)}"
    source = Source(data)
    if source.is_utf16 or line in map(str.strip, source.document.source):
        return data
    headings = [each for each in source.document.headings if each.level <= 2]
    ends = (then.at for each, then in pairwise(headings) if each.text.strip().lower() == "verification method")
    at = next(ends, source.line_count)
    lines = ["### command-check", "", *_fenced(f"{line}\nexpect_exit: 0").split("\n"), "", *_ABOUT_THE_COMMAND]
    lines = [""] * (not source.is_blank(at - 1)) + lines + [""] * (at < source.line_count)
    return re.sub(rb"(?m)^(evidence-level: *)presence\b", rb"\1structural", source.with_lines(at, lines), count=1)


def _case_text(case: Case) -> str:
    phrases = {file.path: _phrase(case.rule, file.new or b"") for file in case.promoted_to}
    checks = [f"target: {_yaml(path)}\ncontains: {_quoted(phrase)}\nexpect: found" for path, phrase in phrases.items()]
    evidence = [shorten(printable(line), 300) for line in case.evidence[-_MOST_EVIDENCE:]]
    return _CASE.format(
        id=case.id,
        key=_yaml(case.key),
        sources=", ".join(map(_yaml, case.sources)),
        rule=_quoted(case.rule.strip()),
        promoted_to=_yaml(", ".join(file.path for file in case.promoted_to)),
        day=case.day.isoformat(),
        evidence=_fenced("\n".join(evidence)),
        checks="\n\n".join(f"### rule-check\n\n{_fenced(check)}" for check in checks),
    )


def _first_line(rule: str) -> str:
    return rule.strip().partition("\n")[0].strip()


def _phrase(rule: str, content: bytes) -> str:
    """As much of the rule's first line as the file has on one line, since a check looks for that exact text."""
    words = _first_line(rule)[:300].split(" ")
    starts = (" ".join(words[:length]) for length in range(len(words), 0, -1))
    return next((start for start in starts if start.encode(errors="replace") in content), _first_line(rule))


def _fenced(text: str) -> str:
    """A code block that nothing in the text can close."""
    mark = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{mark}\n{text}\n{mark}"


def _yaml(text: str) -> str:
    """A YAML string, which is bare only where no parser would take it for anything else."""
    if re.fullmatch(r"[A-Za-z][\w/-]*[./_-][\w./-]*", text):
        return text
    return _quoted(text)


def _quoted(text: str) -> str:
    is_plain = text.replace("\n", "").isprintable()
    return json.dumps(text, ensure_ascii=not is_plain).replace("##[", "#\\u0023[")
