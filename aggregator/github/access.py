"""Turns a stranger down before anything is pulled, built or installed. The job itself asks again, and decides."""

from __future__ import annotations

import json
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from aggregator.github.runner import Runner

MAY_WRITE = ("admin", "maintain", "write")


def permission_path(repository: str, login: str) -> str:
    return f"/repos/{repository}/collaborators/{quote(login, safe='')}/permission"


def is_stranger(runner: Runner, login: str) -> bool:
    """Whether GitHub says at once that someone has no write access. Any other answer is left to the job."""
    try:
        request = Request(runner.api_url + permission_path(runner.repository, login))
        request.add_header("Accept", "application/vnd.github+json")
        request.add_unredirected_header("Authorization", f"Bearer {runner.input('github-token')}")
        with urlopen(request, timeout=10) as answer:
            return json.load(answer)["permission"] not in MAY_WRITE
    except HTTPError as error:
        return error.code == HTTPStatus.NOT_FOUND
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        return False
