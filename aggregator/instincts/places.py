"""Knows a project again after its origin has changed or its folder has moved, either of which changes its ID."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aggregator.instincts.capture import home
from aggregator.instincts.capture.jsontext import parse_object
from aggregator.instincts.capture.project import Project

PLACES = "instincts/places.json"


class Earlier(NamedTuple):
    """An ID under which the project was learned from. `is_shared` says that another clone may still go by it."""

    id: str
    is_shared: bool


class _Place(NamedTuple):
    """What was last seen in a folder: the project's ID, and two marks by which its repository is known again."""

    id: str
    # When the clone was made, which stays the same when it moves.
    made: str = ""
    commit: str = ""


def earlier(project: Project, roots: dict[str, str]) -> list[Earlier]:
    """The IDs that the project had before this one. `roots` has a folder for each ID that the ledger knows."""
    places = _read()
    if not project.in_git or (project.main in places and places[project.main].id == project.id):
        return []
    # Without an origin, the ID was that of the folder. Other places may have been known only to the ledger.
    unnoted = [(project.main, project.local_id), *((root, id) for id, root in roots.items())]
    noted_ids = {place.id for place in places.values()}
    known = [*places.items(), *((root, _Place(id)) for root, id in unnoted if id not in noted_ids)]
    found = {}
    for root, place in known:
        if place.id == project.id or not _was_this_project(root, place, project):
            continue
        has_come_here = root == project.main or place.made == _made(project.main)
        others = [other for other, seen in known if seen.id == place.id and other != project.main]
        still_used = any(Path(other).is_dir() and Project(other).id == place.id for other in others)
        found[place.id] = Earlier(place.id, still_used or not has_come_here)
    return list(found.values())


def _was_this_project(root: str, place: _Place, project: Project) -> bool:
    """Whether the repository that was in a folder has gone from there, or changed its ID, and is the project's."""
    if root != project.main and Path(root, ".git").exists() and _made(root) == place.made:
        return False
    if place.made and place.made == _made(project.main):
        return True
    if place.commit:
        return _git(project, "cat-file", "-t", place.commit) == "commit"
    return root == project.main and not place.made


def note(project: Project) -> None:
    """Remember what is in the project's folder now. Raises `UserError` if that cannot be written."""
    if not project.in_git:
        return
    places = _read()
    before = places.get(project.main)
    if before and before.commit and (before.id, before.made) == (project.id, _made(project.main)):
        return
    now = _Place(project.id, _made(project.main), _git(project, "rev-parse", "--verify", "--quiet", "HEAD"))
    if now != before:
        # A clone that has moved here is no longer where it was.
        moved = {root for root, place in places.items() if place.made == now.made and not Path(root).exists()}
        kept = {root: place for root, place in places.items() if root not in moved}
        home.replace(home.path(PLACES), json.dumps(kept | {project.main: now}, indent=1).encode())


def _read() -> dict[str, _Place]:
    """By main work tree. A file that is lost or damaged costs only the knowledge of moves before it is made again."""
    try:
        rows = parse_object(Path(home.path(PLACES)).read_bytes())
        return {root: _Place(*map(str, row)) for root, row in rows.items()}
    except (OSError, TypeError):
        return {}


def _made(root: str) -> str:
    """The time of a file that git writes once, with the repository."""
    with suppress(OSError):
        return str(Path(root, ".git", "description").stat().st_mtime_ns)
    return ""


def _git(project: Project, *arguments: str) -> str:
    # Most sessions start without this, and so without loading `subprocess`.
    from aggregator import git

    try:
        return git.run(Path(project.root), *arguments).decode().strip()
    except git.GitError:
        return ""
