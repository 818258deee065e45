"""Puts a report on GitHub, once: as a comment, as a new issue, or in place of an earlier one."""

from collections.abc import Callable, Iterable
from functools import cached_property
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import quote

from aggregator.errors import UserError
from aggregator.github.client import ApiError, Client, Json, RateLimited, open_session
from aggregator.github.inputs import Options
from aggregator.github.message import Marker, Message
from aggregator.github.runner import Runner

WORKFLOW_BOT = "github-actions[bot]"


class Post(NamedTuple):
    """An issue or a comment of ours."""

    marker: Marker
    item: Json


class Publisher:
    """Acts on the workflow's repository. It connects only when there is something to ask or to post."""

    def __init__(self, runner: Runner, options: Options) -> None:
        self._runner = runner
        self._options = options
        self._repo = f"/repos/{runner.repository}"

    def may_write(self, login: str) -> bool:
        """Whether someone has write access to the repository."""
        try:
            answer = self._client.get(f"{self._repo}/collaborators/{quote(login, safe='')}/permission")
        except ApiError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return False
            raise UserError(f"cannot tell whether {login} may ask for a report, so none was made. {error}") from None
        return answer.get("permission") in ("admin", "maintain", "write")

    def publish(self, message: Message) -> str:
        """Send the report where the trigger says. Returns its address there, or "" where it is nowhere."""
        options = self._options
        if options.trigger == "issue_comment":
            number = (self._runner.event.get("issue") or {}).get("number") or options.issue_number
            if not number:
                raise UserError("`trigger: issue_comment` has no issue to answer in this event; set `issue-number`")
            return self._comment(number, message, living=False)
        if options.issue_number:
            return self._comment(options.issue_number, message, living=options.issue_mode == "update")
        if options.trigger in ("schedule", "workflow_dispatch"):
            return self._issue(message)
        self._runner.log(f"nothing is posted on {options.trigger} without `issue-number`")
        return ""

    def _comment(self, number: int, message: Message, *, living: bool) -> str:
        path = f"{self._repo}/issues/{number}/comments"

        def ours() -> list[Post]:
            return self._ours(self._client.pages(path), message)

        earlier = ours()
        target = _of_this_run(earlier, message) or (earlier[-1] if living and earlier else None)
        if target is None:
            return self._create(path, {"body": message.body}, message, ours)
        if _is_unchanged(target, message):
            return self._report("the findings are the same as in", target.item)
        path = f"{self._repo}/issues/comments/{target.item['id']}"
        return self._report("edited", self._client.patch(path, {"body": message.body}))

    def _issue(self, message: Message) -> str:
        path = f"{self._repo}/issues"

        def ours(state: str = "open") -> list[Post]:
            listed = self._client.pages(path, state=state, creator=self._login)
            return self._ours((item for item in listed if "pull_request" not in item), message)

        # The issue of a run that is repeated may have been closed since.
        known = ours("open" if self._runner.attempt == "1" else "all")
        own = _of_this_run(known, message)
        # A repeated run has no say over the issues of later runs.
        earlier = known[: known.index(own) + 1] if own else known
        standing = [post for post in earlier if post.item["state"] == "open"]
        latest = standing[-1] if standing else None
        scheduled = self._options.trigger == "schedule"
        content: Json = {"title": message.title, "body": message.body}
        if scheduled and not message.has_findings:
            self._runner.log("there are no findings, so no issue is opened")
            url = ""
        elif own is None and latest and scheduled and latest.marker.digest == message.marker.digest:
            url = self._report("the findings are the same as in", standing.pop().item)
        elif target := own or (latest if self._options.issue_mode == "update" else None):
            url = self._report("edited", self._client.patch(f"{path}/{target.item['number']}", content))
            standing = [post for post in standing if post is not target]
        else:
            labels = {"labels": list(self._options.labels)} if self._options.labels else {}
            url = self._create(path, content | labels, message, ours)
        for post in standing:
            closing = {"state": "closed", "state_reason": "completed"}
            self._report("closed", self._client.patch(f"{path}/{post.item['number']}", closing))
        return url

    def _create(self, path: str, content: Json, message: Message, ours: Callable[[], list[Post]]) -> str:
        def find() -> Json | None:
            post = _of_this_run(ours(), message)
            return post.item if post else None

        item = self._client.create(path, content, find)
        if not self._is_our_author(item):
            fix = f"set `bot-login: {_author(item)}`, or later runs will not know it for theirs"
            self._runner.annotate("warning", f"the report was posted as {_author(item)}, not {self._login}: {fix}")
        if content.get("labels") and not item.get("labels"):
            self._runner.annotate("warning", "GitHub dropped the labels: use a token that may set them")
        return self._report("posted", item)

    def _ours(self, items: Iterable[Json], message: Message) -> list[Post]:
        """Those with our author and this report's marker, oldest first. Anyone can copy a marker."""
        marked = ((Marker.read(item.get("body")), item) for item in items if self._is_our_author(item))
        posts = [Post(marker, item) for marker, item in marked if marker and marker.report == message.marker.report]
        return sorted(posts, key=lambda post: post.item.get("number") or post.item["id"])

    def _is_our_author(self, item: Json) -> bool:
        return _author(item).lower() == self._login.lower()

    def _report(self, what: str, item: Json) -> str:
        self._runner.log(f"{what} {item['html_url']}")
        return str(item["html_url"])

    @cached_property
    def _client(self) -> Client:
        if not self._options.github_token:
            raise UserError("input github-token is empty: set `github-token: ${{ github.token }}`, or `post: false`")
        if not self._runner.repository:
            raise UserError("GITHUB_REPOSITORY is not set: set it to OWNER/NAME, or set `post: false`")
        return Client(open_session(self._options.github_token), self._runner.api_url, self._runner.log)

    @cached_property
    def _login(self) -> str:
        if self._options.bot_login:
            return self._options.bot_login
        try:
            return str(self._client.get("/user")["login"])
        except ApiError as error:
            # The workflow's token, like any App's, has no user. After another failure a guess could post twice.
            if error.status == HTTPStatus.FORBIDDEN and not isinstance(error, RateLimited):
                return WORKFLOW_BOT
            raise


def _author(item: Json) -> str:
    return str((item.get("user") or {}).get("login", ""))


def _of_this_run(posts: list[Post], message: Message) -> Post | None:
    return next((post for post in posts if post.marker.run == message.marker.run), None)


def _is_unchanged(post: Post, message: Message) -> bool:
    """Whether another run left the same findings."""
    return post.marker.run != message.marker.run and post.marker.digest == message.marker.digest
