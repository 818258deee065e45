"""Whole briefings of made-up projects. After a change that is meant, write them anew with UPDATE_GOLDEN=1."""

import os
from pathlib import Path

import pytest

from tests.instincts.support import ERRCHECK, NO_MODULE, UNDEFINED, play

GOSEC = "pkg/a.go:9:2: G304: Potential file inclusion via variable (gosec)"
CHECK = ("runs", "make fmt && make lint")
HOOK = "ruff format" + "." * 40 + "Failed"
MD013 = "docs/a.md:7:101 error MD013/line-length Line length [Expected: 100; Actual: 140]"

# For each project, scripts with the number of sessions that go through each.
PROJECTS = {
    "go": [
        (5, [("runs", "make fmt"), ("fails", "make lint", ERRCHECK), ("edits", "a.go"), CHECK]),
        (3, [("fails", "go build ./...", UNDEFINED), ("edits", "a.go"), ("runs", "go build ./...")]),
        (3, [("runs", "make fmt"), ("fails", "make lint", GOSEC), ("edits", "a.go"), CHECK]),
        (3, [("fails", "go vet ./...", "go: cannot find main module"), ("runs", "cd engine && go vet ./...")]),
    ],
    "python": [
        (4, [("fails", "python gen.py", "bash: python: command not found"), ("runs", "python3 gen.py")]),
        (3, [("fails", "pytest -q", NO_MODULE), ("runs", "uv run pytest -q", "3 passed")]),
        (3, [("fails", "git commit -m x", HOOK), ("runs", "git add -A && git commit -m x")]),
        (3, [("fails", "make seed", "Error: SHOP_URL is not set"), ("edits", "a.py", "", "class A(BaseModel):")]),
        (3, [("fails", "alembic upgrade", "Error: exists"), ("runs", "alembic stamp head && alembic upgrade")]),
    ],
    "web": [
        (4, [("fails", "npm test", 'npm error Missing script: "test"'), ("runs", "npm run test:unit", "3 passed")]),
        (3, [("fails", "npx markdownlint-cli2", MD013), ("edits", "docs/a.md"), ("runs", "npx markdownlint-cli2")]),
        (3, [("fails", "pnpm build", "Error: Cannot find module 'a'"), ("runs", "pnpm i"), ("runs", "pnpm build")]),
        (3, [("fails", "git add a/[id]/b.tsx", "zsh: no matches found: a/[id]/b.tsx"), ("creates", "src/a.test.ts")]),
        (3, [("fails", "pnpm e2e", "1 failed, 8 passed"), ("runs", "pnpm e2e", "9 passed")]),
    ],
}  # fmt: skip


@pytest.mark.parametrize("project", PROJECTS)
def test_the_briefing(agent, pos, project):
    for sessions, script in PROJECTS[project]:
        play(agent, script, sessions)
    golden = Path(__file__).with_name("golden") / f"{project}.txt"
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(pos("context"), "utf-8")
    assert pos("context") == golden.read_text("utf-8")
