"""Which entries quote the same error message."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, filterfalse, islice

from aggregator.analysis.likeness.words import Vocabulary, term_of

# Any failure might be reported in these words. It takes MIN_TERMS others to make a message.
_STOCK_WORDS = """
    error exception fatal warning failed failure command process exit exited code status returned non zero
    traceback recent call last file line 错误 失败 命令
"""
_STOCK = frozenset(["", *map(term_of, _STOCK_WORDS.split())])
MIN_TERMS = 3
_PER_TERM = 4  # messages filed under one term
_PER_ENTRY = 2
_PARTICULAR = re.compile(r"[/\\0-9]|\.\w{1,4}\b")


Message = tuple[str, ...]


def message_of(error: str, vocabulary: Vocabulary) -> Message:
    """An error's terms, less the paths, file names and numbers that change from one time to the next."""
    chunks = (error if error.isascii() else re.sub("([!-~]+)", r" \1 ", error)).split()
    fixed = " ".join([each for each in chunks if each.isalpha() or not _PARTICULAR.search(each)])
    return tuple(dict.fromkeys(filterfalse(_STOCK.__contains__, vocabulary.terms(fixed))))


def shared_messages(errors: Sequence[Message]) -> dict[Message, list[Message]]:
    """For each error, the messages that it has in common with another. A message is an error with no shorter in it.

    All of its terms must be there: "No module named yaml" is not "No module named torch".
    """
    times = Counter(error for error in errors if len(error) >= MIN_TERMS)
    holders = Counter(chain.from_iterable(times))
    by_rarest_term: dict[str, list[Message]] = {}
    held = {}
    for error in sorted(times, key=len):
        filed = chain.from_iterable(filter(None, map(by_rarest_term.get, error)))
        if found := list(islice(filter(set(error).issuperset, filed), _PER_ENTRY)):
            held[error] = found
            continue
        rarest = min(error, key=holders.__getitem__)
        if holders[rarest] > 1 and len(shelf := by_rarest_term.setdefault(rarest, [])) < _PER_TERM:
            shelf.append(error)
        if times[error] > 1:
            held[error] = [error]
    return held | {message: [message] for message in chain.from_iterable(held.values())}
