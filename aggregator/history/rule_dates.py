"""When the text of each rule first came into its instruction file."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from aggregator.git import GitError
from aggregator.history.repository import Repository, literal
from aggregator.history.timeline import steps
from aggregator.history.work_trees import by_work_tree, real_path
from aggregator.lessons.reader import decode_log
from aggregator.masking import MASK
from aggregator.model import Moment, Rule

# The length of the searched text times the number of rules that are searched for, over all versions of a file.
MAX_SEARCH = 2_000_000_000
_MAX_VERSION_BYTES = 2**20
_LINES_AROUND_A_CHANGE = 40
_MOST_FALSE_STARTS = 20
_NOT_LETTERS = re.compile(r"[\W_]+")
_NUMBER_OR_BOX = re.compile(r"\W{0,20}(?:\d{1,9}[.)]|\[[xX]\])")


def add_dates(
    folder: Path, rules: Sequence[Rule], repository_at: Callable[[Path], Repository] = Repository
) -> list[Rule]:
    """The rules of a folder, each with its `since` where git knows it. Faults are reported for the logs, not here."""
    paths = sorted({rule.path for rule in rules})
    searches = {path: _Search() for path in paths}
    for rule in rules:
        searches[rule.path].look_for(rule)
    for top, places in by_work_tree(folder / path for path in paths).items():
        if top is not None:
            with suppress(GitError):
                in_tree = {real_path(folder / paths[at]).relative_to(top).as_posix(): paths[at] for at in places}
                _replay(repository_at(top), {tracked: searches[path] for tracked, path in in_tree.items()})
    return [replace(rule, since=searches[rule.path].since(rule)) for rule in rules]


def _replay(repository: Repository, searches: Mapping[str, "_Search"]) -> None:
    with repository.objects() as read:
        history = repository.history([literal(path) for path in searches], searches.__contains__, read)
        for step in steps(history.revisions, repository.parents):
            for change in step.revision.changes:
                search = searches.get(history.last_name(change.path))
                if search and search.wanted and change.new:
                    search.take(read(change.new), step.revision.moment)


def _letters(text: str) -> str:
    """A text without what formatting changes: Unicode form, case, spacing, line breaks and punctuation."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text)).casefold()


def _searched_text(rule: Rule) -> str:
    """A rule's letters, up to anything that was masked in it."""
    return _letters(rule.text.partition(MASK)[0])


class _Search:
    """Looks for the rules of one file in each of its versions in turn."""

    def __init__(self) -> None:
        self.wanted: set[str] = set()
        self._found: dict[str, Moment | None] = {}
        self._lines: list[str] = []
        self._searched = 0

    def look_for(self, rule: Rule) -> None:
        if text := _searched_text(rule):
            self.wanted.add(text)

    def since(self, rule: Rule) -> Moment | None:
        return self._found.get(_searched_text(rule))

    def take(self, version: bytes, moment: Moment | None) -> None:
        """Date the rules that this version is the first to hold. Past a limit, the rest stay without a date."""
        if len(version) > _MAX_VERSION_BYTES:
            self.wanted.clear()
            return
        lines = decode_log(version).split("\n")
        passage = _Passage(_around_change(self._lines, lines))
        self._lines = lines
        self._searched += len(passage.letters) * len(self.wanted)
        if self._searched > MAX_SEARCH:
            self.wanted.clear()
        for text in [text for text in self.wanted if passage.has_line_starting(text)]:
            self._found[text] = moment
            self.wanted.remove(text)


def _around_change(old: list[str], new: list[str]) -> list[str]:
    """The lines from the first that changed to the last, with enough on each side to hold a rule whole."""
    same_start = _same_lines(old, new)
    same_end = _same_lines(reversed(old), reversed(new))
    start, end = sorted((same_start, len(new) - same_end))
    return new[max(start - _LINES_AROUND_A_CHANGE, 0) : end + _LINES_AROUND_A_CHANGE]


def _same_lines(old: Iterable[str], new: Iterable[str]) -> int:
    """How many lines two texts begin with in common."""
    count = 0
    for one, other in zip(old, new, strict=False):
        if one != other:
            break
        count += 1
    return count


class _Passage:
    """The letters of some lines, run together, so that a rule is found however its lines are wrapped."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._line_starts: set[int] = set()
        parts = []
        length = 0
        for line in lines:
            self._line_starts.add(length)
            if marker := _NUMBER_OR_BOX.match(line):
                self._line_starts.add(length + len(_letters(marker[0])))
            parts.append(_letters(line))
            length += len(parts[-1])
        self.letters = "".join(parts)

    def has_line_starting(self, text: str) -> bool:
        """Whether the text is here from the start of a line: "Never push" does not hold the rule "Push"."""
        at = -1
        for _ in range(_MOST_FALSE_STARTS):
            at = self.letters.find(text, at + 1)
            if at < 0 or at in self._line_starts:
                return at >= 0
        return False
