"""Which rule each tracker comment of a file belongs to."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from aggregator import markdown
from aggregator.analysis.existing_rules import is_in_force
from aggregator.instructions.fingerprints import fingerprint, is_same_rule, likeness
from aggregator.instructions.source import Source
from aggregator.instructions.trackers import read_tracker
from aggregator.model import Rule, Tracker
from aggregator.prose.words import terms

_MOST_PARTS = 200  # of a block or a table, that one comment is compared with
_MOST_COMPARED = 50_000  # pairs of a comment and a part, in one file


class Placed(NamedTuple):
    """A rule, and where it and its tracker comments stand. Lines count from 0."""

    rule: Rule
    block: markdown.Block | None  # None for a comment that has lost its rule
    end: int  # the line after its text
    comments: tuple[markdown.Comment, ...] = ()


def with_trackers(source: Source, path: str, rules: Sequence[Placed]) -> list[Placed]:
    """The rules with their tracker comments, and among them a rule with no text for each comment that has none."""
    tracked = [(comment, tracker) for comment in source.document.comments if (tracker := read_tracker(comment.text))]
    found = list(rules)
    if not tracked:
        return found
    layout = _Layout(source, rules)
    owned: dict[int, list[tuple[markdown.Comment, Tracker]]] = defaultdict(list)
    for comment, tracker in tracked:
        parts = layout.parts_for(comment, tracker)[: max(min(_MOST_PARTS, _MOST_COMPARED // len(tracked)), 1)]
        same = [at for at in parts if is_in_force(rules[at].rule) and is_same_rule(tracker.words, rules[at].rule.text)]
        if not same:
            same = [len(found)]
            found.append(Placed(Rule(path, comment.start + 1, ""), None, comment.end))
        owned[max(same, key=lambda at: _fit(tracker, found[at].rule.text))].append((comment, tracker))
    for at, pairs in owned.items():
        comments, trackers = zip(*pairs, strict=True)
        found[at] = found[at]._replace(rule=replace(found[at].rule, trackers=trackers), comments=comments)
    return sorted(found, key=lambda placed: placed.rule.line)


def _fit(tracker: Tracker, text: str) -> float:
    """A comment cannot stand inside a code block or a table, so it goes to the part that has most of its words."""
    if tracker.words:
        return likeness(tracker.words, text)
    return len(set(terms(tracker.key)).intersection(terms(text)))


class _Layout:
    """What stands around and below a comment."""

    def __init__(self, source: Source, rules: Sequence[Placed]) -> None:
        self._source = source
        self._rules = rules
        self._starts = [block.start for block in source.blocks]
        self._after_a_gap = [each.start for each in source.document.comments if source.is_blank(each.start - 1)]
        self._parts: dict[markdown.Block | None, list[int]] = defaultdict(list)
        for at, placed in enumerate(rules):
            self._parts[placed.block].append(at)

    def parts_for(self, comment: markdown.Comment, tracker: Tracker) -> list[int]:
        """The places of the rules that a comment may be about: those of the block that it is in, or else above."""
        blocks = self._source.blocks
        following = bisect_right(self._starts, comment.end - 1)
        if following and blocks[following - 1].end >= comment.end:
            return self._parts[blocks[following - 1]]
        if following == len(blocks):
            return []
        block = blocks[following]
        if self._is_cut_off(comment.end, block.start):
            # Some formatters put blank lines between the comments of one rule.
            first = self._parts[block][:1] if tracker.words else []
            return [at for at in first if tracker.words == fingerprint(self._rules[at].rule.text)]
        if block.kind == "header" and tracker.words:
            rows = takewhile(lambda row: row.kind == "row", blocks[following + 1 : following + 1 + _MOST_PARTS])
            return [at for row in rows for at in self._parts[row]]
        return self._parts[block]

    def _is_cut_off(self, start: int, end: int) -> bool:
        """Whether, in these lines of comments and blanks, a comment follows a blank, as where a rule was deleted."""
        return bisect_right(self._after_a_gap, start) < bisect_left(self._after_a_gap, end)
