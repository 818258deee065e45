"""The git side of the fake GitHub: the API's operations on objects and refs, done on a real repository."""

import base64
import os
import subprocess
import tempfile

_WHEN = "2026-04-01T09:00:00Z"
_PERSON = {"name": "github-actions[bot]", "email": "bot@example.com", "date": _WHEN}
_ADDRESS = "https://github.example.com"


class Refusal(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


class FakeGit:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, data=None, status=404, **variables):
        environ = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", **variables}
        identity = ["-c", f"user.name={_PERSON['name']}", "-c", f"user.email={_PERSON['email']}"]
        done = subprocess.run(
            ["git", *identity, *arguments], cwd=self.folder, env=environ, input=data, capture_output=True
        )
        if done.returncode:
            raise Refusal(status, done.stderr.decode().strip() or "Not Found")
        return done.stdout

    def text(self, *arguments, **options):
        return self.run(*arguments, **options).decode().strip()

    def head(self, branch):
        try:
            return self.text("show-ref", "--verify", "--hash", f"refs/heads/{branch}")
        except Refusal:
            return None

    def get_ref(self, branch):
        sha = self.head(branch)
        if not sha:
            raise Refusal(404, "Not Found")
        target = {"type": "commit", "sha": sha, "url": _ADDRESS}
        return {"ref": f"refs/heads/{branch}", "node_id": "R", "url": _ADDRESS, "object": target}

    def create_ref(self, ref, sha):
        branch = ref.removeprefix("refs/heads/")
        if self.head(branch):
            raise Refusal(422, "Reference already exists")
        self.run("update-ref", ref, sha, status=422)
        return self.get_ref(branch)

    def update_ref(self, branch, sha, force):
        assert force is False, "a forced update can drop a person's commits"
        if not self.head(branch):
            raise Refusal(422, "Reference does not exist")
        if self.text("merge-base", self.head(branch), sha) != self.head(branch):
            raise Refusal(422, "Update is not a fast forward")
        self.run("update-ref", f"refs/heads/{branch}", sha)
        return self.get_ref(branch)

    def get_blob(self, sha):
        data = self.run("cat-file", "blob", sha)
        content = base64.encodebytes(data).decode()  # in lines, as GitHub sends it
        return {
            "content": content,
            "encoding": "base64",
            "url": _ADDRESS,
            "sha": sha,
            "size": len(data),
            "node_id": "B",
        }

    def create_blob(self, content, encoding):
        assert encoding == "base64"
        return {"url": _ADDRESS, "sha": self.text("hash-object", "-w", "--stdin", data=base64.b64decode(content))}

    def get_tree(self, sha):
        items = []
        for row in self.run("ls-tree", "-z", sha).decode().split("\0")[:-1]:
            about, _, path = row.partition("\t")
            items.append({**dict(zip(("mode", "type", "sha"), about.split(), strict=True)), "path": path})
        return {"sha": sha, "truncated": False, "tree": items}

    def create_tree(self, base_tree, tree):
        rows = []
        for item in tree:
            about = f"{item['mode']} {item['sha']}" if item["sha"] else f"0 {'0' * 40}"
            rows.append(f"{about}\t{item['path']}\0")
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index", "status": 422}
            self.run("read-tree", base_tree, **index)
            self.run("update-index", "-z", "--index-info", data="".join(rows).encode(), **index)
            return self.get_tree(self.text("write-tree", **index))

    def get_commit(self, sha):
        tree, parents, message = self.text("show", "--no-patch", "--format=%T%n%P%n%B", sha).split("\n", 2)
        unsigned = {"verified": False, "reason": "unsigned", "signature": None, "payload": None, "verified_at": None}
        addresses = {"url": _ADDRESS, "html_url": _ADDRESS}
        return {
            **addresses,
            "sha": sha,
            "node_id": "C",
            "author": _PERSON,
            "committer": _PERSON,
            "message": message,
            "tree": {"sha": tree, "url": _ADDRESS},
            "parents": [{"sha": parent, **addresses} for parent in parents.split()],
            "verification": unsigned,
        }

    def create_commit(self, message, tree, parents):
        flags = [word for parent in parents for word in ("-p", parent)]
        return self.get_commit(self.text("commit-tree", tree, *flags, data=message.encode(), status=422))
