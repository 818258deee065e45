"""A patch that is printed adds lines and changes status words, and does nothing else, on logs of every form."""

import random
import re
from pathlib import Path

import pytest

from aggregator.changes.diff import to_patch
from aggregator.changes.model import Changes, FileChange
from tests.logbook import MISTAKES, OTHERS, apply, scan

ODDITIES = (
    "",
    "- Status: 503 Service Unavailable\n- Resolved: db.internal to 192.0.2.7\n",
    "```\n**Status**: pending\n## [ERR-20260101-009] quoted\n```\n",
    "<!-- Status: pending -->\n",
    "| Status | Count |\n|---|---|\n| pending | 3 |\n",
    "> Status: pending, said the server\n",
    "café 键 \t trailing  \n",
)
STATUSES = (
    "**Status**: OPEN\n",
    "- Status: OPEN (see incident 42)\n",
    "**Priority**: low · **Status**: OPEN · **Owner**: platform\n",
    "| Field | Value |\n|---|---|\n| Status | OPEN |\n",
    "",
)
INSTRUCTIONS = (
    "",
    "# Rules\n\n## Learned rules\n\n- Build like this:\n\n```sh\n# from the root\nmake\n```\n\n"
    "Never\n-----\n\n- Push.\n",
    "---\ntitle: x\n---\nText with no end",
    "1. Keep it small.\n2. Check the line count before passing an offset.\n",
    "<!-- BEGIN GENERATED -->\n## Learned Rules\n<!-- END GENERATED -->\n",
)


def entries(lessons, chance):
    texts = [
        f"## [ERR-2026030{n}-001] trouble {n}\n\n{chance.choice(STATUSES)}\n### Summary\n{said}\n\n"
        f"### Error\n{chance.choice(ODDITIES)}\n### Suggested Fix\n{advice}\n\n---\n\n"
        for n, said, advice in lessons
    ]
    return {".learnings/ERRORS.md": "".join(texts)}


def journal(lessons, chance):
    texts = [
        f"## 2026-03-0{n} - {said}\n**Learning:** {said}\n{chance.choice(ODDITIES)}\n**Action:** {advice}\n\n"
        for n, said, advice in lessons
    ]
    return {".jules/bolt.md": "".join(texts)}


def bullets(lessons, chance):
    return {"tasks/lessons.md": "".join(f"{chance.choice('-*')} {said}. {advice}.\n" for _, said, advice in lessons)}


def table(lessons, _):
    rows = [f"| 2026-03-0{n} | self | {said} | {advice} |\n" for n, said, advice in lessons]
    return {
        ".claude/napkin.md": "| Date | Source | What Went Wrong | What To Do Instead |\n|-|-|-|-|\n" + "".join(rows)
    }


def file_each(lessons, chance):
    return {
        f"docs/solutions/{n}.md": f"---\ndate: 2026-03-0{n}\n---\n# {said}\n\n## Problem\n{said}\n"
        f"{chance.choice(ODDITIES)}\n## Prevention\n{advice}\n"
        for n, said, advice in lessons
    }


def saved(text, chance):
    if chance.random() < 0.3:
        text = text.rstrip("\n")
    return text.replace("\n", chance.choice(["\n", "\r\n"])).encode(chance.choice(["utf-8", "utf-8-sig"]))


def is_kept(before, after):
    """Whether every old line is still there, in order. OPEN stands for the one word that may change."""
    new_lines = iter(re.sub(rb"\b(promoted|wont_fix)\b", b"OPEN", after).removeprefix(b"\xef\xbb\xbf").splitlines())
    return all(line in new_lines for line in before.removeprefix(b"\xef\xbb\xbf").splitlines())


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("form", [entries, journal, bullets, table, file_each])
def test_no_other_text_changes(form, seed, cli):
    chance = random.Random(seed)
    pairs = [*MISTAKES, *((other, f"Mind that {other}") for other in OTHERS)]
    chance.shuffle(pairs)
    logs = form([(n, *pair) for n, pair in enumerate(pairs, 1)], chance)
    own = {"AGENTS.md": chance.choice(INSTRUCTIONS), ".learning-aggregator.yml": "# ours\nmin-tasks: 1 # why not\n"}
    files = {Path(path): saved(text, chance) for path, text in (logs | own).items()}
    for command in ("keys", "promote", "dismiss"):
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        before = scan()
        some = ",".join(each["id"] for each in chance.sample(before["ungrouped"], 4))
        words = [] if command == "keys" else [some, "--key", "a.b"]
        code, patch, said = cli(command, *words, "--as-of", "2026-04-01")
        assert code == 0 and (patch or command == "keys"), said
        if patch:
            apply(patch)
        assert [path for path, data in files.items() if not is_kept(data, path.read_bytes())] == []
        assert form is entries or all(Path(path).read_bytes() == files[Path(path)] for path in logs)
        assert scan()["scan"]["entries_total"] == before["scan"]["entries_total"] == len(pairs)


@pytest.mark.parametrize("seed", range(60))
def test_git_turns_any_old_content_into_the_new(seed, here):
    chance = random.Random(seed)
    pool = [b"\n", b"\n", b"a\n", b"b\r\n", b"--- x\n", b"\xff\n", b"c\n"]
    old = chance.choices(pool, k=chance.randint(1, 30))
    new = list(old)
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(new))
        new[at : at + chance.choice([0, 0, 1, 5])] = chance.choices([*pool, b"new\n"], k=chance.randint(1, 3))
    before, after = (b"".join(lines) + chance.choice([b"", b"end"]) for lines in (old, [b"first\n"] * (seed % 2) + new))
    Path("f").write_bytes(before)
    if patch := to_patch(Changes((FileChange("f", before, after),))).data:
        apply(patch.decode(errors="surrogateescape"))
    assert Path("f").read_bytes() == after
