"""The paths that advice names, and which of them the project no longer has."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from aggregator.model import Entry

MAX_PATHS = 2_000
# A relative path with a folder in it, which is no part of a URL, a glob, a placeholder or a text that was cut short.
_PATH = re.compile(
    r"(?<![^\s`'\"(\[=,，。、：；（])(?:\./)?+((?:[\w.-]{1,100}+/){1,20}+[\w.-]{0,100}+)(?![*?<{$/\\…@%[])", re.ASCII
)
_EXTENSION = re.compile(r"\w\.[A-Za-z]\w{0,7}$")
_PLACEHOLDER = re.compile(r"\.\.|(?<![A-Za-z])(?:foo|xxx+|yyyy\w*|nnn+|path/to)(?![A-Za-z])", re.IGNORECASE)
# What may be a path, where git's history can tell: a name with no folder, or a path with no extension.
_LOOSE_PATH = re.compile(
    r"(?<=`)[\w-][\w.-]{0,100}\.[A-Za-z]\w{0,7}(?=`)"
    r"|(?<=`)(?:[A-Z]\w{1,30}file|\.[a-z][\w-]{1,30})(?=`)"
    r"|(?:(?<![^\s(`])|(?<=`/)|(?<=\(/))(?:[\w-][\w.-]{0,100}+/){1,20}+[\w.-]{0,100}+(?<!\.)(?![*?<{$/\\…@%[])"
    r"|(?<![^\s(@])[\w-][\w./-]{0,100}\.(?:md|txt|sh|json|toml|ya?ml)(?![\w/]|\.\w)",
    re.ASCII,
)
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|[。！？；]")
_NEAR = 120  # characters before a path in which a verb may govern it
_PATH_IN_A_LIST = r"(?:\S+/\S+ (?:and |or )?)*"
# "Create a/b.md" and "write it to a/b.md" make a file. "Add a case to a/b.py" and "create it with a/b.sh" need one.
_NEED_NOT_EXIST_BEFORE = re.compile(
    r"(?:\b(?:(?:re-?)?(?:creat|generat|introduc|writ|delet|remov|produc|restor)(?:e|es|ed|ing)|add(?:s|ed|ing)?"
    r"|touch|mkdir(?: -p)?|scaffold|drop|no|avoid|old|former(?:ly)?|instead of|rather than"
    r"|(?:replac|supersed)(?:es|ed|ing)"
    r"|(?:demoted|moved|renamed|migrated) from)"
    r"(?: (?!(?:to|in|into|with|from|by|of|for|using|via|on|run|see|and|then)\b)[\w-]+){0,4}"
    r"(?: (?:at|as|called|named))?"
    r"|\b(?:writ(?:e|es|ten)|save[ds]?|output|dump|export|extract|move|copy|rename|redirect|generate[ds]?|put|store)"
    r"\b[^,]{0,80} (?:to|into|as|in|under)(?: a new \w+)?"
    r"|\b(?:an?|new)|\b(?:cp|mv|ln -s) \S+|>|\s-o|--out(?:put|file|dir)?|\btee"
    r"|\b(?:never|not|n't) (?:use|commit|import|edit|reference|bring back))[\s:=]+" + _PATH_IN_A_LIST + r"[`'\"./]*$"
    r"|(?:创建|新建|新增|生成|写入|保存到|删除)[^，]{0,12}$",
    re.IGNORECASE,
)
_PUTS_IN = re.compile(r"\b(?:in|into|under) [`'\"./]*$")
_NEED_NOT_EXIST_AFTER = re.compile(
    r"[^,]{0,40}?\b(?:(?:is|are|was|were|been|be|gets) (?:\w+ )?"
    r"(?:created|generated|written|deleted|removed|gone|missing)"
    r"|no longer|(?:does not|doesn't) exist|if (?:it exists|present))\b|[^，]{0,12}(?:已删除|不存在)"
)
# The accounts of containers and runners, and the names that stand for any person's, are nobody's.
_HOME = re.compile(
    r"(?<![\w./-])(?:(?:(?:/(?:mnt/|cygdrive/)?[a-z]|[A-Za-z]:|file://)?[\\/]+(?:Users|Documents and Settings)"
    r"|(?:/var|/usr|/export)?/home)[\\/]+|(?<!~)~(?=[a-z][\w.-]*/))"
    r"(?!(?i:user(?:name)?|you|me|name|runner|node|vscode|app|linuxbrew|shared|public|default)\b(?![.-]))\w[\w.-]*"
)
# What is under these comes and goes with a build or an install.
_NOT_SOURCE = frozenset([".git", ".venv", "venv", "node_modules", "build", "dist", "target", "out", "tmp", ".next"])


def named_paths(text: str) -> tuple[str, ...]:
    """The relative paths in a text, once each: those with a file extension, and any in backticks."""
    if "/" not in text:
        return ()
    found = []
    for match in _PATH.finditer(text):
        path = match[1].rstrip(".")
        is_code = text[match.start() - 1 : match.start()] == "`" == text[match.end() : match.end() + 1]
        if (is_code or _EXTENSION.search(path)) and not _PLACEHOLDER.search(match[1]):
            found.append(path)
    return tuple(dict.fromkeys(found))


def needed_paths(text: str, *, of_a_rule: bool = False) -> tuple[str, ...]:
    """The paths that advice counts on: not one that it makes, removes or forbids.

    `of_a_rule` adds the files that it names with no folder or imports, and the folders that it puts things in.
    """
    needed, spared = [], set()
    for sentence in _SENTENCE_END.split(text):
        for path in (*named_paths(sentence), *(_LOOSE_PATH.findall(sentence) if of_a_rule else ())):
            before, _, after = sentence.partition(path)
            is_a_home = of_a_rule and path.endswith("/") and _PUTS_IN.search(before[-_NEAR:])
            if (not is_a_home and _NEED_NOT_EXIST_BEFORE.search(before[-_NEAR:])) or _NEED_NOT_EXIST_AFTER.match(after):
                spared.add(path)
            needed.append(path)
    return tuple(path for path in dict.fromkeys(needed) if path not in spared)


def home_folder(text: str) -> str:
    """The first folder in the text that is one person's home, on any system, or nothing."""
    found = _HOME.search(text)
    return found[0] if found else ""


def missing_paths(root: Path, entries: Iterable[Entry]) -> tuple[str, ...]:
    """The paths in the entries' advice that start in a folder of this project, and do not exist.

    The summary stands in where no advice is labelled, as in a bullet. A path may be written from the root, or from any
    folder above the entry's log. The newest entries are looked at first, until `MAX_PATHS` paths have been met.
    """
    logs_by_path: dict[str, set[str]] = {}
    for entry in sorted(entries, key=lambda entry: entry.order, reverse=True):
        if len(logs_by_path) >= MAX_PATHS:
            break
        for path in named_paths(f"{entry.rule} {entry.advice or entry.summary}"):
            logs_by_path.setdefault(path, set()).add(entry.path.rpartition("/")[0])
    top = Path(os.path.realpath(root))
    return tuple(sorted(path for path, logs in logs_by_path.items() if _is_missing(top, path, logs)))


def _is_missing(top: Path, path: str, log_folders: set[str]) -> bool:
    first_folder = path.partition("/")[0]
    if first_folder in _NOT_SOURCE:
        return False
    bases = {base for folder in log_folders for base in (PurePosixPath(folder), *PurePosixPath(folder).parents)}
    places = [top / base / path for base in bases if os.path.isdir(top / base / first_folder)]  # noqa: PTH112
    return bool(places) and all(_is_absent(top, place) for place in places)


def _is_absent(top: Path, place: Path) -> bool:
    """Nothing is said of a place that a link puts outside the project."""
    return not os.path.lexists(place) and Path(os.path.realpath(place)).is_relative_to(top)
