"""A check's file as a `Check`. schema/check.schema.json says the same to editors."""

import json
import re
from collections import Counter
from typing import Annotated, Any, Literal, get_args

import msgspec
import yaml
from msgspec import UNSET, Meta, Struct, UnsetType

from aggregator.checks import paths, patterns
from aggregator.checks.lines import as_utf8
from aggregator.checks.model import Check, Kind
from aggregator.errors import UserError
from aggregator.text import printable, shorten

MAX_BYTES = 64 * 2**10
TOO_LARGE = f"it is over the limit of {MAX_BYTES >> 10} KiB; shorten it"
LONGEST_MESSAGE = 500
_DEEPEST = 40
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_Text = Annotated[str, Meta(pattern=r"\S")]
_Patterns = Annotated[tuple[Annotated[_Text, Meta(max_length=500)], ...], Meta(max_length=100)]
_SomePatterns = Annotated[_Patterns, Meta(min_length=1)]


class _Command(Struct, forbid_unknown_fields=True):
    program: Annotated[str, Meta(pattern=r"^\S+$")]
    words: tuple[_Text, ...] = ()


class _Code(Struct, forbid_unknown_fields=True, omit_defaults=True):
    language: Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9+#-]*$")]
    rule: dict[str, Any]
    constraints: dict[str, Any] = {}
    utils: dict[str, Any] = {}


class _Examples(Struct, forbid_unknown_fields=True):
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()


class _Fields(Struct, forbid_unknown_fields=True, rename={"excepted": "except"}):
    message: _Text
    paths: _SomePatterns = ()
    excepted: _Patterns = ()
    blocking: bool = False
    examples: _Examples = msgspec.field(default_factory=_Examples)
    command: _Command | UnsetType = UNSET
    line: Annotated[str, Meta(min_length=1)] | UnsetType = UNSET
    code: _Code | UnsetType = UNSET
    together: _SomePatterns | UnsetType = UNSET
    elsewhere: _Text | UnsetType = UNSET
    file: Literal["added", "changed"] | UnsetType = UNSET


def parse(data: bytes, key: str, source: str) -> Check:
    """The check in a file's bytes, or a `UserError`. Whether ast-grep takes a `code` rule is not asked here."""
    if len(data) > MAX_BYTES:
        raise UserError(TOO_LARGE)
    fields = _fields(document_of(text_of(data)))
    kinds: list[Kind] = [kind for kind in get_args(Kind) if getattr(fields, kind) is not UNSET]
    if len(kinds) != 1:
        raise UserError(f"it has {' and '.join(kinds) or 'no kind'}; give exactly one of {', '.join(get_args(Kind))}")
    check = Check(
        key=key,
        source=source,
        kind=kinds[0],
        message=_one_line(fields.message),
        blocking=fields.blocking,
        paths=fields.paths,
        excepted=fields.excepted,
        bad=fields.examples.bad,
        good=fields.examples.good,
        line=fields.line or "",
        together=fields.together or (),
        elsewhere=_one_line(fields.elsewhere or ""),
        file=fields.file or "",
    )
    if fields.command:
        check = check._replace(program=fields.command.program, words=fields.command.words)
    if fields.code:
        rule = msgspec.to_builtins(fields.code)
        check = check._replace(language=rule.pop("language").lower(), rule=json.dumps(rule, ensure_ascii=False))
    if check.judges_files and not check.paths:
        raise UserError(f'a {check.kind} check needs paths; add a line such as paths: ["src/**"]')
    paths.validate((*check.paths, *check.excepted, *check.together))
    if check.line:
        patterns.validate(check.line)
    return check


def text_of(data: bytes) -> str:
    """A check's bytes as text, with LF for line ends."""
    try:
        return as_utf8(data).decode()
    except UnicodeDecodeError:
        raise UserError("it holds bytes that are not UTF-8; save it as UTF-8") from None


def _one_line(text: str) -> str:
    return shorten(printable(" ".join(text.split())), LONGEST_MESSAGE)


def document_of(text: str) -> object:
    """The values in a check. JSON is read as JSON, since YAML refuses its tabs and its escapes for an emoji."""
    try:
        try:
            return json.loads(text, object_pairs_hook=_mapping)
        except json.JSONDecodeError:
            _check_shape(text)
            return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "indent with spaces, and put single quotes around a pattern"
        raise UserError(f"line {line} is not valid YAML ({error.problem}); {fix}") from None
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        raise UserError("it holds a character or a value that YAML does not allow; put that in quotes") from None


def _mapping(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise UserError(f"{name[:80]} is given twice; keep one")
    return dict(pairs)


def _check_shape(text: str) -> None:
    """Refuse, before anything is built, what would take the loader long or would be dropped by it in silence."""
    opened: list[list[str]] = [[]]  # for each open list or mapping, its scalars, and "" for each other item
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent) or getattr(event, "tag", None):
            raise UserError("a value starts with * or !, which YAML reads as an alias or a tag; put quotes around it")
        if isinstance(event, yaml.NodeEvent):
            opened[-1].append(getattr(event, "value", ""))
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append([])
        elif isinstance(event, yaml.MappingEndEvent):
            _mapping([(name, None) for name in opened.pop()[::2]])
        elif isinstance(event, yaml.SequenceEndEvent):
            opened.pop()
        if len(opened) > _DEEPEST:
            raise UserError(f"it is nested more than {_DEEPEST} deep; simplify it")


def _fields(document: object) -> _Fields:
    if not isinstance(document, dict):
        raise UserError("it is no mapping of fields; write lines such as 'message: Use pnpm.'")
    try:
        return msgspec.json.decode(msgspec.json.encode(document), type=_Fields)
    except msgspec.ValidationError as error:
        raise UserError(_explained(str(error))) from None
    except (TypeError, ValueError, RecursionError):
        raise UserError("it holds a name or a value that is not text; put that in quotes") from None


def _explained(error: str) -> str:
    """msgspec's message, with the field first and the fix last."""
    cause, _, place = error.partition(" - at `$.")
    fixes = {
        "Expected `array`,": "write it as a list, in [ ]",
        "Expected `str`,": "write it as one text, in quotes",
        "Expected `bool`": "write true or false",
        "matching regex": "give one word here, or for a message or a pattern some text",
        "Invalid enum": "write added or changed",
    }
    fix = next((fix for cue, fix in fixes.items() if cue in cause), "docs/checks.md lists the fields")
    cause = re.sub(r"^Object (contains|missing) (?:required )?", r"it \1 ", cause).replace("missing", "lacks the", 1)
    return f"{place.rstrip('`') + ': ' if place else ''}{cause[:200]}; {fix}"
