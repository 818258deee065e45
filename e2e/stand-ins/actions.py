"""What the stand-ins for GitHub's own actions do, with folders under E2E_STORE in place of its services."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

STORE = Path(os.environ["E2E_STORE"])


def given(name):
    return os.environ[f"WITH_{name.upper()}"]


def checkout():
    repository = given("repository")
    clone = ["git", "clone", "--quiet"]
    if given("fetch_depth") != "0":
        clone += ["--depth", given("fetch_depth")]
    if given("ref"):
        clone += ["--branch", given("ref")]
    subprocess.run([*clone, (STORE / "repositories" / repository).as_uri(), "."], check=True)
    if not given("ref") and os.environ["GITHUB_REF"].startswith("refs/pull/"):
        subprocess.run(["git", "fetch", "--quiet", "origin", os.environ["GITHUB_REF"]], check=True)
        subprocess.run(["git", "checkout", "--quiet", "--detach", "FETCH_HEAD"], check=True)
    subprocess.run(
        ["git", "remote", "set-url", "origin", f"{os.environ['GITHUB_SERVER_URL']}/{repository}"], check=True
    )


def _caches():
    """The path is part of a cache's identity. act gives each run a folder of its own, where a runner reuses one."""
    path = given("path").removeprefix(os.environ["RUNNER_TEMP"])
    folder = STORE / "caches" / hashlib.sha256(path.encode()).hexdigest()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def restore():
    found = [cache for cache in _caches().iterdir() if cache.name.startswith(given("restore_keys"))]
    if found:
        latest = max(found, key=lambda cache: cache.stat().st_mtime_ns)
        Path(given("path")).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(latest, given("path"))
        print(f"Cache restored from key: {latest.name}")


def save():
    with (_caches() / given("key")).open("xb") as cache:  # a key is written once
        cache.write(Path(given("path")).read_bytes())


def upload():
    artifact = STORE / "artifacts" / os.environ["GITHUB_RUN_ID"] / given("name")
    if given("overwrite") == "true":
        shutil.rmtree(artifact, ignore_errors=True)
    artifact.mkdir(parents=True)
    for path in map(Path, given("path").splitlines()):
        if path.is_dir():
            shutil.copytree(path, artifact, dirs_exist_ok=True)
        else:
            shutil.copyfile(path, artifact / path.name)


def download():
    artifacts = STORE / "artifacts" / os.environ["GITHUB_RUN_ID"]
    if given("name"):
        shutil.copytree(artifacts / given("name"), given("path"))
        return
    for artifact in artifacts.glob(given("pattern")):
        shutil.copytree(artifact, Path(given("path"), artifact.name))


def setup_python():
    assert given("update_environment") == "false", "the job's own Python must be left alone"
    python = STORE / "tool-cache" / "bin" / "python3"
    if os.environ.get("AGENT_TOOLSDIRECTORY") or not python.exists():
        print("Downloaded a Python")
        python = sys.executable
    with Path(os.environ["GITHUB_OUTPUT"]).open("a") as output:
        print(f"python-path={python}", file=output)


globals()[sys.argv[1]]()
