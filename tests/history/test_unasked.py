"""A run that does not name --lineage uses what history there is, and never fails for the lack of it."""

import os
from pathlib import Path

import pytest

from aggregator.cli import main
from aggregator.history import differences, repository
from tests.logbook import codes, commit, entry, git, pattern, run, scan, write

A, B, C = (entry(f"LRN-2026030{day}-001") for day in (1, 2, 3))
pytestmark = pytest.mark.usefixtures("here")


def three_tasks(*options):
    git("init", *options)
    for number, entries in enumerate(([A], [A, B], [A, B, C]), 1):
        write(*entries)
        commit(f"Work (#{number})")


def tasks():
    return pattern(scan())["tasks"]


def only_diagnostic():
    (diagnostic,) = scan()["diagnostics"]
    assert main(["lint"]) == 0
    return diagnostic["code"], diagnostic["message"]


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_history_is_used(options):
    three_tasks(*options)
    assert (tasks(), codes(scan())) == (["PR #1", "PR #2", "PR #3"], [])
    assert pattern(scan(lineage="declared"))["tasks"] == []


def test_a_linked_work_tree_with_windows_line_ends(monkeypatch):
    three_tasks()
    git("-c", "core.autocrlf=true", "worktree", "add", "../linked")
    monkeypatch.chdir("../linked")
    assert b"\r\n" in Path(".learnings/LEARNINGS.md").read_bytes()
    assert (len(tasks()), run().agenda.scan.past) == (3, ())


def test_no_repository_a_stray_git_folder_and_no_git_are_no_fault(monkeypatch):
    write(A)
    assert codes(scan()) == []
    Path(".git").mkdir()
    assert codes(scan()) == []
    three_tasks()
    monkeypatch.setenv("PATH", "")
    assert (tasks(), codes(scan())) == ([], [])


@pytest.mark.parametrize(
    ("option", "code", "cause"),
    [
        ("--depth=1", "shallow-clone", "fetch-depth: 0"),
        ("--filter=blob:none", "unread-history", "partial"),
        ("--filter=tree:0", "unread-history", "cannot be read"),
    ],
)
def test_a_clone_that_lacks_something_says_so(here, monkeypatch, option, code, cause):
    three_tasks()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", option, here.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    found, message = only_diagnostic()
    assert (found, cause in message, tasks()) == (code, True, [])


def test_an_object_that_is_lost():
    three_tasks()
    blob = git("rev-parse", "HEAD~1:.learnings/LEARNINGS.md")
    Path(".git/objects", blob[:2], blob[2:]).unlink()
    assert blob[:12] in only_diagnostic()[1]


def test_a_repository_that_git_does_not_trust(monkeypatch):
    three_tasks()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert "ownership" in only_diagnostic()[1]


@pytest.mark.parametrize(("module", "limit"), [(repository, "MAX_COMMITS"), (differences, "MAX_CHANGED_ENTRIES")])
def test_a_history_past_a_limit(monkeypatch, module, limit):
    three_tasks()
    monkeypatch.setattr(module, limit, 2)
    assert "over the limit of 2 " in only_diagnostic()[1]


def test_nothing_that_the_repositorys_settings_name_is_run():
    three_tasks()
    write("- Keep commits small.\n", path="AGENTS.md")
    write("* diff=mine filter=mine\n", path=".gitattributes")
    commit()
    write(f"#!/bin/sh\ntouch {Path.cwd().parent / 'ran'}\n", path="../program").chmod(0o755)
    names = ("core.fsmonitor", "core.pager", "diff.external", "diff.mine.textconv", "filter.mine.clean", "gpg.program")
    for name in names:
        git("config", name, os.path.realpath("../program"))
    git("config", "log.showSignature", "true")
    write(A, B, C, "\n")
    assert (len(tasks()), Path("../ran").exists()) == (3, False)
