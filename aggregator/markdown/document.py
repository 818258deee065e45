"""What a scan of Markdown gives."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Heading(NamedTuple):
    """A heading on the lines from `at` up to `end`. Only one that is underlined takes more than one line."""

    at: int
    end: int
    level: int
    text: str

    @property
    def underlined(self) -> bool:
        return self.end > self.at + 1


class Comment(NamedTuple):
    """An HTML comment on the lines from `start` up to `end`, and the text between its marks."""

    start: int
    end: int
    text: str


@dataclass(slots=True)
class Document:
    """A text's lines, and what was found among them."""

    source: list[str]  # the lines as they were given
    lines: list[str]  # the same, with front matter, comments, fence marks and conflict marks blanked
    body_start: int = 0  # the first line after the front matter; 0 where there is none
    headings: list[Heading] = field(default_factory=list)
    has_underlined: bool = False  # whether any of the headings is underlined
    fences: dict[int, int] = field(default_factory=dict)  # from each opening mark to the line after its closing one
    fenced: set[int] = field(default_factory=set)  # the lines between the marks
    comments: list[Comment] = field(default_factory=list)
    unclosed: list[int] = field(default_factory=list)  # fences and comments that are left open, and so hide nothing
    conflicts: list[int] = field(default_factory=list)  # the lines on which a merge conflict starts
