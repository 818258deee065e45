from dataclasses import replace
from itertools import permutations

from aggregator.analysis.merging import merge_scans
from aggregator.lessons.reader import read_log
from aggregator.model import Commit, Diagnostic, LogFile, Origin, Scan
from tests.logbook import entry


def scanned(name, text=None, lineage="declared", commits=()):
    text = text or entry("LRN-001", status="odd")
    entries, diagnostics = read_log(text.encode(), "logs/a.md")
    file = LogFile("logs/a.md", "logs", text, tuple(replace(each, commits=commits) for each in entries), diagnostics)
    return Scan(Origin(name, f"url-{name}"), (file,), (Diagnostic("logs", 1, "shallow-clone", ""),), lineage)


def test_everything_moves_under_its_repositorys_name():
    merged, sources = merge_scans([scanned("b"), scanned("")])
    paths = ["b/logs/a.md", "repository/logs/a.md"]
    assert sources == {paths[0]: ("url-b", "logs/a.md"), paths[1]: ("url-", "logs/a.md")}
    assert [(file.folder, file.digest) for file in merged.files] == [
        (p[:-5], scanned("").files[0].digest) for p in paths
    ]
    assert [each.path for file in merged.files for each in (*file.entries, *file.diagnostics)] == sorted(paths * 2)
    assert (merged.origin, sorted(each.path for each in merged.diagnostics)) == (
        Origin(),
        ["b/logs", "repository/logs"],
    )


def test_lineage_is_git_only_if_every_scan_has_it():
    assert merge_scans([scanned("a", lineage="git"), scanned("b", lineage="git")])[0].lineage == "git"
    assert merge_scans([scanned("a", lineage="git"), scanned("b")])[0].lineage == "declared"


def test_each_clash_of_one_name_gets_a_number():
    merged, _ = merge_scans([scanned("a", entry(f"LRN-00{n}")) for n in range(3)])
    assert [file.folder for file in merged.files] == ["a/logs", "a~2/logs", "a~3/logs"]


def test_of_several_scans_of_one_file_the_same_one_with_history_is_kept_in_any_order():
    first, second = ((Commit(1, None, task, "scope", 0),) for task in "12")
    for order in permutations([scanned("a"), *(scanned("a", None, "git", each) for each in (first, second))]):
        (file,) = merge_scans(order)[0].files
        assert file.entries[0].commits == first


def test_scans_of_one_repository_keep_their_paths():
    scan = scanned("a")
    other = replace(scan, files=(replace(scan.files[0], path="logs/b.md", digest="other"),))
    assert [file.path for file in merge_scans([scan, other])[0].files] == ["logs/a.md", "logs/b.md"]
