"""Lists and tables that only point to lessons which are written out elsewhere."""

import re

from aggregator.lessons.sections import Section

_LINK = re.compile(r"\]\((?![a-z]+:)[^()\s]{1,200}?\.md(?:#[^()\s]*+)?\)|\]\(#|\[\[[\w/-]", re.IGNORECASE)
_PATH_OF_A_LOG = re.compile(
    r"(?:lessons|learnings|mistakes|memory|solutions|gotchas)[/_-][\w./-]{0,100}", re.IGNORECASE
)
_SAYS_INDEX = re.compile(r"\bindex\b|one[- ]line|\bfull (?:text|entr|lesson|write|detail|stor)|\bdetails\b", re.I)
_SAYS_ARCHIVE = re.compile(r"archiv|\bolder\b", re.IGNORECASE)
_READ = 1000


def is_an_index(section: Section) -> bool:
    """Whether its heading or its opening sends the reader to another log, or nearly every item of it does."""
    lines = section.log.lines
    listed = [block for block in section.blocks if block.kind in ("item", "row")]
    if not listed:
        return False
    if _LINK.search(section.text) or _names_a_log(section.text):
        return True
    opening = " ".join(
        lines[block.start][:_READ] for block in section.blocks[:3] if block.kind in ("paragraph", "quote")
    )
    if _names_a_log(opening) and _SAYS_INDEX.search(opening) and not _SAYS_ARCHIVE.search(opening):
        return all(block.end - block.start <= 2 for block in listed)
    return len(listed) > 1 and all(_ends_in_a_link(lines[block.end - 1][-_READ:]) for block in listed)


def _names_a_log(text: str) -> bool:
    return any(match[0].rstrip(".").endswith((".md", "/")) for match in _PATH_OF_A_LOG.finditer(text))


def _ends_in_a_link(line: str) -> bool:
    """In a row, the link may be in any cell."""
    if line.startswith("|"):
        return _LINK.search(line) is not None
    ending = line.rstrip(" .")[-120:]
    return ending.endswith((")", "]]", ".md", ".md`")) and bool(_LINK.search(ending) or _names_a_log(ending))
