"""What git adds to a scan's logs: each entry's commits, day and former IDs, and the lessons that are gone."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aggregator.history.differences import Differences, Today
from aggregator.history.marks import Difference
from aggregator.history.replay import Replay
from aggregator.history.repository import Change, ReadObject, Repository, Revision
from aggregator.history.scope import Scope
from aggregator.history.timeline import Step, blobs_at_head, steps
from aggregator.lessons.files import read_bytes
from aggregator.model import Entry, LogFile

# What the work tree adds comes after every commit.
_UNCOMMITTED_AT = 2**62


class Lineage(NamedTuple):
    """One repository's logs with what git knows of them."""

    logs: list[LogFile]
    past: list[Entry]
    is_shallow: bool  # the clone lacks some of their history


def trace(repository: Repository, scope: Scope, logs: Sequence[LogFile], differences: Differences) -> Lineage:
    """Replay the history of a repository's logs. Where it cannot be read, this raises `GitError`."""
    with repository.objects() as read:
        history = repository.history(scope.pathspecs, scope.is_followed, read)
        timeline = list(steps(history.revisions, repository.parents))
        work_tree = _WorkTree(scope, timeline, read)
        timeline.append(Step(work_tree.revision, on_main_line=True, is_sync=False, brought=[]))
        by_path: dict[str, dict[Change, None]] = defaultdict(dict)
        for step in timeline:
            for revision in (*step.brought, step.revision):
                for change in revision.changes:
                    by_path[change.path][change] = None
        found: dict[Change, Difference] = {}
        for path, changes in by_path.items():
            today = work_tree.logs.get(path)
            found.update(differences.of_log(scope.shown(path), list(changes), today, work_tree.read))
    replay = Replay(found)
    for step in timeline:
        replay.take(step)
    read_paths = {
        scope.shown(path)
        for path in by_path
        if scope.is_searched(history.last_name(path)) and not scope.is_unread(path)
    }
    is_shallow = any(each.changes and each.is_edge for each in history.revisions.values())
    return Lineage(*replay.finish(logs, work_tree.contents, read_paths), is_shallow)


class _WorkTree:
    """Today's logs, as one more commit after HEAD."""

    def __init__(self, scope: Scope, timeline: Iterable[Step], read: ReadObject) -> None:
        self._read = read
        contents = {path: read_bytes(found) for path, (found, _) in scope.logs.items()}
        self.contents = {scope.shown(path): data for path, data in contents.items()}
        head = blobs_at_head(timeline)
        today = {path: _blob_id(data, like=head.get(path, "")) for path, data in contents.items()}
        self._blobs = {blob: contents[path] for path, blob in today.items()}
        self.logs = {path: Today(blob, scope.logs[path][1].entries) for path, blob in today.items()}
        today |= {path: "" for path in head if scope.is_missing(path)}
        changes = (Change(path, head.get(path, ""), blob) for path, blob in sorted(today.items()))
        self.revision = Revision("", [], [each for each in changes if each.old != each.new], _UNCOMMITTED_AT)

    def read(self, blob: str) -> bytes:
        return self._blobs[blob] if blob in self._blobs else self._read(blob)


def _blob_id(data: bytes, like: str) -> str:
    """The name that git would give to this content, by the hash of another object of the repository."""
    blob = hashlib.new("sha256" if len(like) == 64 else "sha1", b"blob %d\0" % len(data), usedforsecurity=False)
    blob.update(data)
    return blob.hexdigest()
