"""Instruction files that a tool builds from a source. Its next build deletes whatever was added to them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from aggregator.instructions.folder import Folder

_SAYS_GENERATED = re.compile(r"@generated|auto-?generated|generated (?:by|from|file|with)|built from", re.IGNORECASE)
_SAYS_HANDS_OFF = re.compile(r"@generated|(?:do not|don't|never) (?:edit|modify|change)|overwritten", re.IGNORECASE)
_IS_A_NOTICE = re.compile(
    r"this (?:file|document) (?:is|was) (?:\w+[ -]?)?(?:generated|built)|^\W*(?:auto-?)?generated (?:by|from|file\b)",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 500
_TEXT_FILE = re.compile(r"[\w./-]{1,200}\.(?:mdc?|markdown|txt)\b")
_SHORTEST_SAMPLE = 12  # characters of a source's line, by which a copy of it is known
_MOST_SAMPLES = 20


class _Tool(NamedTuple):
    name: str
    folder: str
    command: str
    mark: str  # what it leaves in the files that it builds
    usual: tuple[str, ...]  # the names of its main source file; the first is made if there is none
    preamble: str = ""  # what a new source file starts with
    settings_file: str = ""  # where the folder's name is not its own, this or a built file shows that it is in use


_TOOLS = (
    _Tool("Ruler", ".ruler", "ruler apply", "Source: .ruler/", ("AGENTS.md", "instructions.md")),
    _Tool(
        "rulesync",
        ".rulesync/rules",
        "rulesync generate",
        "rulesync",
        ("overview.md",),
        preamble='---\nroot: true\ntargets: ["*"]\n---\n',
    ),
    _Tool(
        "Laravel Boost",
        ".ai/guidelines",
        "php artisan boost:update",
        "<laravel-boost-guidelines>",
        ("learned-rules.md",),
        settings_file="artisan",
    ),
)


class Build(NamedTuple):
    """Some instruction files, and what they are built from."""

    outputs: frozenset[str]
    sources: tuple[str, ...]
    target: str  # the source that takes new rules; empty where the outputs do not say what their source is
    how: str  # what to do for the outputs to get a change
    preamble: str = ""


def find_builds(folder: Folder, paths: Sequence[str]) -> list[Build]:
    """How those of these instruction files that are generated come about."""
    builds = [build for tool in _TOOLS if (build := _by_tool(folder, tool, paths))]
    for path in paths:
        if not any(path in build.outputs for build in builds):
            builds += _by_own_word(folder, path)
    return builds


def _by_tool(folder: Folder, tool: _Tool, paths: Iterable[str]) -> Build | None:
    if not any(folder.files_below(tool.folder, "")):
        return None
    found = (folder.text_file(name) for name in folder.files_below(tool.folder, ".md") if "/skills/" not in name)
    sources = tuple(filter(None, found))
    signs = [tool.mark, *_samples(folder, sources)]
    outputs = {path for path in paths if path not in sources and any(sign in folder.text(path) for sign in signs)}
    is_marked = any(tool.mark in folder.text(path) for path in outputs)
    if tool.settings_file and not (is_marked or folder.real_path(tool.settings_file)):
        return None
    usual = [f"{tool.folder}/{name}" for name in tool.usual]
    main = [path for path in sources if folder.setting(path, "root") == ("true",)]
    target = next((path for path in (*main, *usual) if path in sources), usual[0])
    return Build(frozenset(outputs), sources, target, f"run '{tool.command}'", tool.preamble)


def _samples(folder: Folder, sources: Sequence[str]) -> Iterator[str]:
    """The first line of text of each source."""
    for path in sources[:_MOST_SAMPLES]:
        if source := folder.source(path):
            lines = (source.document.lines[block.start].strip() for block in source.blocks if block.kind != "heading")
            if sample := next((line for line in lines if len(line) >= _SHORTEST_SAMPLE), ""):
                yield sample


def _by_own_word(folder: Folder, path: str) -> list[Build]:
    """The build of a file that says, in an opening comment or notice, that it is generated."""
    source = folder.source(path)
    if source is None:
        return []
    first_text = min((block.start for block in source.blocks if block.kind != "heading"), default=source.line_count)
    on_top = [comment for comment in source.document.comments if comment.start < first_text]
    said = " ".join(comment.text for comment in on_top if not source.is_generated(comment.start))
    for block in takewhile(lambda block: block.start <= first_text, source.blocks):
        if block.kind in ("heading", "paragraph", "quote") and not source.is_generated(block.start):
            notice = " ".join(source.document.lines[block.start : block.end])[:_LONGEST_NOTICE]
            said += f" {notice}" if _IS_A_NOTICE.search(notice) and _SAYS_HANDS_OFF.search(notice) else ""
    if not _SAYS_GENERATED.search(said):
        return []
    names = (place for name in _TEXT_FILE.findall(said)[:_MOST_SAMPLES] for place in _from_root_or_beside(path, name))
    target = next((real for real in map(folder.text_file, names) if real and real != path), "")
    if not (target or _SAYS_HANDS_OFF.search(said)):
        return []  # as where an agent once drafted the file
    return [Build(frozenset([path]), (target,) if target else (), target, f"build {path} again")]


def _from_root_or_beside(path: str, name: str) -> tuple[PurePosixPath, PurePosixPath]:
    return PurePosixPath(name.lstrip("/")), PurePosixPath(path).parent / name
