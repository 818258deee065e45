"""Judges a change by a project's checks. It knows nothing of git."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from aggregator.checks.lines import Difference, as_text, squeezed
from aggregator.checks.model import Check, Commit, Edit, File, Hit
from aggregator.checks.paperwork import Paperwork
from aggregator.checks.paths import PatternLists
from aggregator.checks.patterns import LinePatterns
from aggregator.checks.syntax import Match, Source, matches, may_match

_REMEMBERED_PATHS = 20_000
_BYTES_IN_A_BATCH = 4 * 2**20  # of the texts that wait for one run of ast-grep


class Cover(NamedTuple):
    """The checks that cover a path, by what they ask of it."""

    checks: frozenset[str]  # the sources of all of them
    line: dict[str, list[Check]]  # by pattern
    code: tuple[Check, ...]
    whole: tuple[Check, ...]  # `file` and `together`
    lists: frozenset[tuple[str, ...]]  # each `paths`, `except` and `together` that holds it

    @property
    def reads_text(self) -> bool:
        return bool(self.line or self.code)


class _Unparsed(NamedTuple):
    edit: Edit
    difference: Difference
    checks: list[Check]


class Judge:
    """Finds hits, excused ones included."""

    def __init__(self, checks: Iterable[Check], paperwork: Paperwork) -> None:
        self.checks = [check for check in checks if check.judges_files]
        self._paperwork = paperwork
        self._paths = PatternLists(each for c in self.checks for each in (c.paths, c.excepted, c.together))
        self._lines = LinePatterns(check.line for check in self.checks if check.line)
        self._cover_of_lists = lru_cache(_REMEMBERED_PATHS)(self._cover_of)
        self.cover = lru_cache(_REMEMBERED_PATHS)(self._cover)

    def covering(self, files: Iterable[File]) -> frozenset[str]:
        """The sources of the checks that cover any of these files."""
        return frozenset().union(*[self.cover(file.path).checks for file in files])

    def edit(self, path: str, old: bytes | None, new: bytes) -> list[Hit]:
        """The hits of one edit, less the excused. `old` is None for a new file.

        A `together` check has none, since the other file may be the next to be edited.
        """
        file = File(path, "added" if old is None else "changed")
        whole = [hit for hit in self.whole_files([file], lambda: "") if hit.check.file and old != new]
        return in_order(hit for hit in (*whole, *self.texts([Edit(path, old or b"", new)])) if not hit.excused)

    def whole_files(self, files: Sequence[File], message: Callable[[], str], commit: Commit | None = None) -> list[Hit]:
        """The hits of the `file` and `together` checks. `message` is asked for what the change's commits say."""
        places: list[tuple[Check, str]] = []
        alone: dict[Check, str] = {}
        for file in files:
            for check in self.cover(file.path).whole:
                if check.file == file.status:
                    places.append((check, file.path))
                elif check.together and file.status != "moved":
                    alone.setdefault(check, file.path)
        for check, path in alone.items():
            if not any(check.together in self.cover(file.path).lists for file in files):
                places.append((check, path))
        said = message() if places else ""
        return [Hit(check, path, 0, commit, _is_excuse(said, check.key)) for check, path in places]

    def texts(self, edits: Iterable[Edit]) -> Iterator[Hit]:
        """The hits of the `line` and `code` checks, in no order. The edits may be those of a whole history."""
        unparsed: list[_Unparsed] = []
        size = 0
        for edit in edits:
            cover = self.cover(edit.path)
            difference = Difference(as_text(edit.old), as_text(edit.new))
            if not difference.stretch:
                continue
            if cover.line and not self._lines.may_match(difference.stretch).isdisjoint(cover.line):
                found = self._lines.new_matches(difference)
                yield from self._hits(edit, difference, [(c, n) for line, n in found for c in cover.line.get(line, ())])
            if checks := [check for check in cover.code if may_match(check, difference.new)]:
                unparsed.append(_Unparsed(edit, difference, checks))
                size += len(edit.old) + len(edit.new)
            if size > _BYTES_IN_A_BATCH:
                yield from self._code_hits(unparsed)
                unparsed, size = [], 0
        if unparsed:
            yield from self._code_hits(unparsed)

    def _code_hits(self, unparsed: Sequence[_Unparsed]) -> Iterator[Hit]:
        """A match that touches an added line is a hit, unless the old text had a match on the same lines as often."""
        sources = [Source(edit.path, difference.new, checks) for edit, difference, checks in unparsed]
        suspects: list[tuple[_Unparsed, set[Match], set[Match]]] = []
        for each, found in zip(unparsed, matches(sources), strict=True):
            added = set(each.difference.numbered(each.difference.gained()) if found else ())
            if touched := {match for match in found if not added.isdisjoint(range(match.first, match.last + 1))}:
                suspects.append((each, set(found), touched))
        sources = [
            Source(edit.path, difference.old, list({match.check for match in touched if difference.old}))
            for (edit, difference, _), _, touched in suspects
        ]
        for ((edit, difference, _), new, touched), old in zip(suspects, matches(sources), strict=True):
            new_lines, old_lines = difference.new.split(b"\n"), difference.old.split(b"\n")
            surplus = Counter(_spanned(*match, new_lines) for match in new)
            surplus.subtract(_spanned(*match, old_lines) for match in set(old))
            places = {(match.check, match.first) for match in touched if surplus[_spanned(*match, new_lines)] > 0}
            yield from self._hits(edit, difference, list(places))

    def _hits(self, edit: Edit, difference: Difference, places: Sequence[tuple[Check, int]]) -> Iterator[Hit]:
        if not places:
            return
        is_paperwork = self._paperwork.holds_text(edit.path, difference.new)
        lines = difference.new.split(b"\n") if b"allow" in difference.new else []
        for check, number in places:
            if not is_paperwork or self._paperwork.is_named(edit.path, check.paths):
                near = b"\n".join(lines[max(number - 2, 0) : number]).decode()
                yield Hit(check, edit.path, number, edit.commit, _is_excuse(near, check.key))

    def _cover(self, path: str) -> Cover:
        lists = self._paths.holding(path)
        cover = self._cover_of_lists(lists, frozenset())
        if not (cover.checks and self._paperwork.holds(path)):
            return cover
        unnamed = frozenset(patterns for patterns in lists if not self._paperwork.is_named(path, patterns))
        return self._cover_of_lists(lists, unnamed)

    def _cover_of(self, lists: frozenset[tuple[str, ...]], left_out: frozenset[tuple[str, ...]]) -> Cover:
        checks = [c for c in self.checks if c.paths in lists and c.paths not in left_out and c.excepted not in lists]
        by_pattern: dict[str, list[Check]] = {}
        for check in checks:
            if check.line:
                by_pattern.setdefault(check.line, []).append(check)
        return Cover(
            checks=frozenset(check.source for check in checks),
            line=by_pattern,
            code=tuple(check for check in checks if check.kind == "code"),
            whole=tuple(check for check in checks if check.kind in ("file", "together")),
            lists=lists,
        )


def _is_excuse(text: str, key: str) -> bool:
    """Whether a text says `allow KEY: reason`. The end of a comment, such as `-->`, is no reason."""
    return "allow" in text and bool(re.search(rf"(?<![\w-])allow[ \t]+{re.escape(key)}:[^\n\w]*+\w", text))


def in_order(hits: Iterable[Hit]) -> list[Hit]:
    """The hits by commit, the newest first, then by place, and then by key."""
    return sorted(hits, key=lambda hit: (hit.commit.age if hit.commit else 0, hit.path, hit.line, hit.check.key))


def _spanned(check: Check, first: int, last: int, lines: Sequence[bytes]) -> tuple[Check, bytes]:
    return check, squeezed(b"".join(lines[first - 1 : last]))
