"""Kinds of file, finer than the extension: tests, migrations and changelogs are kinds of their own."""

from fnmatch import fnmatchcase
from functools import lru_cache

from aggregator.instincts.capture.edits import extension

_TESTS = (
    *("*_test.go", "test_*.py", "*_test.py"),
    *("*.test.ts", "*.test.tsx", "*.test.js", "*.spec.ts", "*.spec.tsx", "*.spec.js"),
)
_NAMED = (*_TESTS, "*.stories.tsx", "*.d.ts", "*.pb.go", "CHANGELOG.md", "README.md", "package.json", "Cargo.toml")
_FOLDERS = ("migrations", "locales")


@lru_cache(maxsize=4096)
def kind(file: str) -> str:
    """The file's kind as a pattern, such as `*.test.ts` or `migrations/*.sql`; empty if it may not be shown."""
    *folders, name = file.split("/")
    plain = extension(file)
    for folder in _FOLDERS:
        if plain and folder in folders:
            return f"{folder}/{plain}"
    if plain == "*.rs" and "tests" in folders:
        return "tests/*.rs"
    return next((pattern for pattern in _NAMED if fnmatchcase(name, pattern)), plain)


def is_test(kind: str) -> bool:
    return kind in _TESTS
