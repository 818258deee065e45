"""What a file's name, folder and title say about it."""

import re
from itertools import islice

from aggregator.lessons.dates import find_date
from aggregator.lessons.fields import text_of
from aggregator.lessons.log import Log, Reason
from aggregator.lessons.stretches import stretches
from aggregator.lessons.topics import names_lessons
from aggregator.lessons.vocabulary import words
from aggregator.markdown import LIST_MARKER
from aggregator.markdown.front_matter import front_matter

# Whole names of files that are about a log, or made from one, or meant for something else.
_OTHER_NAME = re.compile(
    r"(?:\d+ )?(?:readme(?: \w{2,4}){0,2}|index|toc|contents|change ?log|changes|history|release notes|templates?"
    r"|examples?|guide|guidelines|how ?to.{0,20}|usage|about|format|schema|contributing|licen[cs]e|todo|plan|roadmap"
    r"|agents|claude|gemini|skill|instructions|summary|overview|digest|roll ?up|quick reference"
    r"|(?:\w+ )?critical patterns|common (?:solutions|patterns)|required reading)"
)
# The same, by how a short name or a title ends.
_OTHER_ENDING = re.compile(r"(?:\w+ ){0,3}(?:templates?|guide|index|change ?log|readme|roll ?up|digest)")
_GUIDE_TITLE = re.compile(r"how to (?:log|use th\w+|record|capture|add (?:an? )?(?:lesson|learning|entry))\b.*")
_LOG_NAME = re.compile(r"\b(?:lessons|learnings|mistakes|napkin|journal|gotchas|corrections|errors|notes)\b")
_AROUND_A_LOG_NAME = re.compile(r"\b(?:\d+|archived?|old|learned|learnt|log)\b")
_MEMORY_FOLDERS = frozenset({"memory", "agent-memory"})
# What a memory about the project says of itself where it is a lesson all the same.
_TROUBLE = re.compile(
    r"\b(?:gotchas?|traps?|pitfalls?|bugs?|defects?|fail\w*|breaks?|broke\w*|crash\w*|leaks?|drift\w*|recur\w*|mistakes?"
    r"|wrong|stale|race|must|never|always|lessons?|workaround|silently|anti pattern|false positive)\b"
)
_FAILURE = re.compile(r"\b(?:failed|broke|crashed|bit us|wrong(?:ly)?|silently|forgot|wasted)\b", re.IGNORECASE)
_PROMPT_NAME = re.compile(r"(?:\w+ ){0,3}(?:prompt|persona|instructions)|prompt \w+")
_ADDRESSES_AN_AGENT = re.compile(
    r"\W*(?:[Yy]ou(?: are|['’]re) (?:\W{0,3}[A-Z]|(?:\w+, )?(?:an?|the) )|As \W?[A-Z]\w+\W?, your? "
    r"|Your (?:mission|role|job|task|goal)(?: is\b|:)|Act as an? |你是一"
    r"|Persona\W*:|(?i:(?:system|agent) prompt|(?:your )?(?:mission|persona|role))\W*$)"
)
_PROGRESS = re.compile(r"(?:\w+ ){0,4}progress(?: log| report| notes)?(?: \d+)*")
_RETROSPECTIVE = re.compile(r"\b(?:retros?|retrospectives?|(?:work|dev|session) ?log)\b")
_OPENING_LINES = 12


def why_no_log(log: Log) -> Reason | None:
    """What the file is, if it is a README, index, changelog, template, prompt or roll-up, or a memory of no lesson."""
    name = words(log.stem)
    if "templates" in log.folders[-1:] or _OTHER_NAME.fullmatch(name):
        return _kind_of_guide(" ".join([*log.folders[-1:], name]))
    values = front_matter_values(log)
    match values.get("type"):
        case "feedback":
            return None
        case "project" if _TROUBLE.search(words(f"{name} {values.get('description', '')[:1000]}")) or _went_wrong(log):
            return None
        case "user" | "project" | "reference":
            return Reason.MEMORY
    if _is_a_prompt(log, name, values):
        return Reason.PROMPT
    if is_memory(log) or log.kind or find_date(" ".join([log.stem, *values.values()])[:2000]):
        return None
    title = words(title_of(log))
    return _kind_of_guide(f"{name} {title}") if _is_named_as_a_guide(name, title) and name != "memory" else None


def _went_wrong(log: Log) -> bool:
    """Whether a memory's Why tells of a failure."""
    found = stretches(log, log.document.body_start, len(log.lines))
    return any(_FAILURE.search(text_of(each.passage[:4])) for each in found if each.role == "cause")


def _kind_of_guide(name: str) -> Reason:
    if "template" in name or "example" in name:
        return Reason.TEMPLATE
    return Reason.INDEX if "index" in name else Reason.GUIDE


def _is_a_prompt(log: Log, name: str, values: dict[str, str]) -> bool:
    if has_log_name(log) and ".jules" not in log.folders:
        return False
    if "prompts" in log.folders[-1:] or log.stem.endswith(".agent"):
        return True
    if "name" in values and not values.keys().isdisjoint(("tools", "allowed tools", "model")):
        return True
    first_lines = islice(filter(str.strip, log.lines), _OPENING_LINES)
    if any(map(_ADDRESSES_AN_AGENT.match, (line for line in first_lines if not LIST_MARKER.match(line)))):
        return True
    return not values and "solutions" not in log.folders and not find_date(name) and bool(_PROMPT_NAME.fullmatch(name))


def is_memory(log: Log) -> bool:
    """Whether the file has the front matter of one memory: a name and a description."""
    return front_matter_values(log).keys() >= {"name", "description"}


def is_in_memory(log: Log) -> bool:
    return log.stem == "memory" or not _MEMORY_FOLDERS.isdisjoint(log.folders)


def is_notebook(log: Log) -> bool:
    """Whether the file is a napkin or an agent's memory, which keep all kinds of notes beside lessons."""
    if "napkin" in f"{log.stem} {title_of(log)}".lower():
        return True
    return (
        is_in_memory(log) and not has_log_name(log) and not names_lessons(log.stem) and not names_lessons(title_of(log))
    )


def is_progress_log(log: Log) -> bool:
    """Whether the file is one in which a loop reports what it did."""
    return not has_log_name(log) and any(_PROGRESS.fullmatch(words(name)) for name in (log.stem, title_of(log)))


def is_retrospective(log: Log) -> bool:
    return _RETROSPECTIVE.search(words(f"{log.stem} {title_of(log)}")) is not None


def _is_named_as_a_guide(name: str, title: str) -> bool:
    if _OTHER_ENDING.fullmatch(name):
        return True
    if _LOG_NAME.fullmatch(name):
        return title.endswith("index")
    return bool(_OTHER_ENDING.fullmatch(title) or _GUIDE_TITLE.fullmatch(title))


def has_log_name(log: Log) -> bool:
    """Whether the file's name or folder is one that a collection of lessons has."""
    name = " ".join(_AROUND_A_LOG_NAME.sub("", words(log.stem)).split())
    return ".jules" in log.folders or bool(log.kind) or _LOG_NAME.fullmatch(name) is not None


def has_log_title(log: Log) -> bool:
    """Whether the title is one that a collection of lessons has."""
    return _LOG_NAME.search(words(title_of(log))) is not None


def title_of(log: Log) -> str:
    """The text of the first heading, if that is at level 1."""
    first = log.headings[:1]
    return first[0].text if first and first[0].level == 1 else ""


def front_matter_values(log: Log) -> dict[str, str]:
    """The front matter by name, with a list's items on lines of their own."""
    return {words(value.name): "\n".join(value.items) for value in reversed(front_matter(log.document))}
