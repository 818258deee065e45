"""Tasks from git: gives each entry the commits that added it and raised its count."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from aggregator.errors import UserError
from aggregator.logs import values
from aggregator.logs.files import Found, is_log
from aggregator.logs.git import GitError, Repository, Revision, work_tree
from aggregator.logs.tracks import Tracks
from aggregator.logs.versions import Versions, mark
from aggregator.model import Diagnostic, LogFile, Mark, Progress
from aggregator.text import printable

_PULL_REQUEST = re.compile(
    r"^Merge pull request #(\d+)|^Merged PR (\d+):|\((?:pull request )?#(\d+)\)(?:$| from \S+ into \S+$)"
)


def add_lineage(
    found: Sequence[Found], files: Sequence[LogFile], versions: Versions, progress: Progress
) -> tuple[list[LogFile], list[Diagnostic]]:
    """The files with their entries' commits. Where history cannot be had, a diagnostic says why."""
    trees = defaultdict(list)
    for index, each in enumerate(found):
        trees[work_tree(Path(os.path.realpath(each.file)))].append(index)
    traced, diagnostics = list(files), []
    for root, indexes in trees.items():
        here = files[indexes[0]].path
        try:
            if root is None:
                raise GitError("this is not in a git work tree")
            paths = {_tracked(found[index], root) for index in indexes}
            tracks, shallow = _replay(Repository(root), paths, versions, progress)
        except (GitError, UserError) as error:
            message = f"tasks are unknown because {printable(str(error))}; scan a full clone, or drop --lineage git"
            diagnostics.append(Diagnostic(here, 1, "no-git-history", message))
            continue
        if shallow:
            message = "history is cut short, so older entries have no task; check out with fetch-depth: 0"
            diagnostics.append(Diagnostic(here, 1, "shallow-clone", f"{message}, or run git fetch --unshallow"))
        for index, file in zip(indexes, _with_commits([files[index] for index in indexes], tracks), strict=True):
            traced[index] = file
    return traced, diagnostics


def _tracked(found: Found, root: Path) -> str:
    """The path in the repository whose history matters: the file's log folder, or else the file."""
    file, folder = (Path(os.path.realpath(path)) for path in (found.file, found.folder))
    inside = file.is_relative_to(folder) and folder.is_relative_to(root)
    return (folder if inside else file).relative_to(root).as_posix()


def _replay(repository: Repository, paths: set[str], versions: Versions, progress: Progress) -> tuple[Tracks, bool]:
    tracks, shallow = Tracks(), False
    if not repository.has_commits():
        return tracks, shallow
    names = _TaskNames()
    with repository.objects() as read:
        revisions = repository.revisions(paths)
        for number, revision in enumerate(revisions, 1):
            progress(f"reading commit {number:,} of {len(revisions):,}")
            difference: Counter[Mark] = Counter()
            for change in revision.changes:
                if is_log(_below(change.path, paths)):
                    difference.update(versions.difference(change, read))
            # At the edge of a shallow clone, git shows a commit that has parents as if it had none.
            cut = not revision.parents and b"\nparent " in read(revision.id).partition(b"\n\n")[0]
            shallow = shallow or (cut and bool(difference))
            task, scope = ("", "") if cut else names.of(revision)
            tracks.apply(difference, task, scope, revision.time)
    return tracks, shallow


def _below(path: str, folders: set[str]) -> str:
    """A path less the tracked folder that holds it."""
    parts = path.split("/")
    depth = next((depth for depth in range(len(parts) - 1, 0, -1) if "/".join(parts[:depth]) in folders), 0)
    return "/".join(parts[depth:])


class _TaskNames:
    """Gives each commit of one history its task and scope: the pull request, else the merge, else author and day."""

    def __init__(self) -> None:
        self.first_commits: dict[str, str] = {}
        self.authors: dict[str, str] = {}

    def of(self, revision: Revision) -> tuple[str, str]:
        if match := _PULL_REQUEST.search(revision.subject):
            # A fork shares this commit; a pull request of the same number elsewhere does not.
            task = f"PR #{match[match.lastindex or 0][:12]}"
            return task, self.first_commits.setdefault(task, revision.id[:8])
        if len(revision.parents) > 1:
            return f"merge {revision.id[:8]}", revision.id[:12]
        address = revision.address.casefold() or revision.author
        name = printable(re.sub(r"@\S*", "", revision.author[:100]).strip()) or "someone"
        return f"{self.authors.setdefault(address, name)} on {revision.day}", values.digest(address)[:4]


def _with_commits(files: list[LogFile], tracks: Tracks) -> Iterable[LogFile]:
    """The work tree is one more version, in which entries may be reworded; what it adds has no task."""
    marks = [[mark(entry) for entry in file.entries] for file in files]
    difference = Counter(each for of_file in marks for each in of_file)
    difference.subtract(tracks.present)
    tracks.apply(difference, "", "", 2**62)
    for file, of_file in zip(files, marks, strict=True):
        pairs = zip(file.entries, of_file, strict=True)
        yield replace(file, entries=tuple(replace(entry, commits=tuple(tracks.of(m) or ())) for entry, m in pairs))
