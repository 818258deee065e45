"""A group in words: its name, and the terms that show why it is one."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import chain, dropwhile, groupby

from aggregator.analysis.likeness import sections
from aggregator.analysis.likeness.profiles import Profile, add_into
from aggregator.analysis.likeness.sections import ADVICE, ASIDE, ERROR, LABEL, SUMMARY
from aggregator.analysis.likeness.words import Vocabulary, pairs, stretches, term_of, words
from aggregator.model import Entry

SHOWN = 6
_LONGEST_WORD, _LONGEST_RUN = 24, 6
_PROMINENCE = sections.totals({LABEL: 3, SUMMARY: 2, ERROR: 1, ADVICE: 1})
# True of nearly every entry in a log of mistakes, so they name none.
_BLAND_WORDS = "error failed failure issue problem caused repeated attempted 失败 错误 报错 问题"
_BLAND = frozenset(map(term_of, _BLAND_WORDS.split()))


def name_of(oldest: Entry, second: Entry, vocabulary: Vocabulary) -> str:
    """`area.symptom` from the two oldest members alone, so that nothing logged later changes it."""
    texts, others = sections.texts_of(oldest), sections.texts_of(second)
    del texts[ASIDE], others[ASIDE]
    ours, theirs = sections.occurrences(texts, vocabulary), sections.occurrences(others, vocabulary)
    area = "".join(words(oldest.area)[:1])[:_LONGEST_WORD]
    shared = (ours.keys() & theirs.keys()) - {vocabulary[area]}
    spelled = _spellings(_headline(texts), shared, vocabulary)
    if len(spelled) < 2:
        spelled |= _spellings(_body(texts), shared - spelled.keys(), vocabulary)
    spelled = spelled or _spellings(_headline(texts), ours, vocabulary)
    prominence = {term: _PROMINENCE[ours[term]] + _PROMINENCE[theirs.get(term, 0)] for term in spelled}
    chosen = sorted(spelled, key=prominence.__getitem__, reverse=True)[:3]
    if len(chosen) == 3 and 5 * prominence[chosen[2]] < 4 * prominence[chosen[1]]:
        chosen.pop()  # a third word has to be nearly as prominent as the second
    symptom = "_".join(word for term, word in spelled.items() if term in chosen)
    return f"{_plain(area) or 'general'}.{_plain(symptom) or 'repeat'}"


def shared_terms(entries: Sequence[Entry], profiles: Sequence[Profile], vocabulary: Vocabulary) -> tuple[str, ...]:
    """The heaviest terms that half of the given members hold, from the headline of the first where it has enough."""
    holders = Counter(chain.from_iterable(profile.vector for profile in profiles))
    least = max(2, (len(profiles) + 1) // 2)
    wanted = {term for term, count in holders.items() if count >= least}
    spelled: dict[str, str] = {}
    for text in (part(sections.texts_of(entry)) for entry in entries[:2] for part in (_headline, _body)):
        spelled |= _spellings(text, wanted - spelled.keys(), vocabulary)
        if len(spelled) >= SHOWN:
            break
    weights = add_into({}, (profile.vector for profile in profiles))
    ranked = dict.fromkeys(spelled[term] for term in sorted(spelled, key=weights.__getitem__, reverse=True))
    shown: list[str] = []
    for word in ranked:
        # Phrases of an unspaced script overlap: keep the whole ones, and one of each overlapping set.
        is_part = any(word in other for other in ranked if other != word) or any(word[:2] in other for other in shown)
        if word.isascii() or not is_part:
            shown.append(word)
    return tuple(shown[:SHOWN])


def _headline(texts: sections.Texts) -> str:
    return f"{texts[LABEL]} {texts[SUMMARY]}"


def _body(texts: sections.Texts) -> str:
    return f"{texts[ERROR]} {texts[ADVICE]}"


def _spellings(text: str, wanted: Container[str], vocabulary: Vocabulary) -> dict[str, str]:
    """Each wanted term in order, as first spelled. Wanted pairs in a row make one phrase, under the first of them."""
    found: dict[str, str] = {}
    for at, part in enumerate(stretches(text)):
        if at % 2 == 0:
            for word in words(part):
                if (term := vocabulary[word]) in wanted and term not in found and term not in _BLAND:
                    found[term] = word[:_LONGEST_WORD]
            continue
        for is_wanted, row in groupby(pairs(part), wanted.__contains__):
            # A bland pair may end a phrase, which would otherwise stop in mid-word, but starts none.
            first, *rest = list(dropwhile(_BLAND.__contains__, row)) or [""]
            if is_wanted and first and not any(first in phrase for phrase in found.values()):
                found[first] = (first + "".join(pair[1] for pair in rest))[:_LONGEST_RUN]
    return found


def _plain(text: str) -> str:
    return "".join(each for each in text if each.isalnum() or each == "_")
