"""`review`: prints a worksheet, or records the answer to one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import records_of
from aggregator.analysis.reviewed_lessons import named
from aggregator.analysis.verdicts import Verdicts
from aggregator.changes.files import change_file, unshared
from aggregator.changes.model import Changes
from aggregator.errors import UserError
from aggregator.model import Entry
from aggregator.review.answer import read_answer
from aggregator.review.model import Named, Review
from aggregator.review.names import Names
from aggregator.review.pages import Pages
from aggregator.review.record import record_of
from aggregator.review.worksheet import render
from aggregator.text import plural


def worksheet(agenda: Agenda, page: int | None = None) -> str:
    """One page of the worksheet, by default the first that has not been reviewed."""
    pages = _pages(agenda)
    waiting = pages.open_pages()
    if page is None and waiting:
        page = waiting[0]
    if page is not None and pages.page(page):
        return render(page, pages, agenda.analysis.verdicts)
    if waiting:
        return f"Page {page} has been reviewed. Next: learning-aggregator review --page {waiting[0]}\n"
    if not pages.entries:
        return "There is nothing to review: no lesson was found. 'learning-aggregator report' says where it looked.\n"
    if len(agenda.analysis.verdicts.standing.seen) < len(pages.entries):
        return "There is nothing new to review among the lessons that --since and --area leave in.\n"
    return "There is nothing new to review: every lesson has been seen.\n"


def record(agenda: Agenda, data: bytes, name: str, page: int | None = None) -> Changes:
    """The change that records the answer in the file called `name`, and that its page or else all were seen."""
    if not agenda.scan.files and not agenda.scan.past:
        raise UserError("no log was found, so there is nothing to review; run this where you printed the worksheet")
    before, reviews, pages = agenda.analysis.verdicts, agenda.scan.reviews, _pages(agenda)
    review = read_answer(data, name, before.lessons)._replace(path="")
    shown = chain.from_iterable(pages.left) if page is None else pages.page(page)
    judged = set(review.judged)
    seen = [pages.entries[place] for place in sorted(shown) if named(pages.entries[place]) not in judged]
    is_a_part = page is not None and len(pages.left) > 1
    review = review._replace(seen=tuple(_as_seen(seen, pages.entries)), worksheet=pages.digest if is_a_part else "")
    after = Verdicts([*reviews, review], before.lessons, before.promoted_keys)
    if after.standing == before.standing:
        return Changes(notes=("All of this is recorded already.",))
    path, content = record_of(review, reviews, agenda.settings.scan_date)
    change = change_file(agenda.settings.root, path, lambda _: content)
    notes = (*_notes(review, before, after, pages, page), *unshared(agenda.settings.root, [change]))
    return Changes(files=(change,), notes=notes)


def _pages(agenda: Agenda) -> Pages:
    """The pages for the lessons that `since` and `area` leave in."""
    verdicts = agenda.analysis.verdicts
    in_view = (*agenda.analysis.occurrences, *agenda.analysis.past)
    chosen = {(record.location, record.id) for record in records_of(in_view)}
    places = [
        place
        for place, records in enumerate(verdicts.lessons)
        if place in verdicts.standing.seen or any((record.location, record.id) in chosen for record in records)
    ]
    return Pages(agenda.scan.reviews, verdicts, places)


def _as_seen(seen: Sequence[Entry], every: Sequence[Entry]) -> Iterator[Named]:
    """A lesson with no verdict is recorded by its ID, and with its words only where the ID may mean another."""
    holders = Counter(entry.id.casefold() for entry in every)
    for entry in seen:
        needs_words = entry.id_is_local or holders[entry.id.casefold()] > 1
        yield Named(entry.id, entry.path, says=named(entry).says if needs_words else "")


def _notes(review: Review, before: Verdicts, after: Verdicts, pages: Pages, page: int | None) -> Iterator[str]:
    verdicts = len(review.same) + len(review.same_incident) + len(review.apart) + len(review.no_lesson)
    newly_seen = len(after.standing.seen - before.standing.seen)
    yield f"This records {plural(verdicts, 'verdict')}, and {plural(newly_seen, 'more lesson')} as seen."
    if page is None and len(pages.open_pages()) > 1:
        yield f"All {len(pages.open_pages())} pages count as seen. If only one was read, give its number with --page."
    for key in sorted(after.kept_keys.keys() & {same.key for same in review.same}):
        yield f"The lessons under {key} have a rule already, so their group keeps its key, {after.kept_keys[key]}."
    names = Names(after.lessons)
    for place in sorted(before.standing.keys.keys() - after.standing.keys.keys() - after.standing.no_lesson):
        yield f"{names.of(place)} leaves the group {before.standing.keys[place]}."
    for place, others in sorted(after.standing.apart.items()):
        for other in sorted(others - before.standing.apart.get(place, set())):
            if place < other and (keys := set(pages.entries[place].keys) & set(pages.entries[other].keys)):
                both = f"{names.of(place)} and {names.of(other)}"
                yield f"{both} stay together, since their log gives both the key {min(keys)}; change it there."
