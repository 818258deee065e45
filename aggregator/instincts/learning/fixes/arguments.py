"""The program, its folder and its options stay the same, and its arguments change."""

from aggregator.instincts.learning import showing
from aggregator.instincts.learning.fixes.attempt import Attempt
from aggregator.instincts.learning.runs import Run
from aggregator.instincts.model import Command, Replace, Use


def find(attempt: Attempt, passed: Run) -> Use | Replace | None:
    failed, cause, compared = attempt.run, attempt.cause, attempt.compared(passed)
    folder = showing.folder_of(passed)
    match cause.family:
        case "error" if set(passed.arguments) - set(failed.arguments) and (line := showing.whole(passed)):
            key = " ".join(passed.arguments)
            return Use(key=key, command=Command(line, folder), works=passed.command_moment(), **compared)
        case "value" if len(failed.arguments) == len(passed.arguments):
            changed = {old: new for old, new in zip(failed.arguments, passed.arguments, strict=True) if old != new}
            if list(changed) == [cause.token] and (word := showing.shown(changed.values(), passed.folder)):
                return Replace(key=word, word=word, works=passed.command_moment(), **compared)
        case "option" | "arguments" if "--" in passed.step.words and "--" not in failed.step.words:
            # What a launcher rejected may be meant for the program that it runs.
            rest = passed.options.get(cause.token, [cause.token]) if cause.family == "option" else ["..."]
            if line := showing.line(passed, ["--", *rest]):
                return Use(
                    key="--", command=Command(line, folder), evident=True, works=passed.name_moment(), **compared
                )
    return None
