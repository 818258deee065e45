"""Text as words, in spaced and unspaced scripts, and words as the terms that are compared."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

# Words that any sentence might hold, whatever it is about.
_FUNCTION_WORDS = """
    about above after again against all already also although always am an and another any are as at be because been
    before being below between both but by can cannot could did didn do does doesn doing don done down during each
    either else even ever every few for from further had has have having he her here his how however if in instead into
    is isn it its itself just may me might more most much must my neither never no nor not now of off on once one only
    onto or other our out over own per rather same shall she should since so some still such than that the their them
    then there these they this those though through thus to too two under unless until up upon us use used uses using
    very via was wasn we were what when where whether which while who whose why will with within without would yet you
    your
"""
# The commonest in German, Spanish, Portuguese, French and Russian, less those that mean something to a programmer.
_FOREIGN_FUNCTION_WORDS = """
    aber als auch auf aus bei beim das dass dem den der die durch ein eine einem einen einer fuer für im immer ist kein
    keine mit muss nach nicht nie nur oder ohne sich sind statt und vom von vor wenn werden wie wird wurde zu zum zur
    al como con cuando debe el en es esta este la las los nunca para pero por que se siempre sin su un una
    ao da das dos em foi mas na nao não nos pelo quando sem sempre ser um uma
    au aux avec ce dans de des est et il jamais le les ne pas pour quand qui sans sont sur toujours une
    без был для до если же из или как на не но от по при то только что это
"""
_IGNORED = frozenset(_FUNCTION_WORDS.split() + _FOREIGN_FUNCTION_WORDS.split())
# Their Chinese kin. Each ends a run of characters, so that no pair is made across it.
_PARTICLES = (
    "因为|所以|如果|但是|由于|导致|需要|应该|必须|不要|可以|使用|进行|通过|然后|已经"
    "|[的了和与或及把被将是也都就而但这那]"
)
# Thai and Lao, kana, Han and Hangul.
_UNSPACED_RANGES = (("\u0e00", "\u0eff"), ("\u3040", "\u30ff"), ("\u3400", "\u9fff"), ("\uac00", "\ud7af"))
_UNSPACED = "".join(map("-".join, _UNSPACED_RANGES))
_FIRST_UNSPACED = _UNSPACED[0]
_PLURALS = {"ies": "y", "ied": "y", "ss": "ss", "s": ""}
_ENDINGS = ("ing", "ed", "ly")
_INFLECTED = (*_PLURALS, *_ENDINGS)
_SHORTEST_STEM = 3
_WORD = re.compile(r"[^\W_]+")
_SEPARATORS = bytes(code for code in range(128) if not chr(code).isalnum())
SEPARATORS_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))


def terms(text: str) -> list[str]:
    """The terms of a text, with repeats: stemmed words less stop words, and pairs of characters in unspaced scripts."""
    if text.isascii():
        return [term for term in map(stem, words(text)) if term]
    found: list[str] = []
    for word in words(text):
        if is_unspaced(word):
            found += pairs(word)
        elif stemmed := stem(word):
            found.append(stemmed)
    return found


def words(text: str) -> list[str]:
    """The lower-case words of a text. A run of an unspaced script, up to a particle, counts as one word."""
    if text.isascii():
        return text.encode().translate(SEPARATORS_TO_SPACES).decode().lower().split()
    folded = unicodedata.normalize("NFKC", text).casefold()
    spaced = _WORD.findall(folded)
    if max("".join(spaced), default="") < _FIRST_UNSPACED:
        return spaced
    patterns = _patterns()
    return patterns.word.findall(patterns.particle.sub(" ", folded))


def is_unspaced(word: str) -> bool:
    """Whether a word is in a script that puts no spaces between words."""
    return word >= _FIRST_UNSPACED and any(first <= word[0] <= last for first, last in _UNSPACED_RANGES)


def pairs(run: str) -> Iterator[str]:
    """The overlapping pairs of characters that stand in for the words of an unspaced run."""
    return map("".join, pairwise(run))


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """A word less its English inflection, or "" for one that tells nothing."""
    if len(word) < 2 or word in _IGNORED or word.isdigit():
        return ""
    if len(word) <= _SHORTEST_STEM or not word.isascii():
        return word
    if word.endswith(_INFLECTED):
        word = _without_ending(_singular(word))
    if len(word) > _SHORTEST_STEM:
        word = word.removesuffix("e")
    if len(word) > _SHORTEST_STEM and word[-1] == word[-2]:
        return word[:-1]
    return word


def _singular(word: str) -> str:
    for plural, singular in _PLURALS.items():
        if word.endswith(plural):
            return word.removesuffix(plural) + singular
    return word


def _without_ending(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
            return word.removesuffix(ending)
    return word


class _Patterns(NamedTuple):
    particle: re.Pattern[str]
    word: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    """The patterns for unspaced scripts. They are slow to compile, and many logs need none."""
    return _Patterns(
        particle=re.compile(_PARTICLES),
        word=re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+"),
    )


def word_set(text: str) -> frozenset[str]:
    """A table of words, written with spaces between them."""
    return frozenset(text.split())
