"""A small client for GitHub's REST API: paging, rate limits, and creating a thing at most once."""

import time
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from aggregator import __version__
from aggregator.errors import UserError

Json = dict[str, Any]

TIMEOUT = 20.0  # seconds for one answer; GitHub itself gives up on a request after ten
PATIENCE = 180.0  # seconds that one run may spend waiting for rate limits, in all
ATTEMPTS = 3
SETTLING = 5.0  # seconds for a write whose answer was lost to show up in a list
MOST_PAGES = 100

_PERMISSIONS = "`permissions: {contents: read, issues: write, pull-requests: write}`"
_LATER = "re-run the job later, which posts nothing twice"
_FIXES = {
    301: "the issue or repository has moved; set `issue-number` to an issue that is in this repository",
    401: "the token is wrong or has expired; leave `github-token` out, or renew the secret",
    403: f"give the job {_PERMISSIONS}, and unlock the issue if it is locked; "
    "a pull request from a fork cannot write, so set `post: false` there",
    404: f"check `issue-number`, and that the token may see this repository: {_PERMISSIONS}",
    410: "issues are off, or this one was deleted; turn on Issues in the repository's settings, or set `post: false`",
    422: "GitHub refused the content; check `labels` and `bot-login`, or set `post: false`",
}


class ApiError(UserError):
    """A request that failed. `status` is None where no usable answer came."""

    def __init__(self, request: str, status: int | None, cause: str, fix: str = "") -> None:
        outcome = f"got {status} ({cause})" if status else f"failed ({cause})"
        super().__init__(f"{request} {outcome}: {fix or _FIXES.get(status or 0) or f'GitHub may be down; {_LATER}'}")
        self.status = status

    @property
    def may_have_landed(self) -> bool:
        return self.status is None or self.status >= HTTPStatus.INTERNAL_SERVER_ERROR


class RateLimited(ApiError):
    """A rate limit that lasts longer than a run should wait."""


class Client:
    """Requests to one API root, as one token."""

    def __init__(self, session: requests.Session, root: str, log: Callable[[str], None]) -> None:
        self._session = session
        self._root = root
        self._log = log
        self._patience = PATIENCE

    def get(self, path: str) -> Json:
        return self._object("GET", path)

    def patch(self, path: str, body: Json) -> Json:
        return self._object("PATCH", path, body)

    def create(self, path: str, body: Json, find: Callable[[], Json | None]) -> Json:
        """POST. Where the answer is lost the thing may exist all the same, so `find` looks before another try."""
        for attempt in range(1, ATTEMPTS + 1):
            try:
                return self._object("POST", path, body)
            except ApiError as error:
                if not error.may_have_landed:
                    raise
                failure = error
            self._log(f"POST {path} got no clear answer; looking whether it arrived")
            time.sleep(SETTLING * attempt)
            if found := find():
                return found
        raise failure

    def pages(self, path: str, **query: str) -> Iterator[Json]:
        """Every item of a list."""
        url, params = self._root + path, {**query, "per_page": "100"}
        for _ in range(MOST_PAGES):
            response = self._send("GET", path, url, params=params)
            yield from _decoded(response, f"GET {path}", list)
            if "next" not in response.links:
                return
            url, params = response.links["next"]["url"], {}
            if not url.startswith(self._root + "/"):  # the token goes to no other host
                raise ApiError(f"GET {path}", None, "its next page is on another server", "check GITHUB_API_URL")
        raise ApiError(f"GET {path}", None, f"more than {MOST_PAGES} pages", "set `issue-number` to a quieter issue")

    def _object(self, method: str, path: str, body: Json | None = None) -> Json:
        response = self._send(method, path, self._root + path, json=body)
        answer: Json = _decoded(response, f"{method} {path}", dict)
        return answer

    def _send(self, method: str, path: str, url: str, **content: Any) -> requests.Response:
        request = f"{method} {path}"
        while True:
            try:
                # Following a redirect would turn a write into a read, which then looks like success.
                response = self._session.request(
                    method, url, timeout=TIMEOUT, allow_redirects=method == "GET", **content
                )
            except requests.exceptions.SSLError:
                fix = "set REQUESTS_CA_BUNDLE in the job's `env` to a file with the server's certificate authority"
                raise ApiError(request, None, "the certificate is not trusted", fix) from None
            except requests.RequestException as error:
                raise ApiError(request, None, f"{type(error).__name__} at {self._root}") from None
            if response.status_code < HTTPStatus.MULTIPLE_CHOICES:
                return response
            wait = _rate_limit(response)
            if wait is None:
                raise ApiError(request, response.status_code, _message(response))
            if wait > self._patience:
                raise RateLimited(request, response.status_code, f"rate limit, for {wait:.0f} s more", _LATER)
            self._log(f"rate limit: waiting {wait:.0f} s")
            self._patience -= max(wait, PATIENCE / 10)  # short waits, too, come to an end
            time.sleep(wait)


def open_session(token: str) -> requests.Session:
    """A session that signs its requests, and retries those that are safe to repeat."""

    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {token}"
        return request

    session = requests.Session()
    session.auth = sign  # a plain header would give way to the runner's ~/.netrc
    session.headers["Accept"] = "application/vnd.github+json"
    session.headers["User-Agent"] = f"learning-aggregator/{__version__}"
    session.headers["X-GitHub-Api-Version"] = "2022-11-28"
    retry = Retry(
        total=ATTEMPTS - 1,
        other=0,
        backoff_factor=1,
        allowed_methods=("GET", "PATCH"),
        status_forcelist=(500, 502, 503, 504),
        respect_retry_after_header=False,
        raise_on_status=False,
    )
    for scheme in ("https://", "http://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def _decoded(response: requests.Response, request: str, kind: type) -> Any:
    try:
        answer = response.json()
    except ValueError:
        answer = None
    if not isinstance(answer, kind):
        raise ApiError(request, None, "the answer is not GitHub's JSON", "check GITHUB_API_URL and any proxy")
    return answer


def _message(response: requests.Response) -> str:
    try:
        answer = response.json()
        return f"{answer['message']} {answer.get('errors') or ''}".strip()[:300]
    except (ValueError, KeyError, TypeError):
        return response.reason


def _rate_limit(response: requests.Response) -> float | None:
    """The seconds to wait, or None where the refusal is no rate limit."""
    if response.status_code not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        return None
    after, reset = response.headers.get("retry-after", ""), response.headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return float(after)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 0) + 1
    limited = response.status_code == HTTPStatus.TOO_MANY_REQUESTS or "rate limit" in _message(response).lower()
    return 60.0 if limited else None
