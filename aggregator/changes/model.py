"""A change to a repository, as the new contents of its files."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class FileChange:
    """One file before and after. Its path is relative to the root, has forward slashes, and is no link."""

    path: str
    old: bytes | None  # None for a new file
    new: bytes | None  # None for a file that is deleted
    optional: bool = False  # the other files may be changed without this one


@dataclass(frozen=True, slots=True)
class Changes:
    """The files that a command would change, and what the person who asked should know."""

    files: tuple[FileChange, ...] = ()
    notes: tuple[str, ...] = ()  # each is one line
    cautions: tuple[str, ...] = ()  # notes on the rule's words, which a person's own words would settle
    skipped: tuple[str, ...] = ()  # for each file that could not be changed, the cause and the fix
    key: str = ""  # the key that was promoted, dismissed or retired
    rule: str = ""  # the Markdown of the promoted rule, or the text of the retired one
    homes: tuple[FileChange, ...] = ()  # every file that holds the promoted rule afterwards, changed or not
