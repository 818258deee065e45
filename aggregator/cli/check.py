"""`learning-aggregator check`. It reads no log, so it imports none of the scan."""

from argparse import Namespace
from pathlib import Path

from aggregator.checks import running, views
from aggregator.checks.model import Judgement
from aggregator.cli.output import say, write


def check(arguments: Namespace) -> int:
    """Print the hits. The status is 2 for a check that cannot be read, 1 for a hit that fails, and otherwise 0."""
    judgement = _judge(arguments)
    for each in judgement.unreadable:
        say(f"{each.source} cannot be read: {each.reason}")
    if not (judgement.checks or judgement.unreadable):
        say(f"{arguments.base or 'this project'} has no checks; 'learning-aggregator enforce KEY' starts one")
    view = views.as_json if arguments.format == "json" else views.as_text
    write(view(judgement).encode())
    if arguments.staged and any(hit.check.blocking and not hit.line for hit in judgement.hits):
        say("what is staged has no message yet; to excuse a file there, commit with SKIP=learning-aggregator-check")
    if judgement.unreadable and not arguments.warn_unreadable:
        return 2
    return int(any(hit.check.blocking or arguments.rule for hit in judgement.hits))


def _judge(arguments: Namespace) -> Judgement:
    root = running.find_root(Path(), arguments.base or "")
    if arguments.base is not None:
        return running.judge_branch(root, arguments.base)
    if arguments.rule is not None:
        return running.judge_rule(root, arguments.rule)
    if arguments.history:
        return running.judge_history(root)
    if arguments.staged:
        return running.judge_staged(root)
    return running.judge_uncommitted(root)
