"""Text as words, in spaced and unspaced scripts, and words as the terms that are compared."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import chain
from operator import add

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
_IGNORED = frozenset(_FUNCTION_WORDS.split())
# Their Chinese kin. Each ends a run of characters, so that no pair is made across it.
_PARTICLES = (
    "因为|所以|如果|但是|由于|导致|需要|应该|必须|不要|可以|使用|进行|通过|然后|已经"
    "|[的了和与或及把被将是也都就而但这那]"
)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai and Lao, kana, Han and Hangul
_ASCII_WORDS = bytes(ord(each.lower() if each.isascii() and each.isalnum() else " ") for each in map(chr, range(256)))
_PLURALS = (("ies", "y"), ("ied", "y"), ("ss", "ss"), ("s", ""))
_ENDINGS = ("ing", "ed", "ly")


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For particles, and for a run of an unspaced script. They are slow to compile, and most logs need neither."""
    return re.compile(_PARTICLES), re.compile(f"([{_UNSPACED}]+)")


def stretches(text: str) -> list[str]:
    """A text cut where its script changes: spaced stretches at even places, and unspaced runs at odd ones."""
    if text.isascii():
        return [text]
    particles, run = _patterns()
    return run.split(particles.sub(" ", unicodedata.normalize("NFKC", text)))


def words(text: str) -> list[str]:
    """The lower-case words of a spaced text."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return re.findall(r"[^\W_]+", text.casefold())


def pairs(run: str) -> Iterator[str]:
    """The overlapping pairs of characters that stand in for the words of an unspaced run."""
    return map(add, run, run[1:])


def is_pair(term: str) -> bool:
    """Whether a term is two characters of an unspaced script, going by the first code point of any."""
    return len(term) == 2 and term >= _UNSPACED[0]


def term_of(word: str) -> str:
    """A word less its English inflection, or "" for one that tells nothing."""
    if len(word) < 2 or word in _IGNORED or word.isdigit():
        return ""
    if len(word) < 4 or not word.isascii():
        return word
    if word[-1] in "sd":
        word = next((word.removesuffix(end) + stem for end, stem in _PLURALS if word.endswith(end)), word)
    if word.endswith(_ENDINGS):
        stem = word[:-3] if word[-1] == "g" else word[:-2]
        word = stem if len(stem) > 2 else word
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


class Vocabulary(dict[str, str]):
    """The term for each word met so far, so that a word is stemmed and stored once."""

    def __missing__(self, word: str) -> str:
        term = self[word] = sys.intern(term_of(word))
        return term

    def terms(self, text: str) -> Iterator[str]:
        """The terms of a text in a fixed order, with repeats, and with "" for each word that tells nothing."""
        if text.isascii():
            return map(self.__getitem__, words(text))
        parts = stretches(text)
        unspaced = map(sys.intern, chain.from_iterable(map(pairs, parts[1::2])))
        return chain(map(self.__getitem__, words(" ".join(parts[::2]))), unspaced)
