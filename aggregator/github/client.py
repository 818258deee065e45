"""A small client for GitHub's REST API: typed answers, paging, rate limits, and creating a thing at most once."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeVar

import msgspec
import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from aggregator import __version__
from aggregator.errors import UserError

Json = Mapping[str, Any]
T = TypeVar("T")

ATTEMPTS = 3
PATIENCE = 180.0  # seconds that one run may spend waiting for rate limits, in all
MOST_PAGES = 100
VERSION_HEADER = "X-GitHub-Api-Version"

_LATER = "re-run the job later, which posts nothing twice"
_PERMISSIONS = "`permissions: {contents: read, issues: write, pull-requests: write}`"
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
        self.request = request
        self.status = status
        self.cause = cause
        if status is None:
            self.what = f"{request} failed ({cause})"
        else:
            self.what = f"{request} got {status} ({cause})"
        usual_fix = _FIXES.get(status or 0, f"GitHub may be down; {_LATER}")
        super().__init__(f"{self.what}: {fix or usual_fix}")

    @property
    def may_have_landed(self) -> bool:
        return self.status is None or self.status >= HTTPStatus.INTERNAL_SERVER_ERROR

    @property
    def is_refusal(self) -> bool:
        """Whether GitHub understood the request, and would not do it for this token or in this state."""
        return self.status in (403, 404, 409, 422)


class RateLimited(ApiError):
    """A rate limit that lasts longer than a run should wait."""

    @property
    def is_refusal(self) -> bool:
        return False


@dataclass(frozen=True, slots=True)
class Timing:
    """How long the client waits, in seconds, and by which clock."""

    timeout: float = 20.0  # for one answer; GitHub itself gives up on a request after ten
    backoff: float = 1.0  # between the tries of a request that is safe to repeat
    settling: float = 5.0  # for a write whose answer was lost to show up in a list
    sleep: Callable[[float], None] = time.sleep
    now: Callable[[], float] = time.time


class Client:
    """Requests to one API root, as one token. It connects only when it is asked for something."""

    def __init__(self, root: str, token: str, log: Callable[[str], None], timing: Timing | None = None) -> None:
        self._root = root
        self._log = log
        self._timing = timing or Timing()
        self._session = _open_session(token, self._timing.backoff)
        self._patience = PATIENCE

    def get(self, path: str, kind: type[T], **query: str) -> T:
        response = self._send("GET", path, self._root + path, params=query)
        return _decoded(response, f"GET {path}", kind)

    def find(self, path: str, kind: type[T]) -> T | None:
        """Like `get`, but None for what does not exist."""
        try:
            return self.get(path, kind)
        except ApiError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return None
            raise

    def patch(self, path: str, body: Json, kind: type[T]) -> T:
        response = self._send("PATCH", path, self._root + path, json=body)
        return _decoded(response, f"PATCH {path}", kind)

    def create(self, path: str, body: Json, kind: type[T], find: Callable[[], T | None] = lambda: None) -> T:
        """What a POST made. Where the answer is lost it may exist all the same, so `find` looks before another try."""
        for attempt in range(1, ATTEMPTS + 1):
            try:
                response = self._send("POST", path, self._root + path, json=body)
                return _decoded(response, f"POST {path}", kind)
            except ApiError as error:
                if not error.may_have_landed:
                    raise
                failure = error
            self._log(f"POST {path} got no clear answer; looking whether it arrived")
            self._timing.sleep(self._timing.settling * attempt)
            if found := find():
                return found
        raise failure

    def pages(self, path: str, kind: type[T], **query: str) -> Iterator[T]:
        """Every item of a list. A page is fetched when its first item is needed."""
        request = f"GET {path}"
        url, params = self._root + path, {**query, "per_page": "100"}
        for _ in range(MOST_PAGES):
            response = self._send("GET", path, url, params=params)
            yield from _decoded(response, request, list[kind])  # type: ignore[valid-type]
            if "next" not in response.links:
                return
            url, params = response.links["next"]["url"], {}
            if not url.startswith(self._root + "/"):  # the token goes to no other host
                raise ApiError(request, None, "its next page is on another server", "check GITHUB_API_URL")
        raise ApiError(request, None, f"more than {MOST_PAGES} pages", "set `issue-number` to a quieter issue")

    def _send(self, method: str, path: str, url: str, **content: Any) -> requests.Response:
        """The successful response to a request, after any wait that a rate limit asks for."""
        request = f"{method} {path}"
        while True:
            response = self._exchange(request, method, url, content)
            if response.status_code < HTTPStatus.MULTIPLE_CHOICES:
                return response
            if response.status_code == HTTPStatus.GONE and VERSION_HEADER in self._session.headers:
                # A version of the API that has ended is also a 410. With none named, GitHub picks one that it serves.
                self._log(f"{request} got 410; trying again without naming a version of the API")
                del self._session.headers[VERSION_HEADER]
                continue
            wait = _rate_limit(response, self._timing.now())
            if wait is None:
                raise _failure(request, response)
            if wait > self._patience:
                raise RateLimited(request, response.status_code, f"rate limit, for {wait:.0f} s more", _LATER)
            self._log(f"rate limit: waiting {wait:.0f} s")
            self._patience -= max(wait, PATIENCE / 10)  # short waits, too, come to an end
            self._timing.sleep(wait)

    def _exchange(self, request: str, method: str, url: str, content: Json) -> requests.Response:
        # Following a redirect would turn a write into a read, which then looks like success.
        follow = method == "GET"
        try:
            return self._session.request(method, url, timeout=self._timing.timeout, allow_redirects=follow, **content)
        except requests.exceptions.SSLError:
            fix = "set REQUESTS_CA_BUNDLE in the job's `env` to a file with the server's certificate authority"
            raise ApiError(request, None, "the certificate is not trusted", fix) from None
        except requests.RequestException as error:
            raise ApiError(request, None, f"{type(error).__name__} at {self._root}") from None


def _open_session(token: str, backoff: float) -> requests.Session:
    """A session that signs its requests, and retries those that are safe to repeat."""

    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        if not token:
            raise UserError("input github-token is empty: set `github-token: ${{ github.token }}`, or leave it out")
        request.headers["Authorization"] = f"Bearer {token}"
        return request

    session = requests.Session()
    session.auth = sign  # a plain header would give way to the runner's ~/.netrc
    session.headers["Accept"] = "application/vnd.github+json"
    session.headers["User-Agent"] = f"learning-aggregator/{__version__}"
    session.headers[VERSION_HEADER] = "2022-11-28"
    retry = Retry(
        total=ATTEMPTS - 1,
        other=0,
        backoff_factor=backoff,
        allowed_methods=("GET", "PATCH"),
        status_forcelist=(500, 502, 503, 504),
        respect_retry_after_header=False,
        raise_on_status=False,
    )
    for scheme in ("https://", "http://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def _decoded(response: requests.Response, request: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(response.content, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        cause = f"the answer is not GitHub's JSON: {str(error)[:100]}"
        raise ApiError(request, None, cause, "check GITHUB_API_URL and any proxy, then re-run the job") from None


def _failure(request: str, response: requests.Response) -> ApiError:
    message = _message(response)
    if response.status_code == HTTPStatus.GONE and "version" in message.lower():
        fix = "GitHub has ended the version of its API that this action knows; use a newer release of the action"
        return ApiError(request, response.status_code, message, fix)
    return ApiError(request, response.status_code, message)


def _message(response: requests.Response) -> str:
    """GitHub's own words for a failure."""
    try:
        answer = response.json()
        return f"{answer['message']} {answer.get('errors') or ''}".strip()[:300]
    except (ValueError, KeyError, TypeError, RecursionError):
        return response.reason


def _rate_limit(response: requests.Response, now: float) -> float | None:
    """The seconds to wait, or None where the refusal is no rate limit."""
    if response.status_code not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        return None
    after = response.headers.get("retry-after", "")
    if after.isdecimal():
        return float(after)
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset) - now, 0) + 1
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS or "rate limit" in _message(response).lower():
        return 60.0
    return None
