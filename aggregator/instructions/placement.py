"""Where a new rule should go, and what a person should know before putting it there."""

import re
from collections.abc import Collection
from itertools import combinations
from pathlib import Path, PurePosixPath

from aggregator.instructions.agents import CLAUDE, CODEX, COPILOT, CURSOR, InstructionFile, find_files
from aggregator.instructions.folder import Folder
from aggregator.instructions.source import Source
from aggregator.model import silent

DEFAULT_FILE = "AGENTS.md"
CODEX_BYTES = 32 * 2**10
ADVISED_LINES = {CLAUDE: 200, CURSOR: 500}
_PREFERRED = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
_PERSONAL = "CLAUDE.local.md"
# An imported file takes rules only if its name says that it is for them: a README or a log is imported too.
_NAMED_FOR_RULES = re.compile(r"agent|claude|gemini|rule|instruction|convention|guideline", re.IGNORECASE)
_SAYS_GENERATED = re.compile(r"auto-?generated|generated (?:by|from|file)|do not edit", re.IGNORECASE)


def targets(root: Path) -> tuple[str, ...]:
    """The fewest existing files that every agent with a file here reads in every session; AGENTS.md if none does."""
    files = find_files(Folder(root, silent))
    candidates = sorted(filter(_takes_rules, files), key=_rank)
    agents = {agent for file in files for agent in file.agents}
    reached = {agent for file in candidates for agent in file.always}
    if agents and agents == reached:
        return _fewest(candidates, agents)
    # An agent whose files are all for certain paths only reads AGENTS.md too, once that exists.
    left = reached - _readers_of_default_file(root)
    return (DEFAULT_FILE, *_fewest(candidates, left))


def _takes_rules(file: InstructionFile) -> bool:
    return bool(file.always) and (not file.hops or bool(_NAMED_FOR_RULES.search(PurePosixPath(file.path).name)))


def _rank(file: InstructionFile) -> tuple[bool, int, int, str]:
    """Orders files that would do equally well: shared before personal, and the usual names first."""
    usual = (*_PREFERRED, file.path).index(file.path)
    return file.path == _PERSONAL, usual, file.hops, file.path


def _readers_of_default_file(root: Path) -> set[str]:
    """The agents that would read a new AGENTS.md."""
    readers = {COPILOT, CURSOR}
    if not any((root / name).exists() for name in ("CLAUDE.md", ".claude/CLAUDE.md", _PERSONAL)):
        readers.add(CLAUDE)
    return readers


def _fewest(candidates: list[InstructionFile], agents: set[str]) -> tuple[str, ...]:
    """The paths of the first smallest set of candidates that reaches the agents, all of which some candidate does."""
    by_reach: dict[frozenset[str], str] = {}
    for file in candidates:
        by_reach.setdefault(frozenset(file.always & agents), file.path)
    choices = (choice for size in range(len(agents) + 1) for choice in combinations(by_reach, size))
    best = next(choice for choice in choices if agents <= frozenset().union(*choice))
    return tuple(by_reach[reach] for reach in best)


def size_warnings(root: Path, path: str, new: bytes) -> list[str]:
    """A line for each agent whose size limit the file at this real path is past, once it holds `new`."""
    readers = _readers(root, path)
    warnings = []
    if CODEX in readers and len(new) > CODEX_BYTES:
        limit = f"{CODEX} reads only the first {CODEX_BYTES >> 10} KiB"
        warnings.append(f"{path} would have {len(new):,} bytes, and {limit}; shorten it, or move the rule up")
    lines = len(new.splitlines())
    for agent, advised in ADVISED_LINES.items():
        if agent in readers and lines > advised:
            limit = f"under {advised} are advised for {agent}"
            warnings.append(f"{path} would have {lines:,} lines, and {limit}; consider shortening it")
    return warnings


def reach_warnings(root: Path, paths: Collection[str]) -> list[str]:
    """A line for each reason why a rule in the files at these real paths may not be read, or may not last."""
    folder = Folder(root, silent)
    warnings = []
    for path in paths:
        if not _readers(root, path) and PurePosixPath(path).name not in (*_PREFERRED, "TOOLS.md"):
            warnings.append(f"no agent is known to read {path}; import it from an instruction file")
        if path == _PERSONAL:
            warnings.append(f"{path} is one person's file; import AGENTS.md from a CLAUDE.md to share rules")
        if folder.real_path(path) and _says_generated(folder.source(path)):
            warnings.append(f"{path} says that it is generated, so the rule may be lost; name its source with --into")
    return warnings


def _readers(root: Path, path: str) -> set[str]:
    """The agents that read a file, or would if it existed."""
    for file in find_files(Folder(root, silent)):
        if file.path == path:
            return file.agents
    return {"AGENTS.md": {CODEX}, "CLAUDE.md": {CLAUDE}}.get(PurePosixPath(path).name, set())


def _says_generated(source: Source | None) -> bool:
    """Whether a comment above all of the file's text says so, other than the mark of a generated block."""
    if source is None:
        return False
    first_text = min((block.start for block in source.blocks), default=source.line_count)
    on_top = [comment for comment in source.document.comments if comment.start < first_text]
    return any(_SAYS_GENERATED.search(each.text) and not source.is_generated(each.start) for each in on_top)
