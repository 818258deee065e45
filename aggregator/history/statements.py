"""An instruction file as sentences, which stay the same however it is formatted."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from aggregator.prose.opposites import are_opposite
from aggregator.prose.words import terms

# A sentence ends with its mark, a comment or a blank line, or where the next line opens with a marker of any kind.
_END = re.compile(r"[.!?]\s+(?!\d+[.)]\s)|[。！？]|-->|\n(?:\s*+(?:\d{1,9}[.)]|[^\w\s]+|\[[xX]\])[ \t])++|\n\s*\n")
_NOT_LETTERS = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d+")
_FEWEST_SHARED_TERMS = 2
_MOST_HOLDERS = 50
_CANDIDATES = 3


def sentences(text: str) -> list[str]:
    """The sentences of a text, in order. Some have no letters."""
    return _END.split(f"\n{text}")


@lru_cache(maxsize=16_384)
def letters(text: str) -> str:
    """A text without what formatting changes: Unicode form, case, spacing, line breaks and punctuation."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text)).casefold()


def sentences_by_line(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence of a text, with the line on which it ends."""
    text, line, start = f"\n{text}\n\n", 0, 0
    for end in _END.finditer(text):
        sentence = text[start : end.start()]
        yield line + sentence.rstrip().count("\n"), sentence
        line += text.count("\n", start, end.end())
        start = end.end()


def earlier_wordings(removed: Sequence[str], added: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The place of each added sentence that rewords a removed one, and the place of that one."""
    by_letters = {letters(sentence): place for place, sentence in enumerate(removed)}
    holders = defaultdict(list)
    for place, sentence in enumerate(removed):
        for term in set(terms(sentence)):
            holders[term].append(place)
    for place, sentence in enumerate(added):
        if letters(sentence) in by_letters:
            yield place, by_letters[letters(sentence)]
            continue
        own_terms = sorted(set(terms(sentence)))
        shared = Counter(old for term in own_terms if len(holders[term]) <= _MOST_HOLDERS for old in holders[term])
        for old, count in shared.most_common(_CANDIDATES):
            if count >= max(_FEWEST_SHARED_TERMS, len(own_terms) / 2) and _agree(removed[old], sentence):
                yield place, old
                break


def _agree(old: str, new: str) -> bool:
    """Another version number, or the reverse order, makes another rule of the same words."""
    old_numbers, new_numbers = set(_NUMBER.findall(old)), set(_NUMBER.findall(new))
    return (old_numbers <= new_numbers or new_numbers <= old_numbers) and not are_opposite(old, new)
