"""What git says of each check, as values for the scan."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, islice
from pathlib import Path

from aggregator import git
from aggregator.checks.hits import history_hits
from aggregator.checks.judging import Judge, in_order
from aggregator.checks.model import Check, Hit
from aggregator.checks.paperwork import Paperwork
from aggregator.checks.paths import PatternLists
from aggregator.checks.reading import read_folder
from aggregator.checks.repository import Change, Repository
from aggregator.errors import UserError
from aggregator.model import CheckHit, CheckRecord, Moment
from aggregator.text import printable

_MOST_HITS_OF_A_COMMIT = 20  # for each check


def read_records(root: Path, logs: Sequence[str] = ()) -> tuple[CheckRecord, ...]:
    """A record for each check of a project, by its file's name. `logs` are the paths that the scan reads."""
    checks, unreadable = read_folder(root)
    records = {
        check.source: CheckRecord(
            printable(check.key), printable(check.source), check.kind, check.blocking, check.elsewhere
        )
        for check in checks
    }
    judge = Judge(checks, Paperwork(root, logs))
    try:
        records |= _from_history(Repository(root), judge, records) if judge.checks else {}
    except git.NoHistory:
        pass
    except (git.GitError, UserError) as error:
        fault = printable(f"it could not be tried on the history: {error}")
        records |= {check.source: records[check.source]._replace(fault=fault) for check in judge.checks}
    faulty = [CheckRecord(each.key, each.source, fault=each.reason) for each in unreadable]
    return tuple(sorted([*records.values(), *faulty], key=lambda record: record.path))


def _from_history(repository: Repository, judge: Judge, records: dict[str, CheckRecord]) -> dict[str, CheckRecord]:
    relevant: dict[str, list[Moment]] = defaultdict(list)

    def see(change: Change) -> None:
        if change.commit and change.commit.parents and (moment := change.commit.arrival):
            for source in judge.covering(change.files):
                relevant[source].append(moment)

    hits: dict[str, list[Hit]] = defaultdict(list)
    for hit in in_order(history_hits(repository, judge, net=True, see=see)):
        hits[hit.check.source].append(hit)
    gone = _without_files(judge.checks, repository.present_files())
    return {
        check.source: records[check.source]._replace(
            hits=_plain([hit for hit in hits[check.source] if not hit.excused]),
            excused=_plain([hit for hit in hits[check.source] if hit.excused]),
            relevant=tuple(reversed(relevant[check.source])),
            paths_gone=check in gone,
        )
        for check in judge.checks
    }


def _plain(hits: Sequence[Hit]) -> tuple[CheckHit, ...]:
    """The oldest commit's come first. What a first commit holds may be of any age, so it breaks no rule."""
    by_commit = [
        [CheckHit(printable(hit.path), hit.line, commit.id, moment) for hit in islice(each, _MOST_HITS_OF_A_COMMIT)]
        for commit, each in groupby(hits, key=lambda hit: hit.commit)
        if commit and commit.parents and (moment := commit.arrival)
    ]
    return tuple(hit for each in reversed(by_commit) for hit in each)


def _without_files(checks: Sequence[Check], files: Sequence[str]) -> list[Check]:
    """The checks whose paths match none of the files. For `file: added`, that is just what is wanted."""
    lists = PatternLists(check.paths for check in checks)
    matched = frozenset().union(*map(lists.holding, files))
    return [check for check in checks if check.paths not in matched and check.file != "added"]
