"""The options of a scan, from flags, inputs or keywords, and from the repository's settings file."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from aggregator.analysis.model import Threshold
from aggregator.errors import UserError
from aggregator.model import TERMINAL_STATUSES

SETTINGS_FILE = ".learning-aggregator.yml"
MAX_SETTINGS_BYTES = 256 * 2**10
# The fields that have a flag and an input.
OPTIONS = (
    "path", "from_state", "as_of", "min_recurrence", "min_tasks", "window_days", "stale_days", "terminal_statuses",
    "lineage", "since", "area", "ignore_repeats", "cache_path", "fail_on", "discover", "guess_rules",
)  # fmt: skip
_REMARK = re.compile(r"- (L-[\w-]{1,20}) +# *([^\r\n]+)")


@dataclass(frozen=True, slots=True)
class Settings:
    """The options of a scan."""

    path: tuple[str, ...] = (".learnings",)
    from_state: tuple[str, ...] = ()
    as_of: date | None = None
    min_recurrence: int = 3
    min_tasks: int = 2
    window_days: int = 30
    stale_days: int = 90
    terminal_statuses: tuple[str, ...] = TERMINAL_STATUSES
    lineage: str = "auto"  # git wherever there is history; "git" insists on it, and "declared" never asks it
    since: date | None = None
    area: str = ""
    ignore_repeats: tuple[str, ...] = ()
    cache_path: str = ""
    fail_on: str = "never"
    discover: bool | None = None  # None looks in every usual place, unless a path is named
    guess_rules: bool = True
    into: tuple[str, ...] = ()  # the files that take new rules; with none, those that reach the project's agents
    dismissed: tuple[str, ...] = ()  # entry IDs and keys that a person has dismissed
    remarks: tuple[tuple[str, str], ...] = ()  # each dismissed ID that was made from words, with the remark beside it
    keep_apart: tuple[str, ...] = ()  # entry IDs that belong in no repeat
    root: Path = field(default_factory=Path)  # the folder that paths and locations are relative to
    today: date = field(default_factory=lambda: datetime.now(UTC).date(), compare=False)
    given: frozenset[str] = field(default=frozenset(), compare=False)  # the fields that a flag, input or keyword set
    in_file: Mapping[str, Any] = field(default_factory=dict, compare=False)  # what the settings file says, by field

    @property
    def scan_date(self) -> date:
        return self.as_of or self.today

    @property
    def threshold(self) -> Threshold:
        return Threshold(self.min_recurrence, self.min_tasks, self.window_days)

    @property
    def without_flags(self) -> "Settings":
        """The settings of a command that is run in the same root with no flag: the file's, over the defaults."""
        return Settings(**self.in_file, root=self.root, today=self.today, in_file=self.in_file)

    def is_set(self, name: str) -> bool:
        """Whether anybody chose this field's value, be it the default one."""
        return name in self.given or name in self.in_file


def flag(name: str) -> str:
    """The command-line spelling of a field."""
    return "--" + name.replace("_", "-")


def load_settings(
    raw: Mapping[str, object], spell: Callable[[str], str] = flag, *, root: str | os.PathLike[str] = "."
) -> Settings:
    """The settings of a scan of `root`: `raw`, by field name, over its settings file, over the defaults."""
    given = _checked(raw, spell)
    data = read_settings_file(Path(root))
    in_file = values_in_file(data)
    values = {**in_file, **given}
    if "from_state" in given and "path" not in given:
        values.pop("path", None)  # a merge reads no logs, wherever the file says that they are
    beside = _REMARK.findall((data or b"").decode(errors="replace"))
    remarks = tuple(each for each in beside if each[0] in values.get("dismissed", ()))
    return Settings(**values, remarks=remarks, root=Path(root), given=frozenset(given), in_file=in_file)


def _checked(raw: Mapping[str, object], spell: Callable[[str], str]) -> dict[str, Any]:
    """Importing marshmallow takes a tenth of an ordinary run, which is spared where there is nothing to check."""
    if raw.keys() <= set(OPTIONS) and all(value in (None, "", []) for value in raw.values()):
        return {}
    from aggregator.settings_schema import checked_options

    return checked_options(raw, spell)


def read_settings_file(root: Path) -> bytes | None:
    """The content of the root's settings file, or None where it has none."""
    file = root / SETTINGS_FILE
    if not os.path.lexists(file):
        if os.path.lexists(file.with_suffix(".yaml")):
            raise UserError(f"{file.with_suffix('.yaml').name} would not be read; rename it to {SETTINGS_FILE}")
        return None
    if not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(root)):
        raise UserError(f"{SETTINGS_FILE} is a link that leads out of the repository; replace it with a copy")
    try:
        if not file.is_file():
            raise UserError(f"{SETTINGS_FILE} is not a plain file; replace it with one, or remove it")
        if file.stat().st_size > MAX_SETTINGS_BYTES:
            raise UserError(f"{SETTINGS_FILE} is over the limit of {MAX_SETTINGS_BYTES >> 10} KiB; shorten its lists")
        return file.read_bytes()
    except OSError as error:
        raise UserError(f"cannot read {SETTINGS_FILE}: {error.strerror}; make it readable") from None


def values_in_file(data: bytes | None) -> dict[str, Any]:
    """What a settings file with this content says, checked, by field name."""
    if not data:
        return {}
    from aggregator.settings_file import read_items
    from aggregator.settings_schema import checked_file

    return checked_file(read_items(data, SETTINGS_FILE), SETTINGS_FILE)


def add_dismissed(data: bytes | None, names: Mapping[str, str]) -> bytes:
    """A settings file's content (None for no file) with these IDs or keys under `dismissed`, each with its remark."""
    from aggregator.settings_file import add_to_list

    before = values_in_file(data)
    known = before.get("dismissed", ())
    new = {name: remark for name, remark in names.items() if name and name not in known}
    if not new:
        return data or b""
    changed = add_to_list(data or b"", SETTINGS_FILE, "dismissed", new)
    with suppress(UserError):
        if values_in_file(changed) == {**before, "dismissed": (*known, *new)}:
            return changed
    fix = "write each setting on a line of its own, and dismissed as a list with one '- ID' a line"
    raise UserError(f"cannot add to dismissed in {SETTINGS_FILE} as it is laid out; {fix}")
