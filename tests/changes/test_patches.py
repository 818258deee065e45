"""`keys`, `promote` and `dismiss`, with every patch put through `git apply`."""

import re
import shlex
from pathlib import Path

import pytest

from tests.logbook import SHARED, TOKEN, apply, codes, commit, entry, git, mistake, others, pattern, scan, write

AS_OF = ("--as-of", "2026-04-01")
LOG = "".join([mistake(0, "20260301"), *others(), mistake(1, "20260302"), mistake(2, "20260303")])
FORMS = {
    "plain": LOG.encode(),
    "windows": LOG.replace("\n", "\r\n").encode("utf-8-sig"),
    "mixed-endings": LOG.replace("tool\n", "tool\r\n").encode(),
    "stray-bytes": LOG.encode().replace(b"### Summary", b"caf\xe9\n### Summary"),
    "no-final-newline": LOG.removesuffix("\n\n---\n\n").encode(),
    "joined-fields": LOG.replace("\n**Status**: resolved", " | **Status:** ✅ Fixed (twice) | Priority: low").encode(),
    "no-fields": re.sub(r"(?m)^(\*\*|- |### Metadata).*\n", "", LOG).encode(),
    "bare-fields": LOG.replace("**", "")
    .replace("- Area: tool", "Pattern-Key: own.a", 1)
    .replace("- Area: tool", "Pattern-Key: own.b", 1)
    .encode(),
    "resolution": LOG.replace("tool\n\n", "tool\n### Resolution\nStatus: done\n- **Resolved**: 2026-03-09\n").encode(),
    "credentials": LOG.replace(
        "- Area: tool\n", f"- Area: tool\n- Tags: {TOKEN}\n\nsee {TOKEN}\n##[error]x\n"
    ).encode(),
}


@pytest.fixture(params=FORMS)
def log(request, here):
    file = write()
    file.write_bytes(FORMS[request.param])
    return file


def key():
    return scan()["repeats"][0]["suggested_key"]


def test_keys_adds_lines_and_changes_no_other_byte(log, cli):
    before, suggested, diagnostics = log.read_bytes(), key(), codes(scan())
    code, patch, said = cli("keys")
    assert (code, said, log.read_bytes()) == (0, "", before)
    assert TOKEN not in patch and "##[" not in patch
    apply(patch)
    added = rb"(- )?Pattern-Key: " + re.escape(suggested.encode())
    if suggested.encode() not in before:
        kept = iter(log.read_bytes().splitlines())
        assert all(line in kept for line in before.splitlines())
        assert re.sub(added, b"", log.read_bytes()).split() == before.split()
    assert log.read_bytes().count(b"\r\n") >= before.count(b"\r\n") + 3 * (b"\r" in before)
    assert (len(pattern(scan(), suggested)["locations"]), codes(scan())) == (3, diagnostics)
    assert cli("keys")[:2] == (0, "")


@pytest.mark.parametrize(("command", "status"), [("promote", "promoted"), ("dismiss", "wont_fix")])
def test_closing_a_repeat_keys_it_and_sets_the_boundary(log, cli, command, status):
    suggested, untouched = key(), scan()["ungrouped"][:3]
    code, patch, _ = cli(command, suggested, *AS_OF)
    assert code == 0 and TOKEN not in patch
    apply(patch)
    report = scan()
    found = pattern(report, suggested)
    assert (found["list"], found["status"]) == ("history", status)
    assert not any(each["recurrence_count"] for each in report["repeats"])
    # A dismissal leaves the date of an earlier fix alone.
    assert found["closed_on"] == (
        "2026-03-09" if b"2026-03-09" in log.read_bytes() and command == "dismiss" else AS_OF[1]
    )
    assert [each["status"] for each in report["ungrouped"] if each["id"] in str(untouched)][:3] == ["pending"] * 3
    assert Path("AGENTS.md").exists() == (command == "promote")
    assert cli(command, suggested, *AS_OF)[:2] == (0, "")


@pytest.mark.parametrize(
    "before", [b"", b"\xef\xbb\xbf# Guide\r\ntext", f"a\n{TOKEN}\n\n".encode(), f"{TOKEN}\n".encode()]
)
def test_the_rule_goes_to_the_file_that_a_link_leads_to_and_the_patch_shows_no_credential(before, cli):
    write(entry("LRN-20260301-001"))
    Path("CLAUDE.md").write_bytes(before)
    Path("AGENTS.md").symlink_to("CLAUDE.md")
    patch = cli("promote", "a.b", "--rule", "Do it")[1]
    apply(patch)
    after = Path("CLAUDE.md").read_bytes()
    assert (after.startswith(before), after.count(b"- Do it"), TOKEN in patch) == (True, 1, False)


def test_no_entry_is_closed_where_the_rule_cannot_be_written(cli):
    write(entry("LRN-20260301-001"))
    Path("AGENTS.md").write_text("## Learned Rules\n\n- One\n## Next \x1b\n")
    assert cli("promote", "a.b", "--rule", "Do it")[:2] == (2, "")


def test_promoting_again_keeps_the_first_decision_and_leaves_other_keys_open(cli):
    first = entry("LRN-20260301-001", status="promoted", resolved="2026-03-02")
    file = write(first, entry("LRN-20260305-001", key="a.b, c.d"), entry("LRN-20260402-001"))
    apply(cli("promote", "a.b", "--rule", "Do it", *AS_OF)[1])
    assert file.read_text().startswith(first) and pattern(scan(), "c.d")["list"] == "watching"
    assert (pattern(scan())["list"], codes(scan())) == ("history", ["future-date"])


def test_a_patch_applies_from_a_subfolder_of_a_repository(cli, monkeypatch):
    git("init")
    write(LOG, path='app/.learnings/a "b" 包.md')
    monkeypatch.chdir("app")
    apply(cli("keys")[1])
    assert scan()["scan"]["entries_with_pattern_key"] == 3


def test_where_no_patch_can_be_made_it_says_so(cli):
    write().write_bytes(LOG.encode("utf-16"))
    code, patch, said = cli("keys")
    assert (code, patch, "LEARNINGS.md, which is UTF-16" in said) == (2, "", True)
    write(mistake(3, "20260304"), path=".learnings/ERRORS.md")
    code, patch, said = cli("keys")
    assert (code, "ERRORS.md" in patch, "UTF-16" in said) == (0, True, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["promote", "a.c"], "did you mean 'a.b'?"),
        (["keys", "--only", "zzz"], "no pattern or repeat has the key 'zzz'"),
        (["promote", "a.b", "--into", "../AGENTS.md"], "outside the project"),
        (["promote", "a.b", "--into", ".learnings"], "name a Markdown or text file"),
        (["promote", "a.b", "--into", ".learnings/LEARNINGS.md"], "is one of the logs"),
    ],
)
def test_refusals(words, message, cli):
    write(entry("LRN-20260301-001"))
    code, patch, said = cli(*words)
    assert (code, patch, message in said) == (2, "", True)


@pytest.mark.parametrize("odd", ["-x", "a b'c", "$(touch_x)&y", "键"])
def test_printed_steps_quote_any_key_and_path(odd, cli):
    write(
        entry("LRN-20260301-001", key=odd, advice="Always mind it.", recurrence_count=3, task_id="a, b"),
        path="my logs/ERRORS.md",
    )
    (found,) = scan(path=["my logs"])["promotion_ready"]
    follow(found["next_steps"], cli)
    assert len(scan(path=["my logs"])["history"]) == 1


def follow(steps, cli):
    """Run printed commands as a shell would."""
    for step in steps:
        command, _, pipe = step.partition(" | ")
        code, out, _ = cli(*shlex.split(command)[1:])
        assert (code, pipe) == (0, "git apply")
        apply(out)


def close_the_loop(cli, as_of, new_entry):
    """From the first repeat to a promoted rule that is then watched, by the one printed step."""
    first = scan(as_of=as_of, lineage="git")["repeats"][0]
    assert first["meets_threshold"] and "offset" in first["shared_terms"]
    follow(first["next_steps"], cli)
    assert first["suggested_rule"][:30] in Path("AGENTS.md").read_text()
    found = pattern(scan(as_of=as_of, lineage="git"), first["suggested_key"])
    assert (found["list"], found["rule_outcome"]) == ("history", "too_early")
    assert (found["sightings_before"], found["similar_since"]) == (first["recurrence_count"], [])
    write(new_entry, path=".learnings/new.md")
    found = pattern(scan(as_of="2026-12-01"), first["suggested_key"])
    assert [each["location"] for each in found["similar_since"]] == [".learnings/new.md:1"]
    assert found["rule_outcome"] == "broken"


def test_from_a_repeat_to_a_rule(cli):
    git("init")
    entries = others()
    for number in range(3):
        entries.append(mistake(number, f"2026030{number + 1}"))
        write(*entries)
        commit(f"Fix it (#{number + 1})")
    close_the_loop(cli, "2026-04-01", mistake(3, "20260405"))


@pytest.mark.skipif(not SHARED.exists(), reason="needs the real logs")
def test_from_a_repeat_to_a_rule_on_a_real_history(cli):
    git("clone", str(SHARED / "logs/node-skill/history.bundle"), ".")
    close_the_loop(cli, "2026-07-20", mistake(3, "20260722"))
