"""Which instruction files a project has, and which agents read each."""

import json
import re
import tomllib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from aggregator.instructions.folder import Folder

CLAUDE, CODEX, CURSOR, GEMINI, REPLIT = "Claude Code", "Codex", "Cursor", "Gemini CLI", "Replit"
COPILOT_CLI, COPILOT_IDE = "Copilot CLI", "Copilot in an IDE"
IMPORT_HOPS = {CLAUDE: 4, COPILOT_CLI: 4, GEMINI: 5}
ADVISED_LINES = {CLAUDE: 200, CURSOR: 500}
COPILOT_FILE = ".github/copilot-instructions.md"
PERSONAL_FILE = "CLAUDE.local.md"
_CODEX_BYTES = 32 * 2**10
_ALL_FILES = {"**", "**/*"}
_STRING_OR_EXTRA = re.compile(r'("(?:\\.|[^"\\])*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*+[\]}])')


@dataclass(slots=True)
class InstructionFile:
    """A file that some agent reads. Its path is that of the file itself, and not of a link to it."""

    path: str
    agents: set[str] = field(default_factory=set)  # those that read it at all
    always: set[str] = field(default_factory=set)  # those that read it in every session, whatever the work
    hops: int = 0  # the fewest imports that lead to it
    patterns: tuple[str, ...] = ()  # the others read it when they work on a file that matches one of these


def find_files(folder: Folder) -> list[InstructionFile]:
    """The instruction files of the project's root, with all that they import."""
    found: dict[str, InstructionFile] = {}
    for agent, name, always, patterns in _starting_files(folder):
        for path, hops in with_imports(folder, name, IMPORT_HOPS.get(agent, 0)):
            file = found.setdefault(path, InstructionFile(path, hops=hops, patterns=patterns))
            file.hops = min(file.hops, hops)
            file.agents.add(agent)
            if always:
                file.always.add(agent)
    return list(found.values())


def with_imports(folder: Folder, name: str, most_hops: int) -> Iterator[tuple[str, int]]:
    """The real path of a file and of each that it imports, once, with the number of imports that lead there."""
    waiting = deque([(folder.text_file(name), 0)])
    seen = set()
    while waiting:
        path, hops = waiting.popleft()
        if path is None or path in seen:
            continue
        seen.add(path)
        yield path, hops
        if hops < most_hops:
            waiting += [(each, hops + 1) for each in folder.imports(path)]


def authors_of(logs: Iterable[str]) -> set[str]:
    """The agents that keep these logs, as far as their folders show. Jules reads AGENTS.md, as Codex does."""
    by_folder = {".claude": CLAUDE, ".codex": CODEX, ".jules": CODEX}
    return {agent for path in logs if (agent := by_folder.get(path.partition("/")[0].lower()))}


def codex_bytes(folder: Folder) -> int:
    """How many bytes of its instruction files Codex reads."""
    limit = _codex_settings(folder).get("project_doc_max_bytes")
    return limit if isinstance(limit, int) and limit > 0 else _CODEX_BYTES


def _starting_files(folder: Folder) -> Iterator[tuple[str, str, bool, tuple[str, ...]]]:
    """Each agent with a file that it looks for, whether it reads that in every session, and else for which paths."""
    for agent, names in _main_files(folder).items():
        for name in names:
            yield agent, name, True, ()
    for name in folder.files_below(".claude/rules", ".md"):
        patterns = folder.setting(name, "paths")
        yield CLAUDE, name, not patterns, patterns
    for name in folder.files_below(".github/instructions", ".instructions.md"):
        patterns = folder.setting(name, "applyTo")
        yield COPILOT_IDE, name, not _ALL_FILES.isdisjoint(patterns), patterns
    for name in folder.files_below(".cursor/rules", ".mdc"):
        always = [value.lower() for value in folder.setting(name, "alwaysApply")] == ["true"]
        yield CURSOR, name, always, folder.setting(name, "globs")


def _main_files(folder: Folder) -> dict[str, list[str]]:
    fallbacks = _names(_codex_settings(folder).get("project_doc_fallback_filenames"))
    # Cursor reads other agents' files too, which does not show that anybody here uses it.
    uses_cursor = folder.real_path(".cursorrules") or any(folder.files_below(".cursor", ""))
    return {
        CODEX: _existing(folder, ["AGENTS.override.md", "AGENTS.md", *fallbacks])[:1],
        CLAUDE: _existing(folder, ["CLAUDE.md", ".claude/CLAUDE.md", PERSONAL_FILE]) or ["AGENTS.md"],
        COPILOT_CLI: ["AGENTS.md", COPILOT_FILE],
        COPILOT_IDE: [COPILOT_FILE],
        CURSOR: ["AGENTS.md", "CLAUDE.md", ".cursorrules"] if uses_cursor else [],
        GEMINI: ["GEMINI.md", *_gemini_names(folder)],
        REPLIT: ["replit.md"],
    }


def _existing(folder: Folder, names: Iterable[str]) -> list[str]:
    return [name for name in names if folder.real_path(name)]


def _codex_settings(folder: Folder) -> dict[str, Any]:
    try:
        return tomllib.loads(folder.text(".codex/config.toml"))
    except (ValueError, RecursionError):
        return {}


def _gemini_names(folder: Folder) -> list[str]:
    """The files that Gemini CLI's settings name beside GEMINI.md. Comments and spare commas are passed over."""
    try:
        settings = json.loads(_STRING_OR_EXTRA.sub(r"\1", folder.text(".gemini/settings.json")))
        return _names(settings.get("context", {}).get("fileName") or settings.get("contextFileName"))
    except (ValueError, AttributeError, RecursionError):
        return []


def _names(value: object) -> list[str]:
    names = value if isinstance(value, list) else [value]
    return [name for name in names if isinstance(name, str) and name.isprintable()]
