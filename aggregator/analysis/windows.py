"""What a group of occurrences proves: its live sightings, their best window, and what that window lacks."""

from collections.abc import Iterable, Sequence

from aggregator.analysis.occurrences import Boundary, last_event
from aggregator.analysis.sightings import live_sightings
from aggregator.analysis.tasks import Tasks
from aggregator.model import Event, Evidence, Occurrence, Sighting, Tally, Threshold, Window


def tally(occurrences: Iterable[Occurrence], events: Sequence[Event], tasks: Tasks, threshold: Threshold) -> Tally:
    """Count the active sightings that come after every event."""
    boundary = Boundary(events)
    live = tuple(
        Evidence(occurrence, tuple(found))
        for occurrence in occurrences
        if not occurrence.closed and (found := live_sightings(occurrence.entry, tasks, boundary))
    )
    seen = [sighting for evidence in live for sighting in evidence.sightings]
    return Tally(
        live=live,
        boundary=last_event(events),
        recurrences=sum(sighting.times for sighting in seen),
        tasks=tuple(sorted({sighting.task for sighting in seen} - {""})),
        last_seen=max((sighting.day for sighting in seen if sighting.day is not None), default=None),
        window=best_window(seen, threshold),
    )


def best_window(sightings: Iterable[Sighting], threshold: Threshold) -> Window:
    """The window that misses the threshold by least; then has the most sightings, the most tasks, and is latest."""
    dated = sorted((day, task, times) for day, task, times in sightings if day is not None)
    best, best_rank = Window(), None
    open_tasks: dict[str, int] = {}
    start = total = 0
    for day, task, times in dated:
        total += times
        open_tasks[task] = day
        while day - dated[start][0] > threshold.days:
            old_day, old_task, old_times = dated[start]
            total -= old_times
            start += 1
            if open_tasks.get(old_task) == old_day:
                del open_tasks[old_task]
        window = Window(dated[start][0], day, total, max(len(open_tasks) - ("" in open_tasks), 1))
        rank = (-window.misses(threshold), total, window.tasks)
        if best_rank is None or rank >= best_rank:
            best, best_rank = window, rank
    return best
