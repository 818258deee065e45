"""The same command, with quotes around a word that had none."""

from aggregator.instincts.learning import showing
from aggregator.instincts.learning.fixes.attempt import Attempt
from aggregator.instincts.learning.runs import Run
from aggregator.instincts.model import Quote


def find(attempt: Attempt, passed: Run) -> Quote | None:
    failed = attempt.run.step
    quoted = [word for word in passed.step.typed if word not in failed.typed and word[-1] in "'\""]
    if " ".join(failed.words) != " ".join(passed.step.words) or not (word := showing.shown(quoted[:1], passed.folder)):
        return None
    return Quote(key="quotes", word=word, evident=True, **attempt.compared(passed))
