"""When each rule and tracker comment reached the branch."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from aggregator.history.marks import Arrivals
from aggregator.history.repository import Repository, Revision, literal
from aggregator.history.statements import earlier_wordings, letters, sentences, sentences_by_line
from aggregator.history.timeline import blobs_at_head, steps
from aggregator.instructions.folder import MAX_FILE_BYTES
from aggregator.instructions.trackers import read_tracker
from aggregator.lessons.reader import decode_log
from aggregator.lessons.values import digest
from aggregator.model import Moment, Progress, Rule, Tracker

# Rules often move between these, and leave one with nothing but an import of the other.
_USUAL_FILES = ("AGENTS.md", "CLAUDE.md")
_COMMENT = re.compile(r"<!--((?:(?!<!--).){0,20000}?)-->", re.DOTALL)


class _Version(NamedTuple):
    """What one version of an instruction file holds."""

    sentences: dict[str, None]
    trackers: set[str]


def date_rules(
    repository: Repository, rules: Mapping[str, Sequence[Rule]], known: Arrivals | None, progress: Progress
) -> tuple[dict[Rule, Rule], Arrivals]:
    """For the rules of each path in a repository, those rules with their dates; and what a later run can start from."""
    paths = sorted({*rules, *_USUAL_FILES})
    with repository.objects() as read:
        history = repository.history(list(map(literal, paths)), paths.__contains__, read)
        timeline = list(steps(history.revisions, repository.parents))
        revisions = [step.revision for step in timeline]

        def digest_of(commits: int) -> str:
            return digest(ascii((paths, history.moved_to, [(each.id, each.parents) for each in revisions[:commits]])))

        if not known or known.history != digest_of(known.commits):
            known = Arrivals(0, "", {})
        calendar = _Calendar(dict(known.moments))
        version = lru_cache(maxsize=2 * len(paths))(lambda blob: _version(read(blob) if blob else b""))
        for count, revision in enumerate(revisions[known.commits :], known.commits + 1):
            if count % 50 == 0:
                progress(f"reading version {count:,} of {len(revisions):,} of the instruction files")
            calendar.take(revision, {each.path: (version(each.old), version(each.new)) for each in revision.changes})
        arrivals = Arrivals(len(revisions), digest_of(len(revisions)), dict(calendar.moments))
        at_head = blobs_at_head(timeline)
        today = {path: _bytes_of(repository.top / path) for path in {*paths, *at_head}}
        uncommitted = {path: (version(at_head.get(path, "")), _version(today[path])) for path in sorted(today)}
    calendar.take(Revision("", [], [], 0), uncommitted)
    dated: dict[Rule, Rule] = {}
    for path, of_file in rules.items():
        dated.update(zip(of_file, calendar.dated(path, today[path], of_file), strict=True))
    return dated, arrivals


def _bytes_of(file: Path) -> bytes:
    """Nothing for a link, as in history."""
    try:
        is_readable = file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_FILE_BYTES
        return file.read_bytes() if is_readable else b""
    except OSError:
        return b""


def _version(data: bytes) -> _Version:
    text = decode_log(data) if len(data) <= MAX_FILE_BYTES else ""
    trackers = filter(None, map(_tracker_in, _COMMENT.findall(text)))
    return _Version(dict.fromkeys(sentences(text)), set(trackers))


@lru_cache(maxsize=1024)
def _tracker_in(comment: str) -> str | None:
    tracker = read_tracker(comment)
    return _identity(tracker) if tracker else None


def _identity(tracker: Tracker) -> str:
    """A comment stays the same while its key and its date do. With another date, it is another promotion."""
    return f"{tracker.key} {tracker.promoted}"


class _Calendar:
    """When each sentence and tracker comment that the files hold so far arrived."""

    def __init__(self, moments: dict[str, Moment | None]) -> None:
        self.moments = moments

    def take(self, revision: Revision, changes: Mapping[str, tuple[_Version, _Version]]) -> None:
        """What a commit moves, reformats or rewords keeps its date, whichever of the files it comes from."""
        removed = [(path, each) for path, (old, new) in changes.items() for each in _only(old.sentences, new.sentences)]
        added = [(path, each) for path, (old, new) in changes.items() for each in _only(new.sentences, old.sentences)]
        before = [self.moments.get(_key(path, letters(sentence))) for path, sentence in removed]
        earlier = dict(earlier_wordings([each for _, each in removed], [each for _, each in added])) if removed else {}
        kept = {path: set(map(letters, changes[path][1].sentences)) for path in {path for path, _ in removed}}
        for path, sentence in removed:
            if letters(sentence) not in kept[path]:
                self.moments.pop(_key(path, letters(sentence)), None)
        for place, (path, sentence) in enumerate(added):
            moment = before[earlier[place]] if place in earlier else revision.committed
            self.moments.setdefault(_key(path, letters(sentence)), moment)
        self._take_trackers(revision, changes)

    def _take_trackers(self, revision: Revision, changes: Mapping[str, tuple[_Version, _Version]]) -> None:
        """A first commit is most often an import, so the date in a comment says more than that commit's."""
        moved = {}
        for path, (old, new) in changes.items():
            moved.update({each: self.moments.pop(_key(path, each), None) for each in old.trackers - new.trackers})
        now = revision.committed if revision.parents else None
        for path, (old, new) in changes.items():
            for each in sorted(new.trackers - old.trackers):
                self.moments.setdefault(_key(path, each), moved.get(each, now))

    def dated(self, path: str, data: bytes, rules: Iterable[Rule]) -> Iterable[Rule]:
        """The rules of today's version of a file, with their dates."""
        placed = [(line, letters(each)) for line, each in sentences_by_line(decode_log(data)) if "<!--" not in each]
        for rule in rules:
            start = bisect_left(placed, (rule.line, ""))
            since = self._since(path, rule, (placed[at][1] for at in range(start, len(placed))))
            trackers = [replace(each, arrived=self._arrival(path, each, since)) for each in rule.trackers]
            yield replace(rule, since=since, trackers=tuple(trackers))

    def _arrival(self, path: str, tracker: Tracker, written: Moment | None) -> Moment | None:
        """A comment that closes no lesson, and bears the day of its rule, only gives that rule a key."""
        if written and tracker.promoted and tracker.promoted.day == written.day and not tracker.sources:
            return written
        return self.moments.get(_key(path, _identity(tracker)))

    def _since(self, path: str, rule: Rule, following: Iterable[str]) -> Moment | None:
        """When half of a rule's order was there. `following` has the letters of each sentence from its line on."""
        left = length = len(letters(rule.text.partition(" Why: ")[0]))
        known = []
        for sentence in following:
            if left <= 0:
                break
            if moment := self.moments.get(_key(path, sentence)):
                known.append((moment, min(len(sentence), left)))
            left -= len(sentence)
        there = 0
        for moment, size in sorted(known):
            there += size
            if 2 * there > length:
                return moment
        return None


def _only(these: Mapping[str, None], others: Mapping[str, None]) -> list[str]:
    return [each for each in these if each not in others]


def _key(path: str, text: str) -> str:
    """A digest, so that no text is kept unmasked."""
    return digest(f"{path} {text}")
