"""Where the entries with an ID, and a standard file's dated ones, start and end."""

import re
from collections.abc import Iterator

from aggregator import markdown
from aggregator.lessons import vocabulary
from aggregator.lessons.advice import gives_an_order
from aggregator.lessons.dates import find_date
from aggregator.lessons.field_lines import fields_on_line, is_label
from aggregator.lessons.fields import read_body
from aggregator.lessons.formats import ENTRIES
from aggregator.lessons.formats.entries import UPKEEP_SECTIONS, section_of
from aggregator.lessons.items import is_appended_lesson, is_follow_up
from aggregator.lessons.labels import TELLING_ROLES, label_at_start, role_of
from aggregator.lessons.log import Lesson, Log, split_id
from aggregator.lessons.titles import leading_date, read_title, without_leading_date, word_count
from aggregator.lessons.topics import without_lesson_tag
from aggregator.markdown import Heading
from aggregator.prose.advice import kind_of

_LAST_SECTIONS = frozenset({*UPKEEP_SECTIONS, *vocabulary.ADVICE_SECTIONS, *vocabulary.SUMMARY_SECTIONS})
_DIARIES = ("resolution", "handoff", "context-maintenance")  # their dated bullets say what became of the entry
_MAY_START_A_LESSON = re.compile(r"(?:[-*+] )?[\W_]*+(?:\w{3,9} )?\d|\[[A-Z]|[-*+] .*\d\)\.?$")
# How many headings of no known name may stand between two sections of one entry.
_MOST_STRAY_HEADINGS = 20
_UPDATE = re.compile(
    r"^\W*(?:\w+ )?(?:updated?|recurr\w+|occurrence|follow.?up|addendum|resol\w+|again|progress|verifi\w+|notes?)\b"
    r"|更新|复发|复现|补充|再次",
    re.IGNORECASE,
)


def find_entries(log: Log) -> Iterator[Lesson]:
    """The log's headings with an ID and, in a standard file, those with a date."""
    return _Splitter(log).run()


def is_firm(lesson: Lesson) -> bool:
    """Whether it is surely one entry: it has an ID, a Summary, or a field of its own that is kept up."""
    if split_id(lesson.log.lines[lesson.start].lstrip("# \t"))[0]:
        return True
    heading, *inside = lesson.log.headings_in(lesson.start, lesson.end)
    own = read_body(lesson.log.document, heading.end, inside[0].at if inside else lesson.end, [])
    has_sections = not {"summary", "metadata"}.isdisjoint(map(section_of, inside))
    return has_sections or any(len(own.fields.get(name, ())) == 1 for name in ("pattern-key", "status", "logged"))


def _starts_other_text(line: str, *, after_rule: bool) -> bool:
    """Whether a line below an entry's last section starts a lesson. With no rule above it, only a plain bullet does."""
    if line[0].isspace() or fields_on_line(line):
        return False
    if not markdown.LIST_MARKER.match(line):
        is_table = line[0] == "|" and not TELLING_ROLES.isdisjoint(role_of(cell[:60]) for cell in markdown.cells(line))
        return after_rule and (is_table or word_count(markdown.bold_lead(line)[0]) > 2)
    text = markdown.without_marker(line)
    return after_rule or (not is_label(line) and not leading_date(text) and word_count(text) > 4)


def _draw_lessons(lines: list[str]) -> bool:
    """Whether some lines mostly say what to do, and not what became of the entry above them."""
    texts = [without_lesson_tag(without_leading_date(markdown.without_marker(line))) for line in lines]
    return bool(texts) and sum(kind_of(text).orders and not is_follow_up(text) for text in texts) * 2 >= len(texts)


class _Splitter:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.headings = log.headings.copy()
        if log.document.has_underlined:
            self.headings = [heading for heading in log.headings if not heading.underlined]
        self.count = len(self.headings)
        self.headings.append(Heading(len(log.lines), len(log.lines) + 1, 0, ""))

    def run(self) -> Iterator[Lesson]:
        index = 0
        while index < self.count:
            if self._starts_entry(index):
                after = self._end(index)
                yield Lesson(self.log, ENTRIES, self.headings[index].at, self._last_line(after))
                index = after
            else:
                index += 1

    def _starts_entry(self, index: int) -> bool:
        heading = self.headings[index]
        if self.log.starts_entry(heading):
            return True
        return bool(self.log.kind) and heading.level == 2 and self._has_date_field(index)

    def _has_date_field(self, index: int) -> bool:
        heading = self.headings[index]
        after = index + 1
        while self.headings[after].level > heading.level and not self.log.starts_entry(self.headings[after]):
            after += 1
        fields = read_body(self.log.document, heading.end, self.headings[after].at, []).chosen()
        return any(find_date(fields[name][0].value[:200]) for name in ("logged", "date") if name in fields)

    def _end(self, index: int) -> int:
        """The index of the first heading after the entry."""
        level = self.headings[index].level
        sections: set[str] = set()
        noted = after = index + 1
        while after < self.count:
            heading = self.headings[after]
            if heading.level > level and section_of(heading):
                after += 1
                continue
            if split_id(heading.text)[0] or (heading.level > level and self._is_another_lesson(after, level)):
                break
            if heading.level <= level:
                sections.update(map(section_of, self.headings[noted:after]))
                noted = after
                if not self._belongs_to_entry(after, level, sections):
                    break
            after += 1
        return after

    def _is_another_lesson(self, index: int, level: int) -> bool:
        """Whether a subheading is a lesson that was appended at the wrong level, and no update of the entry."""
        heading = self.headings[index]
        title = read_title(heading.text)
        is_an_order = word_count(title.words) > 4 and gives_an_order(title.words)
        if _UPDATE.search(title.words) and not is_an_order:
            return False
        lines = [line for line in self.log.lines[heading.end : self.headings[index + 1].at][:20] if line.strip()]
        labels = {label.role for label in map(label_at_start, lines) if label} & TELLING_ROLES
        is_apart = self._follows_rule(heading) or section_of(self.headings[index - 1]) == "metadata"
        is_whole = labels >= {"problem", "rule"}
        if not title.words:
            return bool(title.date) and (is_whole or _draw_lessons(lines))
        if title.date:
            is_titled = is_an_order or (heading.level == level + 1 and word_count(title.words) > 4)
            return is_apart or is_titled or len(labels) > 1
        return (is_whole or (is_apart and len(labels) > 1)) and word_count(title.words) > 1

    def _last_line(self, after: int) -> int:
        """Where an entry ends, given the heading after it: what was appended below its end is not its."""
        last, end = self.headings[after - 1], self.headings[after].at
        section = section_of(last)
        is_at_its_end = section in _LAST_SECTIONS or bool(split_id(last.text)[0])
        if not (is_at_its_end or last.level > 2):
            return end
        lines = self.log.lines
        is_apart = False
        may_keep_a_diary = section in _DIARIES or not is_at_its_end
        for at in range(last.end + 1, end):
            line = lines[at]
            if not line or at in self.log.document.fenced:
                continue
            if line == "---" or (line[:3] in ("---", "***", "___") and markdown.is_rule(line)):
                is_apart = is_at_its_end
            elif _MAY_START_A_LESSON.match(line) and is_appended_lesson(lines, at):
                if not may_keep_a_diary or _draw_lessons([each for each in lines[at:end][:6] if each.strip()]):
                    return at
            elif is_apart or (section == "metadata" and not lines[at - 1].strip()):
                if _starts_other_text(line, after_rule=is_apart):
                    return at
                is_apart = is_apart and line.isspace()
        return end

    def _belongs_to_entry(self, index: int, level: int, sections: set[str]) -> bool:
        """Whether a heading at or above the entry's level is one of its sections, or a line of unfenced output."""
        heading = self.headings[index]
        if self.log.starts_entry(heading) or self._follows_rule(heading):
            return False
        if section := section_of(heading):
            return heading.level == level and section not in sections
        if not sections or self._starts_entry(index):
            return False
        if heading.level == 1 < level and self._stands_amid_text(heading):
            return True
        return self._sections_go_on(index, sections)

    def _follows_rule(self, heading: Heading) -> bool:
        at = heading.at - 1
        while at > 0 and not self.log.lines[at].strip():
            at -= 1
        return markdown.is_rule(self.log.lines[at])

    def _stands_amid_text(self, heading: Heading) -> bool:
        return bool(self.log.lines[heading.at - 1].strip()) or heading.text[:1].islower()

    def _sections_go_on(self, index: int, sections: set[str]) -> bool:
        """Whether the next known section, before any other entry, is one that this entry still lacks."""
        for heading in self.headings[index + 1 : index + 1 + _MOST_STRAY_HEADINGS]:
            if self.log.starts_entry(heading) or self._follows_rule(heading):
                return False
            if section := section_of(heading):
                return section not in sections and section != "summary"
        return False
