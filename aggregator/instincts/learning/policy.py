"""What may be advised without a person's approval. No other module decides that.

This is an allow-list: a fix is harmless only if it is of one of the kinds in `allows`. The lists of alarming words come
on top of it, and only ever take away. Any doubt costs no more than a fix that waits for `pos-instincts approve`.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.shell import Step, steps
from aggregator.instincts.capture.tokens import word_set
from aggregator.instincts.model import Cause, Command, Fix, Kind, Quote, Rerun, RunFirst, Use
from aggregator.masking import MASK

_PLACE = r"(?:--(?:project|directory|package|filter|workspace|prefix|cwd|dir)|-[CFw])[ =]\S+ "
_EXTRAS = r"(?:--(?:extra|group|python)|-[nE])[ =]\S+ |--(?:all-(?:extras|groups|packages)|dev|frozen|locked) "
# These three match a command's words, each of which is followed by a space.
_LAUNCHER = re.compile(
    "(?:(?:uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|mamba|micromamba|devbox|mise|composer|nx) run|deno task"
    "|(?:bundle|composer|mise|asdf|rbenv|pyenv|stack|cabal|opam) exec|(?:mise|bun) x|npx|bunx|npm|pnpm|yarn|bun"
    r"|corepack|fvm|xcrun|xvfb-run(?: -a)?|go tool|dotnet tool run|nix develop (?:-c|--command)|direnv exec \."
    r"|uv(?= pip )|g?timeout \d+[smh]?|(?:python|py) -m|php(?= artisan )"
    r"|(?:python|node|tsx|ts-node|ruby|php|bash|sh)(?= [^-\s]\S*\.(?:py|[cm]?[jt]s|rb|php|sh) )"
    rf") (?:{_PLACE}|{_EXTRAS}|-s |--silent |--no-sync |-- |run |run-script |exec )*"
)
_INSTALLING = re.compile(
    r"(?:(?:npm|pnpm|yarn|bun) (?:install|i|ci)|yarn|(?:uv|pdm|pipenv|rye) sync|go mod (?:download|tidy|vendor)"
    r"|(?:poetry|pdm|pipenv|pixi|bundle|composer|pod|mise|asdf|(?:(?:npx|bunx|pnpm|uv run) )?playwright) install"
    r"|cargo fetch|dotnet (?:tool )?restore|mix deps\.get|(?:flutter|dart) pub get|swift package resolve"
    r"|(?:terraform|tofu) init"
    r"|git submodule update --init(?: --recursive)?|(?:make|just|task) (?:deps|install-deps|venv)"
    r"|(?:uv |python -m )?pip install(?: -q)?(?: -r [\w./-]+| (?:-e )?\.(?:\[[\w,-]+\])?)+"
    rf") (?:{_EXTRAS}|--(?:frozen-lockfile|immutable|prefer-offline|offline|silent|quiet|with [\w,-]+) |-q |chromium )*"
)
_PREPARING = re.compile(
    r"(?:(?:source|\.) \S*(?:/activate|/nvm\.sh|/\.cargo/env)|(?:conda|mamba|micromamba) activate \S+"
    r"|(?:nvm|fnm) use(?: \S+)?|(?:uv|python -m) venv(?: \.?venv)?|git add(?: (?:-A|-u|--all|[^-\s]\S*))+"
    r"|git fetch(?: origin(?: [\w/.-]+)?)?|git (?:checkout -b|switch -c) [^-\s]\S*|mkdir(?: -p)?(?: [^-\s]\S*)+"
    r"|chmod u?\+x [^-/\s]\S*) "
)
_OWN_COPY = re.compile(r"(?!/tmp/)(?:\S*/)?(?:\.?bin|Scripts)/([^/]+)|(?:\./)?(gradle|mvn)w|((?:python|pip)[\d.]*)")

_READERS = word_set("ag cat cut date diff du fd file find grep head jq ls ps readlink rg sort stat tail tree wc which")
_READING = word_set("view log logs show diff list ls status checks describe search blame ps")
_CLIENTS_THAT_READ = word_set("git gh glab go cargo pip docker kubectl helm")
# Tasks and tools that pass judgement on the code, and those that only make something of it.
_JUDGING = word_set("test tests spec e2e lint vet check checks verify ci typecheck types clippy nextest")
_JUDGES = word_set(
    "pytest unittest jest vitest mocha rspec phpunit gotestsum ctest tox nox mypy pyright basedpyright pyrefly ty tsc "
    "tsgo ruff flake8 pylint eslint biome oxlint stylelint markdownlint shellcheck rubocop phpstan staticcheck"
)
_MAKING = word_set("build compile assemble package gen generate codegen proto protos openapi docs doc fmt format")
_MAKERS = word_set(
    "gofmt goimports gofumpt black isort prettier rustfmt dprint oxfmt gcc clang javac rustc protoc sqlc"
)
_BY_NAME: dict[tuple[str, ...], str] = {
    ("kubectl", "get"): "read",
    ("terraform", "validate"): "judge",
    ("pre-commit", "run"): "judge",
    ("prek", "run"): "judge",
}
_DEVICES = word_set("disk drive device card volume partition")
_RUNNING_EVERY_WORD = word_set("make just task gradle mvn rake sbt turbo lein")
# The word after one of these is a name, and no task.
_NO_TASKS = naming.UTILITIES | word_set(
    "git gh ssh scp rsync cp mv psql mysql createdb kubectl helm terraform env xargs"
)
# A task that differs from a missing one only by these is taken for the one that was meant.
_NEUTRAL = word_set("all dev local app web api db run start serve server")

# An option or variable of a judge must have one of these words. They say how it runs, or where something is.
_MANNER = word_set(
    "band serial serially sequential workers jobs numprocesses concurrency pool fork forked forks isolate timeout "
    "memory heap space mode env environment features headless experimental require preload import loader url uri host "
    "port dsn tz timezone lang locale lc encoding utf8 offline cfg fix write settings toolchain display verbose tb "
    "race all"
)
_SOMEWHERE = re.compile(r"(?:path|dir|directory|home|root|cache)$")
# These choose what is judged, so they are harmless only where the check had not got as far as a verdict.
_CHOOSING = word_set("config configuration project profile target tags manifest file bin")
# A build or a generator may be given any value, but of bare switches only those that are known.
_SWITCHES = word_set("release debug build clean recursive sourcemap minify json local")
_SHORT_OPTION = re.compile(r"-[jnp] ?(?:\d+|auto)|-(?:v+|q+|s|B|x|xvs)|-[CIL] ?[\w./~$]\S*|-Xm[xs]\w+")
_CONFIG_FILE = re.compile(r"-[cfp] \S*(?:file|\.(?:json|toml|ya?ml|ini|cfg|[cm]?[jt]s|xml|mk))")
_STRICTER = ("--check", "--strict", "--locked", "--frozen", "--workspace", "--all-targets")
# These say how it runs too, and are all that may be switched off.
_COMFORTS = word_set(
    "cache daemon color colour pager progress watch parallel parallelism cgo incremental emit telemetry buildvcs "
    "threads"
)
_OFF = ("", "0", "false", "off", "no", "none", "never", "*")
_SURROUNDINGS = word_set("env environment stage context profile namespace account cluster db database")
_LOCAL_SURROUNDINGS = word_set("dev development test testing local ci debug jsdom node")
_LOCAL_ADDRESS = re.compile(r"sqlite.*|(?:[\w+]+://(?:[^@/]*@)?)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?:[:/].*)?")
_OUTPUTS = word_set("out output dest destination target prefix")
_ADDRESSES = word_set("url uri host hostname dsn server endpoint registry proxy index mirror remote")

_PRODUCTION = word_set("prod production prd live staging mainnet")
# A command with one of these destroys something, or gets round something.
_ALARMING = word_set(
    "sudo doas su rm rmi rmdir rimraf del unlink shred truncate kill pkill killall hard reset revert rollback undo "
    "down downgrade discard stash erase nuke prune purge wipe teardown fresh refresh redo overwrite clobber admin "
    "allow break legacy dirty omit yes approve confirm accept bless snapshot snapshots mirror theirs ours amend husky "
    "lefthook"
)
_ALARMING_STEMS = re.compile(
    "force|skip|ignore|exclude|deselect|bypass|suppress|insecure|unsafe|unauthori|trust|privileged|danger|disable"
    "|drop|delete|destroy|remove|flush|no-?verify"
)
# Advice may not bring one of these in: it acts on the world outside, or replaces what cannot be made again.
_OUTWARD = word_set("push publish deploy upload ship apply install exec update upgrade key keys secret secrets and")
# Nor one of these, which run less or judge more mildly.
_LESSENING = word_set(
    "only filter pattern grep scope since changed affected related shard subset last failed package fast quick smoke "
    "short lax loose lenient relaxed soft mock fake collect list transpile continue keep baseline retry retries "
    "reruns"
)
# An option or variable with one of these in its name may be neither added nor dropped.
_SAFEGUARD = re.compile(
    "verif|check|hook|lint|strict|ssl|tls|cert|gpg|sign|audit|sandbox|jail|bwrap|safe|guard|lock|frozen|immutable|deny"
    "|warn|err|fail|valid|cov|threshold|dry|preview|plan|whatif|simulate|noop|interactive|sumdb|private|assert|^ci$"
    "|^(?:build|run)?test(?:s|ing)?(?:paths?|dir|files?)?$"
)
_NO_CAUSE = Cause("error", "")


class _Setting(NamedTuple):
    """An option or a variable. The value of an option that was given none is None."""

    name: str
    value: str | None

    def __str__(self) -> str:
        return f"{self.name} {self.value or ''}".strip()


class _Reading(NamedTuple):
    """A command: the steps that set up its shell, where it runs, and its words without any known launcher."""

    setup: list[str]
    place: tuple[str, ...]
    words: list[str]
    settings: set[_Setting]
    # The program, and the words that are neither options nor their values.
    named: list[str]
    # The known launchers and their options.
    launchers: list[str]


def allows(fix: Fix, cause: Cause) -> bool:
    """Whether the fix is known to be harmless."""
    match fix:
        case RunFirst():
            return all(map(sets_up, fix.steps))
        case Rerun() | Quote():
            return is_tame(fix.passed)
        case Use() if not (is_tame(fix.command) and all(map(sets_up, fix.first))):
            return False
    failed, passed = _read(fix.failed), _read(fix.passed)
    is_looser = any(map(is_safeguard, set(failed.launchers).difference(passed.launchers)))
    if is_looser or not passed.named or not _has_only_known_set_up(failed, passed):
        return False
    if cause.family == "denied":
        # Any other way round a denial is not ours to teach.
        return _is_relaunched(failed, passed, cause) and (passed.named == ["python"] or bool(_job(passed)))
    if _is_relaunched(failed, passed, cause) or _is_another_install(fix.failed, fix.passed):
        return True
    if not is_tame(fix.passed):
        return False
    return _is_the_task_meant(failed, passed, cause) or _is_adjusted(failed, passed, cause)


def recommends(command: Command) -> bool:
    """Whether a command may be given as the way to run a check, or as a step before another."""
    reading = _read(command)
    bare = reading._replace(setup=[], settings=set())
    if not reading.named or not is_tame(command) or not _has_only_known_set_up(bare, reading):
        return False
    return _is_adjusted(bare, reading, _NO_CAUSE)


def sets_up(command: Command) -> bool:
    """Whether it is a known set-up step, or only formats, generates, builds or checks."""
    line = "".join(map(_spelled, steps(command.line)))
    if _INSTALLING.fullmatch(line) or _PREPARING.fullmatch(line):
        return is_tame(command)
    # To prepare only a part of the project is no harm.
    return is_tame(command) and recommends(Command(re.sub(_PLACE, "", f"{command.line} ")))


def changes_nothing(command: Command) -> bool:
    reading = _read(command)
    return reading.named[:1] in (["sleep"], ["echo"], ["pwd"]) or (bool(reading.named) and _job(reading) == "read")


def is_safeguard(option: str) -> bool:
    return bool(_SAFEGUARD.search(re.sub(r"^-[DP](?=\w\w)|\W|_", "", option).lower()))


def is_tame(command: Command) -> bool:
    """Whether no word of a command is alarming. The name of a file or folder counts only if it speaks of production."""
    line = command.line
    if _parts(f"{command.folder} {line}") & _PRODUCTION:
        return False
    if re.search(r"\$\((?!pwd\)|git rev-parse --show-toplevel\))|`", line):
        return False
    for step in steps(line):
        given = [word for word in step.words[1:] if "=" in word or not re.fullmatch(r"[^-].*(?:/.*|\.\w{1,4})", word)]
        if any(map(_is_alarming, [*step.variables, step.words[0], *given])):
            return False
        if step.program == "git" and any(re.fullmatch(r"-[a-z]*[fD][a-z]*|\+.*", word) for word in step.words):
            return False
    return True


def _is_alarming(word: str) -> bool:
    return bool(_parts(word) & _ALARMING or _ALARMING_STEMS.search(word.lower()))


def _has_only_known_set_up(failed: _Reading, passed: _Reading) -> bool:
    return all(map(_PREPARING.fullmatch, set(failed.setup).symmetric_difference(passed.setup)))


def _is_relaunched(failed: _Reading, passed: _Reading, cause: Cause) -> bool:
    """The same command through a known launcher, or without a wrapper that would not start it."""
    if passed.place != failed.place or not passed.settings <= failed.settings:
        return False
    if cause.kind != Kind.START and cause.family != "denied":
        is_launched = bool(passed.launchers) or not failed.launchers
        return is_launched and (passed.words, passed.settings) == (failed.words, failed.settings)
    # Nothing ran, so the fix is told without the arguments of the day.
    if any(is_safeguard(setting.name) for setting in failed.settings - passed.settings):
        return False
    if passed.named in (failed.named[: len(passed.named)], failed.launchers[:1]):
        # Otherwise an option was changed, and not the launcher.
        return cause.family in ("missing", "denied")
    wrapper = failed.named[0]
    rejects = cause.token in (wrapper, passed.named[0]) or cause.token not in passed.words
    inner = _read(Command(" ".join(failed.words[1:]))).named
    is_unwrapped = inner[: len(passed.named)] == passed.named
    return is_unwrapped and rejects and not is_safeguard(wrapper) and cause.family != "denied"


def _is_another_install(failed: Command, passed: Command) -> bool:
    """The declared dependencies are installed in another folder or by another manager, and as strictly."""
    before, after = ("".join(map(_spelled, steps(command.line))) for command in (failed, passed))
    is_looser = any(is_safeguard(word) and word not in after.split() for word in before.split())
    return bool(_INSTALLING.fullmatch(before) and _INSTALLING.fullmatch(after)) and not is_looser


def _is_the_task_meant(failed: _Reading, passed: _Reading, cause: Cause) -> bool:
    """An existing task in place of a missing one; or one reader in place of another that is missing."""
    if cause.family == "missing":
        return _job(failed) == _job(passed) == "read"
    new = [word for word in passed.named if word not in failed.named]
    if cause.family != "value" or cause.token not in failed.named or len(new) != 1:
        return False
    if passed.settings - failed.settings or any(is_safeguard(each.name) for each in failed.settings - passed.settings):
        return False
    if _job(passed):
        return not _parts(new[0]) & (_OUTWARD | _LESSENING)
    is_a_task = cause.token == failed.named[0] or (failed.named[0] in _RUNNING_EVERY_WORD and len(failed.named) == 2)
    return is_a_task and _parts(new[0]) - _NEUTRAL == _parts(cause.token) - _NEUTRAL


def _is_adjusted(failed: _Reading, passed: _Reading, cause: Cause) -> bool:
    """Another folder, option, argument or variable of a command that only reads, builds, generates, lints or tests."""
    job = _job(passed)
    is_verdict = cause.kind in (Kind.LINT, Kind.COMPILE, Kind.HOOK) or (cause.kind, job) == (Kind.RUNTIME, "judge")
    if not job or failed.named[:1] != passed.named[:1] or _job(failed) not in (job, ""):
        return False
    if is_verdict and passed.place != failed.place:
        return False
    gained = [word for word in passed.named if word not in failed.words]
    lost = [word for word in failed.named if word not in passed.words]
    # A path, or fewer of them, may be a part of what was to be built or checked.
    is_wider = all(re.fullmatch(r"\./?(?:\.\.\.)?|\S+\.(?:sln|\w\wproj)", word) for word in gained) and not lost
    is_input = job == "make" and not is_verdict and _is_another_input(gained, lost)
    if not (job == "read" or is_wider or is_input or (cause.kind == Kind.START and not gained)):
        return False
    before, after = _beside(failed, passed), _beside(passed, failed)
    dropped = [setting for setting in before if setting.name not in {each.name for each in after}]
    if not all(_may_drop(setting, job, cause) for setting in dropped):
        return False
    if job == "read" and passed.named[0] in (*_READERS, "git"):
        job = "utility"
    return all(_may_add(setting, job, cause, is_verdict) for setting in after - before)


def _beside(reading: _Reading, other: _Reading) -> set[_Setting]:
    """One command's settings in the light of another's: what follows an option may be an argument that both have."""
    arguments = {each for each in reading.settings if each.name.startswith("-") and each.value in other.named}
    return (reading.settings - arguments) | {_Setting(each.name, None) for each in arguments}


def _is_another_input(gained: list[str], lost: list[str]) -> bool:
    """Whether a generator or a build is given a file that it lacked, or one file for another."""
    is_file = [bool(re.fullmatch(r"[\w./-]+\.\w+", word)) for word in (*gained, *lost)]
    return all(is_file) and len(gained) >= len(lost)


def _may_add(setting: _Setting, job: str, cause: Cause, is_verdict: bool) -> bool:
    name, value = setting
    words = _parts(re.sub(r"^-[DP](?=\w\w)|package(?=-path)", "", name))
    if value and value.startswith("-") and not name.startswith("-"):
        # A variable that holds options, such as NODE_OPTIONS, is as harmless as they are.
        options = _settings(value.split())
        return not is_safeguard(name) and all(_may_add(each, job, cause, is_verdict) for each in options)
    if _is_stricter(setting) or _SHORT_OPTION.fullmatch(str(setting)):
        return True
    if _CONFIG_FILE.fullmatch(str(setting)):
        return not is_verdict and not _parts(value or "") & _LESSENING
    if job == "utility" and name.startswith("-"):
        return not re.fullmatch(r"--?(?:x|X|c|o|ok|exec.*|fprint.*|output|pre|set)", name) and not is_safeguard(name)
    is_off = "no" in words or (value is not None and value.lower() in _OFF)
    is_opaque = bool(re.fullmatch(r"-\w{1,3}|-P\w+", name))
    is_named = cause.signature == f"variable:{name}"
    if is_opaque or (is_off and not words & _COMFORTS) or not _stays_here(words, value or "", is_named):
        return False
    if is_named and not is_safeguard(name):
        return True
    if is_safeguard(name) or (job != "read" and (words | _parts(value or "")) & (_OUTWARD | _LESSENING)):
        return False
    says_how = bool(words & (_MANNER | _COMFORTS) or any(map(_SOMEWHERE.search, words)))
    is_a_switch = value is None or value.lower() in ("1", "true", "yes", "on")
    if job == "judge" and is_a_switch and words & _CHOOSING:
        return False  # with no value it chooses nothing, and may rewrite what the check goes by
    is_free = job == "read" or (job == "make" and (not is_a_switch or bool(words & _SWITCHES)))
    return says_how or (not is_verdict and (is_free or bool(words & _CHOOSING)))


def _is_stricter(setting: _Setting) -> bool:
    is_on = setting.value is None or setting.value.lower() not in _OFF
    return str(setting) == "-D warnings" or (setting.name in _STRICTER and is_on)


def _stays_here(words: set[str], value: str, is_named: bool) -> bool:
    """Whether a value that may choose a server, an environment or a place is known to choose a local one."""
    if MASK in value:
        return is_named
    if "://" in value or words & _ADDRESSES:
        return bool(_LOCAL_ADDRESS.fullmatch(value))
    if re.match(r"/(?!tmp/)|~|\$HOME", value):
        # Tools and libraries are found outside the project, but nothing is to be written there.
        return any(word.endswith(("home", "path", "root")) for word in words) and words.isdisjoint(_OUTPUTS)
    return (
        not words & _SURROUNDINGS
        or value.isdigit()
        or bool(_parts(value) & _LOCAL_SURROUNDINGS)
        or value.startswith(".venv")
    )


def _may_drop(setting: _Setting, job: str, cause: Cause) -> bool:
    if is_safeguard(setting.name) or _is_stricter(setting):
        return False
    is_comfort = bool(_parts(setting.name) & _COMFORTS or _SHORT_OPTION.fullmatch(str(setting)))
    return job == "read" or is_comfort or (cause.kind == Kind.START and cause.token in setting)


def _job(reading: _Reading) -> str:
    """`read`, `make` or `judge`, if the program and its task's name tell that it does no more. Otherwise empty."""
    program, *rest = reading.named or [""]
    if program.startswith(".") or program == "npm":
        return ""  # a script from outside the project, or `npm ci`
    if program in _READERS or (program, *rest[:1]) in _BY_NAME:
        return _BY_NAME.get((program, *rest[:1]), "read")
    if program in _CLIENTS_THAT_READ and rest[:1] and rest[program in ("gh", "glab") and len(rest) > 1] in _READING:
        return "read"
    if program in _RUNNING_EVERY_WORD:
        words = re.sub(r" -[Cf] \S+", "", " ".join(reading.words)).split()
        tasks = [word for word in words[1:] if re.fullmatch(r"[A-Za-z:][\w:-]*", word)]
        jobs = {_job_of_task(task) for task in tasks if task not in ("clean", "run")}
        return "" if "" in jobs or not jobs else min(jobs)
    if _parts(" ".join(word for word in reading.named if "/" not in word)) & _OUTWARD:
        return ""
    if job := _job_of_task(program):
        return job
    # What is followed by a tool is a launcher that is not known.
    task = "".join(rest[:1])
    return "" if program in _NO_TASKS or task in _JUDGES | _MAKERS else _job_of_task(task)


def _job_of_task(name: str) -> str:
    """Its first or its last word tells, as in `test:unit` and `check-types`."""
    words = [word.lower() for word in re.findall(r"e2e|[A-Z]?[a-z]+\d*", re.split(r"[/.]", name)[-1])]
    ends = {*words[:1], *words[-1:]}
    if (
        _OUTWARD.intersection(words)
        or ("format" in words and not _DEVICES.isdisjoint(words))
        or _LESSENING.intersection(words) - {"package"}
        or "release" in words[:1]
    ):
        return ""
    return "judge" if ends & (_JUDGING | _JUDGES) else "make" if ends & (_MAKING | _MAKERS) else ""


@lru_cache(maxsize=1024)
def _read(command: Command) -> _Reading:
    every = steps(command.line)
    if not every:
        return _Reading([], (), [], set(), [], [])
    *before, last = every
    exported = [word for step in before if step.words[0] == "export" for word in step.words[1:]]
    setup = [_spelled(step) for step in before if step.words[0] != "export"]
    text, launchers = " ".join(_local_words(last)) + " ", ""
    # `npm ci` is no task that checks.
    while not _INSTALLING.fullmatch(text) and (launcher := _LAUNCHER.match(text)) and text[launcher.end() :]:
        text, launchers = text[launcher.end() :], launchers + launcher[0]
    words = _local_words(last)[len(launchers.split()) :]
    # A script is the module of its name.
    words[0] = re.sub(r"^\./|\.(?:py|[cm]?[jt]s|rb|php|sh)$", "", words[0]).replace("/", ".")
    variables = [word.replace('"', "").replace("'", "") for word in last.variables]
    settings = _settings([*exported, *variables]) | _settings(words[1:])
    values = {setting.value for setting in settings if setting.name.startswith("-")}
    named = [words[0], *(word for word in words[1:] if word[:1] != "-" and "=" not in word and word not in values)]
    return _Reading(
        setup, (command.folder or "", *re.findall(_PLACE, launchers)), words, settings, named, launchers.split()
    )


def _local_words(step: Step) -> list[str]:
    """The words, with a program that is the project's or the user's own copy of a tool under the tool's name."""
    local = _OWN_COPY.fullmatch(step.words[0])
    program = naming.program_name("".join(local.groups(""))) if local else step.words[0]
    return [*program.replace("docker-compose", "docker compose").split(" "), *step.words[1:]]


def _spelled(step: Step) -> str:
    return " ".join([*step.variables, *_local_words(step), ""])


def _settings(words: list[str]) -> set[_Setting]:
    found = set()
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        name, equals, value = word.partition("=")
        if equals:
            found.add(_Setting(name, value))
        elif word.startswith("-") and word != "--":
            takes_none = following.startswith("-") or "=" in following or re.fullmatch(r"-v+|-q+|--no-.*", word)
            found.add(_Setting(word, None if takes_none else following))
    return found


@lru_cache(maxsize=4096)
def _parts(word: str) -> set[str]:
    """The words that a name is made of, in lower case, however they are joined."""
    return {part.lower() for part in re.findall(r"utf8|[A-Z]?[a-z]+|[A-Z]+(?![a-z])", word)}
