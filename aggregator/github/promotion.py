"""The promote action's job: check who decided, collect the decisions in a pull request, and reply once."""

from collections import Counter

from aggregator.errors import UserError
from aggregator.github import gate
from aggregator.github.client import ApiError, Client
from aggregator.github.collector import Collector, Outcome
from aggregator.github.decisions import COMMAND, DISMISS, PROMOTE, RETIRE, Decision
from aggregator.github.inputs import read_options
from aggregator.github.issues import WORKFLOW_BOT, Comment, Issues
from aggregator.github.marker import reply_marker
from aggregator.github.plan import Plan
from aggregator.github.runner import Runner
from aggregator.report import escaping
from aggregator.text import printable, shorten

_PERMISSIONS = "give the job `permissions: {contents: write, issues: write, pull-requests: write}`, then re-run it"
_MOST_LISTED = 30
_SUBJECTS = {PROMOTE: "The rule for", DISMISS: "The dismissal of", RETIRE: "The retirement of"}


def run(runner: Runner, client: Client) -> int:
    """Do the job. Returns 0 where each decision is in the pull request, or was refused in the reply."""
    slug = Plan.of(runner).slug
    issues = Issues(runner, client, read_options(runner).bot_login)
    if reason := _reason_to_ignore(runner, issues):
        return gate.skip(runner, reason)
    number = runner.event_text("issue", "number")
    if not number.isdecimal():
        raise UserError("the event names no issue; run this action on the events `issues` and `issue_comment`")

    outcome, failure = _collect(runner, client, slug)
    urls = [pull.html_url for pull in outcome.collected.values()]
    runner.set_outputs({"ran": True, "pull-request-url": next(iter(urls), "")})
    for decision, pull in outcome.collected.items():
        runner.log(f"{decision.verb} {printable(decision.key)} is in {pull.html_url}")
    for decision, refusal in outcome.refused.items():
        runner.annotate("warning", printable(f"cannot {decision.verb} {decision.key}: {refusal}"))
    text = _reply_text(runner, outcome, failure)
    runner.add_summary(text + "\n")
    try:
        _reply(issues, int(number), reply_marker(slug, runner.run_id), text)
    except ApiError as error:
        failure = failure or f"the reply was not posted. {_explained(error)}"
    if failure:
        raise UserError(failure)
    return 0


def _reason_to_ignore(runner: Runner, issues: Issues) -> str | None:
    if not issues.may_write(gate.asker(runner)):
        return gate.no_access(runner)
    if runner.event_name == "issues":
        # Anyone can open an issue that looks like a report. The report's job may have another token than this one.
        author = runner.event_text("issue", "user", "login").lower()
        if author not in (WORKFLOW_BOT, issues.login.lower()):
            return f"the issue is by {author}, and so no report; if that is the report's token, set `bot-login` to it"
    return None


def _collect(runner: Runner, client: Client, slug: str) -> tuple[Outcome, str]:
    """What became of the event's decisions, and the cause and the fix where that is not all of them."""
    default_branch = runner.event_text("repository", "default_branch") or runner.get("GITHUB_REF_NAME")
    collector = Collector(runner, client, slug, default_branch)
    decisions = gate.decisions_in(runner)
    collector.outcome.refused |= _unclear(decisions)
    try:
        collector.collect(decisions, gate.asker(runner))
    except UserError as error:
        return collector.outcome, _explained(error)
    return collector.outcome, ""


def _unclear(decisions: list[Decision]) -> dict[Decision, str]:
    """The decisions that name no key or contradict each other, each with what to do."""
    times = Counter(key for _, key in {(decision.verb, decision.key) for decision in decisions})
    unclear = {}
    for decision in decisions:
        if not decision.key:
            unclear[decision] = f"name its key, as in `{COMMAND} {decision.verb} KEY`"
        elif times[decision.key] > 1:
            unclear[decision] = "both of its boxes were ticked; untick them, and tick one"
    return unclear


def _explained(error: UserError) -> str:
    """An error's cause and fix. The client's own advice on a refusal is for the action that reports."""
    if isinstance(error, ApiError) and error.is_refusal:
        return f"{error.what}: {_PERMISSIONS}"
    return str(error)


def _reply_text(runner: Runner, outcome: Outcome, failure: str) -> str:
    paragraphs = []
    for decision, pull in outcome.collected.items():
        subject = _SUBJECTS[decision.verb]
        where = escaping.link(f"pull request #{pull.number}", pull.html_url)
        if pull.state == "open":
            paragraphs.append(f"{subject} {_key(decision)} is in {where}. Merge that to apply it.")
        else:
            paragraphs.append(f"{subject} {_key(decision)} went into {where}, which is no longer open.")
        if remark := outcome.remarks.get(decision):
            paragraphs[-1] += f" {_sentence(runner, remark)}"
    for decision, refusal in outcome.refused.items():
        paragraphs.append(f"Cannot {decision.verb} {_key(decision)}: {_sentence(runner, refusal)}")
    if len(paragraphs) > _MOST_LISTED:
        paragraphs[_MOST_LISTED:] = [f"The run's log has {len(paragraphs) - _MOST_LISTED} more."]
    if failure:
        run_link = escaping.link("The run", runner.run_url)
        paragraphs.append(f"{run_link} could not finish: {_sentence(runner, failure)}")
    return "\n\n".join(paragraphs)


def _key(decision: Decision) -> str:
    if not decision.key:
        return "that"
    return escaping.code(shorten(printable(decision.key), 200))


def _sentence(runner: Runner, message: str) -> str:
    """A message, which may quote a log or a server, as Markdown that ends in a stop."""
    text = shorten(printable(runner.inert(message)), 1000)
    if not text.endswith((".", "?", '."')):
        text += "."
    return escaping.text(text)


def _reply(issues: Issues, number: int, marker: str, text: str) -> None:
    """Comment on the issue. A run that is repeated edits its comment."""

    def find() -> Comment | None:
        return next((comment for comment in issues.our_comments(number) if comment.text.startswith(marker)), None)

    body = f"{marker}\n{text}"
    earlier = find()
    if earlier is None:
        issues.create_comment(number, body, find)
    elif earlier.text != body:
        issues.edit_comment(earlier, body)
