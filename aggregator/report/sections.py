"""Lays out Markdown sections, and trims them by whole items to fit a size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

_MOST_FOLDS_IN_VIEW = 3
_LEFT_OUT = "\n\n_{count} more in the full report._"


@dataclass(frozen=True, slots=True)
class Section:
    """A list under a heading, or folded away. Items are written only once there is room for them."""

    title: str
    items: Sequence[Any]
    write: Callable[[Any], str]
    folded: bool = False
    in_place: bool = False  # though folded, it continues the section above it
    before: str = ""  # stands before the first item: a table's head, or a remark
    between: str = "\n"

    def frame(self, written: list[str]) -> str:
        """The section with these of its items."""
        body = ""
        if written:
            body = self.before + self.between.join(written)
        if len(written) < len(self.items):
            body += _LEFT_OUT.format(count=len(self.items) - len(written))
        if self.folded:
            return _fold(f"{self.title} ({len(self.items)})", body.lstrip())
        return f"### {self.title}\n\n{body.lstrip()}"


def _fold(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def size(text: str) -> int:
    """Bytes, which are never fewer than characters or UTF-16 units, whichever a limit counts."""
    return len(text.encode())


def assemble(head: str, sections: list[Section], foot: str, limit: int | None) -> str:
    """The page. Under a limit every section keeps its title, and those in view have first call on the room."""
    sections = [section for section in sections if section.items]
    if limit is None:
        contents = [[section.write(item) for item in section.items] for section in sections]
    else:
        empty = _page(head, sections, [[] for _ in sections], foot)
        contents = _items_that_fit(sections, limit - size(empty))
    return _page(head, sections, contents, foot)


def _items_that_fit(sections: list[Section], room: int) -> list[list[str]]:
    contents: list[list[str]] = [[] for _ in sections]
    for section, written in sorted(zip(sections, contents, strict=True), key=lambda each: each[0].folded):
        for item in section.items:
            text = section.write(item)
            cost = size(text + section.between)
            if not written:
                cost += size(section.before + "\n\n")
            if cost > room:
                break
            written.append(text)
            room -= cost
    return contents


def _page(head: str, sections: list[Section], contents: list[list[str]], foot: str) -> str:
    shown = []
    folds = []
    for section, written in zip(sections, contents, strict=True):
        if section.folded and not section.in_place:
            folds.append(section.frame(written))
        else:
            shown.append(section.frame(written))
    if len(folds) > _MOST_FOLDS_IN_VIEW:
        folds = [_fold("Everything else", "\n\n".join(folds))]
    return "\n\n".join(part for part in (head, *shown, *folds, foot) if part) + "\n"
