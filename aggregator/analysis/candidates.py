"""The wordings that one lesson offers for a rule: which are usable, and how good a rule each makes by itself."""

import math
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from aggregator.analysis.merging import within
from aggregator.analysis.reasons import is_damaged, reason_for
from aggregator.instructions.paths import home_folder, needed_paths
from aggregator.model import Entry
from aggregator.prose.advice import kind_of
from aggregator.prose.distilling import as_sentence, leans_back, order_in, sentences
from aggregator.prose.safeguards import answers_a_refusal, is_risky
from aggregator.prose.stories import is_story
from aggregator.prose.words import terms

LABELLED = ("rule", "advice")  # the parts that an author has called advice

_A_DOCUMENT = 700  # characters
_LONG = 320  # characters, past which a rule is worth less the longer it is
_WORTH_OF_PART = {"rule": 3.0, "advice": 1.0, "summary": 0.6, "details": 0.4, "title": 0.3}
_DANGLES = re.compile(r"\b(?:th[eo]se(?! that| wh)|above|below|[Ss]imilarly)\b|\b(?:either|too|as well)[.;]")
_CODE = re.compile(r"`[^`]*`")
_THAT_THING = re.compile(r"\bth(?:is|ese) (?:pattern|approach|technique|method|fix|workaround|strategy)\b(?![^.]*:)")
_LINK = re.compile(r"\[[^\[\]]{1,200}\]\([^()\s]{1,300}\)")
_NUMBER = re.compile(r"\b\d")
_OTHER_SCRIPT = re.compile(r"[^\x00-\u024f\W\d]")  # in which we know few orders


class Wording(NamedTuple):
    entry: Entry
    part: str
    text: str  # the instruction in that part, less its story
    is_story: bool  # it has no instruction, so the text is the whole part

    @property
    def headline(self) -> str:
        """The lesson's headline as a sentence, where the advice goes on from it and the order needs both."""
        entry, title = self.entry, self.entry.title
        if self.part != "advice" or not (entry.free_form and " " in title and entry.summary.startswith(title)):
            return ""
        goes_on = not entry.advice.split()[0].strip("*").istitle()
        is_an_order = kind_of(title).orders or kind_of(title).says_when
        is_needed = is_an_order or leans_back(self.text) or not kind_of(self.text).orders
        is_diary = is_story(title) or kind_of(title).is_one_off or is_damaged(title)
        return as_sentence(title) if goes_on and is_needed and not is_diary else ""

    @property
    def in_full(self) -> str:
        return f"{self.headline} {self.text}".lstrip()

    @property
    def why(self) -> str:
        return reason_for(self.in_full, self.entry, self.part)

    def paths_among(self, missing_paths: Collection[str]) -> tuple[str, ...]:
        """Those of the paths that the project lacks which the wording needs."""
        paths = needed_paths(self.text) if missing_paths else ()
        return tuple(path for path in paths if within(self.entry.repository, path) in missing_paths)


def usable_wordings(entry: Entry) -> list[Wording]:
    """The entry's labelled advice that is fit to be a rule or, unless some is for good, all its parts that are."""
    labelled = list(filter(_is_usable, wordings_of(entry, LABELLED)))
    if any(not kind_of(each.text).is_one_off for each in labelled):
        return labelled
    return list(filter(_is_usable, wordings_of(entry)))


def wordings_of(entry: Entry, parts: Iterable[str] = _WORTH_OF_PART) -> list[Wording]:
    """The instruction in each of these parts that the entry has."""
    texts = {"rule": entry.rule, "advice": entry.advice, "summary": entry.summary}
    # The advice may follow the first paragraph of plain prose, or be the Learning beside an account of a fix.
    if entry.free_form or not (entry.rule or entry.advice):
        texts["details"] = entry.details
    if entry.title != entry.summary and " " in entry.title:
        texts["title"] = entry.title
    orders = {part: order_in(text, whole=part in LABELLED) for part in parts if (text := texts.get(part))}
    wordings = [Wording(entry, part, order or texts[part], is_story=not order) for part, order in orders.items()]
    return wordings or [Wording(entry, "summary", "", is_story=True)]


def _is_usable(wording: Wording) -> bool:
    """Advice is taken to be an instruction unless it shows otherwise; a summary or a title has to show it."""
    kind = kind_of(wording.text)
    if wording.part == "rule":
        return not (kind.says_nothing or is_risky(wording.entry.rule))
    is_to_do = kind.is_to_do and not (wording.part == "advice" and kind.is_general)
    if kind.says_nothing or kind.skips_a_check or is_to_do or wording.is_story or wording.entry.kind == "FEAT":
        return False
    if _gets_round_a_safeguard(wording) or _is_a_headline(wording) or _is_only_links(wording.text):
        return False
    if wording.entry.whole_file and not _leads_with_an_order(wording):
        return False
    if wording.part == "title" and wording.entry.advice and not kind.says_when:
        return False  # it names the work that the advice tells of
    if wording.part == "advice":
        return _advises(wording)
    if wording.part == "details" and not (kind.opens_with_order or kind.says_when):
        return False  # amid an account, an order has to stand out
    # What it points back to has to be in its reason.
    return kind.demands and not kind.tells_of_a_repair and (not leans_back(wording.text) or bool(wording.why))


def _advises(wording: Wording) -> bool:
    """Whether what its author called advice is more than an account or an observation."""
    kind = kind_of(wording.text)
    if kind.demands:
        return not (leans_back(wording.in_full) and _THAT_THING.search(wording.text)) or bool(wording.why)
    if kind.tells_of_a_fix or kind.describes or kind.is_one_off or leans_back(wording.text):
        return False
    only_states = all(kind_of(each).opens_with_fact for each in sentences(wording.text)) and not kind.opens_bare
    return bool(wording.headline) or kind.calls_for_something or not only_states


def _gets_round_a_safeguard(wording: Wording) -> bool:
    entry = wording.entry
    whole = entry.advice if wording.part == "advice" else wording.text  # with its code blocks
    return is_risky(whole) or answers_a_refusal(wording.text, f"{entry.summary} {entry.error}")


def _is_a_headline(wording: Wording) -> bool:
    """Whether it is a title such as "Memoize Select Fields", which names the work that the advice tells of."""
    entry = wording.entry
    if wording.part != "summary" or not entry.advice or entry.summary != entry.title:
        return False
    long_words = [word for word in entry.title.split() if word.isalpha() and len(word) > 3]
    return len(long_words) > 1 and all(word[0].isupper() for word in long_words)


def _is_only_links(text: str) -> bool:
    """Whether it is a line of an index, whose titles may read as orders."""
    rest, links = _LINK.subn("", text)
    return bool(links) and not terms(rest)


def _leads_with_an_order(wording: Wording) -> bool:
    """A whole document that does not come to the point at once is mostly a design note."""
    opening = sentences(wording.text)[:2]
    if wording.part not in LABELLED:
        return kind_of(opening[0]).opens_with_order
    return any(kind_of(each).orders or _OTHER_SCRIPT.search(each) for each in opening)


def worth(wording: Wording) -> float:
    """How good a rule the wording makes, whatever it is about."""
    kind, text = kind_of(wording.text), wording.text
    factors = (
        (kind.says_when, 1.25),
        (kind.opens_with_order, 1.4),
        (kind.is_firm and not kind.only_forbids, 1.3),
        (_NUMBER.search(_CODE.sub("", text)), 0.8),
        (not kind.orders, 0.7),
        (kind.only_forbids, 0.8),
        (kind.is_one_off, 0.6),
        (kind.is_to_do, 0.6),
        (kind.is_hedged, 0.6),
        (kind.tells_of_a_fix, 0.5),
        (kind.says_nothing, 0.01),
        (len(text) > _LONG, max(_LONG / max(len(text), 1), 0.55)),
        (len(text) > _A_DOCUMENT, 0.5),
        (leans_back(wording.in_full), 0.6),
        (_DANGLES.search(text), 0.7),
        (wording.entry.gone, 0.8),
        (home_folder(text), 0.3),
        (is_damaged(text), 0.1),
    )
    return _WORTH_OF_PART[wording.part] * math.prod(factor for applies, factor in factors if applies)
