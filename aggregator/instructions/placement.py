"""Where a rule has to stand for every agent to read it, and what a person should know about that."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from aggregator.errors import UserError
from aggregator.instructions.agents import (
    ADVISED_LINES,
    CLAUDE,
    CODEX,
    COPILOT_CLI,
    COPILOT_FILE,
    COPILOT_IDE,
    CURSOR,
    GEMINI,
    PERSONAL_FILE,
    InstructionFile,
    codex_bytes,
    find_files,
)
from aggregator.instructions.folder import Folder
from aggregator.instructions.generators import find_builds
from aggregator.instructions.ignoring import ignored
from aggregator.instructions.refusals import NeedsChoice
from aggregator.model import Rule, silent
from aggregator.prose.words import word_set

DEFAULT_FILE = "AGENTS.md"
_CURSOR_FILE = ".cursor/rules/learned-rules.mdc"
_PREFERRED = (DEFAULT_FILE, "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", COPILOT_FILE, "replit.md")
# An imported file takes rules only if its name says that it is for them: a README or a log is imported too.
_NAMED_FOR_RULES = re.compile(r"agent|claude|gemini|rule|instruction|convention|guideline", re.IGNORECASE)
# In these folders each file has a topic, so one takes rules only if its name has none but these words.
_FOLDERS_BY_TOPIC = (".claude/rules/", ".cursor/rules/", ".github/instructions/")
_ON_NO_TOPIC = word_set("""
    agent agents all always base claude code coding common conventions copilot core cursor default general global
    guidelines index instructions learned lessons main project rule rules standards
""")
# The files that are made for agents which have none that they always read, each with those that would read it.
_NEW_FILES = {
    DEFAULT_FILE: {CLAUDE, CODEX, COPILOT_CLI, CURSOR},
    COPILOT_FILE: {COPILOT_CLI, COPILOT_IDE},
    "CLAUDE.md": {CLAUDE},
    _CURSOR_FILE: {CURSOR},
}
_WANTS_NO_RULES = re.compile(
    r"\b(?:do not|don['’]t|never)\W+(?:add|put|write|store) (?:[\w-]+ ){0,3}(?:rules|instructions|guidance|anything) "
    r"(?:here|(?:in|to|into) this file)\b|\b(?:update|edit) \W?[\w./]+\.md\W+not this file\b",
    re.IGNORECASE,
)
_OPENING = 1000  # characters
_BRACES = re.compile(r"\{([^{}]*)\}")


class Placement:
    """The instruction files of a project, both as a clone has them and as this checkout does.

    With `private`, as where git ignores the logs too, a file that git ignores is as good as any. `authors` are the
    agents that made the mistake, which need the rule even if they have no file yet.
    """

    def __init__(self, root: Path, *, private: bool = False, authors: Collection[str] = ()) -> None:
        self._authors = authors
        self._folder = Folder(root, silent)
        self._here = find_files(self._folder)
        paths = [file.path for file in self._here]
        self._builds = find_builds(self._folder, paths)
        possible = [*paths, *_PREFERRED, *_NEW_FILES, *(build.target for build in self._builds if build.target)]
        self._private = private
        self._ignored = self._ignored_among(possible)
        self._shared = self._here if private else find_files(Folder(root, silent, {*self._ignored, PERSONAL_FILE}))

    def targets(self, standing: Sequence[Rule] = (), work: Collection[str] = ()) -> tuple[str, ...]:
        """The fewest files to write a rule in, so that each agent that has a file here reads it in every session.

        `standing` are the copies of the rule that exist, and `work` the paths that its lessons are about.
        """
        has_it = {rule.path for rule in standing}
        chosen = [build.target for build in self._builds if has_it.isdisjoint(build.sources)]
        for build in self._builds:
            if not build.target:
                cause = f"{min(build.outputs)} says that it is generated, so a rule belongs in its source"
                raise NeedsChoice(cause, "into")
        unshared = self._ignored_among(has_it) | {PERSONAL_FILE}
        chosen += self._choose(self._shared, [rule for rule in standing if rule.path not in unshared], work, chosen)
        if self._here:
            chosen += self._choose(self._here, standing, work, chosen)
        if chosen and (other := self._namesake("CLAUDE.md")) not in ("", "CLAUDE.md"):
            cause = f"{CLAUDE} reads {other} and not AGENTS.md on macOS and Windows, so rename it to CLAUDE.md"
            raise NeedsChoice(cause, "into")
        for path in chosen:
            if other := self._namesake(path):
                cause = f"a new {path} would collide with {other} on macOS and Windows, so rename that file"
                raise NeedsChoice(cause, "into")
            self._refuse_closed(path)
        return tuple(dict.fromkeys(chosen))

    def reaches_all(self, standing: Sequence[Rule], work: Collection[str]) -> bool:
        """Whether these copies of a rule are all that it needs."""
        try:
            return not self.targets(standing, work)
        except UserError:
            return False

    def lasts(self, rule: Rule) -> bool:
        """Whether a rule stands where no tool will write over it, and over a comment on it."""
        source = self._folder.source(rule.path)
        is_built = any(rule.path in build.outputs for build in self._builds)
        return not (is_built or source is None or source.is_generated(rule.line - 1))

    def preamble(self, path: str) -> bytes:
        """What a new file at this path has to start with."""
        if path == _CURSOR_FILE:
            return b"---\nalwaysApply: true\n---\n"
        return next((build.preamble for build in self._builds if build.target == path), "").encode()

    def bytes_read(self, path: str) -> int | None:
        """How much of a file every agent reads, where one stops short."""
        return codex_bytes(self._folder) if CODEX in self._readers(path) else None

    def warnings(self, path: str, new: bytes) -> Iterator[str]:
        """A line for each reason why the file at this real path may not be read, once it holds `new`."""
        readers = self._readers(path)
        if build := next((build for build in self._builds if path in (build.target, *build.sources)), None):
            yield f"{path} is a source of the files that agents read; {build.how} for them to get this change"
        elif build := next((build for build in self._builds if path in build.outputs), None):
            yield f"{path} is generated, so the next build deletes this change; write to {build.target or 'its source'}"
        elif not readers and PurePosixPath(path).name not in (*_PREFERRED, "TOOLS.md"):
            yield f"no agent is known to read {path}; import it from an instruction file"
        if self._ignored_among([path]):
            yield f"git ignores {path}, so no clone gets the change to it"
        if (limit := self.bytes_read(path)) and len(new) > limit:
            cause = f"{path} would have {len(new):,} bytes, and {CODEX} reads only the first {limit >> 10} KiB"
            yield f"{cause}, so it misses the end of the file; shorten it"
        lines = len(new.splitlines())
        for agent, advised in ADVISED_LINES.items():
            if agent in readers and lines > advised:
                yield f"{path} would have {lines:,} lines, and under {advised} are advised for {agent}"

    def pointers(self, paths: Sequence[str]) -> Iterator[str]:
        """A line for each of these files that takes its own copy although it refers to AGENTS.md, which does too."""
        for path, agent in (("CLAUDE.md", CLAUDE), ("GEMINI.md", GEMINI)):
            if {path, DEFAULT_FILE}.issubset(paths) and re.search(r"(?<![@/])AGENTS\.md", self._folder.text(path)):
                cause = f"{path} gets its own copy, since {agent} does not load a file that is only mentioned"
                yield f"{cause}; to keep each rule once, first add the line '@{DEFAULT_FILE}' to it"

    def _choose(
        self, files: Sequence[InstructionFile], standing: Sequence[Rule], work: Collection[str], chosen: Sequence[str]
    ) -> list[str]:
        """The further files that it takes to reach the agents which have one of these."""
        built = {path for build in self._builds for path in build.outputs}
        left = {agent for file in files for agent in file.agents} or (set() if self._builds else {CODEX})
        new = self._new_files(files)
        left.update(agent for file in new for agent in file.always if agent in self._authors)
        left.difference_update(*(file.always for file in files if file.path in built or file.path in chosen))
        left.difference_update(*(self._reach(rule, files, work) for rule in standing))
        left.difference_update(*(file.always for file in new if file.path in chosen))
        existing = sorted((file for file in files if _takes_rules(file) and file.path not in built), key=_rank)
        served = left.intersection(agent for file in existing for agent in file.always)
        if self._builds:
            return _fewest(existing, served) or []  # a tool makes the files that are missing
        made = _fewest(new, left - served)
        if made is None:
            needed = next(path for path, agents in _NEW_FILES.items() if agents & (left - served))
            raise NeedsChoice(f"git ignores {needed}, so no clone would get the rule", "into")
        served.difference_update(*(file.always for file in new if file.path in made))
        return [*made, *(_fewest(existing, served) or [])]

    def _namesake(self, path: str) -> str:
        """The name of a file that macOS and Windows take for this missing one, since they ignore case; or ""."""
        file = self._folder.root / path
        others = () if file.exists() else sorted(file.parent.glob("*"))
        return next((other.name for other in others if other.name.lower() == file.name.lower()), "")

    def _refuse_closed(self, path: str) -> None:
        """Its agent reads no other file, so a person has to choose between the file's notice and the rule."""
        if _WANTS_NO_RULES.search(self._folder.text(path)[:_OPENING]):
            cause = f"{path} says that rules do not belong in it, though its agent loads no other file"
            if path in ("CLAUDE.md", "GEMINI.md"):
                cause += f" until it has a line such as '@{DEFAULT_FILE}'"
            raise NeedsChoice(cause, "into")

    def _new_files(self, files: Sequence[InstructionFile]) -> list[InstructionFile]:
        """The files that could be made, less one that git ignores or that would hide another from Codex."""
        unfit = {*self._ignored, *(file.path for file in files)}
        if any(CODEX in file.always and not file.path.startswith("AGENTS.") for file in files):
            unfit.add(DEFAULT_FILE)
        new = {path: InstructionFile(path, set(agents), set(agents)) for path, agents in _NEW_FILES.items()}
        if any(PurePosixPath(file.path).name in ("CLAUDE.md", PERSONAL_FILE) for file in files):
            new[DEFAULT_FILE].always.remove(CLAUDE)
        return [file for path, file in new.items() if path not in unfit]

    def _reach(self, rule: Rule, files: Sequence[InstructionFile], work: Collection[str]) -> set[str]:
        """The agents that read a rule whenever they work on these paths."""
        # OpenClaw reads TOOLS.md beside its AGENTS.md.
        path = DEFAULT_FILE if rule.path == "TOOLS.md" else rule.path
        if file := next((file for file in files if file.path == path), None):
            agents, above = set(file.agents if _match_all(file.patterns, work) else file.always), 0
        else:
            agents = self._reach_in_package(PurePosixPath(path), files, work)
            above = sum(len(self._folder.text(file.path).encode()) for file in files if CODEX in file.always)
        source = self._folder.source(rule.path)
        if source and above + source.offset(rule.line - 1) + len(rule.text.encode()) > codex_bytes(self._folder):
            agents.discard(CODEX)
        return agents

    def _reach_in_package(
        self, path: PurePosixPath, files: Sequence[InstructionFile], work: Collection[str]
    ) -> set[str]:
        """The agents that read a file below the root, if all the work lies in its folder."""
        if not work or not all(PurePosixPath(each).is_relative_to(path.parent) for each in work):
            return set()
        own = find_files(Folder(self._folder.root / path.parent, silent))
        agents = next((file.always for file in own if file.path == path.name), set())
        if path.name == DEFAULT_FILE:
            agents.add(CURSOR)
            has_own = self._folder.real_path(path.parent / "CLAUDE.md")
            if not has_own and any(PurePosixPath(file.path).name == "CLAUDE.md" for file in files):
                agents.discard(CLAUDE)
        return agents

    def _readers(self, path: str) -> set[str]:
        """The agents that read a file, or would if it existed."""
        for file in self._here:
            if file.path == path:
                return file.agents
        by_name = {DEFAULT_FILE: {CODEX}, "CLAUDE.md": {CLAUDE}}.get(PurePosixPath(path).name, set())
        return by_name or _NEW_FILES.get(path, set())

    def _ignored_among(self, paths: Iterable[str]) -> set[str]:
        return set() if self._private else ignored(self._folder.root, paths)


def _takes_rules(file: InstructionFile) -> bool:
    name = PurePosixPath(file.path).stem
    if file.path.startswith(_FOLDERS_BY_TOPIC):
        return bool(file.always) and _ON_NO_TOPIC.issuperset(re.findall(r"[^\W\d_]+", name.lower()))
    return bool(file.always) and (not file.hops or bool(_NAMED_FOR_RULES.search(name)))


def _rank(file: InstructionFile) -> tuple[bool, int, int, str]:
    """Orders files that would do equally well: shared before personal, and the usual names first."""
    usual = (*_PREFERRED, file.path).index(file.path)
    return file.path == PERSONAL_FILE, usual, file.hops, file.path


def _fewest(candidates: Iterable[InstructionFile], agents: set[str]) -> list[str] | None:
    """The paths of the first smallest set of candidates that reaches the agents, or None where none does."""
    by_reach: dict[frozenset[str], str] = {}
    for file in candidates:
        by_reach.setdefault(frozenset(file.always & agents), file.path)
    choices = (choice for size in range(len(agents) + 1) for choice in combinations(by_reach, size))
    best = next((choice for choice in choices if agents <= frozenset().union(*choice)), None)
    return None if best is None else [by_reach[reach] for reach in best]


def _match_all(patterns: Sequence[str], paths: Collection[str]) -> bool:
    """Whether there are paths, and a file's patterns, such as `src/**/*.{ts,tsx}`, match each."""
    globs = [glob for pattern in patterns for glob in _expanded(pattern)]
    try:
        return bool(paths) and all(map(GitIgnoreSpec.from_lines(globs).match_file, paths))
    except ValueError:
        return False


def _expanded(pattern: str) -> list[str]:
    braces = _BRACES.search(pattern)
    return [pattern.replace(braces[0], choice, 1) for choice in braces[1].split(",")] if braces else [pattern]
