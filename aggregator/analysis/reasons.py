"""Finds the words that follow "Why:" in a rule: what went wrong, as the rule's own lesson tells it."""

import re
from collections.abc import Iterator

from aggregator.instructions.paths import home_folder
from aggregator.masking import MASK
from aggregator.model import Entry
from aggregator.prose.advice import kind_of
from aggregator.prose.distilling import as_sentence, clauses, leans_back, sentences, story_in, without_asides
from aggregator.prose.stories import is_story, names_an_activity, says_again, tells_of_harm
from aggregator.prose.words import terms

_MOST_SENTENCES = 4  # of each part of a lesson
_LONGEST, _LONGEST_PAIR = 240, 340  # characters
_TERSE = 50  # characters; a rule that is shorter may not name its subject
_DIARY = re.compile(r"\b(?:I(?!/)|[Mm]y|me|[Yy]esterday)\b|\d:\d\d|^\W*[Uu]ser\W*:")
# How many there were on one day, as in "25 open issues" or "4/9". A status code or a port is no count.
_COUNT = re.compile(r"(?<![\w.+-])\d+ (?:[a-z]+ )?[a-z]{2,}[^\Wsu]s\b|\d/\d")
# Whoever reads the rule is not the one who found this out.
_NARRATOR = re.compile(
    r"^(?:(?:I |We )?(?:[Ff]ound|[Ii]dentified|[Dd]iscovered|[Nn]oticed|[Oo]bserved|[Ll]earned) that |I (?=[a-z]))"
    r"|^(?:During|While (?=[a-z]+ing))[^,`]{1,100}, (?:I )?(?=[a-z]+ed )"
)
_MARKER = re.compile(r"^(?:\d\d?\.|\([a-z\d]\)|\*\*[^*]{1,30}:\*\*) ")  # a number or a label
_SEQUEL = re.compile(r", (?:which|so|but|because|allowing|causing|leading|resulting|making) ")
_CONSEQUENCE = re.compile(r"[,;:—]| (?:and|but|which|that|where|without|because|so) ")
_BARE_THIS = re.compile(r"\bthis(?: (?:is|can|could|will|would|by|to|[a-z]+[^su]s|[a-z]+ed)\b|[.,;])")
_A_TOPIC = re.compile(r"(?:How|Where|What|Why|Which) ")


def reason_for(rule: str, entry: Entry, part: str) -> str:
    """What went wrong in a lesson whose rule comes from that part, or "" where no sentence of it says so plainly."""
    found = list(_candidates(rule, entry, part))
    if harm := next(filter(tells_of_harm, found), ""):
        return harm
    opening = next(iter(found), "")
    if names_an_activity(opening):
        return ""
    if entry.error or leans_back(rule):  # it names the rule's subject, at least
        return opening
    # Harm has more words than we know. Beside advice, a lesson's only sentence tells of it, and so does a consequence.
    is_telling = part != "summary" and (len(sentences(entry.summary)) == 1 or _SEQUEL.search(opening))
    is_related = not entry.free_form or len(rule) < _TERSE or not set(terms(opening)).isdisjoint(terms(rule))
    return opening if is_telling and is_related else ""


def is_damaged(text: str) -> bool:
    """Whether a credential was masked in the text, or some of its bytes could not be read."""
    return MASK in text or "\N{REPLACEMENT CHARACTER}" in text


def _candidates(rule: str, entry: Entry, part: str) -> Iterator[str]:
    """The sentences that could stand after the rule, each as whole as it can be."""
    passages = [story_in(entry.summary) if part == "summary" else sentences(without_asides(entry.summary))]
    if entry.free_form and part != "details" and entry.summary == entry.title:
        passages.insert(0, sentences(without_asides(entry.details)))
    own = set(terms(rule))
    for passage in passages:
        for at, sentence in enumerate(passage[:_MOST_SENTENCES]):
            before = _cleaned(passage[at - 1]) if at else ""
            cuts = map(_cleaned, (sentence, clauses(sentence)[0], _SEQUEL.split(sentence)[0]))
            reason = next(filter(None, (_standing_alone(cut, before, rule) for cut in cuts)), "")
            if reason and ((at == 0 and not entry.whole_file) or len(own.intersection(terms(reason))) > 1):
                yield reason


def _cleaned(text: str) -> str:
    text, is_cut = _NARRATOR.subn("", _MARKER.sub("", text.strip()))
    first, space, rest = text.partition(" ")
    return as_sentence(f"{first.capitalize()}{space}{rest}" if is_cut and first.isalpha() and first.islower() else text)


def _standing_alone(text: str, before: str, rule: str) -> str:
    """The sentence, after the one before it if it points back at that; or "" where it is no fit reason."""
    if not _is_fit(text, rule):
        return ""
    if not (leans_back(text) or (before and _BARE_THIS.search(text))):
        return text
    can_lead = _is_fit(before, rule) and not leans_back(before) and len(before) + len(text) < _LONGEST_PAIR
    return f"{before} {text}" if can_lead else ""


def _is_fit(text: str, rule: str) -> bool:
    """Whether a sentence is brief and whole, is nobody's diary, and says something that the rule does not."""
    if len(text) > _LONGEST or not _is_whole(text) or _is_diary(text):
        return False
    own, ordered = set(terms(text)), set(terms(rule))
    is_the_order = text[:32] in rule or (kind_of(text).orders and not is_story(text) and own & ordered)
    return len(own - ordered) > 1 and not is_the_order


def _is_whole(text: str) -> bool:
    """Whether it is a sentence, and neither a piece of one nor a topic."""
    is_cut = text.count("(") != text.count(")") or text.count("`") % 2 or text.endswith(("…", ":", "："))
    is_a_topic = (text.isascii() and len(text.split()) < 5) or _A_TOPIC.match(text)
    return not (is_cut or is_a_topic or is_damaged(text) or ": 1. " in text)


def _is_diary(text: str) -> bool:
    """Whether it is about its author's day. "Used sed again" confesses, and explains nothing."""
    kind = kind_of(text)
    confesses = kind.tells_of_a_fix and (says_again(text) or not _CONSEQUENCE.search(text))
    is_of_one_day = kind.is_one_off or _DIARY.search(text) or _COUNT.search(text)
    return bool(confesses or kind.tells_of_a_repair or is_of_one_day or home_folder(text))
