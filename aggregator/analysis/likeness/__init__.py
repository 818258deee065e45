"""Which entries read as one problem."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from aggregator.model import Entry, Group

_WORD = re.compile(r"[a-z]{3,}|[\u4e00-\u9fff]{2}")


def find_groups(entries: Sequence[Entry]) -> list[Group]:
    """Disjoint groups of two or more: an entry joins the first group whose founder shares 30% of their words."""
    words = [dict.fromkeys(_WORD.findall(f"{e.summary} {e.error} {e.advice}".lower())) for e in entries]
    founders: dict[str, list[int]] = defaultdict(list)
    groups: dict[int, list[int]] = {}
    for at, own in enumerate(words):
        shared = Counter(other for word in own for other in founders[word][-20:])
        alike = [other for other, n in shared.items() if 10 * n >= 3 * (len(own) + len(words[other]) - n)]
        groups.setdefault(min(alike, default=at), []).append(at)
        for word in () if alike else own:
            founders[word].append(at)
    found = []
    for first, members in groups.items():
        if len(members) > 1:
            terms = tuple(word for word in words[first] if word in words[members[1]])
            found.append(Group(tuple(members), terms[:6], tuple(members), "general." + "_".join(terms[:2])))
    return found
