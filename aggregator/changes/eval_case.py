"""The text of one eval case, as the eval-creator skill has it."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from aggregator import markdown
from aggregator.changes.model import FileChange
from aggregator.instructions.source import Source
from aggregator.lessons.decoding import decode
from aggregator.markdown.front_matter import front_matter
from aggregator.text import inert_json, printable, shorten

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

    @property
    def summary(self) -> str:
        return shorten(" ".join(_first_line(self.rule).split()), 100)


def keys_in(data: bytes) -> list[str]:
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


def has_only_our_steps(data: bytes) -> bool:
    """Whether a case tests nothing but a rule's presence and its check."""
    case = Source(data)
    steps = [each.text for each in case.document.headings if each.text.endswith("-check")]
    return 0 < len(steps) == steps.count("rule-check") + case.text.count(_COMMAND)


def with_check(data: bytes, key: str) -> bytes:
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


def text_of(case: Case) -> str:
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
    return inert_json(json.dumps(text, ensure_ascii=not is_plain))
