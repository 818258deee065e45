"""Writes a rule where the agents read it. `promote`, `enforce` and `pos-instincts share` all end here."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aggregator.analysis.existing_rules import is_learned
from aggregator.changes.files import change_file, read_file, real_path
from aggregator.changes.model import Changes, FileChange
from aggregator.errors import UserError
from aggregator.instructions import read_rules
from aggregator.instructions.edits import add_rule, add_tracker, as_read, editable, rule_at
from aggregator.instructions.fingerprints import wording
from aggregator.instructions.folder import is_text_file
from aggregator.instructions.placement import Placement
from aggregator.instructions.removal import without_comments, without_rule
from aggregator.instructions.rules import RETIRED_FILE, placed_rules
from aggregator.instructions.source import Source
from aggregator.instructions.tracking import Placed
from aggregator.model import Entry, Rule, Tracker
from aggregator.prose.opposites import as_meant, lists_the_forbidden
from aggregator.settings import Settings


class Context(NamedTuple):
    """What a scan adds to a rule. Paths are relative to `folder`."""

    folder: PurePosixPath = PurePosixPath()  # where the rule's repository lies
    known_files: Collection[str] = ()  # the instruction files that the logs lead to
    work: Collection[str] = ()  # the paths that its lessons are about
    private: bool = False  # git ignores their logs
    is_broken: bool = False  # its last promotion did not hold, so this one is recorded even if it names no new lesson
    authors: Collection[str] = ()  # the agents that keep their logs
    announced: str = ""  # the list or code below a rule that exists, which a new copy takes along


def write_rule(
    settings: Settings, tracker: Tracker, rule: str, context: Context | None = None, *, reword: bool = False
) -> Changes:
    """The changes after which every agent reads a rule, given as Markdown, under a tracker comment.

    A copy that is there already gets only the comment. Another wording that is tracked under the same key counts as a
    copy too, unless `reword` has this one take its place.
    """
    context = context or Context()
    top = settings.root / context.folder
    into = [checked_into(top, path) for path in settings.into]
    placement = Placement(top, private=context.private, authors=context.authors)
    rules = read_rules(top, into=(*into, *context.known_files))
    words = wording(as_read(rule))
    tracked = [each for each in rules if _trackers(each, tracker.key) and each.path != RETIRED_FILE]
    same = [each for each in rules if wording(each.text if each in tracked else _as_meant(each)) == words]
    copies = [each for each in rules if each.text and (each in same or (each in tracked and not reword))]
    lasting = [each for each in copies if placement.lasts(each) or (each.path in into and each in tracked)]
    # One copy in each file takes the comment: the first that has one already, or else the first.
    standing = {each.path: each for each in sorted(lasting, key=lambda each: (each in tracked, -each.line))}
    outdated = [each for each in tracked if each not in copies and placement.lasts(each)]
    lacking = _lacking(placement, lasting, into, context.work)

    old = {path: read_file(top, path) for path in (*standing, *lacking, *(each.path for each in outdated))}
    new = {path: placement.preamble(path) if data is None else data for path, data in old.items()}
    for path, each in standing.items():
        if _adds_to(_trackers(each, tracker.key), tracker, context.is_broken):
            new[path] = add_tracker(new[path], each.line, tracker, path)
    for path in {each.path for each in outdated}:
        new[path] = _without_other_wordings(editable(new[path], path), tracker.key, words)
    # The earlier comments go along, since they close their lessons and show that the rule once broke.
    earlier = [one for each in tracked for one in _trackers(each, tracker.key)]
    is_a_mere_copy = standing and not _adds_to(earlier, tracker, context.is_broken)
    trackers = _by_day(earlier if is_a_mere_copy else [*earlier, tracker])
    whole = f"{rule}\n{context.announced}".rstrip()
    for path in lacking:
        new[path] = add_rule(new[path], path, whole, trackers, placement.bytes_read(path))

    files = {
        path: FileChange(real_path(settings.root, str(context.folder / path)), old[path], new[path]) for path in new
    }
    notes = [f"This takes the place of the earlier wording at {each.location}." for each in outdated if each.text]
    notes += [note for path in new if new[path] != old[path] for note in placement.warnings(path, new[path])]
    notes += placement.pointers(lacking)
    return Changes(
        files=tuple(file for file in files.values() if file.new != file.old),
        notes=tuple(notes),
        key=tracker.key,
        rule=rule,
        homes=tuple(files[path] for path in dict.fromkeys([*sorted(standing), *lacking])),
    )


def track_rule(settings: Settings, tracker: Tracker, rule: Rule) -> Changes:
    """The change that puts a tracker comment on a rule, unless it has one for that key."""
    if _trackers(rule, tracker.key):
        return Changes(key=tracker.key, rule=rule.text)
    file = change_file(settings.root, rule.path, lambda data: add_tracker(data, rule.line, tracker, rule.path))
    return Changes(files=(file,), key=tracker.key, rule=rule.text)


def find_rule(root: Path, rules: Sequence[Rule], location: str) -> Rule:
    """The one of a scan's rules that stands at PATH:LINE. Any of its lines will do, or its comment's."""
    name, _, line = location.rpartition(":")
    if not (name and line.isdecimal() and len(line) < 10):
        raise UserError(f"{location[:80]!r} is no place of a rule; give PATH:LINE, such as AGENTS.md:12")
    path = real_path(root, name)
    own = {rule.line: rule for rule in rules if rule.path == path != RETIRED_FILE}
    if not own:
        raise UserError(f"{name[:80]} is no instruction file that the scan reads; name one such as AGENTS.md")
    placed = rule_at(Source(read_file(root, path) or b""), int(line))
    if placed is None or placed.rule.line not in own:
        raise UserError(f"line {line} of {path} holds no rule; give the line of a bullet, a row or a paragraph")
    return own[placed.rule.line]


def checked_into(root: Path, path: str) -> str:
    """The real path of a file that a person has named for rules, if it is fit for them."""
    if not Path(os.path.realpath(root / path)).is_relative_to(os.path.realpath(root)):
        raise UserError(f"rules cannot go into {path[:80]!r}, which is outside the project; name a file below its root")
    real = real_path(root, path)
    if not (is_text_file(real) and real.isprintable()) or real == RETIRED_FILE:
        raise UserError(f"rules cannot go into {path[:80]!r}; name a Markdown or text file, such as docs/rules.md")
    return real


def folder_of(item: Entry | Rule) -> PurePosixPath:
    """Where the repository of an entry or a rule lies. The root's own may have a name, but no folder of that name."""
    is_below = item.repository and item.path.startswith(f"{item.repository}/")
    return PurePosixPath(item.repository if is_below else "")


def _as_meant(rule: Rule) -> str:
    """The same words under a heading such as "Never" are the opposite rule."""
    return as_meant(rule.text, rule.heading) if lists_the_forbidden(rule.heading) else rule.text


def _trackers(rule: Rule, key: str) -> list[Tracker]:
    return [tracker for tracker in rule.trackers if tracker.key == key]


def _lacking(placement: Placement, standing: Sequence[Rule], into: Sequence[str], work: Collection[str]) -> list[str]:
    """The files to write the rule in. A person's own choice stands, unless every agent has the rule already."""
    if not into:
        return list(placement.targets(standing, work))
    if standing and placement.reaches_all(standing, work):
        return []
    return [path for path in dict.fromkeys(into) if all(rule.path != path for rule in standing)]


def _adds_to(earlier: Sequence[Tracker], tracker: Tracker, is_broken: bool) -> bool:
    """Whether a comment says anything that a rule's earlier ones do not."""
    if not earlier or (is_broken and all(each.promoted != tracker.promoted for each in earlier)):
        return True
    return not {source for each in earlier for source in each.sources}.issuperset(tracker.sources)


def _by_day(trackers: Iterable[Tracker]) -> list[Tracker]:
    """One comment for each promotion, whichever files they came from."""
    merged: dict[object, Tracker] = {}
    for tracker in trackers:
        earlier = merged.get(tracker.promoted, tracker)
        sources = tuple(dict.fromkeys((*earlier.sources, *tracker.sources)))
        merged[tracker.promoted] = replace(tracker, sources=sources, eval_id=tracker.eval_id or earlier.eval_id)
    return list(merged.values())


def _without_other_wordings(source: Source, key: str, words: str) -> bytes:
    """The file less a key's comments on other words. A rule that was written for that key alone goes with them."""

    def is_outdated(placed: Placed) -> bool:
        rule = placed.rule
        return bool(_trackers(rule, key)) and wording(rule.text) != words and not source.is_generated(rule.line - 1)

    while placed := next(filter(is_outdated, placed_rules(source, "")), None):
        pairs = zip(placed.comments, placed.rule.trackers, strict=True)
        comments = [comment for comment, tracker in pairs if tracker.key == key]
        is_own = is_learned(placed.rule) and len(comments) == len(placed.comments)
        data = without_rule(source, placed) if is_own else without_comments(source, comments)
        if data == source.data:
            break
        source = Source(data)
    return source.data
