"""Finds out which repository and commit were really checked out, which need not be the workflow's own."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from aggregator.github.clone import Clone
from aggregator.github.runner import Runner
from aggregator.model import Origin
from aggregator.report import escaping

_MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class Checkout:
    """A commit of a repository on the workflow's server. What is not known is empty."""

    server_url: str
    repository: str
    commit: str
    ref: str

    @property
    def origin(self) -> Origin:
        if not (self.repository and self.commit):
            return Origin(self.repository, "")
        return Origin(self.repository, f"{self.server_url}/{self.repository}/blob/{self.commit}")

    def describe(self, own_repository: str) -> str:
        """The ref and commit in Markdown, and the repository where it is another."""
        words = []
        if self.repository not in ("", own_repository):
            words.append(escaping.code(self.repository))
        if self.ref:
            words.append(escaping.code(self.ref))
        if self.origin.url:
            url = f"{self.server_url}/{self.repository}/tree/{self.commit}"
            words.append(f"at {escaping.link(escaping.code(self.commit[:7]), url)}")
        return " ".join(words)


class Checkouts:
    """The checkouts in a workspace: one at its root, or several in folders of their own."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._by_folder: dict[Path, tuple[Path, Checkout]] = {}

    def holding(self, path: str) -> Checkout:
        """The checkout that a path relative to the workspace is in."""
        if _is_outside(path):
            path = "."
        _, checkout = self._find(Path(path))
        return checkout

    def is_own(self, path: str) -> bool:
        """Whether a path is in the workflow's own repository."""
        return not _is_outside(path) and self.holding(path).repository.lower() == self._runner.repository.lower()

    def describe(self, paths: Iterable[str]) -> str:
        """Where these paths were read, in Markdown."""
        read = dict.fromkeys(map(self.holding, paths))
        if len(read) > _MOST_NAMED:
            return f"{len(read)} repositories"
        return ", ".join(filter(None, (checkout.describe(self._runner.repository) for checkout in read)))

    def link(self, location: str, commit: str | None = None) -> str | None:
        """The address of a `path:line` in a commit, which is by default the one that was scanned."""
        path, _, line = location.rpartition(":")
        if _is_outside(path):
            return None
        top, checkout = self._find(Path(path).parent)
        if not checkout.origin.url:
            return None
        url = replace(checkout, commit=commit or checkout.commit).origin.url
        inside = quote(Path(path).relative_to(top).as_posix())
        # Without `plain`, GitHub renders a Markdown file and ignores the line.
        return f"{url}/{inside}?plain=1#L{line}"

    def _find(self, folder: Path) -> tuple[Path, Checkout]:
        """The top of the checkout that holds a folder, and that checkout."""
        if folder not in self._by_folder:
            top = next(filter(self._is_clone, (folder, *folder.parents)), Path())
            if top not in self._by_folder:
                self._by_folder[top] = (top, self._read(top))
            self._by_folder[folder] = self._by_folder[top]
        return self._by_folder[folder]

    def _is_clone(self, folder: Path) -> bool:
        return Clone(self._runner.workspace / folder).exists

    def _read(self, top: Path) -> Checkout:
        """The checkout as git describes it. At the root, the workflow's context stands in for what git cannot say."""
        runner, clone = self._runner, Clone(self._runner.workspace / top)
        repository, commit = clone.repository(runner.server_url), clone.commit("HEAD")
        if top == Path():
            repository = repository or runner.repository
            commit = commit or runner.get("GITHUB_SHA")
        ref = clone.ask("branch", "--show-current")
        if not ref and commit == runner.get("GITHUB_SHA"):
            ref = runner.get("GITHUB_REF_NAME")
        return Checkout(runner.server_url, repository, commit, ref)


def _is_outside(path: str) -> bool:
    return Path(path).is_absolute() or ".." in Path(path).parts
