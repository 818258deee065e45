"""`learning-aggregator enforce`, the eval case that runs a check, and what git says of a check."""

import json
import re
import shlex
import shutil
from datetime import date
from pathlib import Path

import pytest
import yaml

from aggregator.checks.outcomes import read_records
from tests.checks.conftest import BAD, FILLER, NAIVE
from tests.logbook import TOKEN, entry

AS_OF = ("--as-of", "2026-04-01")
CHECK_FILE = Path(".learning-aggregator/checks/time.naive.yml")
ADVICE = "Always use `datetime.now(UTC)`, never `datetime.utcnow`."


def apply(project, *words):
    code, out, err = project.cli(*words)
    assert code == 0, err
    project.git("apply", given=out.encode())
    return err


def enforce(project, *options, name="time.naive", **fields):
    Path("../check.yml").write_text(json.dumps({"message": "Do not.", **fields} if fields else NAIVE))
    return project.cli("enforce", name, "--check", "../check.yml", *AS_OF, *options)


def enforced(project, *options, **fields):
    code, out, err = enforce(project, *options, **fields)
    assert code == 0, err
    project.git("apply", given=out.encode())
    return err


@pytest.fixture
def incident(project):
    """The commits that made the mistake and that logged it. The rule is not promoted yet."""
    project.write("app.py", BAD)
    offender = project.commit("Send mails", day=1)
    project.write("app.py", "at = datetime.now(UTC)\n")
    summary = "Mails went out an hour late, case {}."
    lessons = [entry(f"ERR-2026030{n}-001", summary.format(n), key="time.naive", advice=ADVICE) for n in (2, 3, 4)]
    project.write(".learnings/ERRORS.md", "".join(lessons))
    return offender, project.commit(f"Mend the time with {TOKEN}", day=4)


def promote(project, *options):
    apply(project, "promote", "time.naive", "--as-of", "2026-03-05", *options)
    project.commit(day=5)


def test_the_brief_has_the_rule_its_lessons_their_commits_and_a_format_that_is_accepted(project, incident):
    promote(project)
    code, out, _ = project.cli("enforce", "time.naive", *AS_OF)
    assert code == 0 and TOKEN not in out
    for part in ("The rule, at AGENTS.md:", ADVICE, "hour late, case 3", incident[1][:8], "changed app.py"):
        assert part in out
    assert out.endswith("learning-aggregator enforce time.naive --check FILE | git apply\n")
    Path("../check.yml").write_text(out.partition("The format\n")[2].partition("\nA check is data")[0])
    apply(project, "enforce", "time.naive", "--check", "../check.yml")
    assert "# what to do instead\nmessage: Use" in CHECK_FILE.read_text()


def test_the_proof_names_commits_their_order_and_the_share(project, incident):
    promote(project)
    project.write("late.py", f"at = datetime.utcnow() if '{TOKEN}' else 0\n")
    late = project.commit("Again", day=9)
    project.write("excused.py", "# allow time.naive: old format\n" + BAD)
    project.commit(day=10)
    assert enforced(project).replace("learning-aggregator: ", "").splitlines() == [
        "The check would have caught 2 commits:",
        f"  {late[:8]} 2026-03-09 Again",
        "    at late.py:1; after the last lesson",
        f"  {incident[0][:8]} 2026-03-01 Send mails",
        "    at app.py:1; before the lesson ERR-20260302-001 of 2026-03-02",
        "It fires on 2 of 4 commits that touch its paths (50%).",
        "Besides, 1 hit was excused.",
        "Read each place, with 'git show COMMIT:PATH'. Make any false alarm a good example, and try again.",
    ]
    assert yaml.safe_load(CHECK_FILE.read_text()) == NAIVE
    assert enforce(project)[:2] == (0, "")
    assert "replaces" in enforced(project, **NAIVE, blocking=True)
    assert "this one is not" in enforced(project, **NAIVE | {"message": "Other words.", "paths": ["/*.py"]})
    assert yaml.safe_load(CHECK_FILE.read_text())["paths"] == ["/*.py"]


COMMAND = {"command": {"program": "npm", "words": ["install"]}}
CODE = {"paths": ["*.py"], "code": {"language": "python", "rule": {"pattern": "datetime.utcnow()"}}}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (NAIVE | {"line": "utc_now"}, "misses the bad example"),
        (NAIVE | {"line": "datetime"}, "fires on the good example"),
        (NAIVE | {"examples": {"bad": [BAD]}}, "needs examples"),
        (NAIVE | {"paths": ["**/*.rb"]}, "match no file"),
        (NAIVE | {"line": "("}, "cannot be read"),
        (NAIVE | {"message": f"Use {TOKEN}"}, "credential"),
        (CODE | {"examples": {"bad": ["# datetime.utcnow()"], "good": ["a"]}}, "misses"),
        (CODE | {"code": {"language": "cobol", "rule": {"kind": "a"}}}, "not supported"),
        (COMMAND, "needs examples"),
        (COMMAND | {"examples": {"bad": ["echo 'npm install'"], "good": ["ls"]}}, "misses"),
        ({"paths": ["*.rb"], "file": "changed"}, "match no file"),
        ({"paths": ["/*.rb"], "file": "added", "examples": {"bad": ["lib/a.rb"]}}, "misses"),
    ],
)
def test_refusals(project, incident, fields, cause):
    code, out, err = enforce(project, "--accept-noise", **fields)
    assert (code, out) == (2, "") and cause in err and TOKEN not in err


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        (CODE | {"examples": NAIVE["examples"]}, "caught 1 commit"),
        (NAIVE | {"line": "UTC|utcnow", "examples": {"bad": [BAD], "good": ["a"]}}, "the mistake or its fix"),
        (NAIVE | {"except": ["app.py"]}, "unproved"),
        ({"paths": ["*.rb"], "file": "added"}, "0 of 4 commits (0%)"),
        ({"paths": ["gone/"], "file": "changed"}, "unproved"),
        ({"paths": ["app.py"], "together": [".learnings/"]}, "1 of 2 commits that touch"),
        (COMMAND | {"examples": {"bad": ["cd a && npm install b"], "good": ["pnpm install"]}}, "history cannot speak"),
        ({"elsewhere": "ruff DTZ003"}, "ruff DTZ003 holds the rule"),
    ],
)
def test_each_kind_is_accepted(project, incident, fields, said):
    project.write("gone/a.txt", "a")
    project.commit()
    shutil.rmtree("gone")
    project.commit()
    assert said in enforced(project, **fields)
    assert project.cli("check")[0] == 0


@pytest.mark.parametrize(("quiet", "loud", "code"), [(0, 7, 0), (7, 1, 0), (6, 2, 2), (11, 2, 0)])
def test_noise_is_more_than_one_in_five_of_at_least_ten(project, incident, quiet, loud, code):
    """The incident has two commits more, of which one has a hit."""
    for number in range(quiet + loud):
        project.write(f"f{number}.py", f"a{number} = {'datetime.utcnow()' if number < loud else 1}\n")
        project.commit()
        project.write("notes.txt", str(number))
        project.commit()
    assert enforce(project)[0] == code
    assert enforce(project, "--accept-noise")[0] == 0


def test_a_hand_written_rule_gets_a_key(project):
    project.write("AGENTS.md", "# Rules\n\n- Be kind.\n- Never use utcnow,\n  which has no zone.\n")
    project.write("app.py", BAD)
    project.commit()
    assert "--key" in enforce(project, name="AGENTS.md:4")[2]
    assert enforce(project, "--key", "time.naive", name="AGENTS.md:1")[0] == enforce(project)[0] == 2
    brief = project.cli("enforce", "AGENTS.md:5", "--key", "time.naive")[1]
    assert "Never use utcnow" in brief and "AGENTS.md:5 --key time.naive --check" in brief
    enforced(project, "--key", "time.naive", name="AGENTS.md:5")
    assert "tracker:time.naive" in Path("AGENTS.md").read_text() and CHECK_FILE.exists()
    assert "Never use utcnow" in project.cli("enforce", "time.naive")[1]
    assert "is the key of the rule at" in enforce(project, "--key", "time.naive", name="AGENTS.md:3")[2]


@pytest.mark.parametrize(("day_of_the_hit", "outcome"), [(2, "held"), (6, "broken"), (20, "broken")])
def test_a_hand_written_rule_dates_from_its_commit_and_not_from_its_check(project, day_of_the_hit, outcome):
    files = {1: ("app.py", ""), 4: ("AGENTS.md", "- Never use utcnow.\n"), 21: ("app.py", "a = 1\n")}
    for day, file in sorted({**files, 10: None, day_of_the_hit: ("mail.py", BAD)}.items()):
        if file:
            project.write(*file)
        else:
            enforced(project, "--key", "time.naive", name="AGENTS.md:1")
        project.commit(day=day)
    assert "promoted:2026-03-04" in Path("AGENTS.md").read_text()
    assert f'"rule_outcome": "{outcome}"' in project.cli("report", "--format", "json", *AS_OF)[1]


def test_a_check_whose_name_was_encoded_in_another_way_is_replaced_where_it_is(project, incident):
    promote(project)
    project.check("time%2enaive", paths=["*.py"], line="old")
    assert "This replaces" in enforced(project)
    assert [file.name for file in CHECK_FILE.parent.iterdir()] == ["time%2enaive.yml"]


@pytest.mark.parametrize("check_first", [True, False])
def test_the_eval_case_runs_the_check_whichever_came_first(project, incident, check_first):
    if check_first:
        enforced(project)
    promote(project, "--eval")
    if not check_first:
        enforced(project)
    project.commit(day=6)
    (case,) = (file.read_text() for file in Path(".evals/cases").iterdir())
    assert "evidence-level: structural" in case and case.index("command:") < case.index("## Expected Result")
    step = yaml.safe_load(re.search(r"### command-check\n\n```\n(.*?)```", case, re.DOTALL)[1])
    words = shlex.split(step["command"])[1:]
    assert project.cli(*words)[0] == step["expect_exit"] == 0
    project.write("mail.py", BAD)
    project.commit(day=7)
    assert project.cli(*words)[0] == 1
    assert enforce(project)[:2] == (0, "")


def test_a_hand_written_case_gains_the_step_and_one_that_no_command_can_run_does_not(project, incident):
    case = "---\r\npattern-key: time.naive\r\n---\r\n\r\nNotes.\r\n"
    project.write(".evals/cases/a.md", case)
    enforced(project, elsewhere="ruff DTZ003")
    assert Path(".evals/cases/a.md").read_bytes().decode() == case
    enforced(project)
    assert Path(".evals/cases/a.md").read_bytes().decode().startswith(f"{case}\r\n### command-check\r\n")


def test_outcomes_go_by_the_net_change_of_each_merge(project, here):
    project.check()
    project.check("no.new", paths=["/probe*"], file="added")
    project.check("gone", paths=["*.rb"], line="a")
    project.check("npm", **COMMAND)
    project.check("unread", line="a")
    project.write("first.py", "first = datetime.utcnow()\n")
    project.commit()
    project.write("app.py", FILLER)
    project.commit(day=1)
    project.git("checkout", "-qb", "topic")
    project.write("app.py", FILLER + BAD)
    project.write("probe.txt", "a")
    project.commit("allow no.new: it is wanted", day=2)
    project.write("app.py", FILLER)
    project.write("mail.py", "\n" + BAD)
    project.commit(day=3)
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "topic", day=9)
    merge = project.git("rev-parse", "HEAD")
    project.write("tests/a.py", BAD)
    project.commit(day=10)

    gone, new, npm, naive, unread = read_records(here)
    assert [(hit.location, hit.commit, date.fromordinal(hit.when.day).day) for hit in naive.hits] == [
        ("mail.py:2", merge, 9)
    ]
    assert [date.fromordinal(moment.day).day for moment in naive.relevant] == [1, 9]
    assert naive.relevant[1].instant == date(2026, 3, 9).toordinal() * 86_400 + 12 * 3_600
    assert (new.hits, [hit.location for hit in new.excused]) == ((), ["probe.txt"])
    assert [each.paths_gone for each in (gone, new, npm, naive)] == [True, False, False, False]
    assert "needs paths" in unread.fault and not naive.fault
    shutil.rmtree(".git")
    assert [(each.hits, each.paths_gone) for each in read_records(here)] == [((), False)] * 5
