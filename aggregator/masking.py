"""Masks credentials in text.

This runs on every log entry and, in a fresh interpreter, on every tool call of an agent. So a pattern is compiled and
run only when its cues are in the text. Every repeat is bounded or consumes what it reads: time is linear in the text.
"""

import re

MASK = "[masked]"

Cues = dict[str, "Cues | tuple[str, ...]"]

_NAME = (
    r"(?:pass(?:word|wd|phrase)|secret(?:[_-]?key(?:_base)?)?|token|credentials?|密码|密钥"
    r"|(?:api|access|private|account|signing|encryption|license|master)[_-]?key)"
)
_VALUE = r"""(?:\\?"[^"\n\r]{1,500}?(?=\\?")|'[^'\n\r]{1,500}(?=')|(?:\\?["'`])?[^\s"'`&;，。；）]++)"""
_START = r"(?<![A-Za-z0-9])"

# In each pattern the first group stays and the rest of the match is the credential.
_KEY_BLOCK = (
    r"()-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{0,50}-----"
    r"|(?:(?:\s|\\[nr]){1,20}+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): \S{1,80}))++)"
)
_URL = r"(://[^\s/:@]{0,200}:(?!\d{1,5}[?#,\"'])|://(?=[\w-]{20,500}@))[^\s/]{1,500}(?=@)"
_WEBHOOK = r"(hooks\.slack\.com/services/|/api/webhooks/)[\w/-]{16,}"
_SIGNED_URL = r"(?i)([?&](?:(?:x-amz-|x-goog-)?sig(?:nature)?|key)=)[\w%+/=-]{16,}"
_GITHUB = r"()(?:gh[pousr]_(?=[A-Za-z0-9]{12}|\d)|github_pat_)[\w.-]{14,}\w"
_DASHED = rf"(){_START}(?:glpat-|xox[a-z]-|xapp-\d|pypi-Ag)[\w-]{{10,}}"
_UNDERSCORED = rf"(){_START}(?:(?:npm|hf|gsk)_[A-Za-z0-9]{{30,}}|(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{{10,}})"
_SK = r"()(?<![A-Za-z0-9-])sk-(?=[\w-]{0,60}?[A-Za-z0-9]{16})[\w-]{20,}"
_AWS = rf"(){_START}A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])"
_GOOGLE = rf"(){_START}(?:AIza|ya29\.)[\w-]{{30,}}"
_JWT = r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"
_BEARER = r"(?i)(\bbearer )(?=[\w.~+/=-]{0,100}\d)[\w.~+/=-]{12,}"
_AUTHORIZATION = (
    rf"(?i)(authorization[\"']?[ \t]?[:=][ \t]?[\"']?(?:(?:bearer|basic|token|bot|apikey) |(?=[\w-]{{20}}))){_VALUE}"
)
_COOKIE = r"(?i)(cookie: ?[\w.-]{1,60}=)[^\n\r\"'`]+"
_USER_FLAG = rf"((?<!\S)(?:-u ?|--user[ =])[\"']?[\w.@-]{{0,100}}:){_VALUE}"
_MYSQL = rf"(\b(?:mysql|mariadb)\w{{0,10}} [^\n|;&]{{0,120}}?(?<= )-p){_VALUE}"
_SHORT_FLAG = rf"(\b(?:(?:sshpass|login)(?: [^\n|;&]{{0,100}}?)? -p ?|redis-cli(?: [^\n|;&]{{0,100}}?)? -a )){_VALUE}"
_ARGUMENT = rf"(?i)((?:--(?:[a-z]{{1,20}}-){{0,3}}|\bset \S{{0,60}}?_){_NAME} )(?!-){_VALUE}"
_ASSIGNED = rf"(?i)({_NAME}(?:_(?:\d{{1,3}}|prod|dev|test|value))?=)(?!=){_VALUE}"
_VARIABLE = rf"((?:_PASS|_PWD|_AUTH|_PAT|:_auth|;Pwd)=|_KEY=(?=\S{{12}})){_VALUE}"
# After a colon or a spaced sign, prose and code are likelier than a secret ("token: expired"). So the value must be
# quoted, or mix letters with digits or signs, or be a password that ends its line.
_LABELLED = (
    rf"(?i)({_NAME}(?:\\?[\"']|\*\*)?[ \t]{{0,4}}(?::=|=>|[:=：])(?:\*\*)?[ \t]{{0,4}})"
    rf"(?=\\?[\"']|(?=[!-~]{{6}})[^\s\d!@#+]{{0,100}}+[\d!@#+]|(?<=password: )[a-z]{{6,60}}(?![^\n\r])){_VALUE}"
)

_NAMED: Cues = {
    "=": (_ASSIGNED, _LABELLED),
    **dict.fromkeys((":", "："), (_LABELLED,)),
    **dict.fromkeys(("--", "set "), (_ARGUMENT,)),
}
# "token" is an everyday word in logs about models and parsers, so its cues take in the characters around it.
_AFTER_TOKEN: Cues = {
    **{f"token{end}": (_ASSIGNED,) for end in ("_prod", "_dev", "_test", "_value", *(f"_{n}" for n in range(10)))},
    "token=": (_ASSIGNED, _LABELLED),
    **{f"token{end}": (_LABELLED,) for end in (":", "：", " :", " ：", " =", "  ", " \t", "\t", '"', "'", "\\", "**")},
    **dict.fromkeys(("-token ", "_token "), (_ARGUMENT,)),
}
_KEY_KINDS = ("api", "access", "private", "account", "signing", "encryption", "license", "master")

# Lower-case cues, each leading to further cues or to patterns. A search for one character is much the cheapest.
_CUES: Cues = {
    "@": {"://": (_URL,)},
    "/": {"hooks": {"slack.com": (_WEBHOOK,), "/api/": (_WEBHOOK,)}},
    "_": {
        "gh": dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), (_GITHUB,)),
        "github_pat_": (_GITHUB,),
        "k_": dict.fromkeys(("k_live_", "k_test_", "gsk_"), (_UNDERSCORED,)),
        **dict.fromkeys(("npm_", "hf_", "whsec_"), (_UNDERSCORED,)),
    },
    "-": {
        "-----begin": (_KEY_BLOCK,),
        "sk-": (_SK,),
        **dict.fromkeys(("glpat-", "xox", "xapp-", "pypi-ag"), (_DASHED,)),
        " -p": {"mysql": (_MYSQL,), "mariadb": (_MYSQL,), "sshpass": (_SHORT_FLAG,), "login": (_SHORT_FLAG,)},
        "redis-cli": (_SHORT_FLAG,),
        "curl ": {" -u": (_USER_FLAG,), " --user": (_USER_FLAG,)},
    },
    "z": {"aiza": (_GOOGLE,), "authorization": (_AUTHORIZATION,)},
    "9": {"ya29.": (_GOOGLE,)},
    "j": {"eyj": (_JWT,)},
    "=": {
        "cookie:": (_COOKIE,),
        "key=": (_SIGNED_URL, _VARIABLE),
        **dict.fromkeys(("sig=", "signature="), (_SIGNED_URL,)),
        **dict.fromkeys(("_pass=", "pwd=", "_auth=", "_pat="), (_VARIABLE,)),
    },
    "akia": (_AWS,),
    "asia": (_AWS,),
    "bearer ": (_BEARER,),
    "key": {kind: {f"{kind}{joint}key": _NAMED for joint in ("_", "-", "")} for kind in _KEY_KINDS},
    **dict.fromkeys(("passw", "passphrase", "secret", "credential", "密"), _NAMED),
    "token": _AFTER_TOKEN,
}

_REFERENCES = ("${", "$(", "<", "{", "%(", "***", "...", "os.environ", "os.getenv", "process.env", "http:", "https:")
_WORDS = (
    "a an and argument as but empty expired false flag for from if in incorrect instead invalid is missing nil none "
    "not null on option or required so string the to token true undefined unset was when with"
)


def mask(text: str) -> str:
    """Return the text with each credential replaced by `MASK`. Masking twice is the same as once."""
    # A mask can free the start of a credential that was glued to the one before it.
    for _ in range(8):
        before = text
        for pattern in dict.fromkeys(_patterns(text.lower(), _CUES)):
            text = re.sub(pattern, _replace, text)
        if text == before:
            break
    return text


def _patterns(lowered: str, cues: Cues) -> list[str]:
    found: list[str] = []
    for cue in cues:
        if cue in lowered:
            under = cues[cue]
            found += _patterns(lowered, under) if isinstance(under, dict) else under
    return found


def _replace(match: re.Match[str]) -> str:
    label, rest = match[1], match[0][len(match[1]) :]
    value = rest.lstrip("\\\"'`")
    if _is_harmless(label.lower(), value):
        return match[0]
    return f"{label}{rest[: len(rest) - len(value)]}{MASK}"


def _is_harmless(label: str, value: str) -> bool:
    """Whether the value is a mask, a reference to a credential, a word of the sentence, or a count of tokens."""
    word = value.rstrip(".,:)]}")
    return (
        not value
        or (value.startswith(MASK) and not any(sign.isalnum() for sign in value[len(MASK) :]))
        or value.startswith(_REFERENCES)
        or (value[0] == "$" and word[1:].isidentifier() and (word.isupper() or word.islower()))
        or word.lower() in _WORDS.split()
        or ("token" in label and len(word) < 8 and word.rstrip("kK").replace(",", "").isdigit())
    )
