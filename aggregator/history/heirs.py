"""Lessons that seem to be gone, but live on in another although no one commit exchanged the two."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from aggregator.history.rewording import is_same_lesson, signs
from aggregator.history.tracks import Track
from aggregator.lessons.reader import decode_log
from aggregator.model import Entry, LogFile
from aggregator.prose.words import words

_MOST_NAMESAKES = 5
_OPENING, _LONGEST_ACCOUNT = 6, 30  # in words


def without_heirs(gone: Sequence[Track], present: Sequence[Track]) -> list[Track]:
    """The tracks, less each that another continues, as when one commit deletes a lesson and another archives it."""
    if not gone:
        return []
    holders: dict[Hashable, list[Track]] = defaultdict(list)
    for track in present:
        for sign in _dated_signs(track):
            holders[sign].append(track)
    kept = []
    for track in reversed(gone):
        namesakes = (other for sign in _dated_signs(track) for other in holders[sign][:_MOST_NAMESAKES])
        for other in namesakes:
            if _never_met(track, other) and is_same_lesson(track.latest.entry, other.latest.entry):
                _join(track, other)
                break
        else:
            kept.append(track)
            for sign in _dated_signs(track):
                holders[sign].append(track)
    return kept[::-1]


def without_kept_words(
    gone: Sequence[Track], logs: Iterable[tuple[LogFile, Sequence[Track | None]]], contents: Mapping[str, bytes]
) -> list[Track]:
    """The tracks, less each whose account still stands in its log, word for word, as a part of another lesson."""
    accounts: dict[str, dict[Track, list[str]]] = defaultdict(dict)
    for track in gone:
        entry = track.latest.entry
        if entry.id_from_text and len(account := words(entry.summary)[:_LONGEST_ACCOUNT]) >= _OPENING:
            accounts[entry.path][track] = account
    kept = set()
    for log, tracks in logs:
        for track, place in _holders(accounts[log.path], log.entries, contents[log.path]):
            if heir := tracks[place]:
                heir.ids = track.ids | heir.ids
                kept.add(track)
    return [track for track in gone if track not in kept]


def _holders(accounts: Mapping[Track, list[str]], entries: Sequence[Entry], data: bytes) -> Iterator[tuple[Track, int]]:
    """Each track with the place of an entry whose lines have its account, and that has no other date."""
    if not (accounts and entries):
        return
    by_opening = {tuple(account[:_OPENING]): track for track, account in accounts.items()}
    first_words = {opening[0] for opening in by_opening}
    lines = decode_log(data).split("\n")
    ends = [*(entry.line - 1 for entry in entries[1:]), len(lines)]
    for place, (entry, end) in enumerate(zip(entries, ends, strict=True)):
        text = words(" ".join(lines[entry.line - 1 : end]))
        for at in (at for at, word in enumerate(text) if word in first_words):
            track = by_opening.get(tuple(text[at : at + _OPENING]))
            if track and text[at : at + len(accounts[track])] == accounts[track]:
                logged = track.latest.entry.logged
                if not (logged and entry.logged) or logged == entry.logged:
                    yield track, place


def _dated_signs(track: Track) -> Iterator[Hashable]:
    """With no date to go by, a like lesson that is written later is the problem coming back."""
    entry = track.latest.entry
    return ((sign, entry.logged.day) for sign in signs(entry)) if entry.logged else iter(())


def _never_met(gone: Track, other: Track) -> bool:
    """Two lessons that stood in one log side by side are two, however alike."""
    if gone.latest.entry.path != other.latest.entry.path:
        return True
    left, came = gone.left and gone.left.when, other.added_in.committed
    return left is not None and came is not None and not left.after(came)


def _join(gone: Track, heir: Track) -> None:
    heir.ids = gone.ids | heir.ids
    if gone.commits[0].time < heir.commits[0].time:
        reached = gone.commits[-1].reached
        heir.commits = gone.commits + [commit for commit in heir.commits if commit.reached > reached]
        heir.first, heir.added_in = gone.first, gone.added_in
        heir.dated_in |= gone.dated_in
