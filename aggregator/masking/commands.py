"""Finds passwords that a command takes in a short option, as a plain argument or from a pipe.

Long options such as `--password` are names, and are found with the other names.
"""

from __future__ import annotations

import re

from aggregator.masking import Span, has_any

# The rest of one command, across continued lines.
_REST = r"(?:[^\n|;&`]|(?<=\\)\n|(?<=\\\r)\n){0,300}?(?<=\s)"
_USER = r"""["']?[^\s:%,"']{0,100}"""

# For each group of programs, what stands between the program's name and the password.
_PROGRAMS = (
    (("mysql", "mariadb", "7z", "rar "), _REST + r"-p(?=\S)"),
    (("mongo", "sshpass", "cqlsh", "cypher-shell", "psexec", "-keychain", "useradd"), _REST + r"-p ?"),
    (("winrs",), _REST + r"-p:"),
    ((" login",), _REST + r"-p (?!\d+\b)"),
    (("redis-cli", "valkey-cli", "redis-benchmark"), _REST + r"(?:-a|AUTH) "),
    (("sqlcmd", "bcp ", "osql", "isql", "zip ", "mosquitto_", "ipmitool", "ssh-keygen"), _REST + r"-P ?"),
    (("ssh-keygen",), _REST + r"-N "),
    (("ldap", "-password "), _REST + r"-w "),
    (("openssl ",), _REST + r"-[kK] "),
    (("curl",), _REST + r"(?:-[a-zA-Z]{0,6}[uU] ?|--(?:proxy-)?user[ =])" + _USER + ":"),
    (("http ", "https ", "xh "), _REST + r"(?:-a |--auth[ =])" + _USER + ":"),
    (("smbclient", "rpcclient"), _REST + r"(?:-U ?|--user=)" + _USER + "%"),
    (("lftp",), _REST + r"-u " + _USER + ","),
    (("secret set",), _REST + r"(?:-b ?|--body[ =]|--value[ =])"),
    (("htpasswd",), r" -[a-zA-Z]{0,4}(?:nb|bn)[a-zA-Z]{0,4} \S{1,100} "),
    (("htpasswd",), r" -(?![a-zA-Z]{0,4}n)[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:-\w ){0,3}\S{1,200} \S{1,100} "),
    (("mysqladmin",), _REST + "password "),
    (("rabbitmqctl add_user", "rabbitmqctl change_password", "net user"), r" \S{1,100} (?!/)"),
)
# In these places only a value that looks like a password is one.
_MAYBE = (
    # Any program that is given a user, and then something that is not a port.
    ((" -u ", " -U "), r"\S{1,100} (?:-[a-oq-z] \S{1,100} ){0,2}-[pP] (?!\d+[:/])"),
    (("vault login ", "operator unseal "), ""),
)

# Commands that read a password from their input.
_READERS = (
    r"sudo (?:-\w+ ){0,3}-\w{0,3}S|chpasswd|passwd\b|kinit|su |cryptsetup|secret (?:set|put|create)"
    r"|-(?:password|token)-stdin|--with-token|--pass(?:phrase|word)-fd"
)
_READER_CUES = ("sudo", "passw", "kinit", "su ", "cryptsetup", "secret ", "-stdin", "-token", "-fd")
_FED = r"""("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s|]{1,200})"""
_ECHO = r"""(?:echo|printf)(?: -[ne]{1,2}| ["']?%s(?:\\n)?["']?)? """
_FEEDS = (
    rf"{_ECHO}{_FED} ?\|\s{{0,20}}[^\n|;&]{{0,200}}?(?:{_READERS})",
    rf"(?:{_READERS})[^\n|;&<]{{0,200}}<<< ?{_FED}",
)
_BASIC_AUTH = rf"""{_ECHO}["']?\w{{1,40}}:([^\s"'|]{{1,200}})["']? ?\| ?base64"""


def find(text: str, lowered: str) -> list[Span]:
    """Return the span of each password that the commands in the text are given."""
    spans = []
    for programs, between in _PROGRAMS:
        for program in filter(lowered.__contains__, programs):
            spans += _values_after(f"(?i:{re.escape(program)}){between}", text, must_be_mixed=False)
    for cues, between in _MAYBE:
        for cue in filter(text.__contains__, cues):
            spans += _values_after(cue + between, text, must_be_mixed=True)
    if "echo " in text or "printf " in text or "<<<" in text:
        spans += _fed(text)
    return spans


def _values_after(pattern: str, text: str, *, must_be_mixed: bool) -> list[Span]:
    from aggregator.masking.values import MIXED, WORD, grade, value_at

    needed = MIXED if must_be_mixed else WORD
    spans: list[Span] = []
    end = 0
    while command := re.compile(pattern).search(text, end):
        end = command.end()
        value = value_at(text, end)
        if grade(value.text) >= needed and value.text.lower() not in ("password", "pass", "token"):
            spans.append(value.span())
            end = spans[-1][1]
    return spans


def _fed(text: str) -> list[Span]:
    """Return the span of each text that is fed to a command that reads a password."""
    patterns: list[str] = []
    if has_any(text, _READER_CUES):
        patterns += _FEEDS
    if "base64" in text:
        patterns.append(_BASIC_AUTH)
    if not patterns:
        return []

    from aggregator.masking.values import WORD, grade, value_at

    values = [value_at(text, match.start(1)) for pattern in patterns for match in re.finditer(pattern, text)]
    return [value.span() for value in values if grade(value.text) >= WORD and value.text.lower() != "password"]
