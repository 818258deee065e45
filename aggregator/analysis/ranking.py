"""Orders the wordings of a group's lessons by how well each would serve as the rule for them all."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from aggregator.analysis.agreement import blames, corrects, is_later, rules_something_out
from aggregator.analysis.candidates import Wording, worth
from aggregator.model import Entry
from aggregator.prose.distilling import sentences
from aggregator.prose.words import terms

_READ = 400  # characters of each part of an entry
_MOST_CORRECTING = 8
_OPENING_CONDITION = re.compile(r"(?:When|If|Before|After|For|In|While|During) [^,]{1,150},")
_NAME = re.compile(r"`[^`]+`|\b[A-Za-z]+[a-z][A-Z]\w+")


class Ranking:
    """Knows how many of a group's entries hold each term."""

    def __init__(self, entries: Sequence[Entry], missing_paths: Collection[str]) -> None:
        self._entries = entries
        self._size = len(entries)
        self._missing_paths = missing_paths
        holders: Counter[str] = Counter()
        if self._size > 1:
            for entry in entries:
                holders.update(set().union(*map(opening_terms, (entry.title, entry.summary, entry.rule, entry.advice))))
        self._weights = {term: (count - 1) ** 2 for term, count in holders.items() if count > 1}

    @property
    def topic(self) -> frozenset[str]:
        """The terms that two entries or more hold."""
        return frozenset(self._weights)

    def best_first(self, wordings: list[Wording]) -> list[Wording]:
        if len(wordings) == 1:
            return wordings
        correcting = list(filter(rules_something_out, wordings))[:_MOST_CORRECTING]

        def score(wording: Wording) -> float:
            doubts = (
                (any(corrects(later, wording) for later in correcting), 0.4),
                (any(blames(entry, wording) for entry in self._entries), 0.4),
                (self._is_for_one_case(wording.text), 0.6),
                (self._has_a_name_of_its_own(wording.text), 0.8),
                (any(is_later(entry, wording.entry) for entry in self._entries), 0.85),
                (wording.paths_among(self._missing_paths), 0.5),
            )
            doubt = math.prod(factor for applies, factor in doubts if applies)
            return worth(wording) * self._fit(wording.text) * doubt

        return sorted(wordings, key=score, reverse=True)

    def _support(self, text: str) -> float:
        """How much of what the other entries share is in one entry's text, for its length."""
        if self._size == 1:
            return 1.0
        own = opening_terms(text)
        shared = sum(self._weights[term] for term in own & self._weights.keys()) / (self._size - 1) ** 2
        return (shared + 0.3) / math.sqrt(len(own) + 6)

    def _fit(self, text: str) -> float:
        """The support for a wording, lessened by each of its sentences that is about something else."""
        if self._size < 3 or len(parts := sentences(text[:_READ])) < 2:
            return self._support(text)
        supports = [self._support(sentence) for sentence in parts]
        astray = sum(1 for support in supports if support < max(supports) / 4)
        return self._support(text) * 0.7**astray

    def _is_for_one_case(self, text: str) -> bool:
        """Whether a wording opens with a condition that the other entries mostly do not meet."""
        condition = _OPENING_CONDITION.match(text) if self._size > 2 else None
        own = opening_terms(condition[0]) if condition else frozenset()
        return len(own) > 1 and 2 * len(own & self._weights.keys()) <= len(own)

    def _has_a_name_of_its_own(self, text: str) -> bool:
        """Whether a wording names a piece of code that no other entry does."""
        return not self._weights.keys() >= opening_terms(" ".join(_NAME.findall(text[:_READ])))


@lru_cache(maxsize=256)
def opening_terms(text: str) -> frozenset[str]:
    return frozenset(terms(text[:_READ]))
