import random

import pytest

from aggregator import markdown
from aggregator.markdown.front_matter import front_matter


def shape(text, **options):
    return [tuple(block) for block in markdown.blocks(markdown.scan(text), **options)]


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("# One\n## Two ##\n###Three\n#hashtag\n####### seven", [(1, "One"), (2, "Two"), (3, "Three")]),
        ("Title\n=====\n\nTwo\nlines\n---", [(1, "Title"), (2, "Two lines")]),
        ("- item\n---\n\n> quote\n---\n\n| a |\n---\n\n---", []),
        ("## Notes on C#\r\n", [(2, "Notes on C#")]),
        ("```\n# code\n```\n~~~\n# code\n~~~\n<!--\n# hidden\n-->\n    # indented", []),
        ("```\n# left open", [(1, "left open")]),
        ("Write `<!--` here\n# Seen\n-->", [(1, "Seen")]),
        ("---\n# comment\nname: x\n---\n# Title", [(1, "Title")]),
        ("---\n\n## No front matter\nname: x\n\n---", [(2, "No front matter")]),
        ("<<<<<<< ours\ntext\n=======\n## Theirs\n>>>>>>> theirs", [(2, "Theirs")]),
    ],
)
def test_headings(text, headings):
    assert [(each.level, each.text) for each in markdown.scan(text).headings] == headings


def test_comments_are_listed_and_cut_out():
    document = markdown.scan("a <!-- one --> b\n<!-- two\nlines --> c\n```\n<!-- code -->\n```")
    assert document.comments == [(0, 1, " one "), (1, 3, " two\nlines ")]
    assert document.lines[:3] == ["a  b", "", " c"]


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("- a\nlazy\n  - b\n\n  more\n\nafter", [("item", 0, 5), ("paragraph", 6, 7)]),
        ("1. a\n   ```\n- code\n   ```\n2) b", [("item", 0, 4), ("item", 4, 5)]),
        ("- ```sh\n  ls\n  ```\n```\nx\n```", [("item", 0, 3), ("fence", 3, 6)]),
        (
            "text\na | b\n--|--\n1 | 2\n\n| 3 | 4 |",
            [("paragraph", 0, 1), ("header", 1, 3), ("row", 3, 4), ("row", 5, 6)],
        ),
        ("> a\nb\n* * *\n# H", [("quote", 0, 2), ("rule", 2, 3), ("heading", 3, 4)]),
        ("---\na: b\n---\n<!-- note -->\n**bold** text", [("paragraph", 4, 5)]),
    ],
)
def test_blocks(text, blocks):
    assert shape(text) == blocks


def test_nested_items_can_be_blocks_of_their_own():
    assert shape("- a\n  - b\n    more\n- c", nested=True) == [("item", 0, 1), ("item", 1, 3), ("item", 3, 4)]


def test_an_item_without_its_marker_keeps_its_inner_indentation():
    assert markdown.item_lines(["1. Run:", "   ```", "     x", "   ```"]) == ["Run:", "```", "  x", "```"]


def test_a_bar_in_code_or_escaped_stays_in_its_cell():
    assert markdown.cells(r"| `a | b` | c \| d | |") == ["`a | b`", "c | d", ""]


def test_inline_code_is_told_from_prose():
    assert markdown.split_code_spans("a ``b ` c`` d ` e") == [("a ", False), ("``b ` c``", True), (" d ` e", False)]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("**Use `**kw`** here", "Use `**kw` here"),
        ("src/**/a and b/**/c", "src/**/a and b/**/c"),
        ("2 ** 3", "2 ** 3"),
        ("**Use docs/**: a", "Use docs/: a"),
    ],
)
def test_only_bold_marks_are_dropped(text, plain):
    assert markdown.without_bold(text) == plain


def test_front_matter_need_not_be_valid_yaml():
    text = (
        '---\ntitle: Build: it broke\nmeta:\n  type: "a \\"b\\""\ntags: [x, \'y\']\nlist:\n'
        "- one\n- two\nlong: >\n  a: b\n  c\n---\n"
    )
    assert {value.name: value.items for value in front_matter(markdown.scan(text))} == {
        "title": ["Build: it broke"],
        "meta": [],
        "type": ['a "b"'],
        "tags": ["x", "y"],
        "list": ["one", "two"],
        "long": ["a: b c"],
    }


def test_blocks_cover_every_visible_line_once():
    chance = random.Random(3)
    lines = ["", "", "text", "- a", "  - b", "  c", "```", "  ```", "~~~", "# H", "---", "===", "|a|b|", "|-|-|", "> q"]
    lines += ["<!--", "-->", "a: b", "<<<<<<< a", "======="]
    for _ in range(1000):
        document = markdown.scan("\n".join(chance.choices(lines, k=12)))
        covered = [at for block in markdown.blocks(document) for at in range(block.start, block.end)]
        assert covered == sorted(set(covered))
        assert {at for at, line in enumerate(document.lines) if line.strip()} <= set(covered)
