"""Cuts the Markdown of a lesson's advice down to its instruction: no story, template, table or checklist's boxes."""

import re
import textwrap
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from aggregator import markdown
from aggregator.prose.advice import kind_of
from aggregator.prose.distilling import as_sentence, leans_back, order_in
from aggregator.prose.strays import without_strays
from aggregator.prose.words import terms

_LONGEST_CODE = 15  # lines; more is a template or a listing
_BRIEF = 700  # characters; of a longer text that is not labelled as advice, only the first orders are kept
_MOST_JOINED = 3  # items that read as well in one paragraph
_MANY_TIPS = 3
_BOX = re.compile(r"^\[[ xX]?\]\s+")
# It would lead nowhere from another file, so only its words are kept. Code is matched in order to be passed over.
_RELATIVE_LINK = re.compile(r"`[^`]*`|(?<![\w!\]])\[([^\[\]]{1,200})\]\((?!\w+:)[^()\s]{1,300}\)")
_DOUBLED_BOLD = re.compile(r"`[^`]*`|((?<![^\s])\*{4}(?=\w)|(?<=\w:)\*{4}(?!\S))")  # as in `****Label:****`
_FURNITURE = re.compile(
    r"\W*(?:templates?|examples?|alternatives?|references?|related|see also|resources|links)\b", re.I
)


class _Part(NamedTuple):
    kind: str  # "paragraph", "fence", or for an item its marker
    text: str

    @property
    def is_item(self) -> bool:
        return self.kind not in ("paragraph", "fence")


def excerpt(
    advice: str, title: str, *, whole: bool, topic: frozenset[str] = frozenset(), is_a_document: bool = False
) -> str:
    """The instruction in some advice, opening with a line of prose. It is empty where none is found.

    `title` may lead a list that has no line of its own. With `whole`, what explains the orders stays too.
    `topic` has the terms of the problem, by which orders on other problems are left out. A whole document
    gives tips on all that it met, so there that goes for its lists too.
    """
    sections = [_kept(section, whole) for section in _sections(advice)]
    parts = next((each for each in sections if _orders(each)), next(filter(None, sections), []) if whole else [])
    if is_a_document:
        parts = _on_topic(parts, topic)
    if parts and parts[0].kind != "paragraph":
        parts = _with_lead(parts, title)
    if len(parts) == 1:
        parts = [parts[0]._replace(text=without_strays(parts[0].text, topic))]
    lines = []
    for at, part in enumerate(parts):
        if at and not (part.is_item and parts[at - 1].is_item):
            lines.append("")
        marker = f"{part.kind} " if part.is_item else ""
        lines.append(marker + textwrap.indent(part.text, " " * len(marker)).lstrip())
    return "\n".join(lines)


def _sections(advice: str) -> list[list[_Part]]:
    """The parts under each heading, less the sections that are there to be copied or looked up."""
    # The blank line keeps a leading `---` from being front matter.
    document = markdown.scan(f"\n{advice}")
    headings = {heading.at: heading.text for heading in document.headings}
    sections: list[list[_Part]] = [[]]
    section = sections[0]
    for block in markdown.blocks(document):
        lines = [line.rstrip() for line in document.source[block.start : block.end]]
        match block.kind:
            case "heading":
                section = []
                if not _FURNITURE.match(headings[block.start]):
                    sections.append(section)
            case "item":
                marker = "1." if lines[0].lstrip()[0].isdigit() else "-"
                section.append(_Part(marker, _BOX.sub("", "\n".join(markdown.item_lines(lines)))))
            case "fence":
                section.append(_Part("fence", textwrap.dedent("\n".join(lines))))
            case "paragraph" | "quote":
                section.append(_Part("paragraph", "\n".join(line.lstrip("> \t") for line in lines)))
            case _:
                section.append(_Part("fence", ""))  # a table, which goes as a long listing does
    return sections


def _kept(section: Sequence[_Part], whole: bool) -> list[_Part]:
    kept: list[_Part] = []
    is_brief = sum(len(part.text) for part in section) <= _BRIEF
    is_introduced = True  # the part above is kept, or there is none
    for part in section:
        text = _distilled(part, whole)
        is_announced = bool(kept) and is_introduced and (kept[-1].kind != "paragraph" or _announces(kept[-1].text))
        if part.kind == "fence":
            is_introduced = is_introduced and 0 < len(text.splitlines()) <= _LONGEST_CODE + 2
        else:
            is_wanted = whole or kind_of(text).orders or (part.is_item and is_announced and is_brief)
            is_wanted &= whole or sum(len(each.text) for each in kept) < _BRIEF / 2
            is_introduced = bool(text) and (is_wanted or (not kept and _announces(text)))
        if is_introduced:
            kept.append(part._replace(text=text))
        elif kept and _announces(kept[-1].text) and not part.is_item:
            # What it announced is gone. An order still stands, but "For example:" does not.
            lead = kept.pop()
            if kind_of(lead.text).orders:
                kept.append(lead._replace(text=as_sentence(re.sub(r"[:：](\**)$", r"\1", lead.text))))
    return kept


def _distilled(part: _Part, whole: bool) -> str:
    if part.kind == "fence":
        return part.text
    kinds = [each.kind for section in _sections(part.text) for each in section]
    if part.is_item and kinds != ["paragraph"]:
        return excerpt(part.text, "", whole=True)
    part = part._replace(text=_DOUBLED_BOLD.sub(lambda found: "**" if found[1] else found[0], part.text))
    one_line = " ".join(part.text.split("\n"))
    order = order_in(one_line, whole=whole or part.is_item)
    # Code that runs over a line's end would be escaped as prose.
    keeps_its_lines = order == one_line and not any(line.count("`") % 2 for line in part.text.split("\n"))
    return _RELATIVE_LINK.sub(lambda link: link[1] or link[0], part.text if keeps_its_lines else order)


def _announces(text: str) -> bool:
    return text.rstrip("*").endswith((":", "："))


def _orders(parts: Sequence[_Part]) -> bool:
    return any(kind_of(part.text).orders for part in parts if part.kind != "fence")


def _on_topic(parts: list[_Part], topic: frozenset[str]) -> list[_Part]:
    """Of a document's many tips, the order that has most to do with the problem. Steps and their lead all stay."""
    tips = [part for part in parts if _is_a_tip(part)]
    shared = {tip: len(topic.intersection(terms(tip.text))) for tip in tips}
    room = _BRIEF if parts and _announces(parts[0].text) else _BRIEF / 2  # a line above them makes them one procedure
    if len(tips) < _MANY_TIPS or sum(len(part.text) for part in parts) < room or not any(shared.values()):
        return parts
    orders = [tip for tip in tips if shared[tip] and kind_of(tip.text).demands]
    return [max(orders or tips, key=shared.__getitem__)]


def _is_a_tip(part: _Part) -> bool:
    """Whether it is advice that stands alone. A numbered item is a step, unless it has a title."""
    is_a_step = part.kind == "1." and not part.text.startswith("**")
    stands_alone = not (part.kind == "fence" or is_a_step or _announces(part.text) or leans_back(part.text))
    return stands_alone and (part.is_item or kind_of(part.text).orders)


def _with_lead(parts: list[_Part], title: str) -> list[_Part]:
    """A rule is one bullet, so code or a list needs a line to hang from, unless the list becomes a paragraph."""
    items = list(takewhile(lambda part: part.is_item, parts))
    is_plain = items and not any("\n\n" in item.text for item in items)
    if len(items) == 1 or (is_plain and (len(items) <= _MOST_JOINED or not title)):
        joined = " ".join(as_sentence(item.text) for item in items) if is_plain else items[0].text
        return [_Part("paragraph", joined), *parts[len(items) :]]
    return [_Part("paragraph", f"{title.rstrip('.:')}:" if title else "Do as follows:"), *parts]
