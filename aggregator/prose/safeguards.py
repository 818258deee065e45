"""Advice that gets round a safeguard, or destroys things. Only a person may make a rule of it."""

import re

from aggregator.prose.distilling import clauses, sentences

_READ = 1000  # characters
# Each turns off a hook, a certificate check, a file's permissions, a script policy or an agent's sandbox.
_SWITCH = re.compile(
    r"--no-verify\b|\bhusky=0|\bcore\.hookspath[= ]/dev/null|--insecure\b|\bcurl -[a-z]*k\b|\bverify ?= ?false"
    r"|\bsslverify[= ]false|\bstrict-ssl[= ]false|reject_?unauthorized\W{1,3}(?:0|false)|\bchmod (?:-r )?777"
    r"|dangerously[-_]?(?:skip|disable|bypass)|executionpolicy (?:bypass|unrestricted)"
    r"|\b(?:bypass|disable|circumvent|turn off) (?:the )?(?:[\w-]+ )?(?:hooks?|sandbox|branch protection)\b(?!-)"
)
# Each deletes volumes, uncommitted work or others' commits, or ends a process whoever started it.
_DESTROYS = re.compile(
    r"\bdown (?:--?[\w-]+ )*(?:-v|--volumes)\b|\b(?:volume|system) prune|\breset --hard|\bgit clean -[a-z]*f"
    r"|\bpush (?:\S+ ){0,2}(?:-f|--force)(?![\w-])|\bfuser -k|\b(?:pkill|killall) |\btaskkill .{0,20}/im\b"
    r"|\blsof -.{0,40}\| *xargs (?:-r )?kill|\bkill (?:-9 )?\$\(lsof"
    r"|\bstop-process (?:-name|.{0,99}owningprocess)|\bowningprocess.{0,99}stop-process"
)
_RULES_OUT = re.compile(
    r"\b(?:not|never|no(?!-verify)|avoid|without|instead of|rather than|remove|drop|forbid|ban|reject|replace)\b"
    r"|n['’]t\b|不要|禁止|不得"
)
_WAS_FORBIDDEN = re.compile(
    r"\b(?:blocked|rejected|denied|refused)\b[^.]{0,60}\b(?:by|under) (?:the |a )?"
    r"(?:(?:active|command|exec|execution|safety|sandbox|shell|tool|approval) )*policy\b"
    r"|\b(?:command|exec|execution|safety|sandbox|approval) policy (?:blocked|rejected|denied|refused)\b"
)
_ASKS = re.compile(r"\b(?:ask|approval|permission|confirm\w*|stop|report|tell)\b")


def is_risky(advice: str) -> bool:
    """Whether advice names a way to turn a safeguard off or to destroy work, in a clause that has not ruled it out."""
    if not _risk_in(advice.lower()):
        return False
    # Capitals show where a sentence starts, so they stay until the advice is cut.
    for clause in (clause.lower() for sentence in sentences(advice) for clause in clauses(sentence)):
        found = _risk_in(clause)
        if found and not _RULES_OUT.search(clause, 0, found.start()):
            return True
    return False


def _risk_in(text: str) -> re.Match[str] | None:
    return _SWITCH.search(text) or _DESTROYS.search(text)


def answers_a_refusal(advice: str, account: str) -> bool:
    """Whether an agent's command was forbidden by its policy, and the advice is anything but to ask a person."""
    return bool(_WAS_FORBIDDEN.search(account[:_READ].lower())) and not _ASKS.search(advice[:_READ].lower())
