"""Whether a command failed, and why. Behind a pipe the exit status is lost, so what it printed has to decide."""

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.checkers import CHECKERS, WARNING_FAMILIES
from aggregator.instincts.capture.complaints import BARE_STATUS
from aggregator.instincts.capture.shell import Step
from aggregator.instincts.capture.signatures import TESTS_FAILED, doubt, signatures
from aggregator.masking import has_any

# These come from the shell or name a word of the command, so they hold even for a command that only shows a file.
_ABOUT_THE_COMMAND = ("missing", "option", "value", "arguments", "shell")
# These are a check's own report. Anything else may be the log of a test that passed.
_REPORTS = (*CHECKERS, "gomod", "format", "hook", "test")
_SUCCESS = (
    *("\nPASS", "\nok ", "test result: ok", " 0 failures", "BUILD SUCCESS", "ests passed", "hecks passed"),
    *(f"{digit} {word}" for digit in "0123456789" for word in ("passed", "passing")),
)
# Weaker signs of the same, in lower case.
_GOOD_NEWS = (
    *("pass", " ok", "\nok", "success", "done", "finished", "built", "complete", "clean", "no issues", " 0 "),
    *("formatted", "unchanged", "✓", "100%"),
)
# A task runner's own banner takes a few.
_QUIET_LINES = 8
_SILENT = ("cd", "echo", "printf", "sleep", "true", "pushd", "popd", "set")


def judge(steps: tuple[Step, ...], output: str, failed: bool) -> tuple[str, list[str]]:
    """The outcome (`ok`, `fail` or `unknown`) and the signatures, for a command that ran to its end.

    With `unknown`, a signature is that of a failure which the output only suggests.
    """
    every = signatures(output, steps, failed)
    found = [signature for signature in every if _is_its_own(signature, steps)]
    if failed:
        return "fail", found or _reason_for_the_status(every, steps)
    return _without_a_status(steps, output, found)


def _reason_for_the_status(found: list[str], steps: tuple[Step, ...]) -> list[str]:
    """A command that only looks or edits can fail too, though not with the findings of a log that it shows."""
    if steps and steps[-1].can_fail:
        return _of(found, ("error", "system", "variable"))
    if any(step.program == "curl" for step in steps):
        return _of(found, ("system",))
    # It may have been given a path with a space in it, as two arguments.
    return [BARE_STATUS] if _of(found, ("error",)) and steps and len(steps[-1].arguments) > 1 else []


def _without_a_status(steps: tuple[Step, ...], output: str, found: list[str]) -> tuple[str, list[str]]:
    """The verdict where the status was 0, which may be only that of the last step."""
    typed, reports = _of(found, _ABOUT_THE_COMMAND), _of(found, _REPORTS)
    if not any(step.status_hidden for step in steps):
        typed = _of(typed, ("missing",))
    elif _hides_work(steps) and not _passed_by_its_own_account(output, reports):
        return _by_output(steps, output, found, typed, reports)
    typed = [signature for signature in typed if _names_a_word(signature, steps)]
    if typed:
        return "fail", typed + reports
    return _by_status(steps, reports)


def _hides_work(steps: tuple[Step, ...]) -> bool:
    return any(step.works and step.status_hidden for step in steps)


def _of(found: list[str], families: tuple[str, ...]) -> list[str]:
    return [signature for signature in found if _family(signature) in families]


def _family(signature: str) -> str:
    return signature.partition(":")[0]


def _is_its_own(signature: str, steps: tuple[Step, ...]) -> bool:
    """`cat ci.log` shows failures that are not its own."""
    return _names_a_word(signature, steps) or any(step.works for step in steps)


def _names_a_word(signature: str, steps: tuple[Step, ...]) -> bool:
    family, _, token = signature.partition(":")
    if family == "missing":
        return any(token in (step.words[0], step.name[0]) for step in steps)
    return family in _ABOUT_THE_COMMAND


def _passed_by_its_own_account(output: str, reports: list[str]) -> bool:
    # "0 fail" may be followed by a count of errors, or by another package that does fail.
    _, none_failed, after = output.rpartition(" 0 fail\n")
    ends_well = bool(none_failed) and "error" not in after.lower()
    return not reports and (ends_well or has_any(f"\n{output}", _SUCCESS))


def _by_status(steps: tuple[Step, ...], reports: list[str]) -> tuple[str, list[str]]:
    """The status was 0, which a check may give along with warnings, or by mistake along with failed tests."""
    if not any(step.role in naming.CHECKS for step in steps):
        return "ok", []
    if all(_family(signature) in WARNING_FAMILIES for signature in reports):
        return "ok", reports
    return "fail", reports


def _by_output(
    steps: tuple[Step, ...], output: str, found: list[str], typed: list[str], reports: list[str]
) -> tuple[str, list[str]]:
    if typed or TESTS_FAILED in reports:
        return "fail", found
    if reports:
        return ("ok" if _only_warns(output, reports) else "fail"), found
    shows_other_text = any(map(_shows_other_text, steps))
    if found and not shows_other_text:
        return "fail", found
    if found or _is_all_unseen(steps):
        return "unknown", []
    if shows_other_text:
        return "ok", []
    return _by_its_tone(steps, output)


def _by_its_tone(steps: tuple[Step, ...], output: str) -> tuple[str, list[str]]:
    """The verdict on output with no error in it. A check that passes says so, or says little."""
    suspected = doubt(output, steps)
    is_long_check = output.count("\n") > _QUIET_LINES and any(step.role in naming.CHECKS for step in steps)
    if suspected or (is_long_check and not has_any(f"\n{output.lower()}", _GOOD_NEWS)):
        return "unknown", suspected
    return "ok", []


def _is_all_unseen(steps: tuple[Step, ...]) -> bool:
    return all(step.is_unseen for step in steps if step.works)


def _only_warns(output: str, reports: list[str]) -> bool:
    lowered = output.lower().replace(" 0 errors", "").replace("(0 errors", "")
    if "warning" not in lowered or has_any(lowered, ("error:", "error[", " error ", " errors")):
        return False
    return all(_family(signature) in WARNING_FAMILIES for signature in reports)


def _shows_other_text(step: Step) -> bool:
    return step.role == naming.LOOK and not step.piped and step.program not in _SILENT
