"""The Markdown of a rule: copied from its log, with its markup made harmless."""

import re
import unicodedata
from pathlib import Path

from aggregator import git, markdown
from aggregator.analysis.candidates import LABELLED
from aggregator.analysis.model import Proposal
from aggregator.changes.excerpts import excerpt
from aggregator.changes.files import read_file
from aggregator.changes.rules import folder_of
from aggregator.errors import UserError
from aggregator.instructions.refusals import NeedsChoice
from aggregator.instructions.tidying import tidy
from aggregator.lessons.original import original_text
from aggregator.masking import MASK, mask
from aggregator.model import Entry
from aggregator.prose.advice import kind_of
from aggregator.prose.distilling import as_sentence, full_stop, sentences
from aggregator.prose.safeguards import is_risky

MAX_RULE_LENGTH = 20_000
# What would be HTML, an image, or an import of another file.
_ACTIVE = re.compile(r"(?<!\\)\\*+(<(?=[A-Za-z!/?])|(?<=!)\[|(?<![^\s(*_\"'])@(?=\S))")
_NESTED_TOO_DEEP = re.compile(r"(?m)^(?: {60,}+|\t{15,}+)[-*+•\d]|^[ \t]*+(?:(?:[-*+•]|\d{1,9}[.)])[ \t]++){15}")
_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"


def copied_rule(root: Path, proposal: Proposal) -> str:
    """The instruction in the proposed advice, as its log has it, followed by its reason."""
    if not proposal.orders:
        return _with_why(_copied_order(root, proposal), proposal.why)
    orders = []
    for each in proposal.orders:
        order = _copied_order(root, each)
        orders.append(as_sentence(order if _is_one_paragraph(order) else as_text(each.text)))
    return tidy(_harmless(" ".join(orders)))  # a stray backtick in one could pair with the other's


def _copied_order(root: Path, proposal: Proposal) -> str:
    source = proposal.source
    text = proposal.text
    if proposal.part != "review":
        original = _original(root, source, proposal.part)
        # Of advice that is cut down, only what is kept has to be fit.
        fault = _fault(original) if len(original) > MAX_RULE_LENGTH else _fault_of_markup(original)
        if fault:
            raise NeedsChoice(f"the advice at {source.place} {fault}", "rule")
        title = "" if proposal.headline or source.whole_file else _title(source)
        whole = proposal.part in LABELLED
        text = excerpt(original, title, whole=whole, topic=proposal.topic, is_a_document=source.whole_file)
        text = f"{proposal.headline} {text}".lstrip() if text else _as_reported(proposal, original)
        if is_risky(text):  # the report saw only the start of long advice
            raise NeedsChoice(f"the advice at {source.place} turns a safeguard off or destroys something", "rule")
    if fault := _fault(text):
        raise NeedsChoice(f"the advice at {source.place} {fault}", "rule")
    return _harmless(text)


def _as_reported(proposal: Proposal, original: str) -> str:
    """The whole sentences that the report showed, for an order that has no prose of its own, as in a table."""
    if MASK in proposal.text:
        return original  # which is refused for its credential
    return "".join(each for each in sentences(proposal.text) if not each.endswith(("…", "…."))).strip()


def _original(root: Path, entry: Entry, part: str) -> str:
    """A part of an entry as its file has it, or had it in the last commit that held the entry."""
    if not entry.gone:
        return original_text(read_file(root, entry.path) or b"", entry.path, entry.line, part, entry.evidence).strip()
    top = folder_of(entry)
    try:
        data = git.run(root / top, "cat-file", "blob", f"{entry.gone.commit}:./{entry.path.removeprefix(f'{top}/')}")
    except git.GitError as error:
        raise NeedsChoice(f"cannot read the lesson at {entry.place}: {error}", "rule") from None
    return original_text(data, entry.path, entry.line, part, entry.evidence).strip()


def rule_with_why(text: str, why: str = "") -> str:
    """A rule and its reason, from words that no person has vouched for."""
    if fault := _fault(text.strip()) or (why and _fault(why)):
        raise UserError(f"the rule {fault}")
    return _with_why(_harmless(text.strip()), why)


def as_text(line: str) -> str:
    """A line of a scan, which is masked already, as the Markdown of a rule."""
    return _harmless(line) if _fault_of_markup(line) else tidy(_harmless(line))


def _with_why(rule: str, why: str) -> str:
    if not why:
        return tidy(rule)
    is_one_paragraph = _is_one_paragraph(rule)
    separator = "\n" if is_one_paragraph else "\n\n"
    if is_one_paragraph and (rule[-1].isalnum() or rule.endswith(("`", ")"))):
        rule += full_stop(rule)  # the reason is rendered on the same line
    return tidy(f"{rule}{separator}{_harmless(f'Why: {why}')}")


def _is_one_paragraph(text: str) -> bool:
    return [block.kind for block in markdown.blocks(markdown.scan(f"\n{text}"))] == ["paragraph"]


def _title(source: Entry) -> str:
    """The entry's title where it is a phrase, and not a mere name or category."""
    is_fit = " " in source.title and not _fault(source.title) and MASK not in source.title
    return source.title if is_fit and not kind_of(source.title).is_one_off else ""


def own_rule(text: str) -> str:
    """A person's own words, which may use any markup. A credential in them is masked."""
    text = "\n".join(line.rstrip() for line in mask(text).strip().splitlines())
    if fault := _fault(text):
        raise UserError(f"the rule that you gave {fault}; correct it")
    return tidy(_no_workflow_command(text))


def _fault(text: str) -> str:
    """Why the text cannot be a rule, or nothing."""
    if not text:
        return "is empty"
    if len(text) > MAX_RULE_LENGTH:
        return f"is over the limit of {MAX_RULE_LENGTH:,} characters"
    if "\N{REPLACEMENT CHARACTER}" in text:
        return "is damaged by bytes that are not UTF-8"
    if any(_is_hidden(character) for character in set(text)):
        return "holds control or invisible characters"
    if mask(text) != text:
        return "holds what looks like a credential"
    return _fault_of_markup(text)


def _fault_of_markup(text: str) -> str:
    document = markdown.scan(f"\n{text}")
    if document.conflicts:
        return "holds a merge conflict"
    if any("<!--" not in document.source[at] for at in document.unclosed):
        return "has a code block that is never closed"
    if _NESTED_TOO_DEEP.search(text):
        return "has lists that are nested too deeply"
    return ""


def _is_hidden(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in f"\t\n{_JOINERS}"


def _harmless(rule: str) -> str:
    """The rule with its HTML, images, imports and headings escaped. Code stays as it is."""
    # The blank line keeps a leading `---` from being front matter.
    document = markdown.scan(f"\n{rule}".replace("<!--", "<!  "))
    lines = f"\n{rule}".split("\n")
    in_code = {at for start, end in document.fences.items() for at in range(start, end)}
    prose = {at: markdown.split_code_spans(line) for at, line in enumerate(lines) if at not in in_code}
    # A backtick that pairs with one on another line could make prose of what looks like code on its own.
    has_lone_backtick = any(map(_has_lone_backtick, prose.values()))
    for at, pieces in prose.items():
        lines[at] = _escaped(lines[at]) if has_lone_backtick else _escaped_outside_code(pieces)
    for heading in document.headings:
        mark = heading.end - 1
        indent = len(lines[mark]) - len(lines[mark].lstrip())
        lines[mark] = f"{lines[mark][:indent]}\\{lines[mark][indent:]}"
    return _no_workflow_command("\n".join(lines[1:]))


def _has_lone_backtick(pieces: list[tuple[str, bool]]) -> bool:
    return any("`" in text for text, is_code in pieces if not is_code)


def _escaped_outside_code(pieces: list[tuple[str, bool]]) -> str:
    return "".join(text if is_code else _escaped(text) for text, is_code in pieces)


def _escaped(prose: str) -> str:
    """Agents drop a comment even after a backslash, so its bracket becomes an entity."""
    return _ACTIVE.sub(r"\\\1", prose.replace("<!--", "&lt;!--"))


def _no_workflow_command(text: str) -> str:
    """Printed in a job's log, `##[` would be a command to the runner."""
    return text.replace("##[", "## [")
