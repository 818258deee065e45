"""The hook under the real pre-commit, which installs it from a copy of this project, with no network."""

import os
import shutil
import subprocess
import sys
import sysconfig

from aggregator import __version__
from tests.checks.conftest import BAD, NAIVE
from tests.logbook import ROOT


def test_the_hook_shows_every_hit_and_stops_only_a_blocking_one(project, tmp_path, monkeypatch):
    source = tmp_path / "source"
    for name in ("aggregator", "schema"):
        shutil.copytree(ROOT / name, source / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, source)
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Release"], ["tag", f"v{__version__}"]):
        project.git("-C", str(source), *words)
    example = (ROOT / "examples/pre-commit-config.yaml").read_text()
    example = example.replace("https://github.com/org/learning-aggregator", str(source))
    project.write(".pre-commit-config.yaml", example.replace("- id: learning-aggregator-lint", ""))
    project.check()
    project.check("http.timeout", paths=["*.py"], code={"language": "python", "rule": {"pattern": "get($URL)"}})
    project.check("a.broken", line="(")
    project.write("app.py", "")
    project.commit()
    # pip finds the dependencies in this environment. To pip, a 0 here means no isolation.
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))
    monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True, capture_output=True)

    def commit_all():
        done = subprocess.run(["git", "commit", "-am", "Work"], capture_output=True, text=True)
        return done.returncode, done.stderr

    project.write("app.py", BAD + "get(url)\n")
    code, said = commit_all()
    assert code == 0, said
    assert "app.py:1: time.naive: Use" in said and "app.py:2: http.timeout" in said and "a.broken.yml" in said
    project.check(**NAIVE, blocking=True)
    project.write("app.py", BAD + "sent = datetime.utcnow()\n")
    code, said = commit_all()
    assert code == 1 and "app.py:2: time.naive (blocking)" in said and "app.py:1" not in said
