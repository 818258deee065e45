"""Kinds of file, finer than the extension: tests, migrations and changelogs are kinds of their own."""

from fnmatch import fnmatchcase
from functools import lru_cache

from aggregator.instincts.capture.edits import extension

_TESTS = ("*_test.go", "test_*.py", "*_test.py", *(f"*.{a}.{b}" for a in ("test", "spec") for b in ("ts", "tsx", "js")))
_NAMED = (*_TESTS, "*.stories.tsx", "*.d.ts", "*.pb.go", "CHANGELOG.md", "README.md", "package.json", "Cargo.toml")
_FOLDERS = ("migrations", "locales")


@lru_cache(maxsize=4096)
def kind(file: str) -> str:
    *folders, name = file.split("/")
    plain = extension(file)
    inside = next((folder for folder in _FOLDERS if folder in folders), "")
    if plain and (inside or (plain == "*.rs" and "tests" in folders)):
        return f"{inside or 'tests'}/{plain}"
    return next((pattern for pattern in _NAMED if fnmatchcase(name, pattern)), plain)


def is_test(kind: str) -> bool:
    return kind in _TESTS
