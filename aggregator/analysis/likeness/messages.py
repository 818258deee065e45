"""Which entries quote the same error message."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from aggregator.analysis.likeness.words import Vocabulary, term_of, words

# Any failure might be reported in these words. It takes MIN_TERMS others to make a message.
_STOCK_WORDS = """
    error exception fatal warning failed failure command process exit exited code status returned non zero
    traceback recent call last file line 错误 失败 命令
"""
_STOCK = frozenset(map(term_of, words(_STOCK_WORDS)))
MIN_TERMS = 3
_PER_TERM = 4  # messages filed under one term
_PER_ENTRY = 2
_PARTICULAR = re.compile(r"[/\\0-9]|\.\w{1,4}\b")


def message_terms(error: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """The terms of an error, less the paths, file names and numbers that change from one time to the next."""
    if not error.isascii():
        error = re.sub("([!-~]+)", r" \1 ", error)
    fixed = [chunk for chunk in error.split() if chunk.isalpha() or not _PARTICULAR.search(chunk)]
    return tuple(sorted(vocabulary.terms(" ".join(fixed)) - _STOCK))


def quoted_messages(errors: Sequence[tuple[str, ...]]) -> dict[tuple[str, ...], list[frozenset[str]]]:
    """The messages that each error holds in full. A message is an error that holds no shorter one.

    All of its terms must be there: "No module named yaml" is not "No module named torch".
    """
    distinct = sorted(dict.fromkeys(error for error in errors if len(error) >= MIN_TERMS), key=len)
    holders = Counter(chain.from_iterable(distinct))
    by_rarest_term: dict[str, list[frozenset[str]]] = {}
    quoted = {}
    for error in distinct:
        terms = frozenset(error)
        filed = chain.from_iterable(filter(None, map(by_rarest_term.get, error)))
        found = list(filter(terms.issuperset, filed))[:_PER_ENTRY]
        if not found:
            found = [terms]
            rarest = min(error, key=holders.__getitem__)
            if holders[rarest] > 1 and len(shelf := by_rarest_term.setdefault(rarest, [])) < _PER_TERM:
                shelf.append(terms)
        quoted[error] = found
    return quoted
