"""Puts a report on GitHub, once: as a comment, as a new issue, or in place of an earlier one."""

from functools import cached_property
from itertools import islice
from typing import TypeVar

from aggregator.errors import UserError
from aggregator.github import baseline, news
from aggregator.github.client import Json
from aggregator.github.inputs import Options
from aggregator.github.issues import Comment, Issue, Issues
from aggregator.github.marker import SUPERSEDED, Marker, pull_request_marker
from aggregator.github.message import Message
from aggregator.github.runner import Runner

Post = TypeVar("Post", bound=Comment)
_MOST_CLOSED = 1000  # other workflows post as the same bot


class Publisher:
    """Posts one report to the workflow's repository. It asks the API nothing until it has to."""

    def __init__(self, runner: Runner, options: Options, issues: Issues, slug: str) -> None:
        self._runner = runner
        self._options = options
        self._issues = issues
        self._slug = slug

    @property
    def posts_an_issue(self) -> bool:
        """Whether the report gets an issue of its own."""
        return self._options.trigger in ("schedule", "workflow_dispatch") and not self._options.issue_number

    def last_report(self) -> Issue | None:
        """The newest issue that another run has posted this report in: an open one, or else a closed one."""
        others = [issue for issue in self._reports(self._known) if not self._is_of_this_run(issue)]
        return _last(_open(others)) or self._last_closed

    def open_pull_request(self) -> Issue | None:
        """The pull request in which decisions on this report wait, if the token sees it."""
        marker = pull_request_marker(self._slug)
        return _last([issue for issue in _open(self._known) if issue.pull_request and marker in issue.text])

    def publish(self, message: Message) -> str:
        """Send the report where the trigger says. Returns its address there, or "" where it is nowhere."""
        options = self._options
        if self.posts_an_issue:
            return self._issue(message)
        if options.trigger == "issue_comment":
            return self._comment(self._asked_in(), message, living=False)
        if options.issue_number:
            return self._comment(options.issue_number, message, living=options.issue_mode == "update")
        self._runner.log(f"nothing is posted on {options.trigger} without `issue-number`")
        return ""

    def _asked_in(self) -> int:
        number = self._runner.event_text("issue", "number")
        if number.isdecimal():
            return int(number)
        if self._options.issue_number:
            return self._options.issue_number
        raise UserError("`trigger: issue_comment` has no issue to answer in this event; set `issue-number`")

    def _comment(self, number: int, message: Message, *, living: bool) -> str:
        def find() -> Comment | None:
            return self._of_this_run(self._issues.our_comments(number))

        earlier = [comment for comment in self._issues.our_comments(number) if self._is_this_report(comment)]
        target = self._of_this_run(earlier)
        if target is None and living:
            target = _last(earlier)
            if target and _has_same_findings(target, message):
                return self._told("the findings are the same as in", target)
        if target:
            return self._told("edited", self._issues.edit_comment(target, message.body(target.text)))
        return self._posted(self._issues.create_comment(number, message.body(), find))

    def _issue(self, message: Message) -> str:
        reports = self._reports(self._known)
        own = self._of_this_run(reports)
        if own:  # a repeated run has no say over the issues of later runs
            reports = reports[: reports.index(own) + 1]
        standing = _open(reports)
        if standing and not message.has_logs:
            self._runner.annotate("warning", f"no log was found, so {standing[-1].html_url} is left as it is")
            return ""
        current = self._write_issue(message, own, _last(standing))
        for issue in standing:
            if current is None or issue.number != current.number:
                self._told("closed", self._issues.edit(issue, _closing(issue)))
        if current is None:
            return ""
        return current.html_url

    def _write_issue(self, message: Message, own: Issue | None, latest: Issue | None) -> Issue | None:
        """The issue that holds the findings afterwards, or None where there is no need for one."""
        if self._options.trigger == "schedule":
            if not message.has_findings:
                self._runner.log("there are no findings, so no issue is opened")
                return None
            if not own and latest and _has_same_findings(latest, message):
                self._told("the findings are the same as in", latest)
                return latest
            closed = None if own or latest else self._last_closed
            if closed and _stays_closed(closed, message):
                self._told("there is no news since a person closed", closed)
                return closed
        target = own
        if self._options.issue_mode == "update":
            target = own or latest
        if target:
            self._told("edited", self._issues.edit(target, {"title": message.title, "body": message.body(target.text)}))
            return target
        return self._create_issue(message)

    def _create_issue(self, message: Message) -> Issue:
        content: dict[str, object] = {"title": message.title, "body": message.body()}
        if self._options.labels:
            content["labels"] = list(self._options.labels)
        issue = self._issues.create(content, lambda: self._of_this_run(self._reports(self._issues.ours("open"))))
        if self._options.labels and not issue.labels:
            self._runner.annotate("warning", "GitHub dropped the labels: use a token that may set them")
        self._posted(issue)
        return issue

    @cached_property
    def _known(self) -> list[Issue]:
        """Our open issues and pull requests. A run that is repeated also needs the closed: its own may be one."""
        if self._runner.attempt == "1":
            return self._issues.ours("open")
        return self._issues.ours("all")

    @cached_property
    def _last_closed(self) -> Issue | None:
        for issue in islice(self._issues.newest_of_ours("closed"), _MOST_CLOSED):
            if not issue.pull_request and self._is_this_report(issue) and not self._is_of_this_run(issue):
                return issue
        return None

    def _reports(self, issues: list[Issue]) -> list[Issue]:
        return [issue for issue in issues if not issue.pull_request and self._is_this_report(issue)]

    def _is_this_report(self, post: Comment) -> bool:
        marker = Marker.read(post.text)
        return marker is not None and marker.report == self._slug

    def _is_of_this_run(self, post: Comment) -> bool:
        marker = Marker.read(post.text)
        return marker is not None and (marker.report, marker.run) == (self._slug, self._runner.run_id)

    def _of_this_run(self, posts: list[Post]) -> Post | None:
        return next(filter(self._is_of_this_run, posts), None)

    def _posted(self, post: Comment) -> str:
        if not self._issues.is_ours(post):
            fix = f"set `bot-login: {post.author}`, or later runs will not know it for theirs"
            self._runner.annotate("warning", f"the report was posted as {post.author}, not {self._issues.login}: {fix}")
        return self._told("posted", post)

    def _told(self, what: str, post: Comment) -> str:
        """The post's address, after a line in the log that says what became of it."""
        self._runner.log(f"{what} {post.html_url}")
        return post.html_url


def _open(issues: list[Issue]) -> list[Issue]:
    return [issue for issue in issues if issue.state == "open"]


def _last(posts: list[Post]) -> Post | None:
    return next(reversed(posts), None)


def _closing(issue: Issue) -> Json:
    """The edit that closes an issue. Its marker then tells it from one that a person closed, whoever the token is."""
    edit = {"state": "closed", "state_reason": "completed"}
    if marker := Marker.read(issue.text):
        edit["body"] = issue.text.replace(str(marker), str(marker._replace(digest=SUPERSEDED)), 1)
    return edit


def _stays_closed(issue: Issue, message: Message) -> bool:
    """Whether a person closed the issue, and has not missed anything since."""
    marker, known = Marker.read(issue.text), baseline.read(issue.text) or {}
    if marker and marker.digest == SUPERSEDED:
        return False
    if baseline.NEWS not in known:
        return _has_same_findings(issue, message)
    return not news.has_news(message.counts[baseline.NEWS], known[baseline.NEWS])


def _has_same_findings(post: Comment, message: Message) -> bool:
    marker = Marker.read(post.text)
    return marker is not None and marker.digest == message.marker.digest
