"""Names the action that goes with this package, from the record that pip and uv keep of where it came from."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from aggregator import git

_REPOSITORY = r"(?:\w+://)?(?:[^/@]+@)?github\.com[:/]([A-Za-z0-9][\w-]*/[\w.-]+?)"
_CLONE_URL = re.compile(_REPOSITORY + r"(?:\.git)?/?", re.ASCII)
_ARCHIVE_URL = re.compile(_REPOSITORY + r"/archive/(?:refs/(?:tags|heads)/)?(.+)\.(?:zip|tar\.gz)", re.ASCII)
_REF = re.compile(r"\w[\w./+-]*", re.ASCII)


def installed_action() -> str:
    """OWNER/REPO@REF where the package was installed from GitHub, or from a clone of a repository there; else ""."""
    try:
        record = json.loads(metadata.distribution("learning-aggregator").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return ""
    url = record.get("url", "")
    if archive := _ARCHIVE_URL.fullmatch(url):
        return _action(archive[1], archive[2])
    if "dir_info" in record:
        clone = Path(url2pathname(urlsplit(url).path))
        # The clone's own commit may never have been pushed, so the one that it tracks is named.
        url, ref = _git(clone, "config", "remote.origin.url"), _git(clone, "rev-parse", "--verify", "@{upstream}")
        ref = ref or _git(clone, "describe", "--tags", "--exact-match")
    else:
        version = record.get("vcs_info", {})
        ref = version.get("requested_revision") or version.get("commit_id", "")
    if repository := _CLONE_URL.fullmatch(url):
        return _action(repository[1], ref)
    return ""


def _action(repository: str, ref: str) -> str:
    if _REF.fullmatch(ref):
        return f"{repository}@{ref}"
    return ""


def _git(clone: Path, *words: str) -> str:
    """What a git command prints in a clone, or "" where it fails or the folder is no clone's root."""
    try:
        return git.run(clone, "--git-dir=.git", *words).decode(errors="replace").strip()
    except git.GitError:
        return ""
