"""Reads the inputs: the scan's settings, and the options that say where the report goes."""

import re
from dataclasses import dataclass
from pathlib import Path

from marshmallow import Schema, fields, validate

from aggregator.errors import UserError
from aggregator.github.client import Client
from aggregator.github.runner import Runner, spell
from aggregator.settings import Settings, load_settings
from aggregator.settings_schema import Items, SettingsSchema, choice, load_values, number


@dataclass(frozen=True, slots=True)
class Options:
    """The action's own inputs, other than those in `Plan`."""

    trigger: str
    post: bool = True
    issue_number: int | None = None
    issue_mode: str = "new"
    labels: tuple[str, ...] = ()
    bot_login: str = ""
    report_id: str = ""
    evals_path: str = ".evals"
    boxes: str = "auto"
    checks: str = "true"


class OptionsSchema(Schema):
    """Reads `Options` from text."""

    trigger = fields.String(
        validate=validate.Regexp(
            r"[a-z_]+\Z", error="use an event's name: schedule, workflow_dispatch, issue_comment or another"
        )
    )
    post = fields.Boolean(
        truthy={"true", "True", "TRUE"},
        falsy={"false", "False", "FALSE"},
        error_messages={"invalid": "use one of true, false"},
    )
    issue_number = number(1)
    issue_mode = choice("new", "update")
    labels = Items(r"[,\r\n]")
    bot_login = fields.String(
        validate=validate.Regexp(r"[\w.-]+(\[bot\])?\Z", error="use a login, such as my-app[bot]")
    )
    report_id = fields.String()
    evals_path = fields.String()
    boxes = choice("auto", "true", "false")
    checks = choice("true", "false", "only")


def read_settings(runner: Runner, root: Path, cache_folder: Path | None = None) -> Settings:
    """The options of a scan of `root`: the inputs, over its settings file."""
    raw = {name: runner.input(name) for name in SettingsSchema().fields}
    return load_settings({**raw, "cache_path": cache_folder}, spell, root=root)


def read_options(runner: Runner) -> Options:
    """The options of the action."""
    schema = OptionsSchema()
    values = load_values(schema, {name: runner.input(name) for name in schema.fields}, spell)
    return Options(**{"trigger": runner.event_name, **values})


def connect(runner: Runner) -> Client:
    """A client for the workflow's server, with the token from the inputs. A refusal never quotes the token."""
    token = runner.input("github-token")
    if not re.fullmatch(r"[!-~]*", token):
        raise UserError(f"{spell('github-token')} holds a space or a character that no token has; check the secret")
    return Client(runner.api_url, token, runner.log)
