"""`learning-aggregator check`, on real repositories."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.checks.conftest import BAD, FILLER, NAIVE

TIMEOUT = {"paths": ["**"], "code": {"language": "python", "rule": {"pattern": "requests.get($URL)"}}}
TOGETHER = {"paths": ["db/*.sql"], "together": ["db/migrations/**"]}


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        (BAD, BAD + "b = 1\nc = datetime.utcnow()\n", [3]),
        (BAD + "b = 1\n", BAD + "b = 2\n", []),
        (BAD, BAD.replace("at", "sent", 1), [1]),
        (BAD.strip(), BAD + "b = 1\n", []),
        (BAD + FILLER, (BAD + FILLER).replace("\n", "\r\n"), []),
        (BAD + FILLER, FILLER + BAD, []),
        (BAD, "if late:\n    " + BAD, []),
        ("a\n" + BAD + "b\n", "x\n" + BAD + "y\na\n" + BAD + "b\nz\n", [2]),
        ("a\n" + BAD + "b\n", "x\na\n" + BAD + "b\ny\n" + BAD + "z\n", [6]),
        ("", "a = 1\r\n" + BAD.replace("\n", "\r\n"), [2]),
        ("", "a = 1\r" + BAD.replace("\n", "\r"), [2]),
        ("", "a = 1\x0c\x0b\u2028\n" + BAD.strip(), [2]),
        ("", "++ b/x\n@@ -1 +1 @@\n" + BAD, [3]),
        ("", b"# caf\xe9\n\xff" + BAD.encode(), [2]),
        ("", b"\xff\xfe is no mark here\n" + BAD.encode(), [2]),
        ("", ("a = 1\r\n" + BAD).encode("utf-16"), [2]),
        ("", b"\x00\x01" + BAD.encode(), []),
    ],
)
def test_only_what_a_change_adds_is_judged(project, old, new, lines):
    project.check()
    project.write("app.py", old)
    project.commit()
    project.write("app.py", new)
    assert project.hits_in_every_mode() == [f"app.py:{line}" for line in lines]


@pytest.mark.parametrize(
    ("pattern", "text", "lines"),
    [
        ("^import", "\ufeffimport a\r\n # import b\r\nimport c\r\n", [1, 3]),
        (r"\Aimport b\z", "import a\nimport b\nimport c\n", [2]),
        (r"\s$", "a\r\nb \r\n", [2]),
        (r"a\s+b", "a\nb\n", []),
        ("^$", "a\n\nb\n", [2]),
        ("^caf.$", b"caf\xe9\n", [1]),
        ("(?i)über", "ÜBER\n", [1]),
        ("(a+)+$", "a" * 50_000 + "b\n", []),
    ],
)
def test_a_pattern_sees_one_line(project, pattern, text, lines):
    project.check(paths=["*.py"], line=pattern)
    project.write("app.py", text)
    assert project.hits() == [f"app.py:{line}" for line in lines]


def test_white_space_that_a_check_is_about_is_a_hit_on_an_old_line(project):
    project.check(paths=["*.py"], line=r"^\t")
    project.write("app.py", "  a\n")
    project.commit()
    project.write("app.py", "\ta\n")
    assert project.hits() == ["app.py:1"]


@pytest.mark.parametrize(
    "name", ["a b.py", "é/ü.py", 'q"uo\\te.py', "ta\tb.py", "new\nline/a.py", "-x.py", ":a.py", "[a]*.py", "\udcff.py"]
)
def test_odd_names(project, name):
    project.check()
    project.commit()
    project.write(name, BAD)
    assert project.cli("check")[1].count("\n") == 3
    assert project.hits_in_every_mode() == [f"{name}:1"]


@pytest.mark.parametrize(
    ("patterns", "hit"),
    [
        (["*.py"], ["a.py", "lib/src/d.py", "src/b.py", "src/gen/c.py"]),
        (["/*.py"], ["a.py"]),
        (["src"], ["lib/src/d.py", "src/b.py", "src/e.js", "src/gen/c.py"]),
        (["/src/"], ["src/b.py", "src/e.js", "src/gen/c.py"]),
        (["src/*.py"], ["src/b.py"]),
        (["src/**/*.py"], ["src/b.py", "src/gen/c.py"]),
        (["**/gen/"], ["src/gen/c.py"]),
        (["src/**", "!*.py"], ["src/e.js"]),
        (["[a-b].p?", "e.js"], ["a.py", "src/b.py", "src/e.js"]),
        (["*.PY", "mé dir/"], []),
    ],
)
def test_paths_are_as_in_gitignore(project, patterns, hit):
    project.check(paths=patterns, line="utcnow")
    project.commit()
    for path in ("a.py", "src/b.py", "src/gen/c.py", "lib/src/d.py", "src/e.js"):
        project.write(path, BAD)
    assert project.hits_in_every_mode() == [f"{path}:1" for path in hit]


@pytest.mark.parametrize("start", ["old.py", "tests/old.py", "old.txt"])
def test_a_file_that_moved_is_judged_only_for_what_it_gained(project, start):
    project.check()
    project.check("no.new", paths=["*.py"], file="added")
    project.write(start, BAD + FILLER)
    project.commit()
    Path(start).rename("new.py")
    assert project.hits_in_every_mode() == []
    Path("new.py").rename(start)
    project.commit()
    Path(start).unlink()
    project.write("new.py", BAD + FILLER + "b = datetime.utcnow()\n")
    assert project.hits_in_every_mode() == ["new.py:22"]


def test_file_changed_is_neither_an_addition_nor_a_move_nor_a_mode_nor_a_touch(project):
    project.check(paths=["migrations/"], file="changed")
    for name in "abcde":
        project.write(f"migrations/{name}.sql", FILLER.replace("value", name * 9))
    project.commit()
    project.write("migrations/a.sql", "edited")
    Path("migrations/b.sql").rename("migrations/moved.sql")
    Path("migrations/c.sql").chmod(0o755)
    os.utime("migrations/d.sql", (1, 1))
    Path("migrations/e.sql").unlink()
    project.write("migrations/f.sql", "new")
    assert project.hits_in_every_mode() == ["migrations/a.sql"]


def test_together_has_one_hit_for_a_change_and_none_for_a_move(project):
    project.check(**TOGETHER)
    project.write("db/a.sql", FILLER)
    project.write("db/migrations/1.sql", "one")
    project.commit()
    project.write("db/a.sql", FILLER + "more")
    project.write("db/b.sql", "b")
    os.utime("db/migrations/1.sql", (1, 1))
    assert project.hits_in_every_mode() == ["db/a.sql"]
    Path("db/a.sql").rename("a.sql")
    assert project.hits_in_every_mode() == []
    project.write("db/b.sql", "c")
    project.write("db/migrations/2.sql", "two")
    assert project.hits_in_every_mode() == []


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (BAD.strip() + "  # allow time.naive: no zone\n", []),
        ("# allow time.naive: 旧格式\n" + BAD, []),
        ("# allow time.naive: no zone\n\n" + BAD, [3]),
        (BAD + "# allow time.naive: no zone\n", [1]),
        ("# allow time.naive:\n" + BAD, [2]),
        ("<!-- allow time.naive: -->\n" + BAD, [2]),
        ("/* allow time.naive: */\r\n" + BAD, [2]),
        ("# allow time.naive\n" + BAD, [2]),
        ("# allow time-naive: no zone\n" + BAD, [2]),
        ("# allow time.naive.too: no zone\n" + BAD, [2]),
        ("# disallow time.naive: no zone\n" + BAD, [2]),
    ],
)
def test_an_excuse_needs_the_key_and_a_reason(project, text, lines):
    project.check()
    project.commit()
    project.write("app.py", text)
    assert project.hits_in_every_mode() == [f"app.py:{line}" for line in lines]


def test_an_excuse_that_was_there_before_counts(project):
    project.check()
    project.write("app.py", "# allow time.naive: no zone\nat = 1\n")
    project.commit()
    project.write("app.py", "# allow time.naive: no zone\n" + BAD)
    assert project.hits_in_every_mode() == []


def test_a_message_excuses_a_whole_file_and_no_line(project):
    project.check()
    project.check("db.schema", **TOGETHER)
    project.commit("allow db.schema: this was long ago")
    project.write("db/a.sql", "a")
    project.write("app.py", BAD)
    project.commit("Work\n\nallow time.naive: no zone\nallow db.schema:\nSigned-off-by: Dev")
    assert project.hits("--base", "HEAD~") == project.hits("--history") == ["app.py:1", "db/a.sql"]
    project.commit("allow db.schema: only a comment")
    assert project.hits("--base", "HEAD~2") == ["app.py:1"]


PAPERWORK = [
    ".claude/rules/time.md",
    ".evals/cases/a.md",
    ".github/copilot-instructions.md",
    ".jules/bolt.md",
    ".learning-aggregator/notes.txt",
    ".learnings/ERRORS.md",
    "AGENTS.md",
    "api/.learnings/ERRORS.md",
    "api/CLAUDE.md",
    "docs/imported.md",
    "docs/tracked.md",
    "notes/lessons.md",
    "tasks/lessons.md",
]


@pytest.mark.parametrize(
    ("patterns", "hit"),
    [
        (["**"], ["README.md"]),
        (["*.md", "docs/**", "api/"], ["README.md"]),
        (["*.md", "AGENTS.md"], ["AGENTS.md", "README.md"]),
        (["**/CLAUDE.md", "/docs/tracked.md"], ["api/CLAUDE.md", "docs/tracked.md"]),
        ([".learnings/*.md"], [".learnings/ERRORS.md"]),
        ([".jules/"], [".jules/bolt.md"]),
    ],
)
def test_paperwork_is_judged_only_where_it_is_named_outright(project, patterns, hit):
    project.check(paths=patterns, line="utcnow")
    project.write(".learning-aggregator.yml", "path: notes\n")
    project.write("CLAUDE.md", "@docs/imported.md\n")
    project.commit()
    for path in ("README.md", *PAPERWORK):
        project.write(path, BAD + "<!-- tracker:time.naive -->\n" * (path == "docs/tracked.md"))
    assert project.hits_in_every_mode() == [f"{path}:1" for path in hit]


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("", "# requests.get(a)\nrequests.get(a, timeout=5)\nrequests.get(\n    a\n)\n", [3]),
        ("requests.get(\n    a\n)\n", "requests.get(\n    b\n)\n", [1]),
        ("requests.get(a)\nb = 1\n", "requests.get(a)\nb = 2\n", []),
        ("requests.get(a)\n", "if a:\n    requests.get(\n        a\n    )\n", []),
        ("requests.get(\n  a\n)\n", "f(\n  a\n)\nrequests.get(\n  a\n)\ng(\n  a\n)\n", []),
        ("", b"# caf\xe9\r\nrequests.get(a)\r\n", [2]),
        ("", "# ast-grep-ignore\nrequests.get(a)\n", [2]),
        ("", "# allow time.naive: local\nrequests.get(\n    a\n)\n", []),
    ],
)
def test_code_is_matched_by_its_syntax(project, old, new, lines):
    project.check(**TIMEOUT)
    project.write(".hidden/app.py", old)
    project.commit()
    project.write(".hidden/app.py", new)
    assert project.hits_in_every_mode() == [f".hidden/app.py:{line}" for line in lines]


def test_code_is_sought_in_the_files_of_its_language(project):
    project.check(**TIMEOUT)
    project.check("ts.log", paths=["**"], code={"language": "TypeScript", "rule": {"pattern": "console.log($A)"}})
    project.check("jsx", paths=["**"], code={"language": "tsx", "rule": {"kind": "jsx_element"}})
    for name in ("a.py", "a.md", "a.ts", "a.tsx", "bin/tool"):
        project.write(name, "requests.get(a)\nconsole.log(a)\n")
    assert project.hits() == ["a.py:1", "a.ts:2", "a.tsx:2", "bin/tool:1", "bin/tool:2"]


def test_nothing_that_a_repository_or_a_setting_names_is_run_or_heeded(project, tmp_path, monkeypatch):
    project.check()
    project.check("http.timeout", **TIMEOUT)
    project.write("old.py", BAD + FILLER)
    project.write("app.py", "a = 1\n")
    project.write("sgconfig.yml", "customLanguages: {not: valid\n")
    project.write(".ignore", "*\n")
    project.commit()
    Path("old.py").rename("moved.py")
    project.write("app.py", "a = 1\n" + BAD + "requests.get(a)\n")
    project.commit()
    project.write("app.py", "a = 2\n" + BAD + "requests.get(a)\nb = datetime.utcnow()\n")
    trap = tmp_path / "bin/ast-grep"
    project.write(trap, f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    trap.chmod(0o755)
    shutil.copy(trap, ".git/hooks/post-index-change")
    monkeypatch.setenv("PATH", f"{trap.parent}:{os.environ['PATH']}")
    project.write(".gitattributes", "*.py diff=own filter=own\nmoved.py binary\n")
    programs = ("diff.external", "diff.own.textconv", "diff.own.command", "filter.own.clean", "core.fsmonitor")
    settings = dict.fromkeys(programs, str(trap)) | {
        "filter.own.required": "true",
        "diff.renames": "false",
        "diff.renameLimit": "1",
        "diff.noprefix": "true",
        "color.diff": "always",
        "log.showRoot": "false",
        "log.diffMerges": "off",
        "log.decorate": "full",
        "format.pretty": "oneline",
        "core.abbrev": "4",
        "core.splitIndex": "true",
        "i18n.logOutputEncoding": "UTF-16",
        "status.showUntrackedFiles": "no",
    }
    for name, value in settings.items():
        project.git("config", name, value)
    before = {path: path.read_bytes() for path in Path(".git").rglob("*") if path.is_file()}
    assert project.hits() == ["app.py:4"]
    assert project.hits("--staged") == []
    assert project.hits("--base", "HEAD~") == ["app.py:2", "app.py:3"]
    assert project.hits("--history") == ["app.py:2", "app.py:3", "old.py:1"]
    assert not (tmp_path / "ran").exists()
    assert before == {path: path.read_bytes() for path in Path(".git").rglob("*") if path.is_file()}


def test_the_index_is_judged_as_it_is_staged(project):
    project.check()
    project.commit()
    project.write("a.py", BAD)
    project.write("b.py", "")
    project.git("add", "a.py", "b.py")
    project.write("a.py", "")
    project.write("b.py", BAD)
    assert (project.hits("--staged"), project.hits()) == (["a.py:1"], ["b.py:1"])


def test_links_ignored_files_and_nested_repositories_are_not_read(project, tmp_path):
    project.check()
    project.write(tmp_path / "outside.py", BAD)
    Path("link.py").symlink_to(tmp_path / "outside.py")
    project.write(".gitignore", "build/\n")
    project.write("build/a.py", BAD)
    project.git("init", "-q", "vendor")
    project.write("vendor/a.py", BAD)
    os.mkfifo("pipe.py")
    assert project.hits() == []


def test_before_the_first_commit(project):
    project.check()
    project.write("a.py", BAD)
    assert (project.hits(), project.hits("--staged"), project.hits("--history")) == (["a.py:1"], [], [])
    project.git("add", "-A")
    assert project.hits("--staged") == ["a.py:1"]


def test_from_a_subfolder_and_for_a_project_in_one(project, monkeypatch, here):
    project.write("outside.py", BAD + FILLER)
    project.write("api/src/keep", "")
    monkeypatch.chdir("api")
    project.check(paths=["/src/*.py", "/*.py"], line="utcnow")
    project.commit()
    monkeypatch.chdir("src")
    project.write("a.py", BAD)
    project.write("../b.py", BAD)
    project.write("../../c.py", BAD)
    assert project.hits_in_every_mode() == ["b.py:1", "src/a.py:1"]
    (here / "outside.py").rename("moved.py")
    assert project.hits_in_every_mode() == []


def _two_branches(project):
    project.check()
    project.check("no.new", paths=["/new_*"], file="added")
    project.write("app.py", FILLER)
    project.commit()
    project.git("checkout", "-qb", "topic")
    project.write("app.py", FILLER + BAD)
    project.write("new_a", "a")
    topic = project.commit(day=2)
    project.git("checkout", "-q", "main")
    project.write("app.py", "b = datetime.utcnow()\n" + FILLER)
    return topic, project.commit(day=3)


def test_a_merge_has_only_the_hits_that_neither_side_had(project):
    topic, main = _two_branches(project)
    project.git("merge", "-q", "--no-commit", "topic")
    assert project.hits() == project.hits("--staged") == []
    project.write("app.py", Path("app.py").read_text() + "c = datetime.utcnow()\n")
    assert project.hits() == ["app.py:23"]
    merge = project.commit(day=4)
    assert [(hit["commit"], hit["location"]) for hit in project.found("--history")] == [
        (merge, "app.py:23"),
        (main, "app.py:1"),
        (topic, "app.py:21"),
        (topic, "new_a"),
    ]


def test_a_branch_is_judged_from_its_merge_base_by_the_checks_that_the_base_has_now(project):
    _two_branches(project)
    project.check("later", paths=["*.py"], line="^at", blocking=True)
    project.commit()
    project.git("checkout", "-q", "topic")
    shutil.rmtree(".learning-aggregator")
    project.check("own", paths=["*.py"], line="at")
    project.commit()
    project.write("uncommitted.py", BAD)
    found = [(hit["key"], hit["location"], hit["commit"], hit["blocking"]) for hit in project.found("--base", "main")]
    assert found == [
        ("later", "app.py:21", None, True),
        ("time.naive", "app.py:21", None, False),
        ("no.new", "new_a", None, False),
    ]


def test_a_shallow_clone(project, tmp_path, monkeypatch, here):
    _two_branches(project)
    project.write("last.py", BAD)
    project.commit(day=4)
    project.git("clone", "-q", "--depth=2", "--no-single-branch", here.as_uri(), str(tmp_path / "two"))
    project.git("clone", "-q", "--depth=1", "--no-single-branch", here.as_uri(), str(tmp_path / "one"))
    monkeypatch.chdir(tmp_path / "two")
    assert project.hits("--history") == ["last.py:1"]
    monkeypatch.chdir(tmp_path / "one")
    for options in (["--base", "origin/topic"], ["--base", "absent"], ["--base=--all"], ["--rule", "time.naive"]):
        code, _, err = project.cli("check", *options)
        assert code == 2 and "fetch-depth: 0" in err


def test_one_rule_is_judged_on_what_was_added_since_its_check_and_still_stands(project):
    project.write("old.py", BAD)
    project.commit()
    project.check()
    project.check("other", paths=["*.py"], line="a")
    assert project.cli("check", "--rule", "time.naive")[0] == 0
    project.commit()
    project.write("new.py", "b = datetime.utcnow()\n")
    project.commit()
    assert project.hits("--rule", "time.naive") == ["new.py:1"]
    assert project.cli("check", "--rule", "time.naive")[0] == 1
    project.write("new.py", "b = 1\n")
    assert [project.cli("check", "--rule", key)[0] for key in ("time.naive", "absent")] == [0, 2]


def test_the_status_and_the_view(project):
    project.write("app.py", BAD)
    project.check()
    code, out, _ = project.cli("check")
    assert (code, out.splitlines()[:2]) == (0, ["app.py:1: time.naive: Use datetime.now(UTC).", "1 hit from 1 check."])
    project.check("a%2Fb", **NAIVE, blocking=True)
    code, out, _ = project.cli("check")
    assert code == 1 and out.startswith("app.py:1: a/b (blocking): Use")
    project.check("bad.line", paths=["*"], line="(")
    project.check("bad.code", paths=["*"], code={"language": "python", "rule": {"kind": "nope"}})
    project.check("good.code", paths=["*"], code={"language": "python", "rule": {"kind": "call"}})
    code, out, err = project.cli("check")
    assert code == 2 and "3 hits" in out and "bad.line.yml" in err and "`nope` is invalid" in err
    assert project.cli("check", "--warn-unreadable")[0] == 1


def test_no_view_shows_a_credential_or_lets_a_message_act(project):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "abcdef"
    project.check(message=f"Not {token}\n::error::x \x1b[31m##[error]" + "x" * 2000, paths=["*"], line="ghp_")
    project.write(f"::{token}", f"token = '{token}'\n")
    for name in ("text", "json"):
        out = project.cli("check", "--format", name)[1]
        assert token not in out and "\x1b" not in out and "##[" not in out and len(out) < 1200
        assert not any(line.startswith("::") for line in out.splitlines())
    assert len(json.loads(out)["hits"]) == 1


def test_with_no_checks_and_with_no_repository(project):
    code, _, err = project.cli("check")
    assert code == 0 and "no checks" in err
    shutil.rmtree(".git")
    project.check()
    code, _, err = project.cli("check")
    assert code == 2 and "not a git repository" in err
