"""The only code that knows a Markdown heading, fence, comment, list, table or front matter.

`scan` finds what can hide other text, and the headings. `blocks` cuts the rest into items, rows and paragraphs.
Lines are counted from 0, and a range of lines ends before its `end`.
"""

from aggregator.markdown.blocks import Block, blocks, item_lines, without_marker
from aggregator.markdown.document import Comment, Document, Heading
from aggregator.markdown.lines import (
    LIST_MARKER,
    bold_lead,
    cell_spans,
    cells,
    indentation,
    is_delimiter_row,
    is_rule,
    split_code_spans,
    struck_spans,
    without_bold,
    without_struck,
)
from aggregator.markdown.scanner import scan

__all__ = [
    "LIST_MARKER",
    "Block",
    "Comment",
    "Document",
    "Heading",
    "blocks",
    "bold_lead",
    "cell_spans",
    "cells",
    "indentation",
    "is_delimiter_row",
    "is_rule",
    "item_lines",
    "scan",
    "split_code_spans",
    "struck_spans",
    "without_bold",
    "without_marker",
    "without_struck",
]
