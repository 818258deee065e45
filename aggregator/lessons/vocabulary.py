"""The names and words that logs use. Another language is more words in these rows."""

import re

STANDARD_FILES = {"learnings.md": "LRN", "errors.md": "ERR", "feature_requests.md": "FEAT", "heals.md": "HEAL"}
EMPTY_VALUES = frozenset({"", "none", "n/a", "unknown", "tbd", "-", "–", "—", "无"})
CATEGORIES = frozenset({"correction", "insight", "knowledge_gap", "knowledge gap", "best_practice", "best practice"})

_SEPARATORS = re.compile(r"[\W_]+")


def words(text: str) -> str:
    """Lower-case words with one space between them: the form in which names and values are looked up."""
    return _SEPARATORS.sub(" ", text.casefold().replace("'", "").replace("’", "")).strip()


def table(rows: dict[str, str]) -> dict[str, str]:
    """Map each row's own name, and each of its comma-separated spellings, to that name."""
    return {words(word): name for name, others in rows.items() for word in (name, *others.split(",")) if word}


FIELDS = table(
    {
        "logged": "记录时间, 记录日期",
        "date": "日期, 时间",
        "priority": "优先级",
        "status": "状态",
        "area": "领域, 区域",
        "pattern-key": "pattern keys, patternkey, 模式键",
        "recurrence-count": "复发次数, 重复次数, 出现次数",
        "first-seen": "首次出现",
        "last-seen": "最近出现, 最后出现",
        "first-seen / last-seen": "",
        "resolved": "解决时间, 解决日期",
        "task-id": "task ids, 任务ID, 任务 ID",
        "session-id": "session ids, 会话ID, 会话 ID",
        "occurrence-id": "",
        "source-ref": "",
        "copied-from": "",
        "related-files": "related file, 相关文件",
        "tags": "标签",
        "see-also": "参见, 另见",
        "source": "来源",
        "category": "类别, 分类",
        "gap-type": "",
        "trigger": "触发条件",
        "active-context": "",
        "promoted-to": "",
        "promotion-target": "",
        "promoted": "",
        "promoted-date": "promoted on, promoted at",
        "last-validated": "",
        "disposition": "",
        "reproducible": "可复现",
    }
)

# A section opens at a subheading, or at a field of the same name.
SECTIONS = table(
    {
        "summary": "摘要, 概要, 总结",
        "requested-capability": "请求的功能, 需求",
        "failure": "",
        "symptom": "现象, 症状",
        "error": "错误, 错误信息",
        "suggested-action": "suggested actions, 建议操作, 建议行动, 建议",
        "suggested-fix": "建议修复, 修复建议",
        "suggested-implementation": "建议实现",
        "distilled-rule": "",
        "fix": "verified fix, solution, 修复, 解决方案, 解决方法",
        "prevention": "lesson, lesson learned, rule, 教训, 预防, 规则",
        "metadata": "元数据",
        "resolution": "解决, 解决情况, 解决记录",
        "handoff": "",
        "context-maintenance": "",
    }
)

# Where an entry of each kind keeps its text. The other kinds' sections serve where its own is missing.
SUMMARY_SECTION = {"FEAT": "requested-capability", "HEAL": "failure"}
SUMMARY_SECTIONS = ("summary", "requested-capability", "failure", "symptom")
ADVICE_SECTION = {"ERR": "suggested-fix", "FEAT": "suggested-implementation", "HEAL": "fix"}
ADVICE_SECTIONS = ("suggested-action", "suggested-fix", "suggested-implementation", "prevention", "fix")

STATUSES = table(
    {
        "promoted": "",
        "promoted_to_skill": "",
        "resolved": "fixed, done, closed, implemented, 已解决, 已修复, 已完成, 完成",
        "wont_fix": "wontfix, dismissed, rejected",
        "superseded": "",
        "obsolete": "deprecated, archived, outdated, withdrawn, retracted, superceded, no longer, 已废弃, 已过时",
        "pending": "待处理",
        "in_progress": "",
        "open": "",
        "reopened": "re-opened",
        "new": "",
        "active": "",
        "promotion_ready": "",
        "verified": "",
        "pending-verify": "",
        "abandoned": "",
    }
)
CLOSING_STATUSES = frozenset({"promoted", "promoted_to_skill", "resolved", "wont_fix", "superseded"})
DISPOSITIONS = table({"retire": "retired", "retain": "retained"})
PRIORITIES = table({"critical": "紧急", "high": "高", "medium": "中", "low": "低"})


def leading(rows: dict[str, str], value: str) -> str | None:
    """The row for the longest spelling that the value starts with, past any emoji or struck-out word."""
    text = words(re.sub(r"~~[^~]*~~|^:\w+:", "", value[:200]))
    for spelling in sorted(rows, key=len, reverse=True):
        if text.startswith(spelling):
            following = text[len(spelling) : len(spelling) + 1]
            if not (spelling.isascii() and following.isascii() and following.isalnum()):
                return rows[spelling]
    return None
