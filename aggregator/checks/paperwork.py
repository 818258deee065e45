"""The files that quote a mistake in order to forbid it: checks, eval cases, logs and instruction files."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from aggregator.checks.paths import PatternLists, sample
from aggregator.errors import UserError
from aggregator.lessons.places import is_usual_log

_BY_NAME = re.compile(
    r"""(?:^|/)(?:
        \.learning-aggregator(?:/|\.yml$) | \.evals/ | \.cursorrules$
      | (?:AGENTS(?:\.override)? | CLAUDE(?:\.local)? | GEMINI | \.github/copilot-instructions) \.md$
      | (?:\.claude/rules | \.cursor/rules | \.github/instructions) /.*\.mdc?$
      | (?i: \.learnings/.*\.md$ )
    ) | ^TOOLS\.md$""",
    re.VERBOSE | re.DOTALL,
)
_DOCUMENTS = (".md", ".mdc", ".txt")
_TRACKER = re.compile(rb"<!--\s*tracker:")


class Paperwork:
    """Tells a project's paperwork from its work. Only a document can be made paperwork by a setting or an import."""

    def __init__(
        self, root: Path, logs: Sequence[str] = (), settings: Callable[[str], bytes | None] | None = None
    ) -> None:
        """`logs` are read besides those of the settings file. `settings` reads that file from a commit, by its name."""
        self._root = root
        self._given_logs = logs
        self._settings = settings

    def holds(self, path: str) -> bool:
        if _BY_NAME.search(path):
            return True
        if not path.lower().endswith(_DOCUMENTS):
            return False
        return is_usual_log(path) or path in self._instruction_files or bool(self._logs.holding(path))

    def holds_text(self, path: str, text: bytes) -> bool:
        """Whether a document holds a promoted rule, which makes it an instruction file wherever it is."""
        return path.lower().endswith(_DOCUMENTS) and bool(_TRACKER.search(text))

    def is_named(self, path: str, patterns: Sequence[str]) -> bool:
        """Whether one of the patterns matches this file, and is about paperwork: its own name, or its own folder."""
        name = path.rpartition("/")[2]
        outright = [
            pattern
            for pattern in patterns
            if pattern.rpartition("/")[2] == name
            or self.holds(sample(pattern))
            or self.holds(f"{sample(pattern)}/x.md")
        ]
        return bool(outright and PatternLists([outright]).holding(path))

    @cached_property
    def _instruction_files(self) -> set[str]:
        from aggregator.instructions.agents import find_files
        from aggregator.instructions.folder import Folder

        return {file.path for file in find_files(Folder(self._root, lambda _: None))}

    @cached_property
    def _logs(self) -> PatternLists:
        from aggregator.settings import SETTINGS_FILE, read_settings_file, values_in_file

        logs = list(self._given_logs)
        with suppress(UserError):  # `report` and `lint` say what is wrong with the settings
            data = self._settings(SETTINGS_FILE) if self._settings else read_settings_file(self._root)
            logs += values_in_file(data).get("path", ())
        patterns = [Path(path).as_posix() for path in logs]
        return PatternLists([["**" if path == "." else f"/{path}" for path in patterns if "\\" not in path]])
