"""A group in words: the key that is suggested for it, and the words that show why it is one."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import chain, dropwhile, groupby, pairwise

from aggregator.analysis.likeness.profiles import Profile
from aggregator.analysis.likeness.reading import (
    BORROWED_WORD,
    OPENING,
    TERM_LENGTH,
    parts_of,
    split_camel_case,
    title_of,
)
from aggregator.model import Entry
from aggregator.prose.words import is_unspaced, pairs, stem, terms, words

SHOWN = 6
NO_AREA = "general"
_LONGEST_WORD, _LONGEST_RUN = 24, 6
_WORDS_IN_NAME = 3
_NAMED_FROM = 200  # bytes of each text
_PROMINENCE = (3, 2, 1, 1)  # of the title, the summary, the error and the advice
_PHRASE = 1  # the prominence that a word gains from a phrase which both entries use
# True of nearly every entry in a log of mistakes, so they name none.
_BLAND_WORDS = "error failed failure issue problem caused repeated attempted 失败 错误 报错 问题"
_BLAND = frozenset(map(stem, _BLAND_WORDS.split()))
# As true of the advice in a journal or a list.
_ADVISING_WORDS = """
    add avoid bug change check correct critical ensure existing first fix get high keep learning lesson like make medium
    need new prefer prevent real remove rule run set stay treat update verify work wrong
    css html js json md py ts tsx yaml yml
"""
_ADVISING = frozenset(terms(_ADVISING_WORDS))


def name_of(oldest: Entry, second: Entry) -> str:
    """A key in the style of `area.symptom`, from the two oldest members alone, so that later ones do not change it."""
    area = _plain("".join(words(oldest.area)[:1])[:_LONGEST_WORD])
    ours, theirs = _texts(oldest), _texts(second)
    in_ours, in_theirs = _prominence(ours), _prominence(theirs)
    prominence = in_ours + in_theirs
    shared = (in_ours.keys() & in_theirs.keys()) - {stem(area)}
    if not oldest.free_form:
        return _key(area or NO_AREA, _prominent_words(_candidates(ours, shared), prominence))
    # The other forms are prose with no slug for a title, and seldom have an area.
    for term in {term for phrase in _phrases(ours) & _phrases(theirs) for term in phrase}:
        prominence[term] += _PHRASE
    chosen = _specific_words(_candidates(ours, shared - _ADVISING), prominence)
    if not area and len(chosen) > 1:
        area = chosen.pop(0)
    return _key(area or NO_AREA, chosen)


def naming_terms(entry: Entry) -> set[str]:
    """The terms from which a key may be made for an entry."""
    return set(terms(" ".join((entry.area, *_texts(entry)))))


def shared_words(entries: Sequence[Entry], profiles: Sequence[Profile]) -> tuple[str, ...]:
    """The heaviest terms that half of the given members hold, as the first two members spell them."""
    holders = Counter(chain.from_iterable(profile.weights for profile in profiles))
    least = max(2, len(profiles) / 2)
    wanted = {term for term, count in holders.items() if count >= least}
    spelled: dict[str, str] = {}
    for text in (*parts_of(entries[0]), *parts_of(entries[1])):
        if len(spelled) >= min(SHOWN, len(wanted)):
            break
        opening = text[:OPENING]
        wholes = _camel_case_words(opening)
        for term, word in _spellings(split_camel_case(opening), wanted - spelled.keys(), _short_stem).items():
            spelled[term] = wholes.get(word, word)
        borrowed = {word[:TERM_LENGTH]: word[:_LONGEST_WORD] for word in BORROWED_WORD.findall(opening)}
        spelled |= {term: word for term, word in borrowed.items() if term in wanted}
    weights = {term: sum(profile.weights.get(term, 0) for profile in profiles) for term in spelled}
    heaviest = sorted(spelled, key=weights.__getitem__, reverse=True)
    return tuple(_without_overlaps([spelled[term] for term in heaviest])[:SHOWN])


def _texts(entry: Entry) -> list[str]:
    """The openings of an entry's title and tags, summary, error and advice."""
    title = title_of(entry)
    if title == entry.summary:
        title = ""
    error = entry.error
    if error.startswith("Traceback"):
        error = error[-_NAMED_FROM:]
    advice = f"{entry.rule} {entry.advice}"
    if entry.free_form:
        advice += f" {entry.summary[_NAMED_FROM:]} {entry.details}"
    texts = (" ".join((title, *entry.tags)), entry.summary, error, advice)
    return [text[:_NAMED_FROM].encode(errors="ignore")[:_NAMED_FROM].decode(errors="ignore") for text in texts]


def _prominence(texts: Sequence[str]) -> Counter[str]:
    """For each term, the summed prominence of the texts that hold it."""
    found: dict[str, int] = {}
    for text, prominence in zip(texts, _PROMINENCE, strict=True):
        for term in set(terms(text)):
            found[term] = found.get(term, 0) + prominence
    return Counter(found)


def _phrases(texts: Sequence[str]) -> set[tuple[str, str]]:
    """Each two terms that follow one another."""
    return {phrase for text in texts for phrase in pairwise(terms(text))}


def _candidates(texts: Sequence[str], shared: set[str]) -> dict[str, str]:
    """The shared terms with their spellings, in order, and from the title and summary alone if those have two."""
    title, summary, error, advice = texts
    headline = f"{title} {summary}"
    spelled = _spellings(headline, shared, stem)
    if len(spelled) < 2:
        spelled |= _spellings(f"{error} {advice}", shared - spelled.keys(), stem)
    return spelled or _spellings(headline, set(terms(headline)), stem)


def _prominent_words(spelled: dict[str, str], prominence: Counter[str]) -> list[str]:
    """The two most prominent words, and a third that is nearly as prominent as the second, in their order."""
    chosen = sorted(spelled, key=prominence.__getitem__, reverse=True)[:_WORDS_IN_NAME]
    if len(chosen) == _WORDS_IN_NAME and 5 * prominence[chosen[-1]] < 4 * prominence[chosen[-2]]:
        chosen.pop()
    return [word for term, word in spelled.items() if term in chosen]


def _specific_words(spelled: dict[str, str], prominence: Counter[str]) -> list[str]:
    """The three most prominent words, in their order. On a tie the longer word wins, as the more specific."""
    ranked = sorted(spelled, key=lambda term: (prominence[term], len(term)), reverse=True)
    return [word for term, word in spelled.items() if term in ranked[:_WORDS_IN_NAME]]


def _spellings(text: str, wanted: Container[str], term_of: Callable[[str], str]) -> dict[str, str]:
    """Each wanted term in the order of the text, with the word or phrase in which it first occurs."""
    found: dict[str, str] = {}
    for word in words(text):
        if is_unspaced(word):
            for term, phrase in _unspaced_phrases(word, wanted):
                if not any(term in other for other in found.values()):
                    found[term] = phrase
        elif (term := term_of(word)) in wanted and stem(word) not in _BLAND:
            found.setdefault(term, word[:_LONGEST_WORD])
    return found


def _unspaced_phrases(run: str, wanted: Container[str]) -> Iterator[tuple[str, str]]:
    """Each row of wanted pairs in an unspaced run: its first pair, and the phrase that the row spells."""
    for is_wanted, row in groupby(pairs(run), wanted.__contains__):
        # A bland pair may end a phrase, which would otherwise stop in mid-word, but starts none.
        kept = list(dropwhile(_BLAND.__contains__, row))
        if is_wanted and kept:
            phrase = kept[0][0] + "".join(pair[1] for pair in kept)
            yield kept[0], phrase[:_LONGEST_RUN]


def _without_overlaps(ranked: Sequence[str]) -> list[str]:
    """The words, less each unspaced phrase that is part of another or overlaps one before it."""
    kept: list[str] = []
    for word in dict.fromkeys(ranked):
        if is_unspaced(word):
            is_part = any(word in other for other in ranked if other != word)
            if is_part or any(word[:2] in other for other in kept):
                continue
        kept.append(word)
    return kept


def _camel_case_words(text: str) -> dict[str, str]:
    """For each part of a word in camel case, the whole word: "powershell" for the "shell" of `PowerShell`."""
    wholes = {}
    for word in re.findall("[A-Za-z0-9]+", text):
        if not word.islower():
            for part in split_camel_case(word).lower().split():
                wholes[part] = word.lower()[:_LONGEST_WORD]
    return wholes


def _short_stem(word: str) -> str:
    return stem(word)[:TERM_LENGTH]


def _key(area: str, symptom: Sequence[str]) -> str:
    return f"{area}.{_plain('_'.join(symptom)) or 'repeat'}"


def _plain(text: str) -> str:
    """The text less any character that a key cannot hold."""
    return "".join(each for each in text if each.isalnum() or each == "_")
