"""Talks to the Actions runner: inputs, the event, the log, annotations, outputs and the job summary."""

from __future__ import annotations

import json
import re
import uuid
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from aggregator.errors import UserError

INPUT_PREFIX = "AGGREGATOR_"
_DATA = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_PROPERTY = {**_DATA, ord(":"): "%3A", ord(","): "%2C"}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")


def spell(name: str) -> str:
    """How an error names an input."""
    return "input " + name.replace("_", "-")


class Runner:
    """One step's view of its job. Outside a workflow, what has no file to go to is dropped."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self.event_name = self.get("GITHUB_EVENT_NAME", "local")
        self.repository = self.get("GITHUB_REPOSITORY")
        self.run_id = self.get("GITHUB_RUN_ID", "local")
        self.attempt = self.get("GITHUB_RUN_ATTEMPT", "1")
        self.server_url = self.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/")
        self.api_url = self.get("GITHUB_API_URL", "https://api.github.com").rstrip("/")
        self.run_url = f"{self.server_url}/{self.repository}/actions/runs/{self.run_id}"
        self.workspace = Path(self.get("GITHUB_WORKSPACE", ".")).absolute()

    def get(self, name: str, default: str = "") -> str:
        """A variable; empty counts as unset."""
        return self.environ.get(name, "").strip() or default

    def input(self, name: str, default: str = "") -> str:
        """An input, by its name with hyphens or underscores."""
        return self.get(INPUT_PREFIX + name.upper().replace("-", "_"), default)

    def environ_without_inputs(self) -> dict[str, str]:
        """The variables for a build or an install, which has no use for the inputs and so never sees the token."""
        return {name: value for name, value in self.environ.items() if not name.startswith(INPUT_PREFIX)}

    @cached_property
    def event(self) -> dict[str, Any]:
        """The payload of the event that really started the run."""
        path = self.get("GITHUB_EVENT_PATH")
        if not path:
            return {}
        try:
            return dict(json.loads(Path(path).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise UserError(f"cannot read the event: {error}; set GITHUB_EVENT_PATH to a JSON payload") from None

    def event_text(self, *names: str) -> str:
        """The text or number that these names lead to in the event, or "" where there is none."""
        value: object = self.event
        for name in names:
            if not isinstance(value, dict):
                return ""
            value = value.get(name)
        if isinstance(value, (str, int)):
            return str(value)
        return ""

    def log(self, line: str) -> None:
        """Print one line that the runner cannot take for a command."""
        print(f"learning-aggregator: {self.inert(line)}", flush=True)

    def annotate(self, level: str, message: str, **properties: str) -> None:
        """Show a `notice`, `warning` or `error` on the run, and at a `file` and `line` where given."""
        properties.setdefault("title", "learning-aggregator")
        listed = ",".join(f"{name}={self.inert(value).translate(_PROPERTY)}" for name, value in properties.items())
        print(f"::{level} {listed}::{self.inert(message).translate(_DATA)}", flush=True)

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        """Set step outputs. Booleans are written as the workflow syntax spells them."""
        delimiter = uuid.uuid4().hex
        blocks = []
        for name, value in outputs.items():
            text = str(value)
            if isinstance(value, bool):
                text = text.lower()
            blocks.append(f"{name}<<{delimiter}\n{text}\n{delimiter}\n")
        self._append("GITHUB_OUTPUT", "".join(blocks))

    def add_summary(self, markdown: str) -> None:
        """Add to the job summary."""
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def _append(self, variable: str, text: str) -> None:
        if not self.get(variable):
            return
        try:
            with Path(self.get(variable)).open("a", encoding="utf-8", newline="\n") as file:
                file.write(text)
        except OSError as error:
            raise UserError(f"cannot write {variable}: {error}; point it at a writable file") from None

    def inert(self, text: str) -> str:
        """One line without the token, and without `##[`, which is a command wherever it stands."""
        token = self.input("github-token")
        if token:
            text = text.replace(token, "***")
        return _CONTROL.sub(" ", text).replace("##[", "## [")
