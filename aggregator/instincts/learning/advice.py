"""Advice on the commonest lint rules and compile errors. A rule that is not here is learned all the same."""

from collections.abc import Iterable

_UNUSED_IMPORT = "An import goes when its last use does."
_UNUSED_NAME = "Unused variables and arguments are removed, or start with `_`."
_SIGNATURE = "When a signature changes, every caller changes with it, tests included."
_COMPLEX = "Long, branching functions are split, tests too."
_NO_ANY = "Types are spelled out, or `unknown`; never `any`."
_NULLABLE = "A value that may be null or undefined is checked first."

_ADVICE = {
    "golangci": {
        "errcheck": "Every returned error is checked, in tests and from deferred calls too.",
        "wrapcheck": 'Errors from other packages are wrapped: `fmt.Errorf("...: %w", err)`.',
        "gosec": "File modes are tight; a variable path or command needs a reasoned `//nolint:gosec`.",
        "nilerr": "Returning nil after `err != nil` needs a reasoned `//nolint:nilerr`.",
        "goconst": "A string used three times is a constant; one may exist already.",
        "unused": "Code goes when its last caller does.",
        "unparam": "No parameter or result is unused or always the same.",
        "exhaustive": "A switch on an enum lists every member.",
        "dupl": "Near-identical blocks share a helper or a table, tests too.",
        **dict.fromkeys(("maintidx", "gocyclo", "cyclop", "gocognit", "funlen"), _COMPLEX),
        "nestif": "Early returns replace nested ifs.",
        "noctx": "Requests and commands take a context, as in `exec.CommandContext`.",
        "ireturn": "Functions return concrete types, not interfaces.",
        "forbidigo": "The linter's configuration bans certain calls.",
        "nolintlint": "A `//nolint` names its linter, gives a reason and is needed.",
        "usetesting": "Tests use `t.TempDir`, `t.Setenv`, `t.Chdir` and `t.Context`.",
        "errorlint": "Errors are compared with `errors.Is` and wrapped with `%w`.",
        "ineffassign": "Every assigned value is read.",
        "bodyclose": "Every HTTP response body is closed.",
        "recvcheck": "A type's receivers are all pointers or all values.",
        "thelper": "Test helpers start with `t.Helper()`.",
        "perfsprint": "`errors.New`, `strconv` and `+` replace `fmt` where nothing is formatted.",
        "mnd": "Numbers other than 0 and 1 get a named constant.",
        "lll": "Lines stay within the configured length.",
        **dict.fromkeys(("gofmt", "gofumpt", "goimports", "gci"), "The formatter runs before the linter."),
    },
    "go": {
        "undefined": "A package's import comes with its first use, and a rename reaches every caller.",
        "imported-and-not-used": _UNUSED_IMPORT,
        "declared-and-not-used": "A variable goes when its last use does.",
        **dict.fromkeys(("not-enough-arguments", "too-many-arguments"), _SIGNATURE),
        "assignment-mismatch": "When a function's results change, so does each assignment from it.",
        "return-values": "When a function's results change, so does each `return`.",
        "redeclared": "All files of a package, tests too, share one set of names.",
        "no-new-variables": "`=` replaces `:=` once every variable on the left exists.",
        "unknown-field": "A renamed field changes in every struct literal.",
    },
    "ruff": {
        "E501": "Lines stay within the configured length; the formatter does not split strings or comments.",
        "F401": _UNUSED_IMPORT,
        "F841": _UNUSED_NAME,
        "F821": "A name's import comes with its first use.",
        "F811": "A name is imported or defined once.",
        "F541": "A string with no placeholder has no `f` prefix.",
        "I001": "Imports are sorted; `ruff check --fix` does it.",
        "E402": "Imports stand at the top of the file.",
        "E722": "`except` names the exceptions that it catches.",
        "E741": "No variable is called `l`, `I` or `O`.",
        "B904": "A `raise` inside `except` ends in `from error` or `from None`.",
        "B008": "Argument defaults hold no function calls.",
        "B006": "Argument defaults are not mutable.",
        "B905": "`zip` is given `strict=`.",
        **dict.fromkeys(("UP006", "UP035"), "Types are `list` and `dict`, not `typing.List` and `typing.Dict`."),
        **dict.fromkeys(("UP007", "UP045"), "Unions are written `X | None`."),
        **dict.fromkeys(("W291", "W293"), "Lines have no trailing spaces."),
        **dict.fromkeys(("C901", "PLR0912", "PLR0915"), _COMPLEX),
        **dict.fromkeys(("ARG001", "ARG002"), _UNUSED_NAME),
        "SIM102": "Nested ifs are joined with `and`.",
        "SIM117": "Nested `with` statements are joined.",
        "PLC0415": "Imports stand at the top of the file.",
        "T201": "Output goes through logging, not `print`.",
    },
    "pylint": {"unused-import": _UNUSED_IMPORT, "unused-variable": _UNUSED_NAME, "unused-argument": _UNUSED_NAME},
    "mypy": {
        "no-untyped-def": "Every function annotates its arguments and result.",
        "union-attr": "A value that may be None is checked first.",
        "no-any-return": "A value typed `Any` is converted before it is returned.",
        "type-arg": "Generic types get their parameters, as in `dict[str, int]`.",
        "import-untyped": "An untyped package needs its stubs or an override.",
        "unused-ignore": "A `type: ignore` goes when it is no longer needed.",
        "call-arg": _SIGNATURE,
    },
    "eslint": {
        "no-unused-vars": "Unused variables and imports are removed.",
        "no-explicit-any": _NO_ANY,
        "prefer-const": "What is never reassigned is `const`.",
        "no-console": "Output goes through the logger, not `console`.",
        "exhaustive-deps": "A hook's dependency list names all that it reads.",
        "no-floating-promises": "Every promise is awaited, or marked `void`.",
        "no-non-null-assertion": _NULLABLE,
        "consistent-type-imports": "Types come in through `import type`.",
        "no-unescaped-entities": "Quotes in JSX text are escaped.",
        "eqeqeq": "Comparisons use `===`.",
        "prettier": "The formatter runs before the linter.",
    },
    "biome": {
        "noExplicitAny": _NO_ANY,
        "noUnusedImports": _UNUSED_IMPORT,
        "noUnusedVariables": _UNUSED_NAME,
        "noNonNullAssertion": _NULLABLE,
        "useConst": "What is never reassigned is `const`.",
    },
    "tsc": {
        "TS2304": "A name's import comes with its first use.",
        "TS2554": _SIGNATURE,
        **dict.fromkeys(("TS2739", "TS2741"), "A new required property goes into every literal, fixtures too."),
        "TS6133": "Unused variables and imports are removed.",
        "TS7006": "Every parameter has a type.",
        **dict.fromkeys(("TS2531", "TS2532", "TS18047", "TS18048"), _NULLABLE),
    },
    "rustc": {
        "E0004": "A new variant gets an arm in every `match`.",
        "E0061": _SIGNATURE,
        "E0063": "A new field goes into every initializer, tests included.",
        **dict.fromkeys(("E0412", "E0425", "E0432", "E0433"), "A name's `use` comes with its first use."),
        "E0609": "A renamed field changes at every use.",
    },
    "rustlint": {
        "unused_imports": _UNUSED_IMPORT,
        "unused_variables": _UNUSED_NAME,
        "unused_mut": "Only what is changed is `mut`.",
        "dead_code": "Code goes when its last caller does.",
    },
    "clippy": {
        "needless_return": "A function ends in an expression, not `return`.",
        "needless_borrow": "What is already a reference is not borrowed again.",
        "collapsible_if": "Nested ifs are joined with `&&`.",
        "uninlined_format_args": 'Variables go inside the braces: `format!("{x}")`.',
        "too_many_arguments": "More than seven arguments become a struct.",
        "redundant_closure": "A function is passed itself, not wrapped in a closure.",
        "unwrap_used": "Errors go up with `?`, not `unwrap`.",
        "doc_markdown": "Identifiers in doc comments stand in backticks.",
    },
}
# The rules of Go linters that have many.
_NARROWER = {
    "G104": "No error is left unhandled.",
    "G115": "Integer conversions are range-checked.",
    "G204": "Running a variable command needs a reasoned `//nolint:gosec`.",
    "G301": "Folders are made 0750.",
    **dict.fromkeys(("G302", "G306"), "Files are written 0600."),
    "G304": "Opening a variable path needs a reasoned `//nolint:gosec`.",
    "G404": "Random values come from `crypto/rand`.",
    "ifElseChain": "An if-else chain is a `switch`.",
    "singleCaseSwitch": "A switch with one case is an `if`.",
    "appendAssign": "`append` assigns to its own slice.",
    "exitAfterDefer": "Nothing exits after a `defer`.",
    "hugeParam": "Large structs are passed by pointer.",
    "unused-parameter": "Unused parameters are `_`.",
    "redefines-builtin-id": "No name shadows a builtin.",
    "exported": "Exported names have a comment and do not repeat the package.",
    "var-naming": "Initialisms are in capitals, as in `ID`.",
    "context-as-argument": "The context is the first parameter.",
    "shadow": "No variable shadows an outer one.",
    "SA1019": "Nothing deprecated is used.",
    "ST1005": "Error strings start in lower case and end without punctuation.",
}


def advice(signature: str) -> str:
    """How to stay clear of it, or nothing where that is not known."""
    family, _, token = signature.partition(":")
    return _ADVICE.get(family, {}).get(token.rpartition("/")[2], "")


def narrower_advice(rules: Iterable[str]) -> str:
    """The advice on those of a linter's own rules that have any."""
    return " ".join(dict.fromkeys(_NARROWER[rule] for rule in rules if rule in _NARROWER))
