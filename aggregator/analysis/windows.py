"""What a group of occurrences proves: its live sightings, and the best window of days among them."""

from collections.abc import Iterable

from aggregator.analysis.closings import Closings
from aggregator.analysis.model import LiveEntry, Occurrence, Sighting, Tally, Threshold, Window
from aggregator.analysis.occurrences import last_event
from aggregator.analysis.sightings import live_sightings
from aggregator.analysis.tasks import Tasks


def tally(occurrences: Iterable[Occurrence], closings: Closings, tasks: Tasks, threshold: Threshold) -> Tally:
    """The sightings of active entries that come after the group was last closed, counted."""
    live = _live_entries(occurrences, closings, tasks)
    sightings = [sighting for each in live for sighting in each.sightings]
    days = {sighting.day for sighting in sightings if sighting.day is not None}
    seen_in = {each.occurrence.entry.repository for each in live if each.occurrence.entry.last_seen}
    reopened_after = last_event(closings.events(seen_in))
    return Tally(
        live=live,
        boundary=reopened_after or last_event(closings.events()),
        reopened=reopened_after is not None,
        recurrences=sum(sighting.times for sighting in sightings),
        tasks=tuple(sorted({sighting.task for sighting in sightings} - {""})),
        days=len(days),
        last_seen=max(days, default=None),
        window=best_window(sightings, threshold),
        in_bulk=all(tasks.came_in_bulk(each.occurrence.entry) for each in live),
    )


def _live_entries(occurrences: Iterable[Occurrence], closings: Closings, tasks: Tasks) -> tuple[LiveEntry, ...]:
    live = []
    for occurrence in occurrences:
        if occurrence.closed:
            continue
        if sightings := live_sightings(occurrence.entry, tasks, closings.boundary(occurrence.entry)):
            live.append(LiveEntry(occurrence, tuple(sightings)))
    return tuple(live)


def best_window(sightings: Iterable[Sighting], threshold: Threshold) -> Window:
    """The window that misses the threshold by least; then has the most sightings, the most tasks, and is latest."""
    dated = sorted((day, task, times) for day, task, times in sightings if day is not None)
    best = Window()
    best_rank = None
    last_day_of_task: dict[str, int] = {}
    start = 0
    total = 0
    for day, task, times in dated:
        total += times
        last_day_of_task[task] = day
        while day - dated[start][0] > threshold.days:
            old_day, old_task, old_times = dated[start]
            total -= old_times
            start += 1
            if last_day_of_task.get(old_task) == old_day:
                del last_day_of_task[old_task]
        known_tasks = len(last_day_of_task)
        if "" in last_day_of_task:
            known_tasks -= 1
        window = Window(dated[start][0], day, total, max(known_tasks, 1))
        rank = (-window.misses(threshold), total, window.tasks)
        if best_rank is None or rank >= best_rank:
            best, best_rank = window, rank
    return best
