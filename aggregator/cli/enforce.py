"""`learning-aggregator enforce`: the brief for a rule's check, or the proof of one."""

import shlex
from argparse import Namespace

from aggregator import pipeline
from aggregator.changes.model import Changes
from aggregator.checks.brief import write_brief
from aggregator.checks.enforce import enforce
from aggregator.checks.format import MAX_BYTES
from aggregator.checks.subject import find_subject
from aggregator.cli.input import read_input
from aggregator.cli.output import say
from aggregator.errors import UserError
from aggregator.text import printable


def brief(arguments: Namespace, result: pipeline.Result) -> str:
    """The brief, which ends in the command that tries a check."""
    if arguments.accept_noise:
        raise UserError("--accept-noise goes with a check; give --check FILE too")
    subject = find_subject(result.settings.root, result.agenda, arguments.key, arguments.new_key)
    words = [arguments.key, *arguments.path, *(["--key", arguments.new_key] if arguments.new_key else [])]
    command = printable(f"learning-aggregator enforce {shlex.join(words)} --check FILE | git apply")
    return write_brief(subject, result.settings, command)


def changes(arguments: Namespace, result: pipeline.Result) -> Changes:
    """The changes that add the check, once its proof has been printed."""
    subject = find_subject(result.settings.root, result.agenda, arguments.key, arguments.new_key)
    draft = read_input(arguments.check, MAX_BYTES, "the check")
    return enforce(subject, result.settings, draft, say, arguments.accept_noise)
