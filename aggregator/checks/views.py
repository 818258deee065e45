"""What `check` prints. The line of a hit is never shown, since a check may be looking for credentials."""

import json

from aggregator.checks.model import Commit, Hit, Judgement
from aggregator.masking import mask
from aggregator.text import inert, inert_json, plural, printable, shorten


def as_text(judgement: Judgement) -> str:
    """A line for each hit, as editors and terminals link it, and one that sums up."""
    lines = [*map(_line, judgement.hits), total(judgement)]
    if any(hit.line for hit in judgement.hits):
        lines.append("Where a line is right as it is, write 'allow KEY: reason' on it or above it.")
    if not all(hit.line for hit in judgement.hits):
        lines.append("Where a whole file is right as it is, write 'allow KEY: reason' in the commit's message.")
    return inert("".join(f"{line}\n" for line in lines))


def as_json(judgement: Judgement) -> str:
    hits = [
        {
            "key": mask(hit.check.key),
            "location": hit._replace(path=mask(hit.path)).location,
            "commit": hit.commit.id if hit.commit else None,
            "blocking": hit.check.blocking,
            "path": mask(hit.path),
            "line": hit.line or None,
            "kind": hit.check.kind,
            "message": hit.check.message,
        }
        for hit in judgement.hits
    ]
    unreadable = [{"key": each.key, "path": each.source, "reason": each.reason} for each in judgement.unreadable]
    return inert_json(json.dumps({"hits": hits, "unreadable": unreadable}, indent=2)) + "\n"


def total(judgement: Judgement) -> str:
    """The sentence that sums up."""
    hits = plural(len(judgement.hits), "hit") if judgement.hits else "No hits"
    checks = plural(sum(check.judges_files for check in judgement.checks), "check")
    blocking = sum(hit.check.blocking for hit in judgement.hits)
    return f"{hits} from {checks}, {blocking} blocking." if blocking else f"{hits} from {checks}."


def place(hit: Hit) -> str:
    return hit._replace(path=printable(hit.path)).location


def headline(commit: Commit) -> str:
    """A commit's short ID, day and subject."""
    subject = printable(commit.message.strip().partition("\n")[0])
    return f"{commit.id[:8]} {commit.authored[:10]} {shorten(subject, 72)}".rstrip()


def _line(hit: Hit) -> str:
    commit = f"{hit.commit.id[:8]} " if hit.commit else ""
    blocking = " (blocking)" if hit.check.blocking else ""
    return f"{commit}{place(hit)}: {printable(hit.check.key)}{blocking}: {hit.check.message}"
