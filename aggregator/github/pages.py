"""One report as Markdown for its three places: the file, the job summary and the comment."""

import shlex
from functools import partial

from aggregator.github import message
from aggregator.github.checkout import Checkouts
from aggregator.github.plan import Plan
from aggregator.github.runner import Runner
from aggregator.pipeline import Result
from aggregator.report import escaping, markdown
from aggregator.report.agenda import Agenda
from aggregator.report.sections import size
from aggregator.settings import Settings

SUMMARY_LIMIT = 1024 * 1024


class Pages:
    """Renders a result with links to the scanned commit and to the run."""

    def __init__(self, runner: Runner, plan: Plan, settings: Settings, result: Result, checkouts: Checkouts) -> None:
        self._runner = runner
        self._plan = plan
        self._result = result
        if settings.from_state:
            link, scanned = result.link, "the saved states of other scans"
        else:
            link, scanned = checkouts.link, checkouts.describe(result.sources or settings.path)
        self._render = partial(markdown.render, result.report, link=link, scanned=scanned)

    def whole(self) -> str:
        """Everything, and nothing that depends on the cache."""
        return self._render()

    def summary(self) -> str:
        return self._render(footer=self._footer(), limit=SUMMARY_LIMIT)

    def message(self, report_id: str) -> message.Message:
        report = self._result.report
        agenda = Agenda.of(report)
        marker = message.Marker(self._plan.slug, self._runner.run_id, message.digest(agenda))
        room = message.BODY_LIMIT - size(str(marker))
        text = self._render(previous=self._result.previous, footer=self._footer(), limit=room)
        title = message.title(agenda, report_id, report["source"]["scan_date"])
        return message.Message(marker, title, text, has_findings=bool(agenda.phrases()))

    def _footer(self) -> str:
        runner, sentences = self._runner, []
        run = escaping.link("this run", f"{runner.server_url}/{runner.repository}/actions/runs/{runner.run_id}")
        if self._plan.artifact_name:
            sentences.append(f"The full report is in the {escaping.code(self._plan.artifact_name)} artifact of {run}.")
        else:
            sentences.append(f"From {run}.")
        if runner.get("ACTION_REPOSITORY") and runner.get("ACTION_REF"):
            source = f"git+{runner.server_url}/{runner.get('ACTION_REPOSITORY')}@{runner.get('ACTION_REF')}"
            sentences.append(f"To get the commands: {escaping.code(f'pipx install {shlex.quote(source)}')}")
        return f"<sub>{' '.join(sentences)}</sub>"
