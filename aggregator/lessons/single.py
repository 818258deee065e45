"""Whether a file is a single lesson, as a memory or a solution is, or a collection of them."""

from aggregator import markdown
from aggregator.lessons.dates import find_date
from aggregator.lessons.formats.whole_file import FRONT_MATTER_FIELDS, words_in
from aggregator.lessons.labels import TELLING_ROLES
from aggregator.lessons.log import Log, split_id
from aggregator.lessons.names import front_matter_values, has_log_name, has_log_title, is_in_memory, is_memory, title_of
from aggregator.lessons.outline import outline
from aggregator.lessons.records import is_work_log, notes_in
from aggregator.lessons.sections import Section, section_tree
from aggregator.lessons.shapes import has_parts, is_crowded
from aggregator.lessons.titles import leading_date, word_count

_A_COLLECTION = 3
_LESSON_NAMES = frozenset({"problem type", "symptoms", "symptom", "root cause", "pattern key", "problem"})


def is_one_lesson(log: Log) -> bool:
    """Whether the whole file tells of one thing, and does not collect lessons."""
    values = front_matter_values(log)
    if _describes_a_lesson(values):
        return True
    if not any(map(str.strip, log.lines)):
        return False
    if split_id(log.stem)[0]:
        return True
    if has_log_name(log):
        return False
    top = section_tree(log, ())
    if title_of(log) and len(top.children) == 1:
        top = top.children[0]
    if is_memory(log) and sum(map(_has_its_own_reason, top.walk())) >= _A_COLLECTION:
        return len(outline(log).lessons) < _A_COLLECTION
    if is_memory(log) or "solutions" in log.folders:
        return not _collects_dated_lessons(top)
    if log.stem == "memory" or is_work_log(log, list(top.walk())):
        return False
    if is_in_memory(log) and top.of_kind("paragraph") and not (top.children or top.of_kind("item") or top.repeated_tag):
        return True
    return _tells_of_one_thing(top, values)


def opens_with_one_lesson(log: Log, end: int) -> bool:
    """Whether the lines before a file's first entry are a memory or a solution, to which entries were appended."""
    if not (is_memory(log) or _describes_a_lesson(front_matter_values(log))) or has_log_name(log):
        return False
    if sum(each.start < end and _has_its_own_reason(each) for each in section_tree(log, ()).walk()) >= _A_COLLECTION:
        return False
    blocks = list(markdown.blocks(log.document, 0, end))
    dated = sum(bool(leading_date(markdown.without_marker(log.lines[block.start]).lstrip("# "))) for block in blocks)
    return dated < _A_COLLECTION and any(block.kind in ("paragraph", "item") for block in blocks)


def _describes_a_lesson(values: dict[str, str]) -> bool:
    return values.get("type") in ("feedback", "project") or not _LESSON_NAMES.isdisjoint(values)


def _collects_dated_lessons(top: Section) -> bool:
    dated = sum(bool(leading_date(top.opening(item))) for item in top.of_kind("item"))
    return dated + sum(bool(child.title.date and not child.role) for child in top.children) >= _A_COLLECTION


def _has_its_own_reason(section: Section) -> bool:
    """Whether a heading in a memory stands over a Why or a Rule of its own."""
    roles = {label.role for label in section.labels.values() if not label.in_item}
    return not section.role and not roles.isdisjoint(("cause", "rule"))


def _tells_of_one_thing(top: Section, values: dict[str, str]) -> bool:
    log = top.log
    if not _is_named_for_one_event(log, values) and (is_crowded(top) or notes_in(top, False) or top.repeated_tag):
        return False
    if has_parts(top):
        return any(section.of_kind(kind) for section in top.walk() for kind in ("paragraph", "item", "fence", "quote"))
    if not (top.blocks or top.children) or sum(map(_is_whole_lesson, top.children)) >= 2:
        return False
    if _is_named_for_one_event(log, values):
        return "lessons" not in log.folders or not _is_only_a_list(top)
    return _is_one_account(top)


def _is_whole_lesson(section: Section) -> bool:
    has_labels = any(label.role in TELLING_ROLES for label in section.labels.values())
    return not section.role and bool(section.title.date or has_parts(section) or has_labels)


def _is_named_for_one_event(log: Log, values: dict[str, str]) -> bool:
    if find_date(log.stem):
        return bool(words_in(log.stem))
    return any(FRONT_MATTER_FIELDS.get(name) in ("date", "logged") for name in values) and not has_log_title(log)


def _is_only_a_list(top: Section) -> bool:
    kinds = {block.kind for section in top.walk() for block in section.blocks}
    return "paragraph" not in kinds and not top.labels


def _is_one_account(top: Section) -> bool:
    """Whether the text under a title is prose or one run of labels, and no list of lessons."""
    if not top.text or top.children or top.of_kind("row") or has_log_title(top.log):
        return False
    count = len(outline(top.log).lessons)
    if top.labels:
        return count <= 1
    return count == 0 and word_count(top.text) >= 3 and bool(top.of_kind("paragraph"))
