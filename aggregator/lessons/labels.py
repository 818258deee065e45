"""The labels with which people mark the parts of a lesson, such as Mistake, Cause and Rule."""

import re
from functools import lru_cache
from typing import NamedTuple

from aggregator.lessons.vocabulary import FIELDS, table, words

# Each row is a role. Another language is more words in these rows.
ROLES = table(
    {
        "problem": "problems, mistake, mistakes, what happened, what happens, what went wrong, what broke,"
        " what failed, what i did wrong, issue, issues, symptom, symptoms, vulnerability, bug, failure,"
        " failure mode, gotcha, trap, pitfall, anti-pattern, wrong, bad, incident, summary, description,"
        " observation, observed, finding, what, challenge, 问题, 問題, 现象, 現象, 症状, 症狀, 错误, 錯誤, 摘要,"
        " 事象, 失敗, 문제, 증상, 실수, 현상, problema, erro, errore, sintoma, síntoma, o que deu errado, qué pasó,"
        " qué salió mal, problème, erreur, fehler, проблема, ошибка,"
        " was passiert ist, was ist passiert, 失败模式, 失敗模式",
        "error": "error message, error output, 错误信息",
        "learning": "learnings, lesson, lessons, what i learned, what we learned, insight, insights, discovery,"
        " 教训, 教訓, 经验, 經驗, 学び, 교훈, lección, lição, aprendizado, aprendizaje, leçon, lezione, lektion,"
        " урок, вывод",
        "pattern": "patterns, 模式, パターン, 패턴, patrón, padrão",
        "cause": "causes, root cause, root causes, why, reason, why it happened, why it failed, 原因, 根因,"
        " 根本原因, 원인, causa, causa raíz, causa raiz, ursache, причина",
        "context": "situation, background, scenario, 背景, 场景, 上下文, 状況, 상황, contexto, contexte, kontext,"
        " контекст",
        "rule": "rules, distilled rule, prevention, prevent, preventive rule, prevention rule, preventative rule,"
        " guardrail, guardrails, action, actions, do instead, instead, what to do instead, what to do, how to apply,"
        " how to avoid, how to prevent, next time, going forward, takeaway, takeaways, recommendation, guidance,"
        " guideline, best practice, correct approach, right approach, correct pattern, correct behavior, apply,"
        " suggested action, 规则, 規則, 预防, 預防, 预防措施, 建议, 正确做法, 正確做法, 对策, 対策, ルール,"
        " 再発防止, 규칙, 예방, 방지, regla, regra, regola, règle, regel, prevención, prevenção, ação, acción,"
        " o que fazer, qué hacer, faça em vez disso, правило,"
        " neue regel",
        "fix": "fixes, solution, solutions, resolution, correction, workaround, remedy, mitigation, right, correct,"
        " good, do, suggested fix, 修复, 修復, 解决, 解決, 解决方案, 解決方案, 解决方法, 解決策, 修正, 해결, 수정,"
        " solución, solução, soluzione, correção, corrección, lösung, решение, исправление",
        "other": "why it matters, why this matters, why its a problem, impact, consequence, result, outcome,"
        " evidence, example, examples, scope, confidence, details, note, notes, corollary, related, references,"
        " reference, files, key files, verification, validation, detection, investigation, original prompt,"
        " what would have helped, what worked, what didnt work, when to apply, applies to, rules violated,"
        " rule violated, severity, commit, metadata",
    }
)
FIELD = "field"  # the role of a name such as Date or Pattern-Key
ADVICE_ROLES = ("rule", "fix")
TELLING_ROLES = frozenset({"problem", "error", "learning", "pattern", "cause", "rule", "fix"})

# A lesson's ID is made from the text that the rows above point to, so a new word for advice goes into these patterns.
_NAMES_A_RULE = re.compile(
    r"(?:self )?(?:rule|regeln?|reglas?|règle|regras?|regol[ae]|правил[оа]|zasada|regu[łl]a|kural|quy t[ắa]c)"
    r"(?: \d+| added| of thumb| (?:for|to|für|para|pour|per|на|для|na) .*)?"
    r"|prevent(?:ion|ive|ative)? \w+|(?:future|corrective|recommended) actions?|(?:to |how to )avoid.*|avoid by"
    r"|(?:what (?:to |i )?(?:will |should )?)?do (?:\w+ )?(?:differently|instead|next time)|instead do"
    r"|(?:what )?(?:i )?should have(?: done)?|from now on|in (?:the )?future|instruction|countermeasures?"
    r"|(?:\w+ )?(?:en su lugar|à la place|stattdessen|em vez disso|invece|вместо этого)(?: \w+)?"
    r"|(?:c[oó]mo|comment|come|как) (?:[eé]vit|prev|prév|aplic|избежать|применять)\w*(?: \w+)?"
    r"|à retenir|aktion|действие|(?:下次|今后|今後|以后|次回|再発防止|다음부터)\w{0,4}|改[进進]\w{0,2}"
)
_NAMES_ADVICE = re.compile(
    r"(?:\w+ )?(?:instructions?|advice|suggestions?|recommend\w+|actions?|tips?|principle|practice|policy|convention"
    r"|mitigation|remediation|prevention|rules?|application|fix)(?: items?| pattern| for .*)?"
    r"|(?:correct|right|better|proper|recommended|preferred|safe) \w+|(?:what to|how to) (?!reproduce)\w+.*"
    r"|do this.*|remember|avoid|rozwi[ąa]zanie|wniosek|ma(?:ss|ß)nahme|empfehlung|korrektur|consejo|instrucci[oó]n"
    r"|\w{0,4}(?:做法|措施|行动|行動|方針|方针|対応|対処|修复方案|조치)"
)

# Words that leave a label's meaning as it is, as in "The Problem" and "Prevention Strategies".
_FILLER = re.compile(
    r"^(?:the|my|our|key|new|proposed|general|working|user|\d+) |"
    r" (?:description|statement|guidance|strateg(?:y|ies)|tips|implemented|applied|analysis|learned|learnt"
    r"|made|observed|candidate|going forward|for (?:next time|(?:the )?future|myself|me|self)"
    r"|to (?:follow|prevent(?: it| recurrence)?))$"
)
_NAME = r"[^\W\d_][^*:：`\n.!?。]{0,40}+"
_AT_LINE_START = re.compile(
    r"[\s>]*+(?P<item>(?:[-*+•]|\d{1,3}[.)])\s++)?(?:[^\w\s*`\[(]{1,3}\s?)?"
    rf"(?:(?P<bold>\*\*|__|\*|_)(?:[^\w\s*`\[(]{{1,3}}\s?)?(?P<marked>{_NAME})"
    r"(?:(?P<inside>[:：])(?P=bold)?|(?P=bold)\s?(?P<outside>[:：])|\.(?P=bold)|(?P=bold)(?=\s*$|\s[—–-]\s)(?:\s[—–-])?)"
    rf"|(?P<bare>{_NAME})(?::(?=\s|$)|：))\s*+"
)
_AMID_LINE = re.compile(
    rf"(?<=\s)\*\*(?P<marked>{_NAME})(?:[:：]\*\*|\*\*[:：])\s*+"
    rf"|(?:(?<=[.!?;|—→] )|(?<=[.!?]\*\* )|(?<=[。；]))(?P<bare>{_NAME})(?::\s++|：)"
)
_LONGEST_LINE = 5000
_LONGEST_COMPOUND = 6
_SENTENCE_WORDS = 7


class Label(NamedTuple):
    """A label on a line: its words, its role ("" where it is not known), and the columns that it takes."""

    name: str
    role: str
    start: int
    end: int
    in_item: bool = False  # it follows a list marker


@lru_cache(maxsize=4096)
def role_of(name: str) -> str:
    """The role of a label, a subheading or a column, or "". Of several names, as in "Fix / rule", the first counts."""
    for each in (name, re.split(r"[/&(（,+]| and ", name)[0]):
        spelled = words(each)
        if spelled in FIELDS:
            return FIELD
        if role := ROLES.get(spelled) or ROLES.get(_FILLER.sub("", spelled)):
            return role
    return _role_of_compound(words(name))


def names_advice(name: str) -> bool:
    """Whether a label that has no role, such as Instruction or Better approach, says that advice follows."""
    return names_a_rule(name) or _NAMES_ADVICE.fullmatch(words(name)) is not None


def names_a_rule(name: str) -> bool:
    """Whether such a label, as "Do differently" does, says that the advice is for next time."""
    return _NAMES_A_RULE.fullmatch(words(name.partition("(")[0])) is not None


def _role_of_compound(name: str) -> str:
    """In Chinese and Japanese, a short label such as 預防規則 means what its last word does."""
    if name.isascii() or len(name) > _LONGEST_COMPOUND:
        return ""
    return ROLES.get(re.sub("(?:描述|说明|說明|分析|内容)$", "", name)[-2:], "")


def label_at_start(line: str) -> Label | None:
    """The label that a line opens with: a known name, or any few bold words and a colon."""
    match = _AT_LINE_START.match(line)
    if not match:
        return None
    name = (match["marked"] or match["bare"]).strip()
    role = role_of(name)
    if role == FIELD and _is_sentence(line[match.end() :]):
        role = "other"
    is_bold_name = match["bold"] in ("**", "__") and (match["inside"] or match["outside"]) and len(name.split()) <= 4
    if role or is_bold_name:
        return Label(name.casefold(), role, 0, match.end(), bool(match["item"]))
    return None


def _is_sentence(value: str) -> bool:
    """Whether what follows a field's name is prose, as in "Tags: write each one in lower case, with no spaces"."""
    return value.count(" ") >= _SENTENCE_WORDS and ":" not in value


def labels_amid(line: str, start: int) -> list[Label]:
    """The known labels further on in a line, each in bold or at the start of a sentence, and outside inline code."""
    if ":" not in line and "：" not in line:
        return []
    labels = []
    for match in _AMID_LINE.finditer(line, start, _LONGEST_LINE):
        name = match["marked"] or match["bare"]
        if role_of(name) in TELLING_ROLES and line.count("`", 0, match.start()) % 2 == 0:
            labels.append(Label(name.casefold(), role_of(name), match.start(), match.end()))
    return labels


def bare_labels(line: str) -> list[Label]:
    """Any few words and a colon that open a line or a sentence of it outside inline code, whether known or not."""
    first = _AT_LINE_START.match(line)
    matches = [*filter(None, [first]), *_AMID_LINE.finditer(line, first.end() if first else 0, _LONGEST_LINE)]
    outside = (match for match in matches if line.count("`", 0, match.start()) % 2 == 0)
    return [Label(match["marked"] or match["bare"], "", match.start(), match.end()) for match in outside]


def heading_label(text: str) -> tuple[str, str]:
    """The role of a subheading such as "Problem" or "Fix: pin it", or "", and the text after its colon."""
    name, _, rest = text.replace("：", ":").partition(":")
    role = role_of(name[:60])
    return (role, rest.strip(" *")) if role else ("", "")
