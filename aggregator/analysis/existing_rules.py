"""Finds the rule in an instruction file that already says what an entry, or a group of entries, advises.

An entry and a rule are compared by the words and the pairs of neighbouring words that they share. A word that few of
the project's rules have counts for more. docs/instructions.md has the method and its figures.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from heapq import nsmallest
from itertools import chain, pairwise
from statistics import fmean

from aggregator import markdown
from aggregator.model import DATED_ID, Entry, Rule
from aggregator.prose.advice import kind_of
from aggregator.prose.opposites import (
    are_opposite,
    as_meant,
    chooses_otherwise,
    contradicts,
    makes_an_exception,
    subject,
)
from aggregator.prose.words import stem, terms

RULES_HEADING = "Learned Rules"
THRESHOLD = 0.09
# Added to the size of every text, so that two short ones do not match on a word or two.
_PADDING = 6.0
# How much of a score's divisor is the rule's size. The rest is the entry's: a rule may say more than one lesson does.
_RULE_SHARE = 0.4
# Words are weighed as if there were this many more rules, so that a file of three has weights like any other.
_IMAGINED_RULES = 20
_DETAILS_SHARE = 0.5
# A short file cannot show that these are common, as they are in any project.
_EVERYDAY = frozenset(
    terms("""
        add build call change check code command commit create directory error fail file first fix folder keep make
        need new path project read repo repository run script set test update work write
    """)
)
_EVERYDAY_SHARE = 0.4
_FOREIGN_WEIGHT = 0.2
# What the score is worth for a line that only names something, and the most terms that such a line has outside code.
_REFERENCE_SHARE = 0.6
_MOST_TERMS_OF_A_REFERENCE = 6
_OPENING = 200  # characters
_SHARE_OF_AN_ORDER, _SHARE_OF_A_DESCRIPTION = 0.35, 0.6
_MOST_RULES_WITH_A_TERM = 40
_MOST_ENTRIES_OF_A_GROUP = 25
_MOST_CANDIDATES = 3
# An ID with a date in it is one entry's alone, unlike "L-7", which may as well be a ticket.
_DATED_ID = re.compile(rf"\b{DATED_ID}\b")


class RuleIndex:
    """The rules of a scan, by their words. An entry is compared only with the rules of its own repository."""

    def __init__(self, rules: Sequence[Rule], *, threshold: float = THRESHOLD) -> None:
        by_repository: dict[str, dict[str, Rule]] = defaultdict(dict)
        for rule in rules:
            # Many projects keep a copy of one file for each agent, and that makes no word more common.
            if is_in_force(rule):
                by_repository[rule.repository].setdefault(rule.text, rule)
        self._repositories = {name: _Rules(list(own.values())) for name, own in by_repository.items()}
        self._threshold = threshold

    def for_entry(self, entry: Entry) -> Rule | None:
        """The rule that covers an entry, if one does."""
        return next(self._covering([entry]), None)

    def for_group(self, entries: Sequence[Entry]) -> Rule | None:
        """The rule that covers a problem's entries on average. It takes a new rule's place, so it must say as much."""
        return next((rule for rule in self._covering(entries) if _gives_the_advice(rule, entries)), None)

    def _covering(self, entries: Sequence[Entry]) -> Iterator[Rule]:
        """The likely rules, best first, less those that say the opposite."""
        found = []
        for name in sorted({entry.repository for entry in entries} & self._repositories.keys()):
            own = sorted((entry for entry in entries if entry.repository == name), key=lambda entry: entry.order)
            own = own[-_MOST_ENTRIES_OF_A_GROUP:]
            found += [(score, rule, own) for score, rule in self._repositories[name].covering(own, self._threshold)]
        for _, rule, own in sorted(found, key=lambda scored: -scored[0]):
            if not (_is_opposed(rule, own) or _is_a_sibling(rule, own)):
                yield rule


def without_why(rule: str) -> str:
    """A rule's order, less the reason that follows it."""
    return rule.partition(" Why: ")[0]


def is_learned(rule: Rule) -> bool:
    """Whether a rule stands under the heading that promoted rules go under."""
    return RULES_HEADING.lower() in rule.heading.lower()


def is_an_order(rule: Rule) -> bool:
    """Whether a rule tells the agent what to do. A description may have a "never" too, but not near its start."""
    kind = kind_of(as_meant(rule.text, rule.heading)[:_OPENING])
    return bool(rule.trackers) or is_learned(rule) or kind.orders or kind.says_when


def is_in_force(rule: Rule) -> bool:
    """Whether a rule's order is not struck out, or has new words in place of those that are."""
    order = without_why(rule.text)
    return not markdown.struck_spans(order) or bool(terms(markdown.without_struck(order)))


def telling_terms(text: str) -> list[str]:
    """A text's terms less the everyday ones, unless it has no others."""
    found = terms(text)
    return [term for term in found if term not in _EVERYDAY] or found


def contrary_rule(advice: str, rules: Iterable[Rule]) -> Rule | None:
    """The first of the rules that goes against some advice."""
    own = subject(advice)
    for rule in rules:
        order, said = _order(rule.text, rule.heading)
        if len(own & said) > 1 and contradicts(advice, order):
            return rule
    return None


@lru_cache(maxsize=32_768)
def _order(text: str, heading: str) -> tuple[str, set[str]]:
    order = as_meant(markdown.without_struck(without_why(text)), heading)
    return order, subject(order)


def is_unrelated(rule: Rule, key: str, entries: Sequence[Entry]) -> bool:
    """Whether a tracker comment with no fingerprint stands above a rule that moved up when its own was deleted.

    That is a rule which shares no telling word with the key or the entries. Under the heading for learned rules, blank
    lines keep this from happening, and a person's own wording may share no word.
    """
    if is_learned(rule):
        return False
    if any(tracker.words for tracker in rule.trackers if tracker.key == key):
        return False
    telling = set(telling_terms(rule.text))
    texts = (f"{entry.title} {entry.summary} {entry.advice} {entry.rule} {entry.details}" for entry in entries)
    return all(telling.isdisjoint(terms(text)) for text in chain([key], texts))


class _Rules:
    """The rules of one repository. Each is known by its place in the list."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        rule_terms = [_terms(_own_words(rule), rule.heading) for rule in rules]
        having: dict[str, list[int]] = defaultdict(list)
        for place, own in enumerate(rule_terms):
            for term in own:
                having[term].append(place)
        self.weights = _weights(having, len(rules))
        self.having = {term: places for term, places in having.items() if len(places) <= _MOST_RULES_WITH_A_TERM}
        # The Chinese words of a lesson say little against a rule in English, which can share only its names and code.
        share_not_ascii = sum(not term.isascii() for term in having) / max(len(having), 1)
        self.weight_not_ascii = min(_FOREIGN_WEIGHT + 10 * share_not_ascii, 1.0)
        self.citing = {id: place for place, rule in enumerate(rules) for id in _DATED_ID.findall(rule.text)}
        self.divisors = [(self._size(own) + _PADDING) ** _RULE_SHARE for own in rule_terms]
        for place, rule in enumerate(rules):
            if _is_a_reference(rule.text):
                self.divisors[place] /= _REFERENCE_SHARE

    def covering(self, entries: Sequence[Entry], threshold: float) -> list[tuple[float, Rule]]:
        """The rules whose mean score reaches the threshold, or that restate the advice, with that score."""
        totals: dict[int, float] = defaultdict(float)
        for entry in entries:
            for place, score in self._scores(entry).items():
                totals[place] += score
            if entry.id in self.citing:
                totals[self.citing[entry.id]] += threshold
        best = nsmallest(_MOST_CANDIDATES, totals, key=lambda place: (-totals[place], place))
        scored = [(totals[place] / len(entries), self.rules[place]) for place in best]
        return [
            (score, rule)
            for score, rule in scored
            if score >= threshold or (2 * score >= threshold and _restates(rule, entries))
        ]

    def _scores(self, entry: Entry) -> Mapping[int, float]:
        """For each rule that shares a term with the entry, the weight that they share against their sizes."""
        main = _terms(entry.title, entry.summary, entry.advice, entry.rule)
        details = _terms(entry.details, entry.error) - main
        shared: dict[int, float] = defaultdict(float)
        for own, share in ((main, 1.0), (details, _DETAILS_SHARE)):
            for term in sorted(own & self.having.keys()):
                weight = share * self.weights[term]
                for place in self.having[term]:
                    shared[place] += weight
        if not shared:
            return {}
        divisor = (self._size(main) + _DETAILS_SHARE * self._size(details) + _PADDING) ** (1 - _RULE_SHARE)
        return {place: weight / divisor / self.divisors[place] for place, weight in shared.items()}

    def _size(self, own: set[str]) -> float:
        """The summed weight of some terms. One that no rule has weighs 1, if it is in a script that the rules use."""
        known = own & self.weights.keys()
        unknown = own - known
        in_ascii = sum(map(str.isascii, unknown))
        unknown_weight = in_ascii + self.weight_not_ascii * (len(unknown) - in_ascii)
        return math.fsum(map(self.weights.__getitem__, known)) + unknown_weight


def _own_words(rule: Rule) -> str:
    """A rule that a person typed over a promoted one may have kept the other's Why."""
    return markdown.without_struck(without_why(rule.text) if is_learned(rule) and not rule.trackers else rule.text)


def _is_a_reference(text: str) -> bool:
    """Whether it is a line such as "Build: `make dist`", which shares its names with any lesson on that subject."""
    prose = " ".join(part for part, is_code in markdown.split_code_spans(text) if not is_code)
    return len(terms(prose)) <= _MOST_TERMS_OF_A_REFERENCE and not (kind_of(text).orders or kind_of(text).says_when)


def _weights(having: Mapping[str, list[int]], rules: int) -> dict[str, float]:
    """The weight of each everyday word, and of each term that some of the rules have."""
    weights = dict.fromkeys(_EVERYDAY, _EVERYDAY_SHARE)
    for term, places in having.items():
        weights[term] = _weight(len(places), rules)
        if _EVERYDAY.issuperset(term.split()):
            weights[term] *= _EVERYDAY_SHARE
    return weights


@lru_cache(maxsize=1024)
def _weight(having: int, rules: int) -> float:
    """1 for a term that no rule has, and less the more rules have it."""
    total = rules + _IMAGINED_RULES
    return (math.log(total / (having + 0.5)) / math.log(total / 0.5)) ** 2


def _terms(*texts: str) -> set[str]:
    """The texts' terms, and each two that only spaces and stop words part. The words of one name make no pair."""
    found: set[str] = set()
    for text in texts:
        chunks = list(filter(None, map(_terms_of_chunk, text.split())))
        found.update(chain.from_iterable(chunks))
        found.update([f"{left[-1]} {right[0]}" for left, right in pairwise(chunks)])
    return found


@lru_cache(maxsize=65_536)
def _terms_of_chunk(chunk: str) -> list[str]:
    if chunk.isascii() and chunk.isalpha():
        term = stem(chunk.lower())
        return [term] if term else []
    return terms(chunk)


def _restates(rule: Rule, entries: Sequence[Entry]) -> bool:
    """Whether a rule has nearly the words of each entry's advice. Two short orders have too few to score well."""
    said = subject(rule.text)
    return all(len(own & said) >= max(2, len(own | said) * 2 / 3) for own in map(subject, map(_advice, entries)))


def _gives_the_advice(rule: Rule, entries: Sequence[Entry]) -> bool:
    """Whether a rule is more than a line on the same subject. A description needs more of the advice's words."""
    if rule.trackers or not {entry.id for entry in entries}.isdisjoint(_DATED_ID.findall(rule.text)):
        return True
    said = set(terms(rule.text))
    advice = [set(terms(_advice(entry) or entry.summary)) for entry in entries[-_MOST_ENTRIES_OF_A_GROUP:]]
    if rule.text.isascii():  # it can share only the names of a lesson in another script
        advice = [set(filter(str.isascii, own)) for own in advice]
    if is_an_order(rule):
        # Lessons that only read alike share a subject's words, and so does any rule on that subject.
        share = fmean(len(own & said) / (min(len(own), len(said)) or 1) for own in advice)
        return share >= _SHARE_OF_AN_ORDER or any(entry.keys for entry in entries)
    return fmean(len(own & said) / (len(own) or 1) for own in advice) >= _SHARE_OF_A_DESCRIPTION


def _is_a_sibling(rule: Rule, entries: Sequence[Entry]) -> bool:
    """Whether the rule is tracked for a like key, as `lint.md022` is to `lint.md032`, and lacks what differs."""
    keys = {key for entry in entries for key in entry.keys}
    tracked = {tracker.key for tracker in rule.trackers}
    siblings = [
        key for key in keys for other in tracked if "." in key and key.rpartition(".")[0] == other.rpartition(".")[0]
    ]
    said = set(terms(rule.text))
    return keys.isdisjoint(tracked) and any(not said.issuperset(terms(key.rpartition(".")[2])) for key in siblings)


def _is_opposed(rule: Rule, entries: Sequence[Entry]) -> bool:
    """Whether the rule says the opposite of at least half of the advice, or asks for what a lesson rules out."""
    if any(makes_an_exception(entry.advice or entry.summary, rule.text) for entry in entries):
        return True
    advice = list(filter(None, map(_advice, entries)))
    # Where some lessons give an order, the others tell of what happens without it, and sound like its opposite.
    advice = [text for text in advice if kind_of(text).orders] or advice
    meant = as_meant(markdown.without_struck(rule.text), rule.heading)
    opposed = sum(
        any(differ(text, meant) for differ in (are_opposite, contradicts, chooses_otherwise)) for text in advice
    )
    return opposed > 0 and 2 * opposed >= len(advice)


def _advice(entry: Entry) -> str:
    """What an entry says to do. A bullet says it in its summary, where other forms tell of the mistake."""
    if entry.summary_advises:
        return entry.rule or entry.advice or entry.summary
    return entry.rule or entry.advice
