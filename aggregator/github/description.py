"""The pull request's title and description. What a person has written in them is kept."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from aggregator.github.decisions import DISMISS, PROMOTE, RETIRE, VERBS
from aggregator.github.marker import pull_request_marker
from aggregator.github.message import BODY_LIMIT
from aggregator.github.plan import short_hash
from aggregator.github.record import COMMIT_TYPE, Evidence, Record
from aggregator.report import escaping
from aggregator.text import plural, printable, shorten

_END = "<!-- learning-aggregator-decisions end -->"
# A pull request that an earlier release opened has a title that starts with "Learnings".
_OUR_TITLE = re.compile(rf"({COMMIT_TYPE}|Learnings):(,?( and)? ({'|'.join(VERBS)}) \d+ (finding|rule)s?)+")
_RECEIPT = re.compile(r"run:[0-9a-f]{12}")
_FOOTER = (
    "<sub>Each decision is a commit, and later ones are added while this is open. To reword a rule, edit the file "
    "on this branch: nothing that you push is overwritten. To drop them all, close this.</sub>"
)
_PAST = {PROMOTE: "Promoted", DISMISS: "Dismissed", RETIRE: "Retired"}
_OBJECT = {PROMOTE: "finding", DISMISS: "finding", RETIRE: "rule"}


def title(records: Sequence[Record], current: str | None = None) -> str:
    """The title for these decisions, unless a person has chosen the current one."""
    if current is not None and not _OUR_TITLE.fullmatch(current):
        return current
    counts = Counter(record.verb for record in records)
    parts = [f"{verb} {plural(counts[verb], _OBJECT[verb])}" for verb in VERBS if counts[verb]]
    return f"{COMMIT_TYPE}: {', '.join(parts)}"


def body(records: Sequence[Record], receipts: Iterable[str], report: str, repository_url: str, current: str) -> str:
    """The description of these decisions, between what a person has put above and below it in the current one."""
    start = pull_request_marker(report)
    above, below = _around_ours(current, start)
    every_receipt = {*receipts, *_RECEIPT.findall(current), *(receipt(record.run, record.key) for record in records)}
    hidden = f"<!-- {' '.join(sorted(every_receipt))} -->"
    room = BODY_LIMIT - len(f"{above}{start}{hidden}{_FOOTER}{_END}{below}".encode()) - 200
    sections: list[str] = []
    for record in records:
        section = _section(record, repository_url)
        room -= len(section.encode()) + len("\n\n")
        if room < 0:
            sections.append(f"The commits have {plural(len(records) - len(sections), 'more decision')}.")
            break
        sections.append(section)
    return above + "\n\n".join([f"{start}\n{hidden}", *sections, _FOOTER, _END]) + below


def receipt(run: str, key: str) -> str:
    """The word in a description which shows that a run's decision on a key went into that pull request."""
    return "run:" + short_hash(f"{run} {key}")


def _around_ours(current: str, start: str) -> tuple[str, str]:
    above, has_start, rest = current.partition(start)
    _, has_end, below = rest.partition(_END)
    if has_start and has_end:
        return above, below
    if current:
        return "", f"\n\n{current}"
    return "", ""


def _section(record: Record, repository_url: str) -> str:
    parts = [f"### {record.verb.capitalize()} {escaping.code(printable(record.key))}"]
    if record.rule:
        parts.append(_quoted(record.rule))
    files = ", ".join(escaping.code(printable(path)) for path in record.files)
    person = escaping.text(printable(record.person))
    parts.append(f"{_PAST[record.verb]} by {person}, with changes to {files}.")
    if record.entries:
        parts[-1] += f" The evidence is {plural(record.entries, 'entry', 'entries')}:"
        lines = [
            _evidence_line(each, f"{repository_url}/blob/{each.commit or record.base}") for each in record.evidence
        ]
        if record.entries > len(lines):
            lines.append(f"- and {record.entries - len(lines)} earlier")
        parts.append("\n".join(lines))
    for note in filter(None, (record.remark, *record.notes)):
        parts.append(f"**Note:** {escaping.text(printable(note))}")
    return "\n\n".join(parts)


def _quoted(rule: str) -> str:
    """A rule as a quotation in which nothing is markup but its code spans."""
    lines = [escaping.text(printable(line.strip())) for line in shorten(rule, 4000).splitlines() if line.strip()]
    # After a character that is not seen, no line can open a heading, a list or a fence.
    return "> \N{ZERO WIDTH SPACE}" + "<br>".join(lines)


def _evidence_line(evidence: Evidence, commit_url: str) -> str:
    path, _, line = evidence.location.rpartition(":")
    link = escaping.link(escaping.text(printable(evidence.entry)), f"{commit_url}/{quote(path)}?plain=1#L{quote(line)}")
    return f"- {link} {escaping.text(printable(evidence.summary))}"
