"""What an edit was, in words from fixed tables: the kind of file, the constructs and the dependencies that it added."""

import re
from functools import lru_cache

from aggregator.instincts.capture.tokens import is_token

LANGUAGES = {
    "go": ("*.go",),
    "python": ("*.py",),
    "js": ("*.ts", "*.tsx", "*.js", "*.jsx", "*.mjs", "*.cjs", "*.vue", "*.svelte"),
    "rust": ("*.rs",),
}

# By language: an ID, then the job that it does (constructs with one job are rivals), its description and its cues.
CONSTRUCTS: dict[str, dict[str, tuple[str, str, tuple[str, ...]]]] = {
    "go": {
        "errorf-wrap": ("wrap", "wraps errors with `fmt.Errorf` and `%w`", ('%w"', "%w:")),
        "errors-wrap": ("wrap", "wraps errors with `errors.Wrap`", ("errors.Wrap(", "errors.Wrapf(")),
        "errors-is": ("", "compares errors with `errors.Is` or `errors.As`", ("errors.Is(", "errors.As(")),
        "context": ("", "passes a `context.Context` first", ("(ctx context.Context",)),
        "slog": ("log", "logs with `slog`", ("slog.",)),
        "zap": ("log", "logs with `zap`", ("zap.",)),
        "log": ("log", "logs with `log.Printf`", ("log.Printf(",)),
        "testify": ("assert", "asserts with testify's `require` and `assert`", ("require.", "assert.")),
        "t-errorf": ("assert", "asserts with `t.Errorf` and `t.Fatalf`", ("t.Errorf(", "t.Fatalf(")),
        "subtests": ("", "splits tests into `t.Run` subtests", ("t.Run(",)),
        "t-parallel": ("", "marks tests `t.Parallel()`", ("t.Parallel()",)),
        "t-helper": ("", "marks test helpers `t.Helper()`", ("t.Helper()",)),
        "t-tempdir": ("", "takes scratch folders from `t.TempDir()`", ("t.TempDir()",)),
        "nolint": ("", "silences single findings with `//nolint`", ("//nolint:",)),
    },
    "python": {
        "dataclass": ("record", "declares records with `@dataclass`", ("@dataclass",)),
        "pydantic": ("record", "declares records on pydantic's `BaseModel`", ("(BaseModel)",)),
        "pathlib": ("path", "handles paths with `pathlib`", ("Path(", "import Path")),
        "os-path": ("path", "handles paths with `os.path`", ("os.path.",)),
        "logging": ("log", "logs through a `logger`", ("logger.", "logging.getLogger(", "log.info(")),
        "print": ("log", "reports with `print`", (" print(", "\nprint(")),
        "try-except": ("", "catches errors with `try` and `except`", (" except ", "\nexcept ")),
        "raise-from": ("", "chains exceptions with `raise ... from`", (") from e", ") from None")),
        "union-none": ("optional", "writes optional types as `X | None`", (" | None",)),
        "optional": ("optional", "writes optional types as `Optional[X]`", ("Optional[",)),
        "return-types": ("", "annotates return types", (") -> ",)),
        "future-annotations": ("", "has `from __future__ import annotations`", ("import annotations",)),
        "async": ("", "uses `async def`", ("async def ",)),
        "parametrize": ("", "varies tests with `pytest.mark.parametrize`", ("mark.parametrize",)),
        "fixture": ("", "sets tests up with `pytest.fixture`", ("@pytest.fixture",)),
        "monkeypatch": ("mock", "patches with `monkeypatch`", ("monkeypatch.",)),
        "mock": ("mock", "patches with `unittest.mock`", ("@patch(", "with patch(", "mock.patch", "MagicMock(")),
    },
    "js": {
        "await": ("async", "uses `async` and `await`", ("await ",)),
        "then": ("async", "chains promises with `.then`", (".then(",)),
        "try-catch": ("", "catches errors with `try` and `catch`", ("} catch",)),
        "zod": ("", "validates data with zod's `z.object`", ("z.object(",)),
        "import-type": ("", "imports types with `import type`", ("import type ",)),
        "interface": ("shape", "declares shapes with `interface`", ("export interface ", "\ninterface ")),
        "type-alias": ("shape", "declares shapes with `type`", ("export type ", "\ntype ")),
        "named-export": ("export", "uses named exports", ("export function ", "export const ", "export async ")),
        "default-export": ("export", "uses default exports", ("export default ",)),
        "alias-import": ("", "imports through the `@/` alias", ("from '@/", 'from "@/')),
        "logger": ("log", "logs through a `logger`", ("logger.",)),
        "console": ("log", "logs with `console`", ("console.log(", "console.error(")),
        "use-state": ("", "keeps state with `useState`", ("useState(", "useState<")),
        "use-effect": ("", "runs effects with `useEffect`", ("useEffect(",)),
        "use-memo": ("", "memoises with `useMemo` or `useCallback`", ("useMemo(", "useCallback(")),
        "use-query": ("", "fetches with `useQuery` or `useMutation`", ("useQuery(", "useMutation(")),
        "vi-mock": ("mock", "mocks with `vi`", ("vi.mock(", "vi.fn(")),
        "jest-mock": ("mock", "mocks with `jest`", ("jest.mock(", "jest.fn(")),
    },
    "rust": {
        "context": ("error", "explains errors with `.context`", (".context(", ".with_context(")),
        "map-err": ("error", "converts errors with `.map_err`", (".map_err(",)),
        "thiserror": ("", "defines errors with `thiserror`", ("#[error(",)),
        "question-mark": ("", "passes errors up with `?`", (")?;", ".await?")),
        "serde": ("", "derives serde's `Serialize` or `Deserialize`", ("Serialize", "Deserialize")),
        "tracing": ("log", "logs with `tracing`", ("tracing::", "#[instrument")),
        "println": ("log", "reports with `println!`", ("println!(",)),
        "test-module": ("", "keeps tests in a `#[cfg(test)]` module", ("#[cfg(test)]",)),
        "tokio-test": ("", "tests async code with `#[tokio::test]`", ("#[tokio::test",)),
        "let-else": ("", "leaves early with `let ... else`", (" else { return", " else { continue")),
    },
}

_TOML_DEPENDENCY = r"""^([a-z][\w-]{0,40}) ?= ?(?:"[\^~]?\d|\{ ?(?:version|workspace))"""
_MANIFESTS = {
    "go.mod": r"^(?:require)?[ \t]{1,8}([\w./-]{3,80}) v\d\S{0,80}$",
    "package.json": r'"([@\w./-]{1,60})": ?"(?:[\^~]?\d+\.|workspace:|catalog:)',
    "Cargo.toml": _TOML_DEPENDENCY,
    "pyproject.toml": rf"""["']([A-Za-z][\w.-]{{0,40}})(?:\[[\w,-]{{1,40}}\])? ?[>=~]= ?\d|{_TOML_DEPENDENCY}""",
    "requirements.txt": r"^([A-Za-z][\w.-]{0,40})(?:\[[\w,-]{1,40}\])?(?:[>=~]=|\r?$)",
}
_NOT_DEPENDENCIES = ("version", "edition", "rust-version", "resolver", "python", "node", "go")

_SENSITIVE = {
    "auth": ("auth", "authn", "authz", "authentication", "authorization", "oauth", "jwt", "login", "sso"),
    "secrets": ("secret", "secrets", "credential", "credentials", "password", "passwords", "pem"),
    "crypto": ("crypto", "encrypt", "encryption"),
    "permissions": ("permission", "permissions", "rbac", "acl", "security"),
    "payments": ("payment", "payments"),
}
_WORD_STARTS = str.maketrans(
    dict.fromkeys("/._-", " ") | {capital: f" {capital.lower()}" for capital in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
)
_MOST_CHARS = 200_000


@lru_cache(maxsize=4096)
def extension(file: str) -> str:
    """`*.go`, or the name of a file that has no extension; empty if it would not be safe to show."""
    name = file.rpartition("/")[2]
    stem, _, suffix = name.rpartition(".")
    if stem and is_token(suffix, 12):
        return f"*.{suffix.lower()}"
    if not stem and is_token(name, 24):
        return name
    return ""


def language(file: str) -> str:
    """The key in `LANGUAGES` for the file, or empty."""
    for name, kinds in LANGUAGES.items():
        if extension(file) in kinds:
            return name
    return ""


def constructs_added(file: str, old: str, new: str) -> list[str]:
    """The constructs that the new text has more of than the old, as `language:ID`."""
    name = language(file)
    if not (name and new):
        return []
    old, new = f"\n{old[:_MOST_CHARS]}", f"\n{new[:_MOST_CHARS]}"
    added = []
    for construct, (_, _, cues) in CONSTRUCTS[name].items():
        count = _count(new, cues)
        if count and count > _count(old, cues):
            added.append(f"{name}:{construct}")
    return added


def dependencies_added(file: str, old: str, new: str) -> list[str]:
    pattern = _MANIFESTS.get(file.rpartition("/")[2])
    if not pattern:
        return []
    added = _dependencies(pattern, new) - _dependencies(pattern, old)
    return sorted(name for name in added if is_token(name) and name not in _NOT_DEPENDENCIES)[:10]


def _dependencies(pattern: str, text: str) -> set[str]:
    return {"".join(match.groups("")) for match in re.finditer(pattern, text[:_MOST_CHARS], re.MULTILINE)}


@lru_cache(maxsize=4096)
def sensitive_topic(file: str) -> str:
    """The security topic that the path suggests, or empty. Only whole words count: `author.py` is not `auth`."""
    if file.rpartition("/")[2].startswith(".env"):
        return "secrets"
    words = set(file.translate(_WORD_STARTS).split())
    for topic, cues in _SENSITIVE.items():
        if words.intersection(cues):
            return topic
    return ""


def _count(text: str, cues: tuple[str, ...]) -> int:
    """How often the cues occur, not counting the middle of a word: `t.Errorf(` is not in `fmt.Errorf(`."""
    total = 0
    for cue in cues:
        if cue not in text:
            continue
        for before in text.split(cue)[:-1]:
            if not (cue[0].isalpha() and before[-1:].isalnum()):
                total += 1
    return total
