import shutil
import subprocess

import pytest

from aggregator.instincts import places
from aggregator.instincts.capture.project import Project
from tests.instincts.support import Agent


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, "-C", str(folder), *arguments], check=True, capture_output=True)


def repository(folder, origin="", message="Start"):
    git(folder.parent, "init", folder.name)
    if message:
        git(folder, "commit", "--allow-empty", "-m", message)
    if origin:
        git(folder, "remote", "add", "origin", f"git@example.com:{origin}")
    return folder


def seen(folder):
    project = Project(str(folder))
    places.note(project)
    return project.id


def earlier(folder, roots=None):
    project = Project(str(folder))
    return [each for each in places.earlier(project, roots or {}) if each.id != project.local_id or roots]


@pytest.mark.parametrize("message", ["Start", ""])
@pytest.mark.parametrize(("origin", "moves"), [("", True), ("a/shop", False), ("a/shop", True)])
def test_a_repository_is_known_after_it_moves_or_its_origin_changes(tmp_path, origin, moves, message):
    folder = repository(tmp_path / "shop", origin, message)
    old = seen(folder)
    if origin:
        git(folder, "remote", "set-url", "origin", "git@example.com:b/shop")
    if moves:
        folder = folder.rename(tmp_path / "store")
    assert earlier(folder) == [(old, False)]
    seen(folder)
    assert earlier(folder) == []


def test_another_clone_keeps_what_it_shared(tmp_path):
    first, second = repository(tmp_path / "first", "a/shop"), repository(tmp_path / "second", "a/shop")
    old = seen(first)
    seen(second)
    git(second, "remote", "set-url", "origin", "git@example.com:b/fork")
    assert earlier(second) == [(old, True)]


def test_a_fork_beside_its_parent_and_a_stranger_in_an_old_folder_inherit_nothing(tmp_path):
    folder = repository(tmp_path / "shop", "a/shop")
    old = seen(folder)
    git(tmp_path, "clone", "shop", "fork")
    assert earlier(tmp_path / "fork") == []
    shutil.rmtree(folder)
    assert old not in dict(earlier(repository(folder, "b/blog", "Another start"), {old: str(folder)}))


def test_a_store_from_before_places_were_noted_goes_by_the_folder(tmp_path):
    folder = repository(tmp_path / "shop", "b/shop")
    assert ("0123456789ab", False) in earlier(folder, {"0123456789ab": str(folder.resolve())})


@pytest.mark.parametrize(
    ("origin", "change", "name"),
    [
        ("", [], "store"),
        ("", ["add", "origin", "git@example.com:a/shop"], "store"),
        ("a/shop", ["remove", "origin"], "shop"),
        ("a/shop", ["rename", "origin", "upstream"], "store"),
        ("a/shop", ["set-url", "origin", "https://example.org/b/store"], "shop"),
    ],
)
def test_the_next_session_is_told_the_same(tmp_path, origin, change, name):
    agent = Agent(repository(tmp_path / "shop", origin))
    agent.hits_errcheck(3)
    briefing = agent.start()
    assert "errcheck" in briefing
    git(agent.root, "remote", *change)
    agent.root = agent.root.rename(tmp_path / name)
    assert agent.start() == briefing
    assert Agent(repository(tmp_path / "blog", message="Another start")).start() == ""


def test_both_clones_are_told_after_one_takes_another_origin(tmp_path):
    first, second = (Agent(repository(tmp_path / name, "a/shop")) for name in ("first", "second"))
    first.hits_errcheck(3)
    second.start()
    git(first.root, "remote", "set-url", "origin", "git@example.com:b/fork")
    assert "errcheck" in first.start()
    assert "errcheck" in second.start()
