"""What a heading or a label says of the text under it: that it is lessons, or which other kind of text."""

import re
from functools import lru_cache

from aggregator.lessons.log import Reason
from aggregator.lessons.vocabulary import words

_LESSONS = re.compile(
    r"(?:\w+ ){0,3}(?:lessons|learnings|takeaways|gotchas|pitfalls|mistakes|insights|corrections|patterns|surprises"
    r"|discoveries|traps|quirks|inefficiencies|(?:common|recurring|review) (?:findings|issues|problems|bugs))"
    r"(?: (?:learn(?:ed|t)|discovered|encountered|established|found|made|observed|(?:for|from|to|and|this|that) .*))?"
    r"|what (?:(?:i|we|was) learn(?:ed|t)|went (?:wrong|badly|poorly)|was (?:inefficient|hard|difficult)"
    r"|did ?n[o]?t (?:work|go).*|could (?:be|have|go) .*|to (?:improve|change|avoid|do differently).*)"
    r"|do not repeat|(?:useful|important) context|(?:notes|tips) for (?:future|next|the next) \w+"
    r"|(?:lecciones|li[cç][oõ]es)(?: aprendidas)?|aprendiza(?:do|je)s.*|le[cç]ons(?: apprises)?|erkenntnisse"
    r"|\w{0,4}(?:经验教训|經驗教訓|教训|教訓|踩坑|学び|교훈)\w{0,4}"
)
_OTHER_TEXT = {
    Reason.ABOUT: re.compile(
        r"(?:(?:new|blank|example|entry|lessons?|learnings?|mistake|log|file|record|error|feature) ){0,2}"
        r"(?:template|format)(?: (?:for|per|of|to) .*)?|templates|(?:\w+ ){0,2}(?:legend|definitions)"
        r"|how this \w+ works|usage(?: tips| notes)?|purpose|about(?: this \w+)?|instructions|references|see also"
        r"|how to (?:use|add|log|write|update|maintain|read)"
        r"(?: th\w+.*| an? (?:new )?(?:lesson|entry)| lessons| entries)?"
        r"|curation rules|regras de curadoria|reglas de curaci[oó]n|skill extraction fields|when to log|core signs"
        r"|(?:severity|priority|status|category) (?:levels|values|types)|statuses|priorities|categories"
        r"|模板|(?:记录|条目)?(?:格式|方式)|使用说明|テンプレート|フォーマット"
    ),
    Reason.INDEX: re.compile(r"(?:table of )?contents|(?:\w+ )?index of .*|index|toc|目录|索引"),
    Reason.TO_DO: re.compile(r"to ?dos?|next (?:steps|up)|open questions|backlog"),
    Reason.WORK: re.compile(
        r"what (?:was|i|we) (?:built|did|done|implemented|changed|shipped|verified|delivered|added)|what shipped"
        r"|(?:key )?files? (?:changed|modified|created|touched|added|updated|implemented)(?: .*)?"
        r"|(?:changed|modified|new) files|changes made|change ?log|cost observations|accomplishments|deliverables"
        r"|(?:work|tasks) (?:done|completed)|completed (?:work|tasks|stories)|acceptance criteria(?: met)?"
        r"|implementation summary|verification run|test results|(?:修改|变更|改动)的?文件|完成内容"
    ),
    Reason.PREFERENCES: re.compile(
        r"(?:\w+ )?(?:prefer[eê]nc\w+|directives|diretivas|decisions? log|decisions(?: made)?|domain notes)"
        r"(?: (?:and|do|de|del) .*)?|notas d.*|用户偏好|决策记录"
    ),
}
# These may as well be topics of lessons, so the text under them has to bear them out.
_LIKELY_OTHER_TEXT = {
    Reason.WORK: re.compile(
        r"(?:\w+ )?(?:shipped|done|completed|implemented|delivered|changes|files|commits|status|progress|summary)"
        r"|(?:shipped|completed|implemented|new) \w+|features(?: \w+)?|stat(?:istic)?s|metrics"
    ),
    Reason.LEDGER: re.compile(r"(?:\w+ )?(?:tickets|prs|pull requests|stories)(?: \w+ed)?|processed(?: \w+)?|reviewed"),
    Reason.TO_DO: re.compile(r"future (?:\w+ments|work|ideas|features)|roadmap|ideas"),
    Reason.INDEX: re.compile(r"(?:\w+ )?(?:resources|links)|quick reference|further reading"),
    Reason.PREFERENCES: re.compile(r"(?:tech(?:nology)? )?stack|project (?:overview|structure|info\w*)"),
}
_WITHDRAWN = re.compile(
    r"(?:superseded|obsolete|deprecated|outdated|withdrawn|no longer (?:valid|true|relevant|applies|applicable))"
    r"(?: (?:lessons|learnings|entries|rules|advice))?"
)
_ONE_LESSON = re.compile(
    r"(?:(?:key|new) )?(?:lesson|learning|learn|gotcha|pitfall|insight|takeaway|pattern|til|sign|guardrail)"
    r"(?: (?:learn(?:ed|t)|discovered|encountered|for .*))?"
)
_TAG = re.compile(
    r"\[(?P<bracketed>[^\W\d][\w ]{1,20}+)(?::[^\]]{0,40}+)?\](?![(\[]):?\s*+"
    r"|(?:[^\w\s*`\[(]{1,3}\s?)?(?P<bold>\*\*|__)?(?P<name>[^\W\d][\w /-]{1,40}?)"
    r"(?:\s?[:：](?(bold)(?P=bold))|(?(bold)(?P=bold))(?:\s?[:：]|\s[—–-]))(?:\s++|$|(?<=：)|(?<=：\*\*))"
)
_AFTER_A_TAG = re.compile(r"[:：—–]| -")
_ORDER = re.compile(
    r"\W*(?:always|never|do|don['’]?t|avoid|use|run|check|prefer|keep|verify|make|ensure|follow|add|pass|call|when|if"
    r"|before|after)\s+(?!not repeat$)\S",
    re.IGNORECASE,
)
_REPORT_OF_WORK = re.compile(
    r"(?:✅ ?|\[x\] )?(?:Added|Implemented|Created|Updated|Built|Shipped|Verified|Completed|Refactored) [^:]"
)
# With one of these words, a sentence about the work also draws a lesson from it.
_WARNS = re.compile(
    r"\b(?:always|never|must|should|need\w*|don.?t|not|instead|because|since|so|but|without|before|after|only|when|if"
    r"|fail\w*|br[eo]a?k\w*|wrong\w*|forgot|miss\w*|caus\w+|avoid|prevent|bug|error|crash\w*)\b",
    re.IGNORECASE,
)
_DRAWS_A_LESSON = re.compile(rf"{_WARNS.pattern}|[→—;]|->|\. \w", re.IGNORECASE)
_REPORT_OF_CHECKS = re.compile(
    r"\W*(?:all |total:? )?(?:[\d/]+ (?:\w+ ){0,2})?(?:tests?|typecheck|lint|build|checks)(?:(?:,| and| \+)? \w+){0,3}?"
    r" (?:pass(?:es|ed|ing)?|(?:are |is )?green)(?: after \w+(?: \w+)?| with no [\w ]{1,20}| cleanly| now)?"
    r"(?: \([^()]*\))?\W*$",
    re.IGNORECASE,
)
_LONGEST_NAME = 80


def _name(text: str) -> str:
    return words(text[:_LONGEST_NAME].partition("(")[0]).lstrip("0123456789 ")


@lru_cache(maxsize=1024)
def names_lessons(text: str) -> bool:
    """Whether a heading or a label stands over several lessons, as "Key Lessons" and "Gotchas encountered" do."""
    name = _name(text)
    return _LESSONS.fullmatch(name) is not None and not opens_an_order(name)


def opens_an_order(text: str) -> bool:
    """Whether a text starts as advice does, and a topic or a story does not."""
    return _ORDER.match(text) is not None


@lru_cache(maxsize=1024)
def other_text(text: str) -> Reason | None:
    """The kind of text under a heading or a label such as "Files changed" or "How to use", which is no lesson."""
    name = _name(text)
    return next((reason for reason, names in _OTHER_TEXT.items() if names.fullmatch(name)), None)


def likely_other_text(heading: str, items: list[str]) -> Reason | None:
    """The kind of text under a heading such as "Files" or "Done", unless its items draw lessons."""
    name = _name(heading)
    reason = next((reason for reason, names in _LIKELY_OTHER_TEXT.items() if names.fullmatch(name)), None)
    if not (reason and items):
        return None
    has_orders = reason is not Reason.TO_DO and any(map(opens_an_order, items))
    return None if has_orders or any(_WARNS.search(item, 0, 1000) for item in items) else reason


def reports_work(text: str) -> bool:
    """Whether a sentence only says what was built, as "Added the basket page" does."""
    return _REPORT_OF_WORK.match(text) is not None and not _DRAWS_A_LESSON.search(text, 0, 2000)


def reports_checks(text: str) -> bool:
    """Whether a line only says that the tests or the like passed."""
    return _REPORT_OF_CHECKS.match(text, 0, 200) is not None and not re.search(
        r"\b(?:must|should|can|may|only)\b", text
    )


def names_a_roll_up(text: str) -> bool:
    """Whether a heading in a log of work stands over lessons that were gathered from its records."""
    return _name(text).startswith(("codebase patterns", "consolidated", "top lessons", "cross milestone"))


def names_withdrawn_lessons(text: str) -> bool:
    """Whether a heading stands over lessons that no longer hold."""
    return _WITHDRAWN.fullmatch(_name(text)) is not None


def split_tag(text: str) -> tuple[str, str]:
    """The name that a text opens with, as in `[LEARN:db] …`, `**Gotchas:** …` or `Lesson — …`, or "", and the rest."""
    match = _TAG.match(text) if text[:1] == "[" or _AFTER_A_TAG.search(text, 0, 55) else None
    return (
        (words(match["bracketed"] or match["name"]).rstrip("0123456789 "), text[match.end() :]) if match else ("", text)
    )


def tags_a_lesson(tag: str) -> bool:
    """Whether a tag says that a lesson follows."""
    return bool(tag) and (names_lessons(tag) or _ONE_LESSON.fullmatch(tag) is not None)


def is_lesson_tag(tag: str) -> bool:
    """Whether a tag says nothing but that a lesson follows. Words such as "Test gotchas" say more."""
    opening = tag.removeprefix("key ").partition(" ")[0]
    return tags_a_lesson(tag) and (tags_a_lesson(opening) or tag == "useful context")


def without_lesson_tag(text: str) -> str:
    tag, rest = split_tag(text)
    return rest if rest and is_lesson_tag(tag) else text
