"""A decision as its commit message records it. The pull request's description is made from these alone."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple
from urllib.parse import unquote

from aggregator.github.decisions import VERBS

COMMIT_TYPE = "chore"  # of Conventional Commits; it has no scope, since a project may allow only its own

_FIELD = re.compile(r"^([A-Z][\w-]+): (.*)", re.MULTILINE)
# In a commit message these would mention someone, close an issue, skip the checks, start a line or ask for a release.
_ACTIVE = re.compile(r"[%@#\[\x00-\x1f\x7f]|:(?=//)|(?<=gh)-(?=\d)|b(?=reaking[ -]change)", re.IGNORECASE)
# Linters limit the length of a line. A field goes on in the next after one space, and git drops any at a line's end.
_WIDTH = 72
_LINE = re.compile(rf".{{0,{_WIDTH - 2}}}\S(?= |$)|.{{1,{_WIDTH - 1}}}")


class Evidence(NamedTuple):
    """One entry behind a decision."""

    entry: str
    location: str
    summary: str
    commit: str = ""  # that has it, where that is not the record's base


@dataclass(frozen=True, slots=True)
class Record:
    verb: str
    key: str
    person: str
    run: str
    branch: str
    base: str  # the commit of the default branch that was scanned
    rule: str = ""
    files: tuple[str, ...] = ()
    entries: int = 0
    evidence: tuple[Evidence, ...] = ()  # the newest of the entries
    notes: tuple[str, ...] = ()
    remark: str = ""  # says that the rule has changed since it was shown

    def message(self) -> str:
        """The commit message: a subject, and a line for each field."""
        fields = [("Decision", f"{self.verb} {self.key}"), ("Rule", self.rule), ("Entries", str(self.entries))]
        for each in self.evidence:
            fields += [("Entry", each.entry), ("Location", each.location), ("Summary", each.summary or "-")]
            fields += [("Commit", each.commit or self.base)]
        fields += [("File", path) for path in self.files]
        fields += [("Note", note) for note in self.notes] + [("Remark", self.remark)]
        fields += [("Decided-by", self.person), ("Run", self.run), ("Branch", self.branch), ("Base", self.base)]
        lines = [f"{COMMIT_TYPE}: {self.verb} {_escaped(self.key)}"[:_WIDTH].rstrip(". "), ""]
        for name, value in fields:
            if value:
                lines.append("\n ".join(_LINE.findall(f"{name}: {_escaped(value)}")))
        return "\n".join(lines) + "\n"

    @classmethod
    def read(cls, message: str) -> "Record | None":
        """The record in a commit's message, or None for a commit that is no decision."""
        values: dict[str, list[str]] = defaultdict(list)
        for name, value in _FIELD.findall(message.replace("\r", "").replace("\n ", "")):
            values[name].append(unquote(value))

        def first(name: str) -> str:
            return next(iter(values[name]), "")

        verb, _, key = first("Decision").partition(" ")
        is_whole = re.fullmatch(r"[0-9a-f]{40,64}", first("Base")) and re.fullmatch(r"[0-9]{1,9}", first("Entries"))
        if verb not in VERBS or not is_whole:
            return None
        commits = values["Commit"] or repeat("")
        return cls(
            verb=verb,
            key=key,
            person=first("Decided-by"),
            run=first("Run"),
            branch=first("Branch"),
            base=first("Base"),
            rule=first("Rule"),
            files=tuple(values["File"]),
            entries=int(first("Entries")),
            evidence=tuple(map(Evidence, values["Entry"], values["Location"], values["Summary"], commits)),
            notes=tuple(values["Note"]),
            remark=first("Remark"),
        )


def _escaped(text: str) -> str:
    """The text with percent escapes for whatever GitHub would act on."""
    return _ACTIVE.sub(lambda found: f"%{ord(found[0]):02X}", text)
