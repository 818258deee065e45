"""What is read of an entry: its terms, and how much stress it lays on each.

Statuses and the keys that authors give are not read. `keys` and `promote` change them, and a second run must
find the same groups.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from aggregator.model import Entry
from aggregator.prose.words import SEPARATORS_TO_SPACES, stem, terms

OPENING = 300  # bytes that are read of each part; in bytes, an opening says about as much in Chinese as in English
TERM_LENGTH = 5  # letters that are compared, so that "migrate" meets "migration", in any language with endings
TITLE_STRESS, STATEMENT_STRESS, ERROR_STRESS, ADVICE_STRESS, DETAILS_STRESS = 4, 2, 6, 2, 1
MAX_STRESS = TITLE_STRESS + STATEMENT_STRESS + ERROR_STRESS + ADVICE_STRESS + DETAILS_STRESS

_CATEGORIES = frozenset({"correction", "insight", "knowledge_gap", "best_practice", "knowledge gap", "best practice"})
_TOPIC_CATEGORIES = frozenset({"best_practice", "insight"})
# Any failure might be reported in these words.
_STOCK_ERROR = """
    error exception fatal warning failed failure command process exit exited code status returned non zero
    traceback recent call last file line 错误 失败 命令
"""
_STOCK_TERMS = frozenset(stem(word)[:TERM_LENGTH] for word in _STOCK_ERROR.split())
# Japanese writes its particles and endings in hiragana, and each borrowed word as one run of katakana.
_HIRAGANA = re.compile(r"[\u3040-\u309f]+")
BORROWED_WORD = re.compile(r"[\u30a1-\u30fa\u30fc]{3,}")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Parts(NamedTuple):
    """The texts of an entry that are compared."""

    title: str  # with the tags
    statement: str  # what happened, or what was learned
    error: str
    advice: str
    details: str


class Reading(NamedTuple):
    """An entry's terms, before the rest of its log is known."""

    stress: dict[str, int]  # for each term, the summed stress of the parts that hold it
    stated: tuple[str, ...]  # the terms of the statement
    quoted: tuple[str, ...]  # those of the error, if the statement speaks of it; otherwise it may be a template's
    is_error: bool
    is_topic: bool  # a request or an insight, whose words name a subject rather than a mistake
    is_free_form: bool  # otherwise it may have been filled in from a template
    identity: str = ""  # the key of an exported instinct, which is exact: two of them differ, however alike they read


class Vocabulary(dict[bytes, tuple[str, ...]]):
    """The terms of each word met so far, so that a word is split and stemmed once."""

    def __missing__(self, word: bytes) -> tuple[str, ...]:
        text = word.decode(errors="ignore")
        if word.isalpha() and (word.islower() or word.istitle()):
            stems = [stem(text.lower())]
        elif word.isascii():
            stems = terms(split_camel_case(text))
        else:
            rest = _HIRAGANA.sub(" ", BORROWED_WORD.sub(" ", text))
            stems = terms(split_camel_case(rest)) + BORROWED_WORD.findall(text)
        found = self[word] = tuple([sys.intern(each[:TERM_LENGTH]) for each in stems if each])
        return found

    def terms(self, text: str) -> Iterator[str]:
        """The terms in the opening of a text, in order and with repeats."""
        opening = text[:OPENING].encode(errors="ignore")[:OPENING]
        words = opening.translate(SEPARATORS_TO_SPACES).split()
        return chain.from_iterable(map(self.__getitem__, words))


def split_camel_case(text: str) -> str:
    """The text with a space at each hump, so that `readOffset` is "read Offset"."""
    return _CAMEL_HUMP.sub(" ", text)


def title_of(entry: Entry) -> str:
    """An entry's title, or "" where that is only a category."""
    if entry.title.lower() in _CATEGORIES:
        return ""
    return entry.title


def parts_of(entry: Entry) -> Parts:
    """An entry's texts. Where its summary only repeats its title, the next text that it has is its statement."""
    statement, details = entry.summary, entry.details
    advice = f"{entry.rule} {entry.advice}".strip()
    if statement in ("", entry.title):
        statement, details = details or advice or entry.title, ""
    error = entry.error
    if error.startswith("Traceback"):
        error = error[-OPENING:]  # it comes to its point last
    return Parts(" ".join((title_of(entry), *entry.tags)), statement, error, advice, details)


def read(entry: Entry, vocabulary: Vocabulary, *, with_details: bool = True) -> Reading:
    """An entry's terms, with the stress on each."""
    parts = parts_of(entry)
    # The longest part goes first, since it needs no adding up.
    stress: dict[str, int] = {}
    if with_details:
        stress = dict.fromkeys(vocabulary.terms(parts.details), DETAILS_STRESS)
    stated = tuple(dict.fromkeys(vocabulary.terms(parts.statement)))
    _add_stress(stress, stated, STATEMENT_STRESS)
    quoted: tuple[str, ...] = ()
    if parts.error:
        error = [term for term in vocabulary.terms(parts.error) if term not in _STOCK_TERMS]
        if not set(error).isdisjoint(stated):
            quoted = tuple(error)
        _add_stress(stress, dict.fromkeys(error), ERROR_STRESS)
    _add_stress(stress, dict.fromkeys(vocabulary.terms(parts.title)), TITLE_STRESS)
    _add_stress(stress, dict.fromkeys(vocabulary.terms(parts.advice)), ADVICE_STRESS)
    is_topic = entry.kind == "FEAT" or entry.category in _TOPIC_CATEGORIES
    identity = entry.keys[0] if entry.keys and entry.occurrence_id.startswith("instinct-") else ""
    return Reading(
        stress,
        stated,
        quoted,
        is_error=entry.kind == "ERR",
        is_topic=is_topic,
        is_free_form=entry.free_form,
        identity=identity,
    )


def _add_stress(stress: dict[str, int], distinct: Iterable[str], added: int) -> None:
    for term in distinct:
        if term in stress:
            stress[term] += added
        else:
            stress[term] = added
