"""Cuts from an order the later sentences that have strayed to other matters than the problem at hand."""

import re

from aggregator.prose.advice import kind_of
from aggregator.prose.distilling import CONDITION, leans_back, sentences
from aggregator.prose.words import terms

_MANY_ORDERS = 3
_MOST_TRIED = 8  # sentences
_WHOLE_ORDER, _LONG = 110, 300  # characters
_IN_STEPS = re.compile(r"\b(?:[Tt]hen|First|Next|Finally)\b|(?<!\S)\(?[12][.)] ")
# Whatever its words, a limit on an order is part of it.
_LIMITS = re.compile(r"(?:^|[.;—] )\W*(?:but|however|unless|except\w*|only|never|do not|don't|if)\b", re.IGNORECASE)


def without_strays(order: str, topic: frozenset[str]) -> str:
    """An order, less what follows on other problems than the one that these terms name. Steps all stay."""
    if not topic or _IN_STEPS.search(order):
        return order
    return "".join(_without_tail(_without_other_orders(sentences(order), topic), topic)).strip()


def _without_other_orders(parts: list[str], topic: frozenset[str]) -> list[str]:
    """Of many orders, the first and those that have to do with the topic, each with what goes on from it."""
    if sum(kind_of(part).opens_with_order for part in parts) < _MANY_ORDERS:
        return parts
    shared = [len(topic.intersection(terms(part))) for part in parts]
    kept = [0]
    for at, part in enumerate(parts[1:], 1):
        goes_on = leans_back(part) or CONDITION.match(part) or not kind_of(part).opens_with_order
        if 3 * shared[at] > max(shared) or not max(shared) or (goes_on and at - 1 in kept):
            kept.append(at)
    return [parts[at] for at in kept]


def _without_tail(parts: list[str], topic: frozenset[str]) -> list[str]:
    """A long text up to the end of a whole order, where all that follows has little to do with the topic."""
    if sum(map(len, parts)) <= _LONG:
        return parts
    for end in range(1, min(len(parts), _MOST_TRIED)):
        head, tail = "".join(parts[:end]), "".join(parts[end:])
        if len(head) < _WHOLE_ORDER or not kind_of(head).demands or _LIMITS.search(tail):
            continue
        said = set(terms(tail))
        if 4 * len(said & topic) <= len(said) and not topic.isdisjoint(terms(head)):
            return parts[:end]
    return parts
