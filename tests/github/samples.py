"""Small logs, events and repositories for the action's tests."""

import json
import os
import re
import subprocess

from tests.github.fake_api import REPOSITORY, SERVER, user

SCAN_DATE = "2026-04-01"
_REPOSITORY = {"repository": {"default_branch": "main"}}
# Unlike one another, so that they make no repeat.
_WORDS = ("anchor", "basket", "candle", "dagger", "engine", "falcon", "garden", "hammer", "island", "jacket", "kettle")


def entry(number, key="", *, day="2026-03-20", task="", status="pending", summary="", count=1, extra=""):
    """One entry in the standard form."""
    word = _WORDS[number % len(_WORDS)]
    fields = {"Pattern-Key": key, "Task-ID": task, "Recurrence-Count": count if count > 1 else ""}
    return (
        f"## [LRN-{day.replace('-', '')}-{number:03}] correction\n\n"
        f"**Logged**: {day}T10:00:00Z\n**Status**: {status}\n\n"
        f"### Summary\n{summary or f'{word}{number} {word}s{number}'}\n\n"
        "### Metadata\n" + "".join(f"- {name}: {value}\n" for name, value in fields.items() if value) + f"{extra}\n"
    )


def ready(key="api.page_size", first=1, rule=""):
    """Three entries from two tasks: a pattern that is ready."""
    extra = f"\n### Suggested Action\n{rule}\n" if rule else ""
    days = enumerate(("2026-03-20", "2026-03-21", "2026-03-22"))
    return "".join(entry(first + place, key, day=day, task=f"T{place % 2}", extra=extra) for place, day in days)


def comment_event(body="/aggregate-learnings", login="maintainer", number=1, **fields):
    comment = {"id": 7, "body": body, "user": user(login), "author_association": "OWNER"}
    return {"action": "created", "issue": {"number": number}, "comment": comment, **_REPOSITORY, **fields}


def tick(issue, *boxes, login="maintainer"):
    """Tick an issue's boxes, each named as "promote KEY", in one edit. Returns the event."""
    before = issue["body"]
    for name in boxes:
        issue["body"], ticked = re.subn(rf"\[ \](?=.*<!-- {re.escape(name)} -->)", "[x]", issue["body"], count=1)
        assert ticked, f"the issue has no empty box to {name}"
    changes = {"body": {"from": before}}
    return {"action": "edited", "issue": dict(issue), "changes": changes, "sender": user(login), **_REPOSITORY}


def git(folder, *arguments, **variables):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    environ = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, env=environ | variables, check=True, capture_output=True
    )
    return done.stdout.decode().strip()


def commit(folder, repository, message="Add the log", day=""):
    """Commit what is in a folder, as a clone of `repository` would hold it. Returns the commit."""
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
        git(folder, "remote", "add", "origin", f"{SERVER}/{repository}")
    git(folder, "add", "--all")
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00Z") if day else {}
    git(folder, "commit", "--quiet", "--allow-empty", "--message", message, **dates)
    return git(folder, "rev-parse", "HEAD")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def check(blocking=False, **fields):
    """A check against `utcnow`, as the text of its file."""
    naive = {"message": "Use datetime.now(UTC).", "paths": ["**/*.py"], "line": "utcnow"}
    return json.dumps({**(fields or naive), "blocking": blocking})


def propose(origin, files, number=7, message="Propose a change"):
    """Add to a fork's pull request, and make the trial merge as GitHub does. None removes a file. Returns the event."""
    head = f"refs/pull/{number}/head"
    git(origin, "switch", "--quiet", "--detach", head if git(origin, "for-each-ref", head) else "main")
    for name, text in files.items():
        if text is None:
            (origin / name).unlink()
        else:
            write(origin / name, text)
    sha = commit(origin, REPOSITORY, message)
    git(origin, "update-ref", head, sha)
    git(origin, "switch", "--quiet", "--detach", "main")
    git(origin, "merge", "--quiet", "--no-ff", "--no-edit", sha)
    git(origin, "update-ref", f"refs/pull/{number}/merge", "HEAD")
    git(origin, "switch", "--quiet", "main")
    ends = {
        "base": {"ref": "main", "sha": git(origin, "merge-base", "main", sha), "repo": {"full_name": REPOSITORY}},
        "head": {"ref": "topic", "sha": sha, "repo": {"full_name": "fork/app"}},
    }
    return {"action": "opened", "number": number, "pull_request": {"number": number, **ends}}
