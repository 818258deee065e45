"""Which commands skip a check or destroy work, and so are never advised. Any doubt only costs a piece of advice."""

import re
from collections.abc import Iterable
from functools import lru_cache

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.shell import Step
from aggregator.instincts.capture.tokens import word_set

_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# A one-letter option with its value joined on, as in `-DskipTests` and `-Wno-error`.
_JOINED_OPTION = re.compile(r"(?<![\w-])-[A-Z](?=[a-z]{2})")
# Words that are often run together with the next, as in `--skiptests` and `FLUSHALL`.
_JOINED_WORD = re.compile(r"(?i)(?<![a-z])(skip|force|ignore|drop|flush|no(?=check|verify|test|lint|hook))")

# Words that skip a check or destroy work, wherever they stand in a command.
UNSAFE_PARTS = word_set(
    "sudo doas su rm rmi rmdir rimraf del unlink shred truncate kill pkill killall force skip ignore ignored exclude "
    "deselect bypass suppress insecure unsafe unauthorized trusted privileged dangerously disable hard reset restore "
    "revert rollback undo abort discard stash drop delete destroy remove erase flush nuke prune purge wipe clean "
    "cleanup down teardown fresh loss overwrite admin allow break legacy husky lefthook 777 snapshot snapshots bless "
    "dirty dry dryrun omit"
)
# In an option or a variable, these accept new results or stop short of the work. As subcommands they are harmless.
_UNSAFE_SWITCH_PARTS = word_set("update accept collect list transpile")
_UNSAFE_OPTIONS = word_set("-f -rf -fd -fdx -A --theirs --ours --amend --no-run --exit-zero --co")
# A word of a command's name, and an option that is harmless elsewhere.
UNSAFE_PAIRS = (
    *(("git", "-D"), ("commit", "-n"), ("gradle", "-x"), ("gradlew", "-x")),
    *(("make", "-n"), ("make", "-i"), ("curl", "-k")),
)
# An option with one of these says how tests are run. Any other may choose which of them run, or hide a failure.
MANNER_PARTS = word_set(
    "threads band serial serially sequential parallel parallelism workers jobs numprocesses concurrency pool fork "
    "forked isolate isolation randomly timeout memory heap mode env environment features cache daemon headless "
    "experimental require preload import loader rootdir pythonpath lib"
)
_ONE_WORKER = re.compile(r"-[a-z][01]")  # as in `-j 1` and `-n0`
# Without one of those, an option with one of these chooses the tests of the moment.
SELECTING_PARTS = word_set("test tests testsuite suite spec filter pattern name tag only changed related shard retries")
# An option with one of these says how much a check lets through.
_LIMIT_PARTS = word_set("warnings under threshold")
# `no` before one of these, or one of these set to nothing, turns a check off.
_CHECK_PARTS = word_set(
    "verify check checks hook hooks lint test tests typecheck strict ssl tls gpg gpgsign sign audit sandbox locked "
    "frozen immutable deny warnings error errors werror validate validation cov coverage ci"
)
_OFF_PARTS = word_set("no not off false 0 null without continue")


def is_unsafe(words: Iterable[str]) -> bool:
    """Whether any of the words skips a check or destroys work."""
    for word in words:
        parts = _parts(word)
        if word in _UNSAFE_OPTIONS or parts & UNSAFE_PARTS or (parts & _CHECK_PARTS and parts & _OFF_PARTS):
            return True
        name, equals, _ = word.partition("=")
        if (equals or name.startswith("-")) and _parts(name) & _UNSAFE_SWITCH_PARTS:
            return True
    return False


def is_unsafe_step(step: Step) -> bool:
    """The same for a whole step."""
    words = [word for word in step.words if "/" not in word or word.startswith("-")]
    return step.program == "mv" or is_unsafe_here(step) or is_unsafe([*step.variables, step.words[0], *words])


def is_unsafe_here(step: Step) -> bool:
    """Whether the step has a word that is harmless with other programs, but not with this one."""
    name = list(map(naming.program_name, step.name))
    if step.program == "git" and "checkout" in name and "-b" not in step.options:
        return True  # anything but a new branch may throw changes away
    if step.role == naming.TEST and "-u" in step.options:
        return True  # test runners take this for accepting new results
    if step.words[-1] in ("-h", "--help"):
        return step.works  # it only prints its usage
    return any(word in name and option in step.words for word, option in UNSAFE_PAIRS)


def runs_the_same_tests(option: list[str]) -> bool:
    """Whether an option and its value only change the manner in which tests run, such as on how many threads."""
    return bool(_name_parts(option) & MANNER_PARTS or _ONE_WORKER.fullmatch("".join(option)))


def selects_tests(option: list[str]) -> bool:
    """Whether an option and its value are like `--filter Unit`."""
    return bool(_name_parts(option) & SELECTING_PARTS) and not runs_the_same_tests(option)


def _name_parts(option: list[str]) -> set[str]:
    return _parts(option[0].partition("=")[0])


def names_a_check(option: str) -> bool:
    """Whether leaving the option out would skip a check."""
    return bool(_parts(option) & _CHECK_PARTS)


def turns_a_check_off(option: list[str]) -> bool:
    """Whether an option and its value are like `--strict false`."""
    return option[1:] in (["false"], ["off"]) and names_a_check(option[0])


def sets_a_limit(option: str) -> bool:
    """Whether another value for the option may let through what a check refused."""
    return bool(_parts(option) & _LIMIT_PARTS)


@lru_cache(maxsize=4096)
def _parts(word: str) -> set[str]:
    """The words that an option or a name is made of, in lower case, however they are joined."""
    apart = _JOINED_WORD.sub(r"\1 ", _JOINED_OPTION.sub(" ", word))
    return {part.lower() for part in _PARTS.findall(f"{word} {apart}")}
