"""Patterns as in `.gitignore`: which lists of them hold a path."""

import re
from collections.abc import Iterable, Sequence

import re2
from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from aggregator.checks.patterns import search_set
from aggregator.errors import UserError

_WILDCARD = re.compile(r"\[!?\]?[^\]]*\]|[*?]+|\\.?")
# A wildcard matches no line break, and RE2 takes no byte that is not UTF-8.
_UNMATCHABLE = re.compile("[\n\udc80-\udcff]")
_MOST_PATHSPECS = 200


def validate(patterns: Iterable[str]) -> None:
    """Raise a `UserError` for a pattern that git would pass over in silence."""
    for pattern in patterns:
        try:
            regex = GitIgnoreSpecPattern.pattern_to_regex(pattern)[0]
            search_set([regex or "("])
        except (ValueError, re2.error):
            raise UserError(f"{pattern[:80]!r} is no pattern of paths; write it as in .gitignore") from None
        if pattern.lstrip("!").startswith(("./", "../")):
            raise UserError(f"{pattern[:80]!r} can match no path; start it with / to mean the project's root")


def literals(pattern: str) -> list[str]:
    """Texts that every path which the pattern matches has in it. Testing for them needs no library."""
    return [text for part in pattern.rstrip().split("/") for text in _WILDCARD.split(part) if text]


def sample(pattern: str) -> str:
    """A path like those that a pattern matches, with an x for each wildcard."""
    return _WILDCARD.sub("x", pattern.strip().strip("/").removeprefix("**/"))


def pathspecs(patterns: Iterable[str]) -> list[str]:
    """git's pathspecs for at least the paths that the patterns match, from the working directory down."""
    found = set()
    for pattern in patterns:
        if pattern.startswith("!"):
            continue
        pattern = pattern.rstrip().rstrip("/")
        # Without magic, git's * matches a slash too.
        glob = _WILDCARD.sub("*", pattern if "/" in pattern else f"*{pattern}")
        glob = re.sub(r"\*[*/]*", "*", glob).lstrip("/")
        found |= {glob, f"{glob}/*"} if "*" in glob and not glob.endswith("*") else {glob}
    if found & {"", "*"} or len(found) > _MOST_PATHSPECS or any(".." in glob or "\0" in glob for glob in found):
        return ["."]
    return sorted(f"./{glob}" for glob in found)


class PatternLists:
    """Many lists of patterns, which one search of a path tries together."""

    def __init__(self, lists: Iterable[Sequence[str]]) -> None:
        self._specs: dict[tuple[str, ...], GitIgnoreSpec] = {}  # of the lists in which a ! takes something back
        owners: dict[str, set[tuple[str, ...]]] = {}
        for patterns in set(map(tuple, lists)):
            for pattern in patterns:
                regex, includes = GitIgnoreSpecPattern.pattern_to_regex(pattern)
                if includes and regex:
                    owners.setdefault(regex, set()).add(patterns)
                else:
                    self._specs[patterns] = GitIgnoreSpec.from_lines(patterns, backend="re2")
        self._search = search_set(owners)
        self._owners = list(owners.values())

    def holding(self, path: str) -> frozenset[tuple[str, ...]]:
        """The lists that match a file's path."""
        if not path.isprintable():
            path = _UNMATCHABLE.sub("\ufffd", path)
        found = frozenset().union(*(self._owners[at] for at in self._search(path.encode())))
        return found - {each for each in found & self._specs.keys() if not self._specs[each].match_file(path)}
