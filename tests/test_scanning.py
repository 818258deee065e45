"""What one scan holds: its repositories, their rules, and the same again after a merge."""

from dataclasses import replace
from pathlib import Path

import pytest

from aggregator.model import Origin, silent
from aggregator.scanning import merge_states, read_scan
from aggregator.settings import Settings
from aggregator.state.cache import Cache
from tests.logbook import commit, entry, git, run, write

pytestmark = pytest.mark.usefixtures("here")
RULES = "# Rules\n\n<!-- tracker:a.b source:LRN-1 promoted:2026-03-05 -->\n- Seed the database first.\n"


def scanned(**options):
    settings = Settings(**options)
    return read_scan(settings, Origin(), Cache(settings, silent), silent)


def merged(*states):
    settings = Settings(from_state=states)
    return merge_states(settings, Cache(settings, silent))[0]


def project(folder, day=1, own_git=True):
    write(entry(f"LRN-2026030{day}-001", advice="Run `scripts/gone.sh`."), path=f"{folder}/.learnings/LEARNINGS.md")
    write(RULES, path=f"{folder}/AGENTS.md")
    write("", path=f"{folder}/scripts/kept.sh")
    if own_git:
        git("init", cwd=folder)
        commit(cwd=folder)


def save(folder, monkeypatch, **options):
    states = Path("states", folder).absolute()
    with monkeypatch.context() as patch:
        patch.chdir(folder)
        run(cache_path=str(states), **options)


def repositories(scan):
    return [each.repository for file in scan.files for each in file.entries]


@pytest.mark.parametrize("lineage", ["declared", "git"])
def test_a_merge_holds_what_one_scan_of_all_the_repositories_holds(lineage, monkeypatch):
    for day, folder in enumerate(("api", "web"), 1):
        project(folder, day)
        save(folder, monkeypatch, lineage=lineage)
    together = scanned(path=("*/.learnings",), lineage=lineage)
    assert merged("states") == replace(together, origin=Origin())
    assert repositories(together) == ["api", "web"]
    assert together.missing_paths == ("api/scripts/gone.sh", "web/scripts/gone.sh")
    assert [(rule.repository, rule.location, rule.trackers[0].key) for rule in together.rules] == [
        ("api", "api/AGENTS.md:4", "a.b"),
        ("web", "web/AGENTS.md:4", "a.b"),
    ]


def test_a_monorepo_is_one_repository():
    git("init")
    project("api", 1, own_git=False)
    project("web", 2, own_git=False)
    assert repositories(scanned(path=("*/.learnings",))) == ["", ""]


def test_a_repository_inside_the_scanned_one_is_another_also_after_a_merge(monkeypatch):
    project("app", 1)
    project("app/vendor", 2)
    project("web", 3)
    nested = scanned(root=Path("app"), path=("**/.learnings",))
    assert repositories(nested) == ["app", "vendor"]
    assert nested.missing_paths == ("app/scripts/gone.sh", "vendor/scripts/gone.sh")
    save("app", monkeypatch, path=["**/.learnings"])
    save("web", monkeypatch)
    assert merged("states") == replace(scanned(path=("**/.learnings",)), origin=Origin())


def test_two_states_of_one_repository_hold_its_rules_once():
    write(RULES, path="AGENTS.md")
    for folder in "xy":
        write(entry("LRN-20260301-001", folder), path=f"{folder}/ERRORS.md")
        run(path=[folder], cache_path=f"states/{folder}")
    assert [rule.location for rule in merged("states").rules] == ["AGENTS.md:4"]


def test_the_cache_forgets_which_repository_a_log_was_one_of():
    project("api", 1)
    project("web", 2)
    run(path=["*/.learnings"], cache_path="cache")
    assert repositories(scanned(path=("api/.learnings",), cache_path="cache")) == [""]


def test_states_are_found_from_the_root(monkeypatch, here):
    project("api", 1)
    save("api", monkeypatch)
    monkeypatch.chdir("/")
    settings = Settings(root=here, from_state=("states/*/state.json",))
    assert len(merge_states(settings, Cache(settings, silent))[0].files) == 1
