"""The issues and comments of the workflow's repository, and who may do what there."""

from collections.abc import Callable, Iterator
from functools import cached_property
from http import HTTPStatus
from itertools import islice

from msgspec import Struct

from aggregator.errors import UserError
from aggregator.github import access
from aggregator.github.client import ApiError, Client, Json
from aggregator.github.runner import Runner

WORKFLOW_BOT = "github-actions[bot]"
_MOST_UNFILTERED = 1000


class User(Struct):
    login: str


class Comment(Struct, kw_only=True):
    id: int
    html_url: str
    body: str | None = None
    user: User | None = None

    @property
    def text(self) -> str:
        return self.body or ""

    @property
    def author(self) -> str:
        if self.user is None:
            return ""
        return self.user.login


class Issue(Comment, kw_only=True):
    """An issue, or a pull request as the list of issues shows it."""

    number: int
    state: str
    labels: list[object] = []
    pull_request: object = None


class _Permission(Struct):
    permission: str


def repository_path(runner: Runner) -> str:
    """Where the API has the workflow's repository."""
    if not runner.repository:
        raise UserError("GITHUB_REPOSITORY is not set: set it to OWNER/NAME, or set `post: false`")
    return f"/repos/{runner.repository}"


class Issues:
    """Reads and writes as the token's user, whose posts are "ours"."""

    def __init__(self, runner: Runner, client: Client, bot_login: str) -> None:
        self._runner = runner
        self._client = client
        self._bot_login = bot_login

    @cached_property
    def login(self) -> str:
        """Whom the token posts as."""
        if self._bot_login:
            return self._bot_login
        try:
            return self._client.get("/user", User).login
        except ApiError as error:
            # The workflow's token, like any App's, has no user. After another failure a guess could post twice.
            if error.status == HTTPStatus.FORBIDDEN and error.is_refusal:
                return WORKFLOW_BOT
            raise

    def is_ours(self, post: Comment) -> bool:
        return post.author.lower() == self.login.lower()

    def may_write(self, login: str) -> bool:
        """Whether someone has write access to the repository."""
        try:
            answer = self._client.find(access.permission_path(self._runner.repository, login), _Permission)
        except ApiError as error:
            raise UserError(f"cannot tell whether {login} may ask for this, so nothing was done. {error}") from None
        return answer is not None and answer.permission in access.MAY_WRITE

    def ours(self, state: str) -> list[Issue]:
        """Our issues and pull requests in a state, oldest first."""
        return sorted(self.newest_of_ours(state), key=lambda issue: issue.number)

    def newest_of_ours(self, state: str) -> Iterator[Issue]:
        """The same, newest first. A page is fetched when it is needed."""
        path, found = f"{self._path}/issues", False
        for issue in filter(self.is_ours, self._client.pages(path, Issue, state=state, creator=self.login)):
            found = True
            yield issue
        if not found:
            # On some servers a search by author misses an App's issues, so the newest of all are looked through.
            yield from filter(self.is_ours, islice(self._client.pages(path, Issue, state=state), _MOST_UNFILTERED))

    def create(self, content: Json, find: Callable[[], Issue | None]) -> Issue:
        return self._client.create(f"{self._path}/issues", content, Issue, find)

    def edit(self, issue: Issue, content: Json) -> Issue:
        return self._client.patch(f"{self._path}/issues/{issue.number}", content, Issue)

    def our_comments(self, number: int) -> list[Comment]:
        """Our comments on an issue or a pull request, oldest first."""
        comments = self._client.pages(f"{self._path}/issues/{number}/comments", Comment)
        return sorted(filter(self.is_ours, comments), key=lambda comment: comment.id)

    def create_comment(self, number: int, body: str, find: Callable[[], Comment | None]) -> Comment:
        return self._client.create(f"{self._path}/issues/{number}/comments", {"body": body}, Comment, find)

    def edit_comment(self, comment: Comment, body: str) -> Comment:
        return self._client.patch(f"{self._path}/issues/comments/{comment.id}", {"body": body}, Comment)

    @property
    def _path(self) -> str:
        return repository_path(self._runner)
