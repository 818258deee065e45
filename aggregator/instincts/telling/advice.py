"""Advice on the commonest lint rules and compile errors. A rule that is not here is learned all the same."""

from aggregator.instincts.model import Finding

_UNUSED_IMPORT = "Remove an import when its last use goes."
_UNUSED_NAME = "Remove unused variables and arguments, or start them with `_`."
_SIGNATURE = "When a signature changes, update every caller, tests included."
_COMPLEX = "Split long, branching functions, tests too."
_NO_ANY = "Spell types out or use `unknown`; never use `any`."
_NULLABLE = "Check a value that may be null or undefined before using it."

_ADVICE = {
    "golangci": {
        "errcheck": "Check every returned error, in tests and from deferred calls too.",
        "wrapcheck": 'Wrap errors from other packages: `fmt.Errorf("...: %w", err)`.',
        "gosec": "Keep file modes tight; give a variable path or command a reasoned `//nolint:gosec`.",
        "nilerr": "Return nil after `err != nil` only with a reasoned `//nolint:nilerr`.",
        "goconst": "Use a constant for a string that occurs three times; one may exist.",
        "unused": "Remove code when its last caller goes.",
        "unparam": "Remove a parameter or result that is unused or always the same.",
        "exhaustive": "List every member in a switch on an enum.",
        "dupl": "Use a helper or a table for near-identical blocks, tests too.",
        **dict.fromkeys(("maintidx", "gocyclo", "cyclop", "gocognit", "funlen"), _COMPLEX),
        "nestif": "Use early returns in place of nested ifs.",
        "noctx": "Give requests and commands a context, as in `exec.CommandContext`.",
        "ireturn": "Return concrete types, not interfaces.",
        "forbidigo": "Avoid the calls that the linter's configuration bans.",
        "nolintlint": "Use `//nolint` only where needed, with its linter and a reason.",
        "usetesting": "In tests, use `t.TempDir`, `t.Setenv`, `t.Chdir` and `t.Context`.",
        "errorlint": "Compare errors with `errors.Is`, and wrap them with `%w`.",
        "ineffassign": "Never assign a value that is not read.",
        "bodyclose": "Close every HTTP response body.",
        "recvcheck": "Make a type's receivers all pointers or all values.",
        "thelper": "Start test helpers with `t.Helper()`.",
        "perfsprint": "Use `errors.New`, `strconv` or `+` in place of `fmt` where nothing is formatted.",
        "mnd": "Use a named constant for numbers other than 0 and 1.",
        "lll": "Keep lines within the configured length.",
        **dict.fromkeys(("gofmt", "gofumpt", "goimports", "gci"), "Run the formatter before the linter."),
    },
    "go": {
        "undefined": "Add a package's import with its first use, and rename every caller.",
        "imported-and-not-used": _UNUSED_IMPORT,
        "declared-and-not-used": "Remove a variable when its last use goes.",
        **dict.fromkeys(("not-enough-arguments", "too-many-arguments"), _SIGNATURE),
        "assignment-mismatch": "When a function's results change, update each assignment from it.",
        "return-values": "When a function's results change, update each `return`.",
        "redeclared": "Check that a new name is free in the whole package, tests too.",
        "no-new-variables": "Use `=` in place of `:=` once every variable on the left exists.",
        "unknown-field": "Update a renamed field in every struct literal.",
    },
    "ruff": {
        "E501": "Keep lines within the configured length; the formatter does not split strings or comments.",
        "F401": _UNUSED_IMPORT,
        "F841": _UNUSED_NAME,
        "F821": "Add a name's import with its first use.",
        "F811": "Import or define a name only once.",
        "F541": "Remove the `f` prefix from a string with no placeholder.",
        "I001": "Keep imports sorted; `ruff check --fix` does it.",
        "E402": "Put imports at the top of the file.",
        "E722": "Always name the exceptions that `except` catches.",
        "E741": "Never call a variable `l`, `I` or `O`.",
        "B904": "Always end a `raise` inside `except` with `from error` or `from None`.",
        "B008": "Never call a function in an argument's default.",
        "B006": "Never give an argument a mutable default.",
        "B905": "Pass `strict=` to `zip`.",
        **dict.fromkeys(("UP006", "UP035"), "Use `list` and `dict`, not `typing.List` and `typing.Dict`."),
        **dict.fromkeys(("UP007", "UP045"), "Write unions as `X | None`."),
        **dict.fromkeys(("W291", "W293"), "Remove trailing spaces."),
        **dict.fromkeys(("C901", "PLR0912", "PLR0915"), _COMPLEX),
        **dict.fromkeys(("ARG001", "ARG002"), _UNUSED_NAME),
        "SIM102": "Always join nested ifs with `and`.",
        "SIM117": "Always join nested `with` statements.",
        "PLC0415": "Put imports at the top of the file.",
        "T201": "Use logging, not `print`.",
    },
    "pylint": {"unused-import": _UNUSED_IMPORT, "unused-variable": _UNUSED_NAME, "unused-argument": _UNUSED_NAME},
    "mypy": {
        "no-untyped-def": "Always annotate a function's arguments and result.",
        "union-attr": "Check a value that may be None before using it.",
        "no-any-return": "Convert a value typed `Any` before returning it.",
        "type-arg": "Give generic types their parameters, as in `dict[str, int]`.",
        "import-untyped": "Add stubs or an override for an untyped package.",
        "unused-ignore": "Remove a `type: ignore` that is no longer needed.",
        "call-arg": _SIGNATURE,
    },
    "eslint": {
        "no-unused-vars": "Remove unused variables and imports.",
        "no-explicit-any": _NO_ANY,
        "prefer-const": "Use `const` for what is never reassigned.",
        "no-console": "Use the logger, not `console`.",
        "exhaustive-deps": "List all that a hook reads among its dependencies.",
        "no-floating-promises": "Always await a promise, or mark it `void`.",
        "no-non-null-assertion": _NULLABLE,
        "consistent-type-imports": "Import types with `import type`.",
        "no-unescaped-entities": "Escape quotes in JSX text.",
        "eqeqeq": "Compare with `===`.",
        "prettier": "Run the formatter before the linter.",
    },
    "biome": {
        "noExplicitAny": _NO_ANY,
        "noUnusedImports": _UNUSED_IMPORT,
        "noUnusedVariables": _UNUSED_NAME,
        "noNonNullAssertion": _NULLABLE,
        "useConst": "Use `const` for what is never reassigned.",
    },
    "shellcheck": {
        "SC2086": "Put double quotes around every variable that is expanded.",
        "SC2155": "Declare and assign a variable in two steps.",
        "SC2164": "Always follow `cd` with `|| exit`.",
    },
    "rule": {
        "MD013": "Keep lines of Markdown within the configured length.",
        "MD022": "Put a blank line above and below a heading.",
        "MD031": "Put a blank line above and below a fenced code block.",
        "MD032": "Put a blank line above and below a list.",
        "MD040": "Give every fenced code block a language.",
    },
    "tsc": {
        "TS2304": "Add a name's import with its first use.",
        "TS2554": _SIGNATURE,
        **dict.fromkeys(("TS2739", "TS2741"), "Add a new required property to every literal, fixtures too."),
        "TS6133": "Remove unused variables and imports.",
        "TS7006": "Give every parameter a type.",
        **dict.fromkeys(("TS2531", "TS2532", "TS18047", "TS18048"), _NULLABLE),
    },
    "rustc": {
        "E0004": "Add an arm for a new variant to every `match`.",
        "E0061": _SIGNATURE,
        "E0063": "Add a new field to every initializer, tests included.",
        **dict.fromkeys(("E0412", "E0425", "E0432", "E0433"), "Add a name's `use` when it is first needed."),
        "E0609": "Update a renamed field at every use.",
    },
    "rustlint": {
        "unused_imports": _UNUSED_IMPORT,
        "unused_variables": _UNUSED_NAME,
        "unused_mut": "Use `mut` only for what is changed.",
        "dead_code": "Remove code when its last caller goes.",
    },
    "clippy": {
        "needless_return": "Always end a function in an expression, not `return`.",
        "needless_borrow": "Never borrow what is already a reference.",
        "collapsible_if": "Always join nested ifs with `&&`.",
        "uninlined_format_args": 'Put variables inside the braces: `format!("{x}")`.',
        "too_many_arguments": "Use a struct for more than seven arguments.",
        "redundant_closure": "Pass a function itself, not a closure around it.",
        "unwrap_used": "Pass errors up with `?`, not `unwrap`.",
        "doc_markdown": "Put identifiers in doc comments in backticks.",
    },
}
# The rules of Go linters that have many.
_NARROWER = {
    "G104": "Handle every error.",
    "G115": "Check the range before converting an integer.",
    "G204": "Run a variable command only with a reasoned `//nolint:gosec`.",
    "G301": "Create folders with mode 0750.",
    **dict.fromkeys(("G302", "G306"), "Write files with mode 0600."),
    "G304": "Open a variable path only with a reasoned `//nolint:gosec`.",
    "G404": "Take random values from `crypto/rand`.",
    "ifElseChain": "Use `switch` for an if-else chain.",
    "singleCaseSwitch": "Use `if` for a switch with one case.",
    "appendAssign": "Assign `append` to its own slice.",
    "exitAfterDefer": "Never exit after a `defer`.",
    "hugeParam": "Pass large structs by pointer.",
    "unused-parameter": "Name unused parameters `_`.",
    "redefines-builtin-id": "Never shadow a builtin.",
    "exported": "Comment exported names, and do not repeat the package in them.",
    "var-naming": "Write initialisms in capitals, as in `ID`.",
    "context-as-argument": "Make the context the first parameter.",
    "shadow": "Never shadow an outer variable.",
    "SA1019": "Avoid what is deprecated.",
    "ST1005": "Start error strings in lower case, and end them without punctuation.",
}
_PYTHON_SUBJECTS = {
    "ANN": "type annotations",
    "ASYNC": "blocking in async code",
    "B": "likely bugs",
    "BLE": "blind except",
    "C": "comprehensions",
    "D": "docstrings",
    "DTZ": "naive datetimes",
    "EM": "exception messages",
    "N": "naming",
    "FBT": "boolean arguments",
    "PERF": "performance",
    "PT": "pytest style",
    "PTH": "use pathlib",
    "S": "security",
    "RET": "returns",
    "SIM": "simpler code",
    "SLF": "private access",
    "TC": "typing imports",
    "UP": "newer syntax",
}


def advice(finding: Finding) -> str:
    """How to stay clear of it, or of the narrower rules that were raised; nothing where that is not known."""
    narrower = " ".join(dict.fromkeys(_NARROWER[rule] for rule in finding.details if rule in _NARROWER))
    return narrower or _ADVICE.get(finding.cause.family, {}).get(finding.cause.token.rpartition("/")[2], "")


def subject(finding: Finding) -> str:
    """What a Python rule is about, where its code is all that its linter prints and there is no advice on it."""
    is_bare = finding.cause.family == "ruff" and not advice(finding)
    return _PYTHON_SUBJECTS.get(finding.cause.token.rstrip("0123456789"), "") if is_bare else ""
