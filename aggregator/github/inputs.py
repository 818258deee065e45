"""Reads the inputs: the scan's settings, and the options that say where the report goes."""

import re
from dataclasses import dataclass, field

from marshmallow import Schema, fields, validate

from aggregator.errors import UserError
from aggregator.github.plan import Plan
from aggregator.github.runner import Runner, spell
from aggregator.settings import Items, Settings, SettingsSchema, choice, load_settings, load_values, number


@dataclass(frozen=True, slots=True)
class Options:
    """The action's own inputs, other than those in `Plan`."""

    trigger: str
    github_token: str = field(default="", repr=False)
    post: bool = True
    issue_number: int | None = None
    issue_mode: str = "new"
    labels: tuple[str, ...] = ()
    bot_login: str = ""
    report_id: str = ""
    evals_path: str = ".evals"


class OptionsSchema(Schema):
    """Reads `Options` from text. The token is not here, because a refusal quotes the value."""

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


def read_settings(runner: Runner, plan: Plan) -> Settings:
    """The options of the scan. The state is always written, since an artifact may want it where no cache does."""
    raw = {name: runner.input(name) for name in SettingsSchema().fields}
    return load_settings({**raw, "cache_path": str(plan.cache_folder)}, spell)


def read_options(runner: Runner) -> Options:
    """The options of the action."""
    token = runner.input("github-token")
    if not re.fullmatch(r"[!-~]*", token):
        raise UserError(f"{spell('github-token')} holds a space or a character that no token has; check the secret")
    schema = OptionsSchema()
    values = load_values(schema, {name: runner.input(name) for name in schema.fields}, spell)
    return Options(**{"trigger": runner.event_name, "github_token": token, **values})
