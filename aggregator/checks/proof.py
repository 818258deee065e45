"""Tries a check on its examples and on the project's history, and says what came of it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from aggregator.checks.hits import history_hits
from aggregator.checks.judging import Judge, in_order
from aggregator.checks.model import Check, Commit, Hit
from aggregator.checks.paperwork import Paperwork
from aggregator.checks.paths import PatternLists, pathspecs
from aggregator.checks.repository import Change, Repository
from aggregator.checks.views import headline, place
from aggregator.errors import UserError
from aggregator.instincts.guards.commands import runs
from aggregator.model import Entry, iso_day
from aggregator.text import plural, shorten

ENOUGH_COMMITS = 10
NOISY_ONE_IN = 5
_MOST_COMMITS_NAMED = 30
_MOST_PLACES_NAMED = 3  # of one commit


class Proof(NamedTuple):
    """What the history says of a check."""

    check: Check
    caught: dict[Commit, list[Hit]]  # the newest first
    excused: int
    commits: int  # those that touch its paths or, for a `file` check, all
    is_shallow: bool

    @property
    def is_noisy(self) -> bool:
        return self.commits >= ENOUGH_COMMITS and len(self.caught) * NOISY_ONE_IN > self.commits

    @property
    def share(self) -> str:
        which = "" if self.check.kind == "file" else f" that touch{'es' * (self.commits == 1)} its paths"
        percent = f" ({len(self.caught) / self.commits:.0%})" if self.commits else ""
        return f"{len(self.caught)} of {plural(self.commits, 'commit')}{which}{percent}"


def try_examples(check: Check, paperwork: Paperwork) -> None:
    """Refuse a check that lacks examples, misses a bad one, or fires on a good one. Those of `file` are paths."""
    if check.kind in ("together", "elsewhere"):
        return
    if check.kind != "file" and not (check.bad and check.good):
        raise UserError(f"refused: a {check.kind} check needs examples; give at least one bad and one good")
    judge = Judge([check if check.kind == "file" else check._replace(paths=("*",), excepted=())], paperwork)

    def fires(example: str) -> bool:
        match check.kind:
            case "command":
                return runs(example, check.program, check.words)
            case "file":
                return bool(judge.cover(example).checks)
            case _:
                return bool(judge.edit("example", None, example.encode()))

    wrong = [f"misses the bad example {shorten(text, 200)!r}" for text in check.bad if not fires(text)]
    wrong += [f"fires on the good example {shorten(text, 200)!r}" for text in check.good if fires(text)]
    if wrong:
        raise UserError(f"refused: the check {', and '.join(wrong[:5])}; change its {check.kind}, and try again")


def try_paths(check: Check, repository: Repository) -> None:
    """Refuse a check whose paths match no file that the project has ever had."""
    if check.file == "added":
        return
    lists = PatternLists([check.paths])
    if any(map(lists.holding, repository.present_files())):
        return
    changes = repository.history(pathspecs(check.paths))
    if not any(lists.holding(file.path) for change in changes for file in change.files):
        had = "this shallow clone has" if repository.is_shallow else "the project has ever had"
        fix = "write them as in .gitignore, from the project's root"
        raise UserError(f"refused: the paths {shorten(', '.join(check.paths), 200)} match no file that {had}; {fix}")


def try_history(check: Check, repository: Repository, paperwork: Paperwork) -> Proof:
    """Every commit counts by its own change, be it one that its pull request put right. A merge seldom has any."""
    judge = Judge([check], paperwork)
    touching = 0

    def see(change: Change) -> None:
        nonlocal touching
        touching += not change.is_merge and bool(judge.covering(change.files))

    hits = in_order(history_hits(repository, judge, see=see))
    by_commit = groupby((hit for hit in hits if not hit.excused), key=lambda hit: hit.commit)
    caught = {commit: list(each) for commit, each in by_commit if commit}
    commits = repository.count_commits() if check.kind == "file" else touching
    merges = sum(len(commit.parents) > 1 for commit in caught)
    return Proof(check, caught, sum(hit.excused for hit in hits), commits + merges, repository.is_shallow)


def describe(proof: Proof, lessons: Sequence[Entry]) -> Iterator[str]:
    """The proof, in lines for the check's author."""
    if proof.caught:
        yield f"The check would have caught {plural(len(proof.caught), 'commit')}:"
    for commit, hits in list(proof.caught.items())[:_MOST_COMMITS_NAMED]:
        places = ", ".join(map(place, hits[:_MOST_PLACES_NAMED]))
        more = f" and {len(hits) - _MOST_PLACES_NAMED} more" if len(hits) > _MOST_PLACES_NAMED else ""
        yield f"  {headline(commit)}"
        yield "; ".join(filter(None, [f"    at {places}{more}", _order(commit, lessons)]))
    if len(proof.caught) > _MOST_COMMITS_NAMED:
        yield f"  and {len(proof.caught) - _MOST_COMMITS_NAMED} older ones, which 'check --history' will list"
    yield f"It fires on {proof.share}."
    if proof.excused:
        yield f"Besides, {plural(proof.excused, 'hit was', 'hits were')} excused."
    if proof.caught:
        yield "Read each place, with 'git show COMMIT:PATH'. Make any false alarm a good example, and try again."
    else:
        yield "It is unproved: no commit has a hit. The mistake may never have been committed."
    if proof.is_shallow:
        yield "This clone is shallow, so older commits were not tried; 'git fetch --unshallow' brings them."


def _order(commit: Commit, lessons: Sequence[Entry]) -> str:
    """Where a commit lies among the lessons. It can have led only to one that came after it."""
    for entry in lessons:
        if any(each.id == commit.id for each in entry.commits):
            return f"it logged the lesson {entry.label} too, so see whether this is the mistake or its fix"
    written = commit.writing
    sightings = [(seen, entry) for entry in lessons for seen in (entry.logged, entry.last_seen) if seen]
    if not (written and sightings):
        return ""
    for seen, entry in sorted(sightings, key=lambda each: each[0].day):
        if seen.day == written.day and not (entry.precise and seen.instant):
            return f"on the day of the lesson {entry.label}"
        if seen.after(written) if entry.precise else seen.day > written.day:
            return f"before the lesson {entry.label} of {iso_day(seen.day)}"
    return "after the last lesson"
