"""One report as Markdown for its three places: the file, the job summary, and the issue or comment."""

import shlex
from collections.abc import Callable, Sequence
from functools import partial

from aggregator.github import baseline, hits, message, news
from aggregator.github.boxes import Boxes, Writer, instructions
from aggregator.github.checkout import Checkouts
from aggregator.github.issues import Issue
from aggregator.github.marker import Marker
from aggregator.github.plan import Plan
from aggregator.github.runner import Runner
from aggregator.pipeline import Result
from aggregator.report import escaping, markdown

SUMMARY_LIMIT = 1024 * 1024 - hits.SUMMARY_LIMIT  # the two share one step's summary


class Pages:
    """Renders a result with links to the scanned commit and to the run."""

    def __init__(self, runner: Runner, plan: Plan, result: Result, checkouts: Checkouts) -> None:
        self._runner = runner
        self._plan = plan
        self._result = result
        if result.settings.from_state:
            link, scanned = result.link, "the saved states of other scans"
        else:
            link, scanned = checkouts.link, checkouts.describe(result.sources or result.settings.path)
        self._render = partial(markdown.render, result.agenda, link=link, scanned=scanned)

    def whole(self) -> str:
        """Everything, and nothing that depends on an earlier run."""
        return self._render()

    def summary(self) -> str:
        return self._render(footer=self._footer(), limit=SUMMARY_LIMIT)

    def comment(self) -> message.Message:
        return self._message(Boxes.NONE, partial(self._render, previous=self._result.previous))

    def issue(self, boxes: Boxes, last_issue: Issue | None, pull_request: Issue | None) -> message.Message:
        """The report with its boxes. What is new is measured against the last issue, or else against the cache."""
        agenda = self._result.agenda
        known = baseline.read(last_issue.text) if last_issue else None
        previous = known if known and known.keys() != {baseline.NEWS} else self._result.previous
        notices = []
        if agenda.to_decide or any(upkeep.rule for upkeep in agenda.upkeep):
            notices.append(instructions(boxes, self._runner))
        if pull_request:
            link = escaping.link(f"Pull request #{pull_request.number}", pull_request.html_url)
            notices.append(f"{link} holds the decisions that are not merged yet.")
        render = partial(self._render, previous=previous, notice=" ".join(notices).strip())
        if boxes is Boxes.NONE:
            return self._message(boxes, render)
        writer = Writer(agenda, boxes)
        return self._message(boxes, partial(render, decide=writer.decide, retire=writer.retire), writer.refusals())

    def _message(self, boxes: Boxes, render: Callable[..., str], refusals: Sequence[str] = ()) -> message.Message:
        agenda = self._result.agenda
        return message.Message(
            marker=Marker(self._plan.slug, self._runner.run_id, news.digest(agenda, boxes, refusals)),
            title=message.title(agenda, self._runner.input("report-id")),
            render=lambda room: render(footer=self._footer(), limit=room),
            counts={**self._result.listed, baseline.NEWS: news.items(agenda)},
            has_findings=agenda.needs_attention,
            has_logs=self._result.found_logs,
        )

    def _footer(self) -> str:
        runner, sentences = self._runner, []
        run = escaping.link("this run", runner.run_url)
        if self._plan.artifact_name:
            sentences.append(f"The full report is in the {escaping.code(self._plan.artifact_name)} artifact of {run}.")
        else:
            sentences.append(f"From {run}.")
        if runner.get("ACTION_REPOSITORY") and runner.get("ACTION_REF"):
            source = f"git+{runner.server_url}/{runner.get('ACTION_REPOSITORY')}@{runner.get('ACTION_REF')}"
            sentences.append(f"To get the commands: {escaping.code(f'pipx install {shlex.quote(source)}')}")
        return f"<sub>{' '.join(sentences)}</sub>"
