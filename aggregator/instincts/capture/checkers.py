"""The linters and compilers that are known, and the rules that they report, such as `golangci:gosec G304`.

The layouts of well-known tools give a rule its language. Any other tool's rules are found by their place in a line.
A pattern is compiled only when its cue is in the output.
"""

import re

from aggregator.masking import has_any


class Checker:
    """A linter, type checker or compiler. `prefix` starts the names of its instincts, and `tool` is its program.

    Each layout is a pattern whose group is the rule's ID, with the cues that it needs. A phrase stands for one ID.
    """

    def __init__(
        self,
        name: str,
        tool: str,
        language: str,
        prefix: str = "lint",
        finds: str = "lint",
        layouts: dict[str, tuple[str, ...]] | None = None,
        phrases: dict[str, tuple[str, ...]] | None = None,
    ) -> None:
        self.name, self.tool, self.language, self.prefix, self.finds = name, tool, language, prefix, finds
        self.layouts, self.phrases = layouts or {}, phrases or {}
        # Any other may report a rule and still pass.
        self.compiles = finds == "compile"


_ESLINT_RULE = r"((?:@?[a-z][a-z0-9-]*/){0,2}[a-z][a-z0-9-]*)"
_RUFF: dict[str, tuple[str, ...]] = {
    r"\.(?:pyi?|ipynb):(?:cell \d+:)?\d+:\d+: (?![CRWEF]\d{4}:)([A-Z]{1,5}\d{3,4})\b": (".py:", ".pyi:", ".ipynb:"),
    r"^ {0,2}([A-Z]{1,5}\d{3,4}) (?:\[\*\] |[A-Z`])": (".py:", " fixable with ", " error.\n", " errors.\n"),
    r"^([a-z]+(?:-[a-z]+)+): .*\n *--> .*\.py:": (".py:",),
}
_ESLINT: dict[str, tuple[str, ...]] = {
    rf"^.{{0,40}}?\d+:\d+ +(?:error|warning)  .*\S  +{_ESLINT_RULE}$": ("  error  ", "  warning  "),
    rf"^ *\d+:\d+  (?:Error|Warning): .*\S  {_ESLINT_RULE}$": ("  Error: ", "  Warning: "),
    rf"\[(?:Error|Warning)/{_ESLINT_RULE}\]$": ("[Error/", "[Warning/"),
    r" eslint[a-z-]{0,30}\(([a-z-]+)\): ": ("eslint(", "eslint-plugin-"),
}
# Lines under a file's name, as stylelint and yamllint print them.
_UNDER_A_FILE: dict[str, tuple[str, ...]] = {
    r"^ +\d+:\d+ +[✖⚠] .*\S  +([a-z]+(?:[-/][a-z]+)+)$": ("✖  ", "⚠  "),
    r"^ +\d+:\d+ +(?:error|warning) .*\S  \(([a-z-]+)\)$": ("  (",),
}
# By the family of their signatures. Go's two are read line by line, and `rule` is any other tool.
CHECKERS = {
    "golangci": Checker(
        "golangci-lint", "golangci-lint", "go", layouts={r"^\* ([a-z][a-z0-9_]{2,23}): \d+$": ("\n* ",)}
    ),
    "go": Checker("The Go compiler", "go", "go", "error-go", "compile"),
    "ruff": Checker("The Python linter", "ruff", "python", layouts=_RUFF),
    "ty": Checker(
        "ty", "ty", "python", "ty", "type", {r"(?:^|\d: )(?:error|warning)\[([a-z]+(?:-[a-z]+)+)\]": (".py:",)}
    ),
    "pylint": Checker(
        "pylint", "pylint", "python", layouts={r"\.py:\d+:\d+: [CRWEF]\d{4}: .*\(([a-z-]+)\)$": (".py:",)}
    ),
    "mypy": Checker(
        *("mypy", "mypy", "python", "mypy", "type"),
        {r"(?:\.pyi?:[\d:]+ error: .*| {4}.*\S)  \[([a-z-]+)\]$": (": error: ",)},
    ),
    "pyright": Checker(
        "pyright", "pyright", "python", "pyright", "type", {r"\((report[A-Z][A-Za-z]+)\)$": ("(report",)}
    ),
    "eslint": Checker("ESLint", "eslint", "js", layouts=_ESLINT),
    "biome": Checker(
        "Biome", "biome", "js", layouts={r":\d+:\d+ (?:lint|assist)/[a-z0-9]+/([a-zA-Z]+)\b": (" lint/", " assist/")}
    ),
    "tsc": Checker(
        "The TypeScript compiler", "tsc", "js", "error", "compile", {r"\berror (TS\d{4,5}):": ("error TS",)}
    ),
    "clippy": Checker(
        *("Clippy", "cargo", "rust", "clippy", "lint"),
        {r"(?:clippy/\S{1,30}/index\.html#|(?:`-[DW] |#\[(?:warn|deny)\()clippy::)([a-z0-9_-]+)": ("clippy",)},
    ),
    "rustlint": Checker(
        *("The Rust compiler", "cargo", "rust", "rust", "lint"),
        {r"= note: `(?:-[DW] |#\[(?:warn|deny)\()(?!warnings)([a-z_-]+)(?:\)\])?`": ("= note: `",)},
        {
            "dead_code": ("` is never used\n", "` is never read\n", "` is never constructed\n"),
            "unused_imports": ("\nwarning: unused import", "\nerror: unused import"),
            "unused_variables": ("\nwarning: unused variable", "\nerror: unused variable"),
        },
    ),
    "rustc": Checker(
        "The Rust compiler", "cargo", "rust", "error-rust", "compile", {r"\berror\[(E\d{4})\]": ("error[E",)}
    ),
    "shellcheck": Checker("ShellCheck", "shellcheck", "shell", layouts={r"\^-* (SC\d{4})\b": (" SC",)}),
    "rule": Checker("", "", "", layouts=_UNDER_A_FILE),
}
WARNING_FAMILIES = tuple(family for family, checker in CHECKERS.items() if not checker.compiles)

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
# A place in a file, then a code with any name that is joined to it; or a name that closes the message.
_ANY_RULE = (
    r"(?m)^(?:\[[A-Z]+\] )?[^\s:(]+(?:\.[A-Za-z]\w{0,7}|file)[:(]\d[\d:,]*\)?:? (?:"
    r"(?:(?i:error|warning|[CWEF]):? )?(?:\[\w+\] )?([A-Z]{1,5}\d{3,5}|[A-Z]\w+/[A-Z]\w+)\b"
    r"(?:(?:/| ?[\[(]|.* [\[(](?=[a-z-]+[\])]$))([a-z][a-z0-9]*(?:-[a-z0-9]+){1,4})\b)?"
    r"|.* [\[(]-?([A-Za-z]+(?:[-_./]\w+|[A-Z][a-z]+)+)[\])]$)"
)


def rules(text: str) -> list[str]:
    """The signatures of the rules in output that starts and ends with a line break."""
    found = _go_rules(text)
    # A traceback names Python files too, but no column in them.
    has_columns = any(rest[:12].partition(":")[2][:1].isdigit() for rest in text.split(".py:")[1:])
    cued = text if has_columns else text.replace(".py:", "")
    for family, checker in CHECKERS.items():
        tokens = [token for token, phrases in checker.phrases.items() if has_any(text, phrases)]
        for pattern, cues in checker.layouts.items():
            if has_any(cued, cues):
                tokens += re.findall(pattern, text, re.MULTILINE)
        # Rust spells one rule with hyphens and with underscores.
        found += [f"{family}:{token.replace('-', '_') if checker.language == 'rust' else token}" for token in tokens]
    if found or not any(map(_opens_with_a_place, text.split("\n"))):
        return found
    return [f"rule:{code or name} {title}".rstrip() for code, title, name in re.findall(_ANY_RULE, text)]


def _opens_with_a_place(line: str) -> bool:
    """A cheap first look for `file.ext:12` or `file.ext(12`."""
    path, _, rest = line.replace("(", ":").partition(":")
    is_of_a_traceback = rest.lstrip("0123456789").startswith(": in ") or rest.endswith(("Error", ":"))
    return rest[:1].isdigit() and not is_of_a_traceback and ("." in path or path.endswith("file"))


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
