"""Tells a run of separate tips, each a lesson, from the steps or the parts of one lesson's advice."""

import re
from collections.abc import Sequence
from itertools import pairwise

from aggregator.lessons.log import Log
from aggregator.lessons.titles import Title, word_count
from aggregator.markdown import Block, without_marker
from aggregator.prose.advice import kind_of
from aggregator.prose.distilling import leans_back
from aggregator.prose.stories import is_story, tells_of_harm
from aggregator.prose.words import terms

TIPS_LOOKED_AT = 20  # blocks
_LONGEST_TOPIC, _SHORTEST_TIP = 4, 8  # words
_A_STEP = re.compile(r"\W*(?:\d+[.)]|(?:first|then|next|finally)\b)", re.IGNORECASE)


def are_tips(log: Log, title: Title, blocks: Sequence[Block]) -> bool:
    """Whether each block gives an order of its own, on another matter than its neighbours, under a mere topic."""
    is_short = word_count(title.words) <= _LONGEST_TOPIC
    if len(blocks) < (2 if is_short else 3) or title.date or title.id or title.numbered:
        return False
    texts = []
    for block in blocks[:TIPS_LOOKED_AT]:
        opening = log.lines[block.start].lstrip("> ")[:300]
        text = without_marker(opening)
        if _A_STEP.match(opening) or word_count(text) < _SHORTEST_TIP or text.endswith(":"):
            return False
        if not kind_of(text).opens_with_order or leans_back(text):
            return False
        texts.append(text)
    if kind_of(title.words).opens_with_order or is_story(title.words) or tells_of_harm(title.words):
        return False
    return all(len(set(terms(one)).intersection(terms(other))) < 2 for one, other in pairwise(texts))
