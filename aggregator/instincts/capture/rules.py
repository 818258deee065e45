"""Finds the IDs of the rules that linters and compilers report, as signatures such as `golangci:gosec G304`.

The layouts of well-known tools give a rule its language. Any other tool's rules are found by their place in a line.
A pattern is compiled only when its cue is in the output.
"""

import re

from aggregator.masking import has_any

# The families whose members a check may report and still pass.
WARNING_FAMILIES = (
    *("golangci", "ruff", "pylint", "mypy", "pyright", "ty"),
    *("eslint", "biome", "clippy", "rustlint", "shellcheck", "rule"),
)

_ESLINT_RULE = r"((?:@?[a-z][a-z0-9-]*/){0,2}[a-z][a-z0-9-]*)"
# Cues, the family, and a pattern whose group is the token.
_PATTERNS = (
    (("\n* ",), "golangci", r"^\* ([a-z][a-z0-9_]{2,23}): \d+$"),
    (
        (".py:", ".pyi:", ".ipynb:"),
        "ruff",
        r"\.(?:pyi?|ipynb):(?:cell \d+:)?\d+:\d+: (?![CRWEF]\d{4}:)([A-Z]{1,5}\d{3,4})\b",
    ),
    ((".py:", " fixable with ", " error.\n", " errors.\n"), "ruff", r"^ {0,2}([A-Z]{1,5}\d{3,4}) (?:\[\*\] |[A-Z`])"),
    ((".py:",), "ruff", r"^([a-z]+(?:-[a-z]+)+): .*\n *--> .*\.py:"),
    ((".py:",), "ty", r"(?:^|\d: )(?:error|warning)\[([a-z]+(?:-[a-z]+)+)\]"),
    ((".py:",), "pylint", r"\.py:\d+:\d+: [CRWEF]\d{4}: .*\(([a-z-]+)\)$"),
    ((": error: ",), "mypy", r"(?:\.pyi?:[\d:]+ error: .*| {4}.*\S)  \[([a-z-]+)\]$"),
    (("(report",), "pyright", r"\((report[A-Z][A-Za-z]+)\)$"),
    (("  error  ", "  warning  "), "eslint", rf"^.{{0,40}}?\d+:\d+ +(?:error|warning)  .*\S  +{_ESLINT_RULE}$"),
    (("  Error: ", "  Warning: "), "eslint", rf"^ *\d+:\d+  (?:Error|Warning): .*\S  {_ESLINT_RULE}$"),
    (("[Error/", "[Warning/"), "eslint", rf"\[(?:Error|Warning)/{_ESLINT_RULE}\]$"),
    (("eslint(", "eslint-plugin-"), "eslint", r" eslint[a-z-]{0,30}\(([a-z-]+)\): "),
    ((" lint/", " assist/"), "biome", r":\d+:\d+ (?:lint|assist)/[a-z0-9]+/([a-zA-Z]+)\b"),
    (("error TS",), "tsc", r"\berror (TS\d{4,5}):"),
    (("clippy",), "clippy", r"(?:clippy/\S{1,30}/index\.html#|(?:`-[DW] |#\[(?:warn|deny)\()clippy::)([a-z0-9_-]+)"),
    (("= note: `",), "rustlint", r"= note: `(?:-[DW] |#\[(?:warn|deny)\()(?!warnings)([a-z_-]+)(?:\)\])?`"),
    (("error[E",), "rustc", r"\berror\[(E\d{4})\]"),
    ((" SC",), "shellcheck", r"\^-* (SC\d{4})\b"),
)
_CUES = {cue for cues, _, _ in _PATTERNS for cue in cues}
_RUST_WARNINGS = {
    **dict.fromkeys(("` is never used\n", "` is never read\n", "` is never constructed\n"), "rustlint:dead_code"),
    **dict.fromkeys(("\nwarning: unused import", "\nerror: unused import"), "rustlint:unused_imports"),
    **dict.fromkeys(("\nwarning: unused variable", "\nerror: unused variable"), "rustlint:unused_variables"),
}
_GO_LINTER = r"\.go:\d+(?::\d+)?: (?:([A-Za-z][\w-]{1,30}): )?.* \(([a-z][a-z0-9_]{2,23}|[A-Z]{1,2}\d{4})\)$"
_GO_LINTERS_WITH_RULES = ("gosec", "gocritic", "revive", "staticcheck", "govet", "testifylint")
_GO_ERRORS = {
    "imported-and-not-used": ("imported and not used", " and not used\n"),
    "declared-and-not-used": ("declared and not used", "declared but not used"),
    "undefined": ("undefined: ", " undefined (type"),
    "cannot-use": ("cannot use ",),
    "not-enough-arguments": ("not enough arguments",),
    "too-many-arguments": ("too many arguments",),
    "return-values": ("not enough return values", "too many return values"),
    "assignment-mismatch": ("assignment mismatch",),
    "redeclared": ("redeclared", "already declared"),
    "no-new-variables": ("no new variables",),
    "unknown-field": ("unknown field",),
    "invalid-operation": ("invalid operation",),
    "missing-return": ("missing return",),
    "syntax-error": ("syntax error", "expected '", "expected declaration"),
    "format-string": (" format %", "non-constant format string"),
}
# A place in a file, then a code, or a name that opens or closes the message.
_ANY_RULE = (
    r"(?m)^(?:\[[A-Z]+\] )?[^\s:(]+\.[A-Za-z]\w{0,7}[:(]\d[\d:,]*\)?:? (?:"
    r"(?:(?i:error|warning|[CWEF]):? )?(?:\[\w+\] )?([A-Z]{1,5}\d{3,5}|[A-Z]\w+/[A-Z]\w+)\b"
    r"|.* [\[(]-?([A-Za-z]+(?:[-_./]\w+|[A-Z][a-z]+)+)[\])]$)"
)


def rules(text: str) -> list[str]:
    """The signatures of the rules in output that starts and ends with a line break."""
    found = _go_rules(text)
    cues = set(filter(text.__contains__, _CUES))
    for own_cues, family, pattern in _PATTERNS:
        if not cues.isdisjoint(own_cues):
            found += [_signature(family, token) for token in re.findall(pattern, text, re.MULTILINE)]
    return found + by_phrase(text, _RUST_WARNINGS) or _other_rules(text)


def by_phrase(text: str, signatures: dict[str, str]) -> list[str]:
    """The signature of each phrase that is in the text."""
    return [signatures[phrase] for phrase in filter(text.__contains__, signatures)]


def _signature(family: str, token: str) -> str:
    if family in ("clippy", "rustlint"):
        token = token.replace("-", "_")
    return f"{family}:{token}"


def _other_rules(text: str) -> list[str]:
    if not ("." in text and any(map(_opens_with_a_place, text.split("\n")))):
        return []
    return [f"rule:{code or name}" for code, name in re.findall(_ANY_RULE, text)]


def _opens_with_a_place(line: str) -> bool:
    """A cheap first look for `file.ext:12` or `file.ext(12`."""
    path, _, rest = line.replace("(", ":").partition(":")
    return rest[:1].isdigit() and "." in path


def _go_rules(text: str) -> list[str]:
    found: list[str] = []
    if ".go:" not in text:
        return found
    for line in text.split("\n"):
        if ".go:" in line:
            linter = _go_linter(line)
            found += linter
            if linter in ([], ["golangci:typecheck"]):
                found += _go_compile_error(line)
    return found


def _go_linter(line: str) -> list[str]:
    # Tests log `file.go:12: text` too, but indented.
    if line[0].isspace() or not line.endswith(")"):
        return []
    match = re.search(_GO_LINTER, line)
    if not match:
        return []
    rule, linter = match.groups()
    if rule and linter in _GO_LINTERS_WITH_RULES:
        return [f"golangci:{linter} {rule}"]
    return [f"golangci:{linter}"]


def _go_compile_error(line: str) -> list[str]:
    place, _, message = line.partition(".go:")[2].partition(": ")
    if place.count(":") == 1 and place.replace(":", "").isdigit():
        for name, phrases in _GO_ERRORS.items():
            if has_any(f"{message}\n", phrases):
                return [f"go:{name}"]
    return []
