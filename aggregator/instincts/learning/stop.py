"""What happens when an agent's turn ends."""

from contextlib import suppress
from pathlib import Path

from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.store import lock


def end_turn(project: Project, now: str) -> None:
    """Of many Stops at once, one learns; the others leave before they load the learner. It looks again for them."""
    with suppress(lock.Busy):
        for _ in range(3):
            with lock.held(wait=0):
                from aggregator.instincts.learning import learner
                from aggregator.instincts.store import ledger

                size = _log_size()
                with ledger.connected() as book:
                    learner.catch_up(book, project, now)
            if _log_size() == size:
                break


def _log_size() -> int:
    log = Path(home.path(home.LOG))
    return log.stat().st_size if log.exists() else 0
