"""Reads a command's output for what went wrong, and keeps none of it but short tokens.

A signature is `family:token`, and after a space perhaps a narrower token: `golangci:gosec G304`. Output that nothing
here knows still gets one, from the shape of its first error line.
"""

import re

from aggregator.instincts.capture import complaints
from aggregator.instincts.capture.checkers import rules
from aggregator.instincts.capture.shell import Step
from aggregator.instincts.capture.tokens import is_signature
from aggregator.masking import has_any

TESTS_FAILED = "test:failed"
NETWORK_ERROR = "system:network-error"
_NO_MODULE = "python:ModuleNotFoundError"

_EDGE_CHARS, _LINE_CHARS, _MOST, _MESSAGE_LINES = 30_000, 600, 24, 3
_COLOUR = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\))"
# A shell names the start-up file that it was reading when it complains of one.
_START_UP_FILES = (
    *("shell-snapshots/", "shell_snapshots/", "/etc/profile", "bashrc", "/.bash_", "/.profile"),
    *("zshrc", "zshenv", "zprofile", "/.oh-my-zsh/", "/.zlogin"),
)
_AGENTS_SHELLS = ("bash", "-bash", "zsh", "(eval)")
_EXCEPTION = (
    r"(?m)(?:^(?:E)? *|^(?:FAILED|ERROR) \S+ - )(?:\w+\.){0,5}(?!Assert)([A-Z]\w{1,32}(?:Error|Exception))(?::| \[|$)"
)
_PYTHON_CUES = ("Traceback", ".py", "\nE   ", "ModuleNotFound", "ImportError", "NameError", "AttributeError")
_NODE_CUES = (".js", ".ts", ".mjs", ".cjs", "node:", "Node.js")
# Names for failures that would otherwise have only a fingerprint. A phrase after a line break must start a line.
_PHRASES = {
    "format:unformatted": (
        *("ould reformat", "would be reformatted", "Code style issues found", "\nDiff in "),
        *("Formatter would have printed", "Imports are incorrectly sorted"),
    ),
    "gomod:out-of-date": ("updates to go.mod needed", "missing go.sum entry"),
    "gomod:outside-module": ("go.mod file not found", "does not contain main module", "cannot find main module"),
    "gomod:build-tags": ("build constraints exclude all Go files",),
    "gorun:nil-dereference": ("panic: runtime error: invalid memory address",),
    "gorun:out-of-range": ("panic: runtime error: index out of range", "panic: runtime error: slice bounds"),
    "gorun:data-race": ("WARNING: DATA RACE",),
    "node:module-not-found": (
        "rror: Cannot find module",
        "rror: Cannot find package",
        "ERR_MODULE_NOT_FOUND",
        "Failed to resolve import",
    ),
    "node:ERESOLVE": ("ERESOLVE",),
    "node:outdated-lockfile": ("ERR_PNPM_OUTDATED_LOCKFILE", "lockfile had changes, but lockfile is frozen"),
    "python:externally-managed-environment": ("error: externally-managed-environment",),
    "system:bad-interpreter": (": bad interpreter: ",),
    "system:permission-denied": (": Permission denied\n", ": permission denied: "),
    "system:address-in-use": ("EADDRINUSE", "ddress already in use"),
    "system:connection-refused": ("ECONNREFUSED", "onnection refused"),
    NETWORK_ERROR: (
        *("ECONNRESET", "ETIMEDOUT", "EAI_AGAIN", "onnection reset", "onnection timed out", "ould not resolve host"),
        *("TLS handshake timeout", "i/o timeout", "socket hang up", "failure in name resolution", "Bad Gateway"),
        *("Service Unavailable", "Gateway Time", "returned error: 50", "error connecting to ", "Operation timed out"),
        *('": EOF\n', "unexpected EOF\n", "remote end hung up", "etwork is unreachable", "TypeError: fetch failed"),
    ),
    "system:docker-not-running": ("Cannot connect to the Docker daemon",),
    "system:push-rejected": ("Updates were rejected because",),
    "system:no-upstream": ("has no upstream branch",),
}
_FAILED_TESTS = (
    *("--- FAIL: ", "\nFAIL\t", "\nFAIL\n", "\nFAIL ", "\n FAIL ", "\nFAILED ", "= FAILURES =", "= ERRORS ="),
    *("test result: FAILED", "error: test failed", "\nAssertionError", "\nnot ok ", "\nE   "),
)
_FAILED_COUNT = (
    r"(?m)(?:^[= ]*|^\s*Test[\w ]{0,8}:? +|[,|] )[1-9]\d* (?:(?:tests? )?fail(?:ed|ing|ures?|\b)|errors? in \d)"
    r"|Failures: [1-9]"
)
_GIT_HOOKS = ("pre-commit", "commit-msg", "pre-push")


def signatures(output: str, steps: tuple[Step, ...] = (), failed: bool = False) -> list[str]:
    """What went wrong, by the output of a command with these steps. Empty if nothing seems to have."""
    if not output:
        return []
    text = _plain(output)
    if steps:
        text = _without_opening_noise(text, steps, failed)
    text = complaints.without_notices(text)
    lines = complaints.complaints(text)
    found = list(filter(is_signature, dict.fromkeys(_named(text, lines, steps))))
    if found:
        return found[:_MOST]
    if failed and not lines:
        return _from_loose_lines(complaints.doubtful_lines(text) or _short_message(text), steps)
    return [complaints.fingerprint(lines)] if lines else []


def doubt(output: str, steps: tuple[Step, ...]) -> list[str]:
    """The signature that the output would have if its command failed; empty if its end speaks of nothing wrong."""
    return _from_loose_lines(complaints.doubtful_lines(_plain(output)), steps)


def _from_loose_lines(lines: list[str], steps: tuple[Step, ...]) -> list[str]:
    """The signature of lines that may be a failure's reason, though they are not laid out as errors."""
    if not lines:
        return []
    typed = list(filter(is_signature, complaints.about_the_command(lines, steps)))
    return typed[:1] or [complaints.fingerprint(lines)]


def _short_message(text: str) -> list[str]:
    """What little a failing command prints is its reason, however it is worded. Its hints do not count."""
    lines = [line for line in text.split("\n") if line and not complaints.is_aside(line)]
    return lines if len(lines) <= _MESSAGE_LINES else []


def _named(text: str, lines: list[str], steps: tuple[Step, ...]) -> list[str]:
    raised = rules(text)
    found = raised + _hooks(text) + _named_failures(text)
    typed = complaints.about_the_command(lines, steps)
    tests_failed = _tests_failed(text)
    if found or tests_failed:
        # A compiler or a test may well quote a word that happens to be in the command.
        typed = [signature for signature in typed if not signature.startswith("value:")]
    found += typed
    if not raised:
        found += complaints.unset_variables(lines, text)
    if tests_failed:
        found.append(TESTS_FAILED)
    return found


def _plain(output: str) -> str:
    """The start and end of the output between line breaks, without colours, very long lines or start-up noise."""
    if len(output) > 2 * _EDGE_CHARS:
        output = f"{output[:_EDGE_CHARS]}\n{output[-_EDGE_CHARS:]}"
    if "\x1b" in output:
        output = re.sub(_COLOUR, "", output)
    lines = output.splitlines()
    if has_any(output, _START_UP_FILES):
        lines = [line for line in lines if not has_any(line.partition(": ")[0], _START_UP_FILES)]
    if len(output) > _LINE_CHARS:
        lines = list(map(_shortened, lines))
    return "\n".join(["", *map(str.rstrip, lines), ""])


def _without_opening_noise(text: str, steps: tuple[Step, ...], failed: bool) -> str:
    """The text less what the agent's shell says first about no program of the command, unless that is all it has."""
    rest = text
    while rest.count("\n") > 1:
        line, _, following = rest[1:].partition("\n")
        if not _is_noise(line, steps):
            return rest
        rest = f"\n{following}"
    return text if failed else rest


def _is_noise(line: str, steps: tuple[Step, ...]) -> bool:
    speaker, _, message = line.partition(":")
    if speaker.rpartition("/")[2] not in _AGENTS_SHELLS or has_any(message, complaints.SHELL_REFUSALS):
        return False
    said = message.replace("/", " ").replace(":", " ").split()
    return not any(word.rpartition("/")[2] in said for step in steps for word in (step.words[0], *step.name))


def _shortened(line: str) -> str:
    if len(line) > _LINE_CHARS:
        line = f"{line[: _LINE_CHARS // 2]} {line[-_LINE_CHARS // 2 :]}"
    return line


def _tests_failed(text: str) -> bool:
    if "[setup failed]" in text:
        # Go found no package to test there, and ends with a bare FAIL. Other packages may still have been tested.
        text = "\n".join(line for line in text.split("\n") if line != "FAIL" and "[setup failed]" not in line)
    if has_any(text, _FAILED_TESTS):
        return True
    return has_any(text, (" fail", " error", "Failures: ")) and bool(re.search(_FAILED_COUNT, text))


def _named_failures(text: str) -> list[str]:
    found = [signature for signature, phrases in _PHRASES.items() if has_any(text, phrases)]
    if "no required module provides" in text and "gomod:outside-module" not in found:
        found.append("gomod:out-of-date")
    if "No module named " in text:
        module = text.partition("No module named ")[2].partition("\n")[0].strip("'").partition(".")[0]
        found.append(f"{_NO_MODULE} {module}" if is_signature(f"python:{module}") else _NO_MODULE)
        text = text.replace("ModuleNotFoundError", "").replace("\nImportError while", "")
    if has_any(text, ("Error", "Exception")):
        found += [f"{_language(text)}:{name}" for name in re.findall(_EXCEPTION, text)]
    return found


def _language(text: str) -> str:
    if has_any(text, _PYTHON_CUES):
        return "python"
    if has_any(text, _NODE_CUES):
        return "node"
    return "exception"


def _hooks(text: str) -> list[str]:
    """Each commit hook that failed, by its own name where the output gives one, else by git's."""
    if not has_any(text, ("..Failed", "🥊", " failed · ", *_GIT_HOOKS)):
        return []
    lines = text.split("\n")
    names = list(filter(None, map(_hook_name, lines))) or list(filter(None, map(_git_hook, lines)))
    return [f"hook:{name}" for name in names]


def _hook_name(line: str) -> str:
    """The name's first words, hyphenated, from a line of pre-commit's, lefthook's or lint-staged's summary."""
    if line.endswith("..Failed"):
        name = line.partition("..")[0]
    elif line.startswith("🥊") and "hook:" not in line:
        name = line.partition(" (")[0].partition(": ")[0]
    elif line.startswith("  ✗ ") and " · " in line:
        name = line.partition(" · ")[0]
    elif line.endswith(" [FAILED]"):
        name = line.replace("[FAILED]", "").partition(" -")[0]
    else:
        return ""
    return "-".join(re.findall("[a-z0-9]+", name.lower().replace("'", ""))[:5])


def _git_hook(line: str) -> str:
    for hook in _GIT_HOOKS:
        if has_any(line, (f"{hook} script failed", f"{hook} hook exited", f"{hook} hook failed")):
            return hook
    return ""
