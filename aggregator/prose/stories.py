"""What a lesson's prose tells, as opposed to what it orders: that something happened, did harm, or was taken back."""

import re

from aggregator.prose.words import word_set

# Verbs that make a story wherever they stand.
_ONLY_PAST = word_set("was were wasn't weren't didn't couldn't had got broke chose forgot threw took yesterday")
_IRREGULAR = word_set("""
    began built came caught cost did found gave hung kept led left lost made ran re-ran rebuilt rewrote said saw sent
    spent thought told went wrote
""")
# These end like a past tense, and mostly describe a thing.
_NOT_PAST = word_set("""
    advanced allowed based cached called deprecated derived detailed disabled embed expected generated limited named
    nested preferred recommended related required shared supported typed unused
""")
_MISHAPS = word_set("failed crashed caused returned hung happened resulted led timed turned")
_DOERS = word_set("i we user owner agent reviewer claude it this that which they ci test tests build run")
_BEFORE_A_PARTICIPLE = word_set("is are be been has have")
_BEFORE_AN_OBJECT = word_set("the a an any all every its only it them")
_AFTER_A_MISHAP = word_set("with on in because at to when out from twice empty") | {""}
_PRESENT = word_set("is are must should need needs can will")
_FINITE = _ONLY_PAST | _IRREGULAR | _PRESENT | _BEFORE_A_PARTICIPLE
_ACTIVITY = re.compile(r"[a-z]{2}ing\b[^,;]* (?:during|while) ")
_PRESENT_WITH_OBJECT = re.compile(r"[a-z][^\Wsu]s (?:the|an?|all|every|each|no)\b")
_FILLERS = word_set("also then just again")
_WORD = re.compile(r"[a-z][a-z-]*(?:'t)?")
_OCCASION = re.compile(
    r"(?:did not|should have [a-z]+ed|(?:second|third|fourth|last|this) time|per user request|bitten again)\b"
    r"|\b(?:second|third|fourth) (?:milestone|sprint)|\bthe same lesson as|\blessons? #\d"
    r"|\b(?:i|already) [a-z]+[^e]ed\b|\b(?:(?:i|we) hit|oops|sorry|my (?:mistake|bad|fault))\b"
    r"|导致了|失败了|已修复|本次|这次|再次|[しっいれ]た[。、]"
)
_HEADS_A_STORY = re.compile(r"\W*(?:\d{4}-\d\d-\d\d|(?:mistake|what happened|what went wrong|incident|symptom)\W*:)")
# Code, a quotation, and a condition such as "if it failed", tell nothing themselves.
_CITED = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”')
_CONDITION = re.compile(r" (?:if|when|whenever|unless|once|after|before|until|whether) [^,]*")
_PHRASE = re.compile(r"^ *\(.*\)$|:[* ]*$")  # an aside or a label, which may open as "locked rows" does
HARM = re.compile(
    r"\b(?:fail(?![- ](?:closed|safe|fast))|br(?:eak|oke)|crash|leak|slow|caus(?:e[sd]|ing)|vulnerab|inject|bypass"
    r"|drift|wrong|miss(?:ed|ing)|stale|los[et]s?\b|corrupt|invalid\b|incorrect|unnecessar|redundant|violat|reject"
    r"|hang|hung|forg[eo]t|confus|silent|un(?:safe|sanit|valid|able|available)|insecure|overhead|bottleneck|timed out"
    r"|lack|problem|bugs?\b|mistak|gotcha|mismatch|inconsisten|throws?\b|expensive|errors\b|deprecated|insufficient"
    r"|regress|flak|complain|flags\b|warn|block(?:ed|s the)|issues|debt|too \w|risk|spoof|exploit|wast|defeat)"
    r"|[a-z]error\b|失败|错误|导致|无法|报错|不存在|エラー|失敗"
)
_LACK = re.compile(r"\b(?:not|no|never|cannot|without|instead of|error|prevents)\b|n['’]t\b")
_AGAIN = re.compile(
    r"\b(?:again|still|twice|recurr\w+|(?:second|third|fourth|\d\w\w) time|same (?:mistake|bug|trap))\b"
    r"|\brepeated (?:a|the) |再次|又"
)
_DECISION = r"(?:decision|policy|rule|advice|lesson|guidance|approach|convention|instruction|preference)s?"
_EARLIER = rf"(?:earlier|previous|old|above) (?:\w+ )?(?:{_DECISION}|note|entry)"
_UNDONE = r"(?:reversed|overturned|rescinded|withdrawn|retracted|no longer (?:applies|holds|stands|true|valid))"
_REVERSAL = re.compile(
    rf"\b(?:{_DECISION}(?: [\w-]+){{0,3}}?|(?:this|above) (?:is|was|has been)) {_UNDONE}\b"
    rf"|\b(?:revers(?:ed|es|ing)|overturned|rescinded|supersedes|retract(?:ed|s))(?: [\w'-]+){{0,5}} {_DECISION}\b"
    rf"|\b{_EARLIER}(?: [\w-]+){{0,4}} (?:is|was) (?:wrong|obsolete|outdated)"
    rf"|\b(?:ignore|disregard|contrary to|replaces|overrides) (?:the|my|our) {_EARLIER}"
    r"|\bnow (?:has|have|ships|supports|works)\b[^.]{0,60}\bno (?:longer )?need"
    r"|\bchanged (?:his|her|their|our|my) minds?\b|(?:^|[(\[])revers(?:al|ed)[:)\]]|推翻|作废"
)
# Every reversal has one of these, and they are far quicker to look for.
_HINTS_OF_A_REVERSAL = (
    "revers", "overturned", "rescinded", "withdrawn", "retract", "no longer", "supersedes", "earlier", "previous",
    "old ", "above", " mind", "no need", "推翻", "作废",
)  # fmt: skip
_READ = 600  # characters


def is_story(text: str) -> bool:
    """Whether the text tells of something that happened."""
    text = _CONDITION.sub("", " " + _CITED.sub("x", text[:_READ].lower().replace("’", "'")))
    words = [word for word in _WORD.findall(text) if word not in _FILLERS and word[-2:] != "ly"]
    if not _ONLY_PAST.isdisjoint(words) or _HEADS_A_STORY.match(text) or _OCCASION.search(text):
        return True
    for at, word in enumerate(words):
        if word in _IRREGULAR or (word[-2:] == "ed" and len(word) > 3 and word[-3] != "e" and word not in _NOT_PAST):
            before = words[at - 1] if at else ""
            after, then = [*words[at + 1 : at + 3], "", ""][:2]
            is_adjective = after not in _AFTER_A_MISHAP and word not in _MISHAPS and _PHRASE.search(text)
            # "Cached values are stale" and "Time-boxed work" open with no deed.
            opens = not (before or is_adjective or then in _PRESENT or "-" in word[3:])
            is_object = after in _BEFORE_AN_OBJECT or (after == "x" and _PRESENT.isdisjoint(words))
            has_an_object = is_object and before not in _BEFORE_A_PARTICIPLE
            if opens or has_an_object or before in _DOERS or (word in _MISHAPS and after in _AFTER_A_MISHAP):
                return True
    return False


def names_an_activity(text: str) -> bool:
    """Whether the text is a label with no verb of its own, as "Loading the app during a deploy" is."""
    text = _CITED.sub("x", text.lower())
    words = _WORD.findall(text)
    has_a_verb = any(word in _FINITE or (word[-2:] == "ed" and "-" not in word) for word in words)
    return bool(_ACTIVITY.search(text)) and not (has_a_verb or _PRESENT_WITH_OBJECT.search(text))


def tells_of_harm(text: str) -> bool:
    """Whether the text says that something goes wrong, or went wrong."""
    text = text.lower()
    return bool(HARM.search(text) or _LACK.search(text))


def says_again(text: str) -> bool:
    """Whether the text has a word by which authors mark a recurrence, such as "again" or "still"."""
    return bool(_AGAIN.search(text.lower()))


def reverses(text: str) -> bool:
    """Whether the text says that an earlier decision or lesson no longer holds."""
    text = text.lower()
    return any(map(text.__contains__, _HINTS_OF_A_REVERSAL)) and bool(_REVERSAL.search(text))
