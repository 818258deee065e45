"""Reads a command's output for what went wrong, and keeps none of it but a class of error or a rule's ID.

A signature is `family:token`, and after a space perhaps a narrower rule: `golangci:gosec G304`. A pattern is compiled
only when its cue is in the output, and reads lines of bounded length.
"""

import re

from aggregator.instincts.capture.shell import is_token

FINDINGS = (
    *("golangci", "ruff", "pylint", "mypy", "pyright", "ty"),
    *("eslint", "biome", "clippy", "rustlint", "shellcheck"),
)
TESTS_FAILED = "test:failed"

_EDGE_CHARS, _LINE_CHARS, _MOST = 30_000, 600, 24
_COLOUR = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\))"
_ESLINT_RULE = r"((?:@?[a-z][a-z0-9-]*/){0,2}[a-z][a-z0-9-]*)"

# Cues, the family, and a pattern whose group is the token.
_PATTERNS = (
    (("\n* ",), "golangci", r"^\* ([a-z][a-z0-9_]{2,23}): \d+$"),
    ((".py:", ".pyi:", ".ipynb:"), "ruff", r":\d+:\d+: (?![CRWEF]\d{4}:)([A-Z]{1,5}\d{3,4})\b"),
    ((".py:", " fixable with ", " error.\n", " errors.\n"), "ruff", r"^([A-Z]{1,5}\d{3,4}) (?:\[\*\] |[A-Z`])"),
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
    (
        ("Error", "Exception"),
        "exception",
        r"(?:^(?:E)? *|^(?:FAILED|ERROR) \S+ - )(?:\w+\.){0,5}(?!Assert)([A-Z]\w{1,32}(?:Error|Exception))(?::| \[|$)",
    ),
    (("command not found: ",), "missing", r"command not found: (\S+)$"),
    (("not found",), "missing", r"(?:^|: )([\w.+-]{1,30}): (?:command not found|not found)$"),
    (("is not recognized as",), "missing", r"'([\w.+-]{1,30})' is not recognized as"),
    (
        ("nknown ", "nrecognized ", "nvalid option", "nexpected argument", "not defined: -", "uch option"),
        "option",
        r"(?i)(?:(?:unknown|unrecognized|invalid|unexpected|no such) (?:flag|option|argument)s?|but not defined)"
        r":? ['`\"]?(--?[a-z][a-z-]{0,24})",
    ),
)

# A signature, and the phrases that give it away. One that starts with a line break must start a line.
_PHRASES = {
    "format:unformatted": (
        *("ould reformat", "would be reformatted", "Code style issues found", "\nDiff in "),
        *("Formatter would have printed", "Imports are incorrectly sorted"),
    ),
    "gomod:out-of-date": ("updates to go.mod needed", "missing go.sum entry", "no required module provides package"),
    "gomod:build-tags": ("build constraints exclude all Go files",),
    "gorun:nil-dereference": ("panic: runtime error: invalid memory address",),
    "gorun:out-of-range": ("panic: runtime error: index out of range", "panic: runtime error: slice bounds"),
    "gorun:data-race": ("WARNING: DATA RACE",),
    "node:module-not-found": ("Error: Cannot find module", "ERR_MODULE_NOT_FOUND", "Failed to resolve import"),
    "node:missing-script": ("Missing script: ", "ERR_PNPM_NO_SCRIPT"),
    "node:ERESOLVE": ("ERESOLVE",),
    "node:outdated-lockfile": ("ERR_PNPM_OUTDATED_LOCKFILE", "lockfile had changes, but lockfile is frozen"),
    "python:externally-managed-environment": ("error: externally-managed-environment",),
    "python:ModuleNotFoundError": (": No module named ",),
    "rustlint:dead_code": ("` is never used\n", "` is never read\n", "` is never constructed\n"),
    "rustlint:unused_imports": ("\nwarning: unused import", "\nerror: unused import"),
    "rustlint:unused_variables": ("\nwarning: unused variable", "\nerror: unused variable"),
    "system:permission-denied": (": Permission denied\n", ": permission denied: "),
    "system:address-in-use": ("EADDRINUSE", "ddress already in use"),
    "system:connection-refused": ("ECONNREFUSED", "onnection refused"),
    "system:docker-not-running": ("Cannot connect to the Docker daemon",),
    "system:push-rejected": ("Updates were rejected because",),
    "system:no-upstream": ("has no upstream branch",),
    "system:no-make-target": ("No rule to make target",),
    TESTS_FAILED: (
        *("--- FAIL: ", "\nFAIL\t", "\nFAIL\n", "\nFAIL ", "\n FAIL ", "\nFAILED ", "= FAILURES =", "= ERRORS ="),
        *("test result: FAILED", "error: test failed", "\nAssertionError", "\nnot ok ", "\nE   "),
    ),
}
_FAILED_COUNT = r"(?m)^(?:[= ]*|\s*(?:Tests|Test Suites|Test Files):? +)[1-9]\d* (?:failed|failing|errors? in \d)"

_GO_LINTER = r"(?m)\.go:\d+(?::\d+)?: (?:([A-Za-z][\w-]{1,30}): )?.* \(([a-z][a-z0-9_]{2,23}|[A-Z]{1,2}\d{4})\)$"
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
_PYTHON_CUES = ("Traceback", ".py", "\nE   ", "ModuleNotFound", "ImportError", "NameError", "AttributeError")


def signatures(output: str) -> list[str]:
    text = _plain(output)
    found = _go(text) if ".go:" in text else []
    cued = {pattern: family for cues, family, pattern in _PATTERNS for cue in cues if cue in text}
    for pattern, family in cued.items():
        found += [_signature(family, token, text) for token in re.findall(f"(?m){pattern}", text)]
    found += [signature for signature, phrases in _PHRASES.items() for phrase in phrases if phrase in text]
    if (" fail" in text or " error" in text) and re.search(_FAILED_COUNT, text):
        found.append(TESTS_FAILED)
    return [signature for signature in dict.fromkeys(found) if is_signature(signature)][:_MOST]


def is_signature(text: str) -> bool:
    family, _, rest = text.partition(":")
    tokens = rest.split(" ")
    return family.isalpha() and len(tokens) <= 2 and all(is_token(token, 60) and _is_brief(token) for token in tokens)


def _is_brief(token: str) -> bool:
    """A rule's name has a few words. More would be room for an order to the agent."""
    name = token.rpartition("/")[2]
    humps = sum(sign.isupper() and name[at + 1 : at + 2].islower() for at, sign in enumerate(name) if at)
    return humps + sum(map(name.count, "-_.:+")) <= 4


def _plain(output: str) -> str:
    """The start and end of the output, without colours or very long lines, between line breaks."""
    if len(output) > 2 * _EDGE_CHARS:
        output = f"{output[:_EDGE_CHARS]}\n{output[-_EDGE_CHARS:]}"
    if "\x1b" in output:
        output = re.sub(_COLOUR, "", output)
    half = _LINE_CHARS // 2
    lines = (line if len(line) <= _LINE_CHARS else f"{line[:half]} {line[-half:]}" for line in output.splitlines())
    return "\n".join(["", *map(str.rstrip, lines), ""])


def _go(text: str) -> list[str]:
    found = []
    for line in text.split("\n"):
        if ".go:" not in line:
            continue
        linted = line.endswith(")") and re.search(_GO_LINTER, line)
        # Tests log `file.go:12: text` too, but indented.
        if linted and not line[0].isspace():
            narrower = linted[1] and linted[2] in ("gosec", "gocritic", "revive", "staticcheck", "govet", "testifylint")
            found.append(f"golangci:{linted[2]} {linted[1]}" if narrower else f"golangci:{linted[2]}")
            if linted[2] != "typecheck":
                continue
        place, _, message = f"{line.partition('.go:')[2]}\n".partition(": ")
        if place.count(":") == 1 and place.replace(":", "").isdigit():
            classes = (name for name, phrases in _GO_ERRORS.items() if any(phrase in message for phrase in phrases))
            found += [f"go:{name}" for name in classes][:1]
    return found


def _signature(family: str, token: str, text: str) -> str:
    if family in ("clippy", "rustlint"):
        token = token.replace("-", "_")
    if family == "exception":
        family = "python" if any(cue in text for cue in _PYTHON_CUES) else "node"
    return f"{family}:{token}"
