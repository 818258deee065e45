"""GitHub's API for issues, git objects and pull requests, on loopback, with faults to inject.

Where GitHub's OpenAPI description is at hand, every request and reply is held to it.
"""

import copy
import json
import re
import threading
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from openapi_schema_validator import OAS30Validator

from tests.github.fake_git import FakeGit, Refusal

DESCRIPTION = Path(__file__).resolve().parents[3] / "shared" / "github" / "openapi-subset.json"
TOKEN = "fake-token-0123456789"
BOT = "github-actions[bot]"
REPOSITORY = "org/app"
SERVER = "https://github.example.com"
PREFIX = "/api/v3"  # as on GitHub Enterprise Server
_NOW = "2026-04-01T09:00:00Z"

_REPO = f"/repos/{REPOSITORY}"
_ROUTES = (
    ("GET", "/user", "users/get-authenticated"),
    ("GET", f"{_REPO}/collaborators/([^/]+)/permission", "repos/get-collaborator-permission-level"),
    ("GET", f"{_REPO}/issues", "issues/list-for-repo"),
    ("POST", f"{_REPO}/issues", "issues/create"),
    ("PATCH", rf"{_REPO}/issues/(\d+)", "issues/update"),
    ("GET", rf"{_REPO}/issues/(\d+)/comments", "issues/list-comments"),
    ("POST", rf"{_REPO}/issues/(\d+)/comments", "issues/create-comment"),
    ("PATCH", rf"{_REPO}/issues/comments/(\d+)", "issues/update-comment"),
    ("GET", f"{_REPO}/git/ref/heads/(.+)", "git/get-ref"),
    ("POST", f"{_REPO}/git/refs", "git/create-ref"),
    ("PATCH", f"{_REPO}/git/refs/heads/(.+)", "git/update-ref"),
    ("GET", rf"{_REPO}/git/blobs/(\w+)", "git/get-blob"),
    ("POST", f"{_REPO}/git/blobs", "git/create-blob"),
    ("GET", rf"{_REPO}/git/trees/(\w+)", "git/get-tree"),
    ("POST", f"{_REPO}/git/trees", "git/create-tree"),
    ("GET", rf"{_REPO}/git/commits/(\w+)", "git/get-commit"),
    ("POST", f"{_REPO}/git/commits", "git/create-commit"),
    ("GET", f"{_REPO}/pulls", "pulls/list"),
    ("POST", f"{_REPO}/pulls", "pulls/create"),
    ("PATCH", rf"{_REPO}/pulls/(\d+)", "pulls/update"),
)


@cache
def operations():
    return json.loads(DESCRIPTION.read_bytes()) if DESCRIPTION.exists() else {}


@dataclass
class Fault:
    """What the next `times` calls of an operation get. With no status the connection is cut, or left to `hang`."""

    status: int | None = None
    message: str = "Injected"
    headers: dict = field(default_factory=dict)
    times: int = 1000
    lands: bool = False  # the write takes effect all the same
    hang: bool = False
    page: bytes = b""  # sent in place of JSON


def user(login):
    addresses = "avatar events followers following gists html organizations received_events repos starred subscriptions"
    return {
        **{f"{name}_url": f"{SERVER}/{name}" for name in addresses.split()},
        "login": login,
        "type": "Bot" if login.endswith("[bot]") else "User",
        "id": 1,
        "node_id": "U",
        "url": SERVER,
        "gravatar_id": "",
        "site_admin": False,
    }


def refusal(status, message):
    return status, {"message": message, "documentation_url": SERVER}, {}


class FakeGitHub:
    """One repository. Use it as a context manager, which ends by checking that no request broke the rules."""

    def __init__(self, repository=None):
        self.git = FakeGit(repository)
        self.login = BOT  # whose token it is
        self.finds_by_creator = True
        self.version_has_ended = False
        self.before = {}  # by operation, something that happens once, just before it is served
        self._lock = threading.Lock()
        self.permissions = {"maintainer": "write"}
        self.keeps_labels = True
        self.issues, self.comments, self.faults = [], [], {}
        self.calls, self.versions, self.violations = [], [], []
        self._ids = count(1000)
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{PREFIX}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.violations, self.violations

    @property
    def writes(self):
        return [call for call in self.calls if "create" in call or "update" in call]

    @property
    def open_issues(self):
        return [issue for issue in self.issues if issue["state"] == "open"]

    @property
    def pulls(self):
        return [issue for issue in self.issues if "head" in issue]

    def add_issue(self, body="", author="someone", **fields):
        number = len(self.issues) + 1
        issue = {
            **self._post(body, author, f"{SERVER}/{REPOSITORY}/issues/{number}"),
            **dict.fromkeys(("comments_url", "events_url", "labels_url", "repository_url"), SERVER),
            **dict.fromkeys(("assignee", "closed_at", "milestone")),
            "number": number,
            "title": "A title",
            "state": "open",
            "locked": False,
            "labels": [],
            "comments": 0,
            **fields,
        }
        self.issues.append(issue)
        return issue

    def add_pull_request(self, body="", author="someone", **fields):
        addresses = dict.fromkeys(("diff_url", "html_url", "patch_url", "url"))
        pull = self.add_issue(body, author, pull_request=addresses, **fields)
        pull["html_url"] = pull["html_url"].replace("/issues/", "/pull/")
        return pull

    def merge(self, pull, squash=False):
        """Merge a pull request as a person would, and leave its branch."""
        if squash:
            self.git.run("merge", "--squash", pull["head"]["ref"])
            self.git.run("commit", "--message", f"{pull['title']} (#{pull['number']})")
        else:
            self.git.run("merge", "--no-ff", "--message", f"Merge pull request #{pull['number']}", pull["head"]["ref"])
        pull["state"] = "closed"

    def add_comment(self, number, body, author="someone"):
        address = f"{SERVER}/{REPOSITORY}/issues/{number}"
        comment = {**self._post(body, author, f"{address}#issuecomment-{len(self.comments)}"), "issue_url": address}
        self.comments.append(comment)
        return comment

    def _post(self, body, author, address):
        return {
            "id": next(self._ids),
            "node_id": "N",
            "url": SERVER,
            "created_at": _NOW,
            "updated_at": _NOW,
            "body": body,
            "user": user(author),
            "html_url": address,
        }

    def answer(self, method, target, headers, body):
        """The status, JSON or bytes, and headers of the reply; None for no reply."""
        address = urlsplit(target)
        query = dict(parse_qsl(address.query))
        for verb, pattern, operation in _ROUTES:
            if verb == method and (found := re.fullmatch(PREFIX + pattern, address.path)):
                self.calls.append(operation)
                self._check_request(operation, headers, query, body)
                if headers["Authorization"] != f"Bearer {TOKEN}":
                    return refusal(401, "Bad credentials")
                if self.version_has_ended and headers["X-GitHub-Api-Version"]:
                    return refusal(410, "Gone")
                self.before.pop(operation, lambda: None)()
                return self._serve(operation, address.path, query, body, *map(unquote, found.groups()))
        self.violations.append(f"no such operation: {method} {target}")
        return refusal(404, "Not Found")

    def _serve(self, operation, path, query, body, name=None):
        fault = self.faults.get(operation)
        if fault and fault.times:
            fault.times -= 1
            if fault.lands:
                self._perform(operation, path, query, body, name)
            if fault.hang:
                self._closing.wait(60)
            return fault.status and (fault.status, fault.page or refusal(0, fault.message)[1], fault.headers)
        status, reply, headers = self._perform(operation, path, query, body, name)
        self._check_reply(operation, status, reply)
        return status, reply, headers

    def _perform(self, operation, path, query, body, name):
        if len(body.get("body", "")) > 65_536 or len(body.get("title", "")) > 256:
            return refusal(422, "Validation Failed")
        if re.search(r"/issues/\d", path) and int(name) > len(self.issues):
            return refusal(404, "Not Found")
        group, _, action = operation.replace("-", "_").partition("/")
        method = getattr(self.git, action) if group == "git" else getattr(self, f"_{group}_{action}")
        try:
            with self._lock:
                reply = copy.deepcopy(method(*filter(None, [name]), **body, **_without_paging(query)))
        except Refusal as error:
            return refusal(error.status, error.message)
        if isinstance(reply, list):
            return self._page(reply, path, query)
        return (201 if action.startswith("create") else 200), reply, {}

    def _users_get_authenticated(self):
        if self.login.endswith("[bot]"):
            raise Refusal(403, "Resource not accessible by integration")
        blank = dict.fromkeys(("bio", "blog", "company", "email", "hireable", "location", "name"))
        counts = dict.fromkeys(("followers", "following", "public_gists", "public_repos"), 0)
        return {**user(self.login), **blank, **counts, "created_at": _NOW, "updated_at": _NOW}

    def _repos_get_collaborator_permission_level(self, login):
        if login not in self.permissions:
            raise Refusal(404, "Not Found")
        level = self.permissions[login]
        return {"permission": level, "role_name": level, "user": {**user(login), "role_name": level}}

    def _issues_list_for_repo(self, state="open", creator=None):
        listed = [issue for issue in reversed(self.issues) if state in ("all", issue["state"])]
        if creator:
            return [
                each for each in listed if self.finds_by_creator and each["user"]["login"].lower() == creator.lower()
            ]
        return listed

    def _issues_create(self, title, body, labels=()):
        kept = [{"name": label} for label in labels if self.keeps_labels]
        return self.add_issue(body, self.login, title=title, labels=kept)

    def _issues_update(self, number, **fields):
        self.issues[int(number) - 1].update(fields)
        return self.issues[int(number) - 1]

    def _issues_list_comments(self, number):
        return [comment for comment in self.comments if comment["issue_url"].endswith(f"/{number}")]

    def _issues_create_comment(self, number, body):
        if self.issues[int(number) - 1]["locked"]:
            raise Refusal(403, "Unable to create comment because issue is locked.")
        return self.add_comment(number, body, self.login)

    def _issues_update_comment(self, comment_id, body):
        (comment,) = (comment for comment in self.comments if comment["id"] == int(comment_id))
        comment["body"] = body
        return comment

    def _pulls_list(self, head, state):
        listed = [pull for pull in reversed(self.pulls) if pull["head"]["label"] == head]
        return [_as_pull(pull) for pull in listed if state in ("all", pull["state"])]

    def _pulls_create(self, head, base, title, body):
        label = f"{REPOSITORY.partition('/')[0]}:{head}"
        if self._pulls_list(label, "open"):
            raise Refusal(422, f"A pull request already exists for {label}.")
        if self.git.text("rev-list", "--count", f"{base}..{head}", status=422) == "0":
            raise Refusal(422, f"No commits between {base} and {head}")
        ends = {"head": {"label": label, "ref": head}, "base": {"ref": base}}
        return _as_pull(self.add_pull_request(body, self.login, title=title, **ends))

    def _pulls_update(self, number, **fields):
        return _as_pull(self._issues_update(number, **fields))

    def _page(self, items, path, query):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        following = f"{self.url.removesuffix(PREFIX)}{path}?{urlencode({**query, 'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        return 200, items[(page - 1) * size : page * size], headers

    def _check_request(self, operation, headers, query, body):
        self.versions.append(headers["X-GitHub-Api-Version"])
        if not (described := operations().get(operation)):
            return
        parameters = {p["name"]: p["schema"] for p in described.get("parameters", []) if p["in"] == "query"}
        typed = {name: int(value) if value.isdigit() else value for name, value in query.items()}
        closed = {"type": "object", "properties": parameters, "additionalProperties": False}
        self.violations += [error.message for error in OAS30Validator(closed).iter_errors(typed)]
        if "requestBody" in described:
            self._validate(described["requestBody"], body, additionalProperties=False)

    def _check_reply(self, operation, status, reply):
        described = operations().get(operation, {}).get("responses", {})
        if not described:
            return
        if str(status) not in described:
            self.violations.append(f"{operation} does not answer {status}")
        elif operation.startswith("pulls/") and status < 300:
            self._validate(_with_fewer_fields(described[str(status)]), reply)
        else:
            self._validate(described[str(status)], reply[:2] + reply[-2:] if isinstance(reply, list) else reply)

    def _validate(self, described, value, **stricter):
        schema = {**described["content"]["application/json"]["schema"], **stricter}
        schema.pop("discriminator", None)  # it points outside the subset; `oneOf` decides alone
        self.violations += [error.message[:300] for error in OAS30Validator(schema).iter_errors(value)]


def _without_paging(query):
    return {name: value for name, value in query.items() if name not in ("page", "per_page")}


def _as_pull(issue):
    return {
        name: issue[name] for name in ("id", "number", "state", "title", "body", "html_url", "head", "base", "user")
    }


def _with_fewer_fields(described):
    """A description in which any field may be left out and none added. A whole pull request has some hundreds."""
    if not isinstance(described, dict):
        return described
    fewer = {name: _with_fewer_fields(value) for name, value in described.items() if name != "required"}
    if described.get("type") == "object" and "properties" in described:
        fewer["additionalProperties"] = False
    return fewer


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.github.answer(self.command, self.path, self.headers, json.loads(sent or "{}"))
        if reply:
            status, content, headers = reply
            data = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in {**headers, "Content-Type": "application/json", "Content-Length": len(data)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass
