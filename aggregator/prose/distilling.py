"""Takes the instruction out of a lesson's prose, and leaves the story behind. Words are dropped, and never added."""

import re
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from aggregator.prose.advice import is_a_verb, kind_of
from aggregator.prose.stories import is_story, says_again

# Characters, past which a rule keeps all its orders and no further facts.
_ROOM, _ROOM_FOR_ADVICE = 380, 600
_LONGEST_TOPIC = 80
_TERSE = 50  # characters; orders that are shorter may well have their subject in the headline
_HIDDEN = "\N{OBJECT REPLACEMENT CHARACTER}"
_CODE = re.compile(r"(`{1,3})(?!`).{1,600}?\1", re.DOTALL)
_ENCLOSED = re.compile(r"\([^()]{0,400}\)|（[^（）]{0,400}）|\"[^\"]{0,300}\"|“[^”]{0,300}”")
_QUOTE_ENDS = ('."', ".”")
_BOX = re.compile(r"(?<!\S)\[[ xX]\] ")  # of a checklist whose lines were joined
_LOOSE_END = re.compile(r"(?:[\s;,；，—–→]|\s-+|[-=]>)+$")
_ASIDE = re.compile(r" \([^()]{1,400}\)|（[^（）]{1,400}）")
_SENTENCE_BREAK = re.compile(
    r"[.!?](?<!\b[ei]\.[ge]\.)(?<!\b(?:vs|cf)\.)(?<!\betc\.)(?<![.\s].)(?<!^\d.)(?<!\s\d.)"
    r"[*\"”]*\s+(?=[^a-z]|always|never|[a-z]+[\dA-Z_])|[。！？]\s*"
)
_CLAUSE_BREAK = re.compile(
    r"[;:]\**\s+| (?:[—–-]{1,2}|→|[-=]>) |[—；：]\s*|, (?=so |(?:and )?(?:always|never|next time) )"
)
# What announces the instruction, and is no part of it.
_ANNOUNCES = re.compile(
    r"^(?:\**(?:(?:the |new |key |general )?(?:rule|lesson|takeaway|learning|prevention|fix|solution|action|remember"
    r"|note to self|behaviou?r change|do instead|correction|rule of thumb|patterns discovered|gotchas encountered)"
    r"(?: learned| for next time| \([^)]*\))?"
    r"|规则|教训|規則)\**[:：]\**\s*"
    r"|(?:so|and|then|also|additionally|furthermore|moreover|next time|from now on|going forward|in (?:the )?future)"
    r"(?:[,:]\s*|\s+(?![a-z]+ (?:is|are)\b|that\b|you\b|the\b))"
    r"|(?:I|we) (?:should|must|need to|will|have to) (?!have\b|not\b))++(?=\S)",
    re.IGNORECASE,
)
_ANNOUNCES_A_LESSON = re.compile(r"\W*(?:lesson|rule|takeaway)\**:", re.IGNORECASE)
_ABOUT_THE_LOG = re.compile(
    r"[^。]{0,6}此(?:规则|条|经验)(?:写入|提升|加入)"
    r"|\W*(?:(?:promot(?:e|ed)(?: this| it)?|(?:consider )?add(?:ing)? (?:this|it))"
    r" (?:to|into) \W?(?:agents|claude)\.md"
    r"|same (?:family|class|lesson|mistake) as|see (?:also|above|below|entry|lesson|\[|\W?[a-z]+-\d)"
    r"|[^.`]{0,30}\[\[[\w-]+\]\]"  # a link to another note
    r"|(?:related|severity|source|tags?|status|refs?|evidence)\W*:)",
    re.IGNORECASE,
)
_SAME_IN_THE_PAST = re.compile(r"\W*(?:split|set|reset|put|read|re-read|let|cast)\b", re.IGNORECASE)
_PERSONA = re.compile(r"^When acting as [A-Z][a-z]+, ")  # the name under which an agent keeps its journal
_LEANS_BACK = re.compile(
    r"[\W\d_]*(?:(?:always|never|just|only|do not|don't|so|then) )*"
    r"(?:this|that|these|those|it(?! is \w+ to )|they|such|otherwise|instead(?! of)|also|similarly|similar to|likewise"
    r"|same|the (?:same|latter|former|above|rule)|but|however|here|or|(?:needs? to|has to|must|should) (?:be|\w+ or)"
    r"|[a-z-]+ (?:it(?! is)|them|so|this(?![^.]*: `)|(?:that|one|both)(?=\W*$))|(?:if|when) (?:that|not)"
    r"|(?<=never )(?:an?|the|by|in|on|through|via|with)|(?:verify|check|fix)(?=,| or | before \w+\W*$)"
    r"|[^.,;:—]{0,32} th[eo]se(?! that| wh|[^.]*:)|[^.]{0,99} (?:either|too|as well|these|those)(?=\.))\b"
    r"(?! (?:repo|repository|project|codebase|workspace|environment)\b)",
    re.IGNORECASE,
)
# What a fix once gained says nothing of the next.
_RESULT = re.compile(
    r"\b(?:reduced|improved|eliminated|yielded|saved) (?!motion|to|in|as)|^Th(?:is|at) is (?:also )?why"
    r"|^This (?:\w+ )?(?:reduces|cuts|improves|saves) .*\d"
    r"|^(?=.*\d ?(?:%|x\b|×|ms\b)).*\b(?:speed ?up|faster|reduc|improv|sav(?:es|ing))"
)
CONDITION = re.compile(r"\W*(?:When|Whenever|If|Before|After|Next time)\b")
_IDEA = re.compile(r"\W*(?:Consider|Investigate|Explore|Revisit|TODO|If [^,]* (?:is|are) ever)\b[^;]*$")
_EXPLAINS = re.compile(r"\W*(?:This|That|These|Those|It|They|There|The|An?) ")
_COMMAND = re.compile(r"\w+ -|(?:make|find|grep|sort|kill|test) (?!sure|the |an? |`)")
_OPENER = re.compile(
    r"always|never|do|don't|avoid|prefer|when|whenever|if|before|after|for|the|an?|any|all|every|in|on|to|only"
    r"|[a-z]{4,}ly|[^\W\dA-Z]*[^\x00-\x7f\W\d][^\W\dA-Z]*"
)


class _Piece(NamedTuple):
    """A sentence or a clause, with the mark and the space that follow it."""

    text: str
    role: Literal["order", "fact", "story", "passing"]  # the last is a status, or an idea for later


def sentences(text: str) -> list[str]:
    """The sentences of some prose, which join up to it. None ends inside code, brackets or quotes."""
    return _cut(text, _SENTENCE_BREAK)


def clauses(sentence: str) -> list[str]:
    """The parts of a sentence that could each be one, which join up to it."""
    return _cut(sentence, _CLAUSE_BREAK)


@lru_cache(maxsize=256)
def leans_back(text: str) -> bool:
    """Whether the text opens by pointing at something before it, as "Always run it first" does."""
    return bool(_LEANS_BACK.match(text))


@lru_cache(maxsize=1024)
def order_in(prose: str, *, whole: bool = False) -> str:
    """The orders in some prose, with the facts that they rest on. It is empty where there are none.

    With `whole`, as for what its author labelled as advice, there is more room for facts, and none needs an order.
    """
    if "] " in prose and len(items := _cut(prose, _BOX)) > 1:
        prose = " ".join(as_sentence(_BOX.sub("", item).strip()) for item in items).strip()
    pieces = _pieces(_PERSONA.sub("", without_asides(prose)), whole)
    orders = [at for at, piece in enumerate(pieces) if piece.role == "order"]
    if not orders and (not whole or _is_an_account(pieces)):
        return ""
    # A suggestion for later stays only in advice that has nothing firmer.
    dropped = ("story",) if whole and not orders else ("story", "passing")
    kept = [at for at, piece in enumerate(pieces) if piece.role not in dropped]
    if not whole:
        # What stands before the last of the story is its scene, and not the rule's, unless it names the subject.
        story_ends = max((at + 1 for at in range(orders[0]) if at not in kept), default=0)
        if _ANNOUNCES_A_LESSON.match(pieces[orders[0]].text):
            story_ends = orders[0]
        kept = _within_room(pieces, [at for at in kept if at >= story_ends], orders, _ROOM)
        is_adrift = leans_back(pieces[kept[0]].text) or sum(len(pieces[at].text) for at in orders) < _TERSE
        if is_adrift and kept[0] and pieces[0].role == "fact":
            kept.insert(0, 0)
    elif orders and len(prose) > _ROOM_FOR_ADVICE:
        # An order may have a verb that we do not know, so only what plainly explains is dropped.
        orders = [at for at in kept if at in orders or at == kept[0] or not _EXPLAINS.match(pieces[at].text)]
        kept = _within_room(pieces, kept, orders, _ROOM_FOR_ADVICE)
    runs = groupby(range(len(pieces)), set(kept).__contains__)
    texts = ["".join(pieces[at].text for at in run).strip() for is_kept, run in runs if is_kept]
    if texts == [prose.strip()] and not (_ANNOUNCES.match(texts[0]) or _has_lone_bold(texts[0])):
        return _capitalised(texts[0])
    if kept and kept[-1] + 1 < len(pieces):
        texts[-1] = texts[-1].rstrip(":")  # what it announced is gone
    order = " ".join(map(as_sentence, texts))
    return _topic(pieces[0].text, order) + order if kept and kept[0] else order


def _is_an_account(pieces: list[_Piece]) -> bool:
    """Whether prose opens with what was done, and never goes on to say when that applies."""
    lessons = (piece for piece in pieces if piece.role == "fact" and CONDITION.match(piece.text))
    return not pieces or (pieces[0].role == "story" and not any(lessons))


def story_in(prose: str) -> list[str]:
    """The sentences and clauses that tell what happened."""
    return [piece.text.strip() for piece in _pieces(without_asides(prose), whole=True) if piece.role == "story"]


def without_asides(prose: str) -> str:
    """The prose less each remark in brackets that belongs to the story, such as a date or "as I did twice"."""
    if "(" not in prose and "（" not in prose:
        return prose
    for aside in reversed(list(_ASIDE.finditer(_CODE.sub(_hidden, prose)))):
        if is_story(aside[0]) or kind_of(aside[0]).is_one_off or says_again(aside[0]):
            prose = prose[: aside.start()] + prose[aside.end() :]
    return prose


def as_sentence(text: str) -> str:
    """A piece of prose that was cut out of more, with a sentence's start and end."""
    text = _LOOSE_END.sub("", _ANNOUNCES.sub("", text))
    if _has_lone_bold(text):
        text = "".join(text.rsplit("**", 1))
    if text and not text.rstrip('*"”').endswith(tuple(".!?:。！？：…")):
        text += full_stop(text)
    return _capitalised(text)


def full_stop(text: str) -> str:
    """The mark that ends a sentence in the text's script."""
    return "。" if any("\u3040" <= character <= "\u9fff" for character in text) else "."


def _has_lone_bold(text: str) -> bool:
    return _CODE.sub("", text).count("**") % 2 == 1


def _capitalised(text: str) -> str:
    """The text with a capital, if its first word is a common one or not English, and so no name or command."""
    words = text.lstrip("*")
    first = words.partition(" ")[0].rstrip(",")
    if not (is_a_verb(first) or _OPENER.fullmatch(first)) or _COMMAND.match(words):
        return text
    return text.removesuffix(words) + words[0].upper() + words[1:]


def _topic(opening: str, order: str) -> str:
    """The label that a lesson opens with, as in "Uploads: ...", if it may be the subject of the order."""
    label = clauses(opening)[0]
    is_a_label = label.rstrip("* ").endswith((":", "：")) and len(label) <= _LONGEST_TOPIC
    is_diary = is_story(label) or kind_of(label).is_status or _ANNOUNCES.match(opening)
    return label if is_a_label and not is_diary and (leans_back(order) or len(label.split()) > 2) else ""


def _pieces(prose: str, whole: bool) -> list[_Piece]:
    """Sentences, with one that goes from a story to an order cut in two."""

    def is_status(text: str) -> bool:
        return not whole and kind_of(text).is_status

    pieces = []
    for sentence in sentences(prose):
        parts = clauses(sentence)
        orders = [at for at, part in enumerate(parts) if _is_order(part, whole)]
        if _ABOUT_THE_LOG.match(sentence) or (_RESULT.search(sentence) and 0 not in orders):
            pieces.append(_Piece(sentence, "story"))
        elif _IDEA.match(sentence) or (not orders and is_status(sentence)):
            pieces.append(_Piece(sentence, "passing"))
        elif not orders:
            pieces.append(_Piece(sentence, "story" if is_story(sentence) else "fact"))
        else:
            told = [at for at, part in enumerate(parts) if at not in orders and (is_story(part) or is_status(part))]
            start = max((at + 1 for at in told if at < orders[0]), default=0)
            end = min((at for at in told if at > orders[-1]), default=len(parts))
            pieces += [_Piece(part, "story") for part in parts[:start]]
            pieces.append(_Piece("".join(parts[start:end]), "order"))
            pieces += [_Piece(part, "story") for part in parts[end:]]
    return pieces


def _is_order(clause: str, whole: bool) -> bool:
    """Whether it gives an order. Unless it was labelled as advice, that has to be for more than one occasion."""
    rest = _ANNOUNCES.sub("", clause)
    kind = kind_of(rest)
    if not kind.orders or (not whole and kind.is_status and not kind.says_when):
        return False
    return (kind.opens_with_order and not _SAME_IN_THE_PAST.match(rest)) or not is_story(rest)


def _within_room(pieces: list[_Piece], kept: list[int], orders: list[int], room: int) -> list[int]:
    """The places of the orders, and of as many of the facts nearest to the first as there is room for."""
    chosen = set(orders)
    if leans_back(pieces[orders[0]].text) and orders[0] - 1 in kept:
        chosen.add(orders[0] - 1)
    room -= sum(len(pieces[at].text) for at in chosen)
    for at in sorted(set(kept) - chosen, key=lambda at: abs(at - orders[0])):
        is_adrift = leans_back(pieces[at].text) and at - 1 not in chosen
        if len(pieces[at].text) <= room and not is_adrift and not chosen.isdisjoint((at - 1, at + 1)):
            chosen.add(at)
            room -= len(pieces[at].text)
    return sorted(chosen)


def _cut(text: str, breaks: re.Pattern[str]) -> list[str]:
    if not breaks.search(text):
        return [text]
    ends = [match.end() for match in breaks.finditer(_ENCLOSED.sub(_hidden, _CODE.sub(_hidden, text)))]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end]


def _hidden(match: re.Match[str]) -> str:
    kept = match[0][-2:] if match[0].endswith(_QUOTE_ENDS) else ""
    return kept.rjust(len(match[0]), _HIDDEN)
