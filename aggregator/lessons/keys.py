"""The keys in the value of a Pattern-Key field, without the remarks that people put beside them."""

import re

from aggregator.lessons import values

_KEY = r"[^\W_]++(?:[._/:-][^\W_]++)++"
_LIKE_A_KEY = re.compile(_KEY)
_WRAPPED = re.compile(rf"\s*+[(<{{_]++({_KEY})[)>}}_]++\s*$")
_QUOTED = re.compile(r"(`|\*\*|__|[\"'“])(?P<key>\S.{0,300}?)(?:\1|”)(?:\s|$)")
_BETWEEN_KEYS = re.compile(rf"[,，、;；]|(?<=\w) (?:/|and|&|\+) (?={_KEY}(?:[\s,]|$))")
_BEFORE_A_REMARK = re.compile(r"\s(?:[—–←(\[|]|--?\s|#\s|//|<-|[^\w\s]{1,2}$)|—|<br|(?<=[\w`]):\s|[.!?…]++(?:\s|$)")
_OPENS_A_REMARK = re.compile(
    r"(?:same|again|seen?|as|like|from|new|was|cf|also|recurr\w+|repeat\w*|for|via|per)(?:\s|$)", re.IGNORECASE
)
_DOTTED_AND_MORE = re.compile(r"\w++\.[\w.-]++ \S")
# A comma has always ended a key, and `~` marks one that was masked.
_MAY_HOLD_A_REMARK = re.compile(r"(?=.*(?:[ —→]|\.$))\w[^,~]*+")


def read_keys(value: str) -> tuple[str, ...]:
    """The keys that a value lists today. Keys with bars between them are a template's legend, and none."""
    if _LIKE_A_KEY.fullmatch(value):
        return tuple(filter(None, values.items(value)))
    if wrapped := _WRAPPED.match(value):
        return (values.name(wrapped[1]),)
    value = values.without_remarks(values.steps(value)[0])
    first, bar, rest = value.partition("|")
    if bar and not (_LIKE_A_KEY.fullmatch(first.strip()) and _OPENS_A_REMARK.match(rest.strip())):
        return ()
    found: list[str] = []
    for item in map(str.strip, _BETWEEN_KEYS.split(value)):
        key = _key_in(item)
        if found and _LIKE_A_KEY.fullmatch(found[0]) and (" " in key or _OPENS_A_REMARK.match(key)):
            break
        found += filter(None, values.items(key))
        if _BEFORE_A_REMARK.search(item):
            break
    return tuple(found)


def recorded_key(key: str) -> str:
    """A key that was recorded with its remark, as the entries that had it are read now."""
    found = read_keys(key) if _MAY_HOLD_A_REMARK.fullmatch(key) else ()
    return found[0] if found and found[0][0].isalnum() else key


def may_have_a_remark(key: str) -> bool:
    """Whether a key such as `db.migrate every week` could be a shorter one, with a remark."""
    return _DOTTED_AND_MORE.match(key) is not None


def _key_in(item: str) -> str:
    if quoted := _QUOTED.match(item):
        return quoted["key"]
    key = _BEFORE_A_REMARK.split(item, maxsplit=1)[0].strip()
    first, _, rest = key.partition(" ")
    return first if _LIKE_A_KEY.fullmatch(first) and _OPENS_A_REMARK.match(rest) else key
