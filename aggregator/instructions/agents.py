"""Which instruction files a project has, and which agents read each."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from aggregator.instructions.folder import Folder
from aggregator.markdown.front_matter import front_matter

CLAUDE, CODEX, COPILOT, CURSOR, GEMINI = "Claude Code", "Codex", "Copilot", "Cursor", "Gemini CLI"
IMPORT_HOPS = {CLAUDE: 4, GEMINI: 5}
_ALL_FILES = ("**", "**/*")


@dataclass(slots=True)
class InstructionFile:
    """A file that some agent reads. Its path is that of the file itself, and not of a link to it."""

    path: str
    agents: set[str] = field(default_factory=set)  # those that read it at all
    always: set[str] = field(default_factory=set)  # those that read it in every session, whatever the work
    hops: int = 0  # the fewest imports that lead to it


def find_files(folder: Folder) -> list[InstructionFile]:
    """The instruction files of the project's root, with all that they import."""
    found: dict[str, InstructionFile] = {}
    for agent, name, always in _starting_files(folder):
        for path, hops in with_imports(folder, name, IMPORT_HOPS.get(agent, 0)):
            file = found.setdefault(path, InstructionFile(path, hops=hops))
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


def _starting_files(folder: Folder) -> Iterator[tuple[str, str, bool]]:
    """Each agent with a file that it looks for, and whether it reads that file in every session."""
    for agent, names in _main_files(folder).items():
        for name in names:
            yield agent, name, True
    for name in folder.files_below(".claude/rules", ".md"):
        yield CLAUDE, name, not _setting(folder, name, "paths")
    for name in folder.files_below(".github/instructions", ".instructions.md"):
        yield COPILOT, name, _setting(folder, name, "applyTo") in _ALL_FILES
    for name in folder.files_below(".cursor/rules", ".mdc"):
        yield CURSOR, name, _setting(folder, name, "alwaysApply").lower() == "true"


def _main_files(folder: Folder) -> dict[str, list[str]]:
    return {
        CODEX: _existing(folder, ["AGENTS.override.md"]) or ["AGENTS.md"],
        CLAUDE: _existing(folder, ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"]) or ["AGENTS.md"],
        COPILOT: ["AGENTS.md", ".github/copilot-instructions.md"],
        CURSOR: ["AGENTS.md", "CLAUDE.md", ".cursorrules"],
        GEMINI: _gemini_names(folder) or ["GEMINI.md"],
    }


def _existing(folder: Folder, names: Iterable[str]) -> list[str]:
    return [name for name in names if folder.real_path(name)]


def _setting(folder: Folder, name: str, key: str) -> str:
    """The value of a key in a file's front matter, or ""."""
    path = folder.text_file(name)
    source = path and folder.source(path)
    if not source:
        return ""
    return next((",".join(value.items) for value in front_matter(source.document) if value.name == key), "")


def _gemini_names(folder: Folder) -> list[str]:
    """The files that the project's Gemini CLI settings name in place of GEMINI.md."""
    path = folder.real_path(".gemini/settings.json")
    source = path and folder.source(path)
    if not source:
        return []
    try:
        settings = json.loads(source.text)
        names = settings.get("context", {}).get("fileName") or settings.get("contextFileName")
    except (ValueError, AttributeError, RecursionError):
        return []
    if not isinstance(names, list):
        names = [names]
    return [name for name in names if isinstance(name, str) and name.isprintable()]
