"""Lays a rule's Markdown out as Prettier would, so that a patch passes a project's format check."""

import re
import textwrap
from collections.abc import Sequence
from itertools import groupby, pairwise

from aggregator import markdown

# Above a rule with markup that is not laid out here, such as a table.
IGNORE_COMMENT = "<!-- prettier-ignore -->"
# Prettier rewrites code under these names, and not under the same in capitals. Renderers take either.
_REWRITTEN = re.compile(
    r"[cm]?[jt]sx?|javascript|typescript|json\w*|ya?ml|s?css|less|postcss|x?html?|vue|mdx?|markdown|g(?:raph)?ql"
    r"|hbs|handlebars|angular|flow|es6?|mjml|pandoc"
)
_FENCE = re.compile(r"(?:`{3,}|~{3,})\s*([\w+#-]*)(.*)")
_WORDS = r"(?=[^\s*_])(?:[^*_]|(?<=[^\W_])_(?=[^\W_])){1,500}?(?<=[^\s*_\\])"
# Each piece of emphasis that has words in it and stands free; or else a run of text with a `*` or an outer `_`.
_MARKED = re.compile(
    rf"(?<![*\\/])\*\*(?P<bold>{_WORDS}|(?=\S)[^*]{{1,500}}?(?:\w|[:.!?)](?=\*\*(?!\S))))\*\*(?![*/])"
    rf"|(?<![^\s(\"])(?P<mark>[*_])(?![./])(?P<stressed>{_WORDS})(?P=mark)(?![^\s)\".,:;!?])"
    rf"|(?<![^\s(\"])__(?=[^_]+ )(?P<underlined>{_WORDS})__(?![^\s)\".,:;!?])"
    r"|(?P<escaped>\\.|https?://\S+)"
    r"|(?P<name>(?<![^\s(\"])(?=[\w./*-]{0,200}?(?:\*|(?<![^\W_])_(?<!\w_)|_(?!\w)))"
    r"(?!\*\*\w)(?=[./*_-]*+[^\W_])(?a:[\w./*-]){1,200}(?<![.-])(?:\(\))?(?![^\s)\".,:;!?]))"
    r"|\*|(?<![^\W_])(?<!_)_+|_+(?!\w)"
)
_CODE = "\N{OBJECT REPLACEMENT CHARACTER}"  # stands in for inline code while the text around it is changed
_ODD = re.compile(r"^\[[ xX]\]|\]\([^)]*[\s<]|\[\^|\]:|\$\$|\\$|^\s*[<>]|^#+\s|^\s*[=+-]+\s*$|~~~|``", re.MULTILINE)


def tidy(rule: str) -> str:
    """The same Markdown in Prettier's layout, or as it came where it has markup that `is_tidy` does not vouch for."""
    return _laid_out(rule) or rule


def is_tidy(rule: str) -> bool:
    """Whether Prettier leaves the rule alone, as the text of a bullet."""
    return _laid_out(rule) == rule


def _laid_out(text: str) -> str | None:
    # The blank line keeps a leading `---` from being front matter.
    document = markdown.scan(f"\n{text}")
    if document.comments or document.unclosed:
        return None
    pieces: list[str | None] = []
    kinds = []
    for (kind, _), run in groupby(markdown.blocks(document), lambda block: _run_of(document, block)):
        blocks = [document.source[block.start : block.end] for block in run]
        kinds.append(kind)
        match kind:
            case "paragraph":
                pieces.append(_paragraph(blocks[0]))
            case "fence":
                pieces.append(_fence(blocks[0]))
            case "item":
                pieces.append(_list(blocks))
            case _:
                return None
    if None in pieces or kinds[:1] != ["paragraph"] or ("item", "item") in pairwise(kinds):
        return None
    return ("\n" if kinds == ["paragraph", "item"] else "\n\n").join(filter(None, pieces))


def _run_of(document: markdown.Document, block: markdown.Block) -> tuple[str, object]:
    """What the blocks of one list have in common, and no two other blocks do."""
    return block.kind, document.source[block.start].lstrip()[0].isdigit() if block.kind == "item" else block.start


def _paragraph(lines: Sequence[str]) -> str | None:
    pieces = [piece for line in lines for piece in (*markdown.split_code_spans(line.strip()), ("\n", False))]
    prose = "".join(_CODE if is_code else text for text, is_code in pieces).strip()
    code = [_code_span(text) for text, is_code in pieces if is_code]
    if _ODD.search(prose) or "`" in prose or prose.count(_CODE) != len(code) or any("``" in each for each in code):
        return None
    spans = iter(code)
    return re.sub(_CODE, lambda _: next(spans), _MARKED.sub(_marked, re.sub(r"[ \t]+", " ", prose)))


def _marked(match: re.Match[str]) -> str:
    """Emphasis as `**` and `_`. A glob or a name that looks like it becomes code, and a lone mark is escaped."""
    if words := match["bold"] or match["underlined"]:
        return f"**{_MARKED.sub(_marked, words)}**"
    if match["stressed"]:
        return f"_{match['stressed']}_"
    if match["name"]:
        return match[0] if _CODE in match.string[max(match.start() - 1, 0) : match.end() + 1] else f"`{match[0]}`"
    return match["escaped"] or "".join(f"\\{mark}" for mark in match[0])


def _code_span(span: str) -> str:
    code = span.strip("`")
    if "`" in code or not code.strip():
        return span
    return f"`{code[1:-1] if code[0] == code[-1] == ' ' else code}`"


def _fence(lines: Sequence[str]) -> str | None:
    first, *code, _ = textwrap.dedent("\n".join(lines)).split("\n")
    opening = _FENCE.fullmatch(first.rstrip())
    if not (opening and code) or any("```" in line for line in code):
        return None
    language = opening[1]
    if _REWRITTEN.fullmatch(language):
        language = language.title().replace("script", "Script") if language.endswith("script") else language.upper()
    return "\n".join([f"```{language}{opening[2]}", *(line.rstrip() for line in code), "```"])


def _list(items: Sequence[Sequence[str]]) -> str | None:
    texts = [_laid_out("\n".join(markdown.item_lines(list(lines)))) for lines in items]
    if None in texts:
        return None
    is_numbered = items[0][0].lstrip()[0].isdigit()
    laid_out = []
    for number, text in enumerate(filter(None, texts), 1):
        marker = f"{number}. " if is_numbered else "- "
        laid_out.append(marker + textwrap.indent(text, " " * len(marker)).lstrip())
    return ("\n\n" if any("\n\n" in text for text in laid_out) else "\n").join(laid_out)
