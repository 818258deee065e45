"""What is read of an entry, and in which of its sections each term occurs.

Keys, status and place in a file are not read: `keys` and `promote` change them, and a second run must find the same.
"""

from aggregator.analysis.likeness.words import Vocabulary
from aggregator.model import Entry

READ = 200  # bytes of each section: an entry comes to its point first
SUMMARY, LABEL, ERROR, ADVICE, ASIDE = 1, 2, 4, 8, 16
HEADLINE = SUMMARY | LABEL
_CATEGORIES = frozenset({"correction", "insight", "knowledge_gap", "best_practice", "knowledge gap", "best practice"})

Texts = dict[int, str]


def texts_of(entry: Entry) -> Texts:
    """The opening of each section, the headline first. The label is the title and the tags."""
    title = "" if entry.title.lower() in _CATEGORIES or entry.title == entry.summary else entry.title
    # A traceback comes to its point last.
    error = entry.error[-READ:] if entry.error.startswith("Traceback") else entry.error
    return {
        LABEL: _opening(" ".join((title, *entry.tags))),
        SUMMARY: _opening(entry.summary),
        ERROR: _opening(error),
        ADVICE: _opening(f"{entry.rule} {entry.advice}"),
        ASIDE: f"{_opening(entry.details)} {_opening(' '.join(entry.files))}",
    }


def occurrences(texts: Texts, vocabulary: Vocabulary) -> dict[str, int]:
    """Each term in the order of the texts, with the bits of the sections that it occurs in."""
    found: dict[str, int] = {}
    for section, text in texts.items():
        for term in vocabulary.terms(text) if text else ():
            found[term] = found[term] | section if term in found else section
    found.pop("", None)
    return found


def totals(worth: dict[int, int]) -> list[int]:
    """For each combination of sections, their summed worth."""
    return [sum(each for section, each in worth.items() if section & bits) for bits in range(256)]


def _opening(text: str) -> str:
    """Counted in bytes, an opening says about as much in Chinese as in English."""
    text = text[:READ]
    return text if text.isascii() else text.encode(errors="ignore")[:READ].decode(errors="ignore")
