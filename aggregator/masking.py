"""Masks credentials in text.

The agent hook imports this module on every tool call, so a pattern is compiled only when one of its cues is in the
text. Every pattern starts at a literal or a word boundary and repeats within bounds, so time is linear in the text.
"""

import re

MASK = "[masked]"

_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|private|account|secret)[_-]?key|credentials?)"
_NAME_CUES = ("passw", "passphrase", "secret", "token", "key", "credential")
_NO_REFERENCE = r"(?![$<{%*(=]|\[masked)"
_QUOTED = rf"(?:(?<=\"){_NO_REFERENCE}[^\"\n]{{1,500}}(?=\")|(?<='){_NO_REFERENCE}[^'\n]{{1,500}}(?='))"
_BARE = rf"{_NO_REFERENCE}[^\s\"'`&;]++"

# Each row: lower-case cues, then a pattern whose first group is kept and whose remainder is masked.
_RULES: tuple[tuple[tuple[str, ...], str], ...] = (
    (
        ("private key",),
        r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)",
    ),
    (("://",), r"(://[^\s/:@]{0,200}:)(?!\[masked\]@|\$)[^\s/]{1,500}(?=@)"),
    (("://",), r"(://)[\w-]{20,500}(?=@)"),
    (("hooks.slack.com", "/api/webhooks/"), r"(hooks\.slack\.com/services/|/api/webhooks/)[\w/-]{16,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"()(?:gh[pousr]_[A-Za-z0-9]|github_pat_)[\w.-]{14,}\w"),
    (("glpat-", "xox", "xapp-", "pypi-ag"), r"()(?<![A-Za-z0-9])(?:glpat-|xox[a-z]-|xapp-|pypi-Ag)[\w-]{10,}"),
    (("npm_", "hf_"), r"()(?<![A-Za-z0-9])(?:npm|hf)_[A-Za-z0-9]{30,}"),
    (("k_live_", "k_test_", "whsec_"), r"()(?<![A-Za-z0-9])(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}"),
    (("sk-",), r"()(?<![A-Za-z0-9-])sk-(?=[\w-]{0,60}?[A-Za-z0-9]{16})[\w-]{20,}"),
    (("akia", "asia"), r"()(?<![A-Za-z0-9])A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    (("aiza", "ya29."), r"()(?<![A-Za-z0-9])(?:AIza|ya29\.)[\w-]{30,}"),
    (("eyj",), r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"),
    (("authorization",), rf"(?i)(authorization[\"']?[ \t]?[:=][ \t]?[\"']?(?:bearer|basic|token|digest) +){_BARE}"),
    (("bearer ",), r"(?i)(\bbearer )(?=[\w.~+/=-]{0,100}\d)[\w.~+/=-]{12,}"),
    (("cookie:",), r"(?i)(cookie: ?[\w.-]{1,60}=)(?!\[masked)[^\n\"']+"),
    (("curl",), rf"((?<!\S)(?:-u|--user)[ =][\"']?[\w.@-]{{1,100}}:){_BARE}"),
    (("mysql",), rf"(\bmysql\w{{0,10}} [^\n|;&]{{0,200}}?(?<= )-p[\"']?)(?:{_QUOTED}|{_BARE})"),
    (("sshpass", " login "), rf"(\b(?:sshpass|login)\b[^\n|;&]{{0,100}}? -p [\"']?)(?:{_QUOTED}|{_BARE})"),
    (("sig=", "signature="), r"(?i)([?&](?:x-amz-)?sig(?:nature)?=)[\w%+/=-]{12,}"),
    (("--",), rf"(?i)(--(?:[a-z]{{1,20}}-){{0,2}}{_NAME} [\"']?)(?!-)(?:{_QUOTED}|{_BARE})"),
    (_NAME_CUES, rf"(?i)({_NAME}(?:_[a-z]{{1,10}})?=[\"']?)(?:{_QUOTED}|{_BARE})"),
    (("pass=", "pwd=", "_key=", "_auth="), rf"((?:_PASS|_PWD|_KEY|_AUTH|;Pwd)=[\"']?)(?:{_QUOTED}|{_BARE})"),
    (_NAME_CUES, rf"(?i)({_NAME}[\"']?[ \t]{{0,4}}[:=][ \t]{{0,4}}[\"']){_QUOTED}"),
    # After a bare colon, prose is likelier than a secret ("token: expired"), so the value must look like one.
    (
        (*_NAME_CUES, "密码", "密钥"),
        rf"(?i)((?:{_NAME}|密码|密钥)\*{{0,2}}[ \t]{{0,4}}[:=：]\*{{0,2}}[ \t]{{0,4}}`?)"
        rf"(?=[^\s\"'`&;]{{0,100}}[\d!@#+/])(?=[!-~]{{6}}){_BARE}",
    ),
)


def mask(text: str) -> str:
    """Return the text with each credential replaced by `MASK`. Masking twice is the same as once."""
    lowered = text.lower()
    for cues, pattern in _RULES:
        for cue in cues:
            if cue in lowered:
                text = re.sub(pattern, rf"\1{MASK}", text)
                break
    return text
