"""The repository's pull requests, by the branch that they come from."""

from msgspec import Struct

from aggregator.github.client import ApiError, Client, Json


class _Head(Struct):
    ref: str


class Pull(Struct):
    number: int
    state: str
    html_url: str
    head: _Head
    title: str
    body: str | None = None


class Pulls:
    def __init__(self, client: Client, repository: str) -> None:
        self._client = client
        self._owner = repository.partition("/")[0]
        self._path = f"/repos/{repository}/pulls"

    def of(self, branch: str) -> list[Pull]:
        """Every pull request from a branch, open or not. The branch may have been deleted since."""
        listed = self._client.pages(self._path, Pull, head=f"{self._owner}:{branch}", state="all")
        return [pull for pull in listed if pull.head.ref == branch]  # GitHub ignores a filter that it cannot read

    def open_of(self, branch: str) -> Pull | None:
        return next((pull for pull in self.of(branch) if pull.state == "open"), None)

    def open(self, branch: str, base: str, title: str, body: str) -> Pull:
        """A new pull request, or the one that another run has just opened from the same branch."""
        content = {"head": branch, "base": base, "title": title, "body": body}
        try:
            return self._client.create(self._path, content, Pull, lambda: self.open_of(branch))
        except ApiError as error:
            if error.is_refusal and (pull := self.open_of(branch)):
                return pull
            raise

    def edit(self, pull: Pull, content: Json) -> Pull:
        return self._client.patch(f"{self._path}/{pull.number}", content, Pull)
