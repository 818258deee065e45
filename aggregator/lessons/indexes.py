"""Lists and tables that only point to lessons which are written out elsewhere."""

import re

from aggregator.lessons.labels import TELLING_ROLES
from aggregator.lessons.names import title_of
from aggregator.lessons.sections import Section
from aggregator.markdown import Block

_LINK = re.compile(r"\]\((?![a-z]+:)[^()\s]{1,200}?\.md(?:#[^()\s]*+)?\)|\]\(#", re.IGNORECASE)
_LINK_NEARBY = re.compile(r"\]\((?:(?:\./)?[\w-]{1,100}\.md)?#")  # to a place in this file, or in one beside it
_PATH_OF_A_LOG = re.compile(r"(?:lessons|learnings|mistakes|memory|solutions|gotchas|jules)[/_-][\w./-]{0,100}", re.I)
_SAYS_INDEX = re.compile(r"\bindex\b|one[- ]line|\bfull (?:text|entr|lesson|write|detail|stor)|\bdetails\b", re.I)
_SAYS_ARCHIVE = re.compile(r"archiv|\bolder\b", re.IGNORECASE)
_MOST_LINES_OF_AN_ITEM = 4
_READ = 1000


def is_an_index(section: Section) -> bool:
    """Whether its heading or its opening sends the reader to another log, or every item of it does."""
    log = section.log
    listed = [block for block in section.blocks if block.kind in ("item", "row")]
    if not listed or any(label.role in TELLING_ROLES for label in section.labels.values()):
        return False
    if _ends_in_a_link(section.text) or (_LINK.search(section.text) and section.text.endswith(")")):
        return True
    if any(block.end - block.start > _MOST_LINES_OF_AN_ITEM for block in listed):
        return False
    opening = " ".join(_text(section, block) for block in section.blocks[:3] if block.kind in ("paragraph", "quote"))
    is_only_a_link = section.level > 1 and opening.count(" ") < 4 and _LINK.search(opening)
    if _names_a_log(opening) and (is_only_a_link or _SAYS_INDEX.search(opening)) and not _SAYS_ARCHIVE.search(opening):
        return True
    are_enough = len(listed) > 1 or "index" in title_of(log).lower()
    return are_enough and all(_points_elsewhere(section, block) for block in listed)


def _text(section: Section, block: Block) -> str:
    return " ".join(section.log.lines[block.start : block.end])[-_READ:]


def _points_elsewhere(section: Section, block: Block) -> bool:
    """In a row, the link may be in any cell."""
    text = _text(section, block)
    return _LINK.search(text) is not None if block.kind == "row" else _ends_in_a_link(text)


def _ends_in_a_link(text: str) -> bool:
    ending = text.rstrip(" .")[-120:]
    return ending.endswith((")", ".md", ".md`")) and bool(_names_a_log(ending) or _LINK_NEARBY.search(ending))


def _names_a_log(text: str) -> bool:
    return any(match[0].rstrip(".").endswith((".md", "/")) for match in _PATH_OF_A_LOG.finditer(text))
