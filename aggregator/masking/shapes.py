"""Finds credentials that show what they are by themselves: a vendor's token, a JWT, a hash or a private key."""

from __future__ import annotations

import re
from functools import lru_cache

from aggregator.masking import LONG_RUN, Span, has_any

_PREFIXES_BY_VENDOR = {
    "1Password": "ops_eyJ",
    "age": "AGE-SECRET-KEY-1",
    "Alibaba Cloud": "LTAI",
    "Anthropic, OpenAI and others": "sk- sk_",
    "Artifactory": "AKCp cmVmdGtu",
    "Atlassian": "ATATT ATCTT ATBB",
    "AWS": "AKIA ASIA ABSK",
    "Brevo": "xkeysib-",
    "Buildkite": "bkua_",
    "CircleCI": "CCIPAT_",
    "Clojars": "CLOJARS_",
    "Contentful": "CFPAT-",
    "Databricks": "dapi",
    "DigitalOcean": "dop_v1_ doo_v1_ dor_v1_",
    "Doppler": "dp.pt. dp.st. dp.ct. dp.sa.",
    "Dynatrace": "dt0c01. dt0s02.",
    "Figma": "figd_",
    "Fly.io": "fo1_ fm2_",
    "GitHub": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
    "GitLab": "glpat- glptt- glrt- gldt- glcbt- gloas-",
    "Google": "AIza ya29. GOCSPX- 1//0",
    "Grafana": "glc_ glsa_",
    "Groq": "gsk_",
    "HashiCorp Vault": "hvs. hvb. hvr.",
    "Heroku": "HRKU-",
    "Hugging Face": "hf_",
    "JWT, and other encoded JSON": "eyJ",
    "LangSmith": "lsv2_",
    "Linear": "lin_api_",
    "Mailgun and others": "key- key_",
    "Meta": "EAAC EAAG EAAM",
    "Neon": "npg_ napi_",
    "Netlify": "nfp_",
    "New Relic": "NRAK-",
    "Notion": "ntn_ secret_ secret-",
    "npm": "npm_",
    "NuGet": "oy2",
    "NVIDIA": "nvapi-",
    "OpenShift": "sha256~",
    "Perplexity": "pplx-",
    "Pinecone": "pcsk_",
    "PlanetScale": "pscale_",
    "Postman": "PMAK-",
    "Pulumi": "pul-",
    "PyPI": "pypi-Ag",
    "Replicate": "r8_",
    "Resend": "re_",
    "RubyGems": "rubygems_",
    "SendGrid": "SG.",
    "Sentry": "sntrys_ sntryu_",
    "Shopify": "shpat_ shpca_ shppa_ shpss_",
    "Slack": "xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-",
    "SonarQube": "squ_ sqp_ sqa_",
    "Square": "sq0atp- sq0csp- EAAA",
    "Stripe": "rk_live_ rk_test_ whsec_",
    "Supabase": "sbp_",
    "Tailscale": "tskey-",
    "Tavily": "tvly-",
    "xAI": "xai-",
    "a PEM block in base64": "LS0tLS1CRUdJTi",
}
PREFIXES = " ".join(_PREFIXES_BY_VENDOR.values()).split()
# Nothing but a credential starts with one of these, so what follows need not look random.
_SURE_PREFIXES = ("gh", "github_pat_", "glpat-", "xox", "AKIA", "AIza", "pypi-", "whsec_", "sk_live_", "sk-ant-api")
_BODY = r"[\w+-]++(?:[./~][\w+-]{6,}+)*+=*+"
_SHORTEST = 20
# Most other vendors' tokens are a short prefix and a random body in both cases. The IDs of objects are shorter.
_ANY_VENDOR = r"(?<![\w/+-])(?!pk_|cs_)[A-Za-z][A-Za-z\d]{1,9}_(?:[a-z\d]{2,8}_)?([A-Za-z\d][\w-]{33,}+)"

# Shapes with no fixed prefix, each under a cue. The first group is the credential.
_PATTERNS = (
    # Many vendors put what a token is into its prefix: dckr_pat_..., sb_secret_..., flb_live_...
    (
        ("_pat_", "_key_", "_secret_", "_token_", "_api_", "_sk_", "_live_"),
        r"(?<![\w-])(?!pk_|cs_)([a-z]{2,10}_(?:pat|key|secret|token|api|sk|live)_"
        r"(?=[a-z]{0,30}[A-Z\d])[A-Za-z\d]{20}[\w-]*+)",
    ),
    ((":AA",), r"(?<!\d)(\d{8,10}:AA[\w-]{30,}+)"),  # Telegram
    ((".atlasv1.",), r"(\w{14}\.atlasv1\.[\w=-]{40,}+)"),  # Terraform Cloud
    (("Q~",), r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{31,34})"),  # Microsoft Entra
    (("-us",), r"\b([0-9a-f]{32}-us\d\d?)\b"),  # Mailchimp
    (
        ("$2", "$1$", "$5$", "$6$", "$y$", "$argon2", "$apr1$"),
        r"(\$(?:2[abxy]|[156y]|argon2i?d?|apr1)\$[\w./$=,+]{20,}+)",
    ),
)
# A key runs to its last line or, where that was cut off, as far as its base64 goes.
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?=[^-]{0,200}?(?:[A-Za-z0-9+/]{16}|Proc-))(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{0,50}-----"
    r"|(?:(?:\s|\\[nr]){1,20}+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): \S{1,80}))++)"
)


def find(text: str, outline: bytes) -> list[Span]:
    """Return the span of each credential that has a known shape. The outline has an "x" for each letter or digit."""
    spans = []
    excerpt = _around_long_runs(text, outline)
    if not excerpt:
        return []
    for prefix in filter(excerpt.__contains__, PREFIXES):
        spans += _tokens_with(prefix, text)
    for cues, pattern in _PATTERNS:
        if has_any(excerpt, cues):
            spans += _spans_of(pattern, text, group=1)
    if "_" in excerpt and not excerpt.islower() and b"x" * 37 in outline:
        spans += _tokens_of_any_vendor(text)
    if "PRIVATE KEY" in text:
        spans += _spans_of(_KEY_BLOCK, text, group=0)
    return spans


def _spans_of(pattern: str, text: str, group: int) -> list[Span]:
    return [match.span(group) for match in re.finditer(pattern, text)]


def _around_long_runs(text: str, outline: bytes) -> str:
    """Return the parts of the text where a token may start, which are far quicker to search than the whole."""
    parts = []
    start = outline.find(LONG_RUN)
    while start >= 0:
        end = outline.find(b" ", start)
        if end < 0:
            end = len(text)
        if end - start > 200 or not _is_made_of_words(text[start:end]):
            parts.append(text[max(start - 32, 0) : end + 4])
        start = outline.find(LONG_RUN, end)
    return " ".join(parts)


@lru_cache(maxsize=1024)
def _is_made_of_words(run: str) -> bool:
    """Return whether the run is a name such as "test_load_v2_configuration", whose parts are short or words."""
    for part in run.replace("-", "_").split("_"):
        is_word = len(part) < 18 and part.islower() and part.rstrip("0123456789").isalpha()
        if len(part) >= 10 and not is_word:
            return False
    return True


def _tokens_of_any_vendor(text: str) -> list[Span]:
    return [match.span() for match in re.finditer(_ANY_VENDOR, text) if _is_random_in_both_cases(match[1][:100])]


def _is_random_in_both_cases(body: str) -> bool:
    from aggregator.masking.values import is_random

    return is_random(body) and min(sum(map(str.isupper, body)), sum(map(str.islower, body))) > len(body) // 5


def _tokens_with(prefix: str, text: str) -> list[Span]:
    spans = []
    start = text.find(prefix)
    while start >= 0:
        end = start + len(prefix)
        if _starts_a_word(text, start, prefix) and (body := re.compile(_BODY, re.ASCII).match(text, end)):
            end = body.end()
            if _is_token(prefix, body[0]):
                spans.append((start, end))
        start = text.find(prefix, end)
    return spans


def _starts_a_word(text: str, start: int, prefix: str) -> bool:
    """Return whether a token can start there. "task-" does not start with "sk-", nor "cache-key-" with "key-"."""
    before = text[max(start - 3, 0) : start]
    if before.endswith(("\\n", "\\t", "%20", "%3D")) or prefix.startswith(("gh", "github_")):
        return True
    last = before[-1:]
    if last in ("-", "_", "+"):
        return prefix.startswith(_SURE_PREFIXES)
    return not (last.isascii() and last.isalnum())


def _is_token(prefix: str, body: str) -> bool:
    """Return whether the body is a real one: not words, as in "npm_config_registry", nor a row of x's."""
    from aggregator.masking.values import is_random

    token = (prefix + body)[:200]
    if len(token) < _SHORTEST or "xxxxxx" in token.lower():
        return False
    if prefix in ("AKIA", "ASIA"):
        return len(token) == _SHORTEST and token.isalnum() and token.isupper()
    if token.startswith(_SURE_PREFIXES) and (body.isalnum() or any(map(str.isdigit, body[-16:]))):
        return True
    return is_random(body[:200]) or bool(re.search(r"(?<![A-Za-z])[a-z]{26}|\d{16}", body[:200]))
