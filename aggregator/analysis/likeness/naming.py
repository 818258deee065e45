"""A group in words: its name, and the terms that show why it is one."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import chain, groupby

from aggregator.analysis.likeness.profiles import Profile, opening, title_of
from aggregator.analysis.likeness.words import Vocabulary, pairs, pieces, term_of, words
from aggregator.model import Entry

SHOWN = 6
_LONGEST_WORD, _LONGEST_RUN = 24, 6
# True of nearly every entry in a log of mistakes, so they name none.
_BLAND = frozenset(
    map(term_of, words("error failed failure issue problem caused repeated attempted 失败 错误 报错 问题"))
)


def name_of(oldest: Entry, second: Entry, vocabulary: Vocabulary) -> str:
    """`area.symptom` from the two oldest members alone, so that nothing logged later changes it."""
    ours, theirs = _prominence(oldest, vocabulary), _prominence(second, vocabulary)
    shared = {term: ours[term] + theirs[term] for term in ours.keys() & theirs.keys()}
    headline = _headline(oldest)
    spelled = dict(_phrases(headline, shared, vocabulary))
    if len(spelled) < 2:
        spelled = dict(_phrases(f"{headline} {_body(oldest)}", shared, vocabulary))
    if not spelled:
        spelled = dict(_phrases(headline, ours, vocabulary))
    ranked = sorted(spelled, key=lambda term: -shared.get(term, 0))
    # A third word has to be nearly as prominent as the second.
    chosen = ranked[:2] + [term for term in ranked[2:3] if 5 * shared.get(term, 0) >= 4 * shared.get(ranked[1], 0)]
    symptom = "_".join(word for term, word in spelled.items() if term in chosen)
    area = next((piece for piece, _ in pieces(oldest.area)), "")[:_LONGEST_WORD]
    return f"{_plain(area) or 'general'}.{_plain(symptom) or 'repeat'}"


def shared_terms(entries: Sequence[Entry], profiles: Sequence[Profile], vocabulary: Vocabulary) -> tuple[str, ...]:
    """The heaviest terms that half of the given members hold, as the first of them spell them."""
    holders = Counter(chain.from_iterable(profile.vector for profile in profiles))
    least = max(2, (len(profiles) + 1) // 2)
    weights = {
        term: sum([profile.vector.get(term, 0) for profile in profiles])
        for term, count in holders.items()
        if count >= least and term not in _BLAND
    }
    spelled: dict[str, str] = {}
    for text in chain(map(_headline, entries[:2]), map(_body, entries[:2])):
        spelled = dict(_phrases(text, weights, vocabulary)) | spelled
        if len(spelled) >= SHOWN:
            break
    shown: list[str] = []
    for term in sorted(spelled, key=lambda term: (-weights[term], term)):
        word = spelled[term]
        if word.isascii() or not any(word in other or other in word for other in shown if not other.isascii()):
            shown.append(word)
    return tuple(shown[:SHOWN])


def _headline(entry: Entry) -> str:
    return " ".join((title_of(entry), opening(entry.summary), opening(" ".join(entry.tags))))


def _body(entry: Entry) -> str:
    return " ".join(map(opening, (entry.error, entry.rule, entry.advice)))


def _prominence(entry: Entry, vocabulary: Vocabulary) -> dict[str, int]:
    """How much an entry makes of each term."""
    found: dict[str, int] = {}
    places = ((title_of(entry), 3), (" ".join(entry.tags), 2), (entry.summary, 2), (entry.error, 1), (entry.advice, 1))
    for text, worth in places:
        for term in vocabulary.terms(opening(text)) - _BLAND:
            found[term] = found.get(term, 0) + worth
    return found


def _phrases(text: str, wanted: Container[str], vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    """Each wanted term once, in order, with its spelling. Wanted pairs in a row make one phrase, under the first."""
    seen = set()
    for piece, unspaced in pieces(text):
        if not unspaced:
            if (term := vocabulary[piece]) in wanted and term not in seen:
                seen.add(term)
                yield term, piece[:_LONGEST_WORD]
            continue
        for is_wanted, row in groupby(pairs(piece), wanted.__contains__):
            if is_wanted and not seen.issuperset(terms := list(row)) and terms[0] not in seen:
                seen.update(terms)
                yield terms[0], (terms[0][0] + "".join(term[1] for term in terms))[:_LONGEST_RUN]


def _plain(text: str) -> str:
    return "".join(each for each in text if each.isalnum() or each == "_")
