"""Leaves out of the briefing what the agent's instruction files say, unless sessions have broken that rule since.

The answer is kept in the ledger, so the files are read only when they or the instincts have changed.
"""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from aggregator.instincts import model
from aggregator.instincts.capture.project import Project, digest
from aggregator.instincts.model import Command, Failure, Finding, Instinct, Routine, RunFirst, Use
from aggregator.instincts.store.folders import stamp
from aggregator.instincts.store.ledger import Ledger
from aggregator.instincts.telling.export import key_of
from aggregator.instincts.times import instant

if TYPE_CHECKING:
    from aggregator.model import Rule

# A new instruction file changes one of these folders, or the one that another is in.
_FOLDERS = (".", ".claude", ".claude/rules", ".github")
# How people put what has no command or name of its own.
_IN_OTHER_WORDS = {
    "file:not-read": r"(?i)\bread\b.*\bbefore\b.*\b(?:edit|writ|chang|modif)",
    "file:too-large": r"(?i)\boffset\b.*\blimit\b",
    "shell:no-matches": r"(?i)\bquot.*\b(?:glob|bracket)|\b(?:glob|bracket).*\bquot",
}
_BESIDE_THE_CODE = r"(?i)\btest.*\b(?:beside|next to|alongside|co-?located?)|\bco-?locate.*\btest"


def not_instructed(instincts: list[Instinct], ledger: Ledger, project: Project, agent: str, now: str) -> list[Instinct]:
    if not instincts:
        return []
    fact, signs = f"instructions of {project.id} for {agent}", {each.name: _signs(each) for each in instincts}
    watched, state, written = ledger.fact(fact, [[], "", {}])
    if state != _state(project, watched, signs):
        watched, rules = _read(Path(project.root), agent)
        saying = {each.name: _saying(each, signs[each.name], rules) for each in instincts}
        written = {
            digest(name): written.get(digest(name)) or max(_written(project, rule, now) for rule in found)
            for name, found in saying.items()
            if found
        }
        ledger.set_fact(fact, [watched, _state(project, watched, signs), written])
    return [each for each in instincts if _last_broken(each) >= written.get(digest(each.name), "")]


def _state(project: Project, watched: list[str], signs: dict[str, list[str]]) -> str:
    return digest(str([project.root, sorted(signs.items()), [stamp(Path(project.root, path)) for path in watched]]))


def _last_broken(instinct: Instinct) -> str:
    if instinct.lesson and instinct.scope != "global":
        return instinct.lesson.ts
    return "" if instinct.type in model.HABITS or instinct.scope == "global" else instinct.last_seen


def _signs(instinct: Instinct) -> list[str]:
    """Patterns that some rule has to match, each of them, for the instinct to be said."""
    match None if instinct.is_edited else instinct.lesson:
        case Failure(fixes=(Use(command=Command(line=line), named=named), *_)) if f" {named}" in line:
            # People may name what is new and the command apart: "Set PYTHONPATH=src for pytest."
            return [f"^(?=.*{_phrase(line.partition(f' {named}')[0].rstrip(' &'))})(?=.*{_as_words(named)})"]
        case Failure(fixes=(Use() as fix, *_)):
            return _commands([fix.command], with_folder=fix.failed.folder != fix.passed.folder)
        case Failure(fixes=(RunFirst() as fix, *_)):
            return _commands(fix.steps)
        case Failure(cause=cause) if cause.signature in _IN_OTHER_WORDS:
            return [_IN_OTHER_WORDS[cause.signature]]
        case Failure(cause=cause) | Finding(cause=cause) if cause.kind != model.Kind.REFUSAL and cause.is_named:
            return [_phrase(cause.token)]
        case Routine(commands=commands):
            return _commands(commands)
        case model.Place(folder=folder):
            return [_phrase(f"{folder}/") if folder else _BESIDE_THE_CODE]
        case model.Construct(construct=construct):
            names = [construct, *re.findall("`([^`]+)`", instinct.pattern)]
            return [f"(?i){'|'.join(map(_phrase, names))}"]
        case Failure(fixes=(model.Rerun(), *_), commands=(command, *_)):
            return [rf"(?=.*{_phrase(command)}).*(?i:flak|retry|again|re-?run)"]
    code = re.findall("`([^`]+)`", instinct.application) or re.findall("`([^`]+)`", instinct.pattern)
    return list(map(_phrase, code or [instinct.application.rstrip(".") or instinct.pattern]))


def _commands(commands: Iterable[Command], with_folder: bool = False) -> list[str]:
    lines = [(each.general or each.line).removesuffix(" ...") for each in commands]
    folders = [re.escape(each.folder) for each in commands if each.folder and with_folder]
    return [*map(_phrase, lines), *folders]


def _phrase(text: str) -> str:
    """The text as whole words. A short ordinary word counts only as code."""
    return rf"`{text}\b" if re.fullmatch("[a-z]{1,6}", text) else _as_words(text)


def _as_words(text: str) -> str:
    return rf"(?<![\w:/-]){re.escape(_plain(text))}(?:(?<=/)|(?![\w/-]|:\w))"


def _plain(text: str) -> str:
    return re.sub(r"\b(npm|pnpm|yarn|bun) run ", r"\1 ", text)


def _saying(instinct: Instinct, signs: list[str], rules: list["Rule"]) -> list["Rule"]:
    """The rules that together say it; none if they do not."""
    for rule in rules:
        if any(tracker.key == key_of(instinct.name) for tracker in rule.trackers):
            return [rule]
    texts = [_plain(rule.text) for rule in rules]
    found = [
        next((rule for rule, text in zip(rules, texts, strict=True) if re.search(sign, text)), None) for sign in signs
    ]
    return [rule for rule in found if rule] if all(found) else []


def _read(root: Path, agent: str) -> tuple[list[str], list["Rule"]]:
    """The paths to watch, and the rules that the agent reads in every session; or that any agent does."""
    from aggregator.instructions import agents
    from aggregator.instructions.folder import Folder
    from aggregator.instructions.rules import rules_in
    from aggregator.model import silent

    titles = {"claude": agents.CLAUDE, "codex": agents.CODEX, "copilot": agents.COPILOT_CLI, "gemini": agents.GEMINI}
    folder = Folder(root, silent)
    files = agents.find_files(folder)
    read = [file.path for file in files if (titles[agent] in file.always if agent in titles else file.always)]
    rules = [rule for path in read if (source := folder.source(path)) for rule in rules_in(source, path) if rule.text]
    paths = [file.path for file in files]
    return sorted({*_FOLDERS, *paths, *(str(PurePosixPath(path).parent) for path in paths)}), rules


def _written(project: Project, rule: "Rule", now: str) -> str:
    """When a rule was written, by the earliest of its tracker comment, git, its file and today."""
    from aggregator import git

    days = [date.fromordinal(each.promoted.day) for each in rule.trackers if each.promoted]
    times = [now, instant(Path(project.root, rule.path).stat().st_mtime), *(f"{day}T23:59:59.999Z" for day in days)]
    try:
        lines = f"-L{rule.line},{rule.line}"
        blame = git.run(Path(project.root), "blame", "--porcelain", "--no-textconv", "-w", lines, "--", rule.path)
        times += [instant(int(time)) for time in re.findall(rb"(?m)^author-time (\d+)$", blame)]
    except git.GitError:
        pass  # it is not committed yet
    return min(filter(None, times))
