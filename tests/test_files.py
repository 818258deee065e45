import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from aggregator.errors import UserError
from aggregator.files import write_atomically

KILLED_BEFORE_THE_RENAME = """
import os, pathlib, sys
from aggregator.files import write_atomically
os.replace = lambda *paths: os.kill(os.getpid(), 9)
write_atomically(pathlib.Path(sys.argv[1]), b"new")
"""


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444, 0o755, 0o666])
def test_a_file_keeps_its_mode(tmp_path, mode):
    file = tmp_path / "report.yaml"
    file.write_text("old")
    file.chmod(mode)
    write_atomically(file, b"new")
    assert (file.read_text(), mode_of(file)) == ("new", mode)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner(tmp_path):
    file = tmp_path / "report.yaml"
    file.write_text("old")
    os.chown(file, 1234, 5678)
    write_atomically(file, b"new")
    assert (file.stat().st_uid, file.stat().st_gid) == (1234, 5678)


def test_a_new_file_has_the_usual_mode_and_gets_its_folders(tmp_path):
    (tmp_path / "usual").touch()
    write_atomically(tmp_path / "a/b/report.yaml", b"new")
    assert mode_of(tmp_path / "a/b/report.yaml") == mode_of(tmp_path / "usual")


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "link").symlink_to("real")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


@pytest.mark.parametrize("name", ["report.yaml", "[a]*.yaml", "报" * 80])
def test_the_next_run_clears_what_a_killed_run_left(tmp_path, name):
    file, other = tmp_path / name, tmp_path / f".{name[:20]}.mine.tmp"
    file.write_text("old")
    other.touch()
    subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_RENAME, file], check=False)
    assert (file.read_text(), len(list(tmp_path.iterdir()))) == ("old", 3)
    write_atomically(file, b"new")
    assert set(tmp_path.iterdir()) == {file, other}


def test_runs_at_the_same_time_all_succeed_and_leave_one_whole_file(tmp_path):
    file = tmp_path / "report.yaml"
    versions = [bytes([number]) * 100_000 for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_atomically, [file] * len(versions), versions))
    assert file.read_bytes() in versions
    assert list(tmp_path.iterdir()) == [file]


def test_a_folder_in_the_way_is_refused(tmp_path):
    with pytest.raises(UserError, match="cannot write"):
        write_atomically(tmp_path, b"new")


def test_only_a_new_file_gets_the_mode_that_is_asked_for(tmp_path):
    file = tmp_path / "secret"
    write_atomically(file, b"one", mode=0o600)
    assert file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o640)
    write_atomically(file, b"two", mode=0o600)
    assert (file.stat().st_mode & 0o777, file.read_bytes()) == (0o640, b"two")
