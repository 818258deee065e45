import os

import pytest

from aggregator.errors import UserError
from aggregator.lessons import cutting, files, reader, unfolding
from aggregator.lessons import scan as scanning
from tests.logbook import codes, entry, pattern, scan, write

pytestmark = pytest.mark.usefixtures("here")


def test_any_depth_and_case_but_not_heals():
    write(entry("LRN-001"), path=".learnings/a/b/OLD.MD")
    write(entry("LRN-002"), path=".learnings/Heals/x/notes.md")
    write(entry("LRN-003"), path=".learnings/notes.txt")
    assert pattern(scan())["locations"] == [".learnings/a/b/OLD.MD:1"]


def test_globs_files_and_overlapping_paths_read_each_file_once(here):
    write(entry("LRN-001"), path="apps/[x]/.learnings/ERRORS.md")
    write(entry("LRN-002"), path="apps/y/.learnings/ERRORS.md")
    report = scan(path=["**/.learnings", "apps/[x]", str(here / "apps/y/.learnings/ERRORS.md")])
    assert pattern(report)["locations"] == ["apps/[x]/.learnings/ERRORS.md:1", "apps/y/.learnings/ERRORS.md:1"]
    assert (report["scan"]["copies_collapsed"], codes(report)) == (0, [])


def test_a_missing_or_empty_folder_gives_an_empty_report(here):
    assert codes(scan()) == ["no-logs"]
    (here / ".learnings").mkdir()
    assert codes(scan()) == ["no-logs"]


def test_links_out_are_skipped_and_links_within_are_read(here):
    outside = write(entry("LRN-009"), path="../outside/secret.md").resolve()
    write(entry("LRN-002"), path="docs/more.md")
    write(entry("LRN-001"))
    for name, target in {"a.md": outside, "out": outside.parent, "docs": "../docs", "A.md": "LEARNINGS.md"}.items():
        (here / ".learnings" / name).symlink_to(target)
    report = scan()
    assert pattern(report)["locations"] == [".learnings/LEARNINGS.md:1", ".learnings/docs/more.md:1"]
    assert [each["code"] for each in report["diagnostics"]] == ["outside-link"] * 2
    assert pattern(scan(path=[".learnings", "../outside"]))["recurrence_count"] == 3


def test_the_folder_itself_may_not_lead_out(here):
    (here / ".learnings").symlink_to(write(entry("LRN-009"), path="../outside/secret.md").resolve().parent)
    report = scan()
    assert (report["scan"]["entries_total"], codes(report)) == (0, ["no-logs", "outside-link"])


def test_loops_and_pipes_are_passed_over(here):
    write(entry("LRN-001"))
    (here / ".learnings/again").symlink_to(".")
    (here / ".learnings/loop.md").symlink_to("loop.md")
    os.mkfifo(here / ".learnings/pipe.md")
    report = scan()
    assert report["scan"]["entries_total"] == 1
    assert [each["code"] for each in report["diagnostics"]] == ["not-a-file"] * 2


def test_an_odd_file_name_is_shown_with_escapes():
    write(entry("LRN-001"), path=".learnings/a\n\x1b\udcff.md")
    assert pattern(scan())["locations"] == [r".learnings/a\n\x1b\udcff.md:1"]


def test_an_unreadable_file_is_refused_by_name(monkeypatch):
    def refuse(_):
        raise PermissionError(13, "Permission denied")

    write(entry("LRN-001"))
    monkeypatch.setattr(files.Path, "read_bytes", refuse)
    with pytest.raises(UserError, match=r"cannot read \.learnings/LEARNINGS\.md: Permission denied; make it readable"):
        scan()


@pytest.mark.parametrize(("sizes", "message"), [([65], "64 MiB a file"), ([60] * 5, "256 MiB")])
def test_sizes_past_the_limit_are_refused_unread(sizes, message):
    for number, size in enumerate(sizes):
        os.truncate(write(path=f".learnings/{number}.md"), size * 2**20)
    with pytest.raises(UserError, match=message):
        scan()


@pytest.mark.parametrize("module", [cutting, scanning])
def test_entries_past_the_limit_are_refused(module, monkeypatch):
    monkeypatch.setattr(module, "MAX_ENTRIES", 2)
    assert scan(entry("LRN-001"), entry("LRN-002"))["scan"]["entries_total"] == 2
    with pytest.raises(UserError, match="2 entries"):
        scan(entry("LRN-001"), entry("LRN-002"), entry("LRN-003"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_past_the_limit_of_a_scan_are_refused_unparsed(line_end, here, monkeypatch):
    monkeypatch.setattr(scanning, "MAX_TOTAL_LINES", 6)
    for name in "abc":
        (here / f"{name}.md").write_bytes(f"## [LRN-001] {name}{line_end}{line_end}".encode())
    assert scan(path=["*.md"])["scan"]["entries_total"] == 3
    (here / "d.md").write_bytes(line_end.encode())
    monkeypatch.delattr(scanning, "read_file")
    with pytest.raises(UserError, match="limit of 6 lines"):
        scan(path=["*.md"])


def test_lines_past_the_limit_of_a_file_are_refused(monkeypatch):
    monkeypatch.setattr(unfolding, "MAX_LINES", 3)
    assert len(reader.read_log(b"## [LRN-001] a\n\n\n", "a.md")[0]) == 1
    with pytest.raises(UserError, match=r"a\.md has more than 3 lines"):
        reader.read_log(b"## [LRN-001] a\n\n\n\n", "a.md")
