# ruff: noqa: PTH110, PTH113, PTH118, PTH119, PTH120, PTH123
"""Which project a folder belongs to, read from git's own files: starting `git` would cost more than a hook may."""

import os
import sys

# `hashlib` loads OpenSSL, which alone would take a third of the hook's time; `random` avoids it in the same way.
try:
    sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    from hashlib import sha256

# Where agents put a project's other work trees. Such a path is known for one even after the tree is removed.
_WORK_TREES = ("/.claude/worktrees/", "/.worktrees/")
_ENDS_OF_A_PATH = "/ \t\n;&|)'\":"


class Project:
    """`root` is this work tree's top, or outside git the folder itself. `main` is the main work tree's."""

    def __init__(self, folder: str) -> None:
        folder = os.path.realpath(folder)
        if not os.path.exists(folder):
            folder = _in_main_tree(folder)
        top = _work_tree(folder)
        self.root = top or folder
        self.in_git = bool(top)
        self.main, origin = _repository(top) if top else (folder, "")
        # The ID that the project has as long as it has no origin.
        self.local_id = digest(_unicode(self.main))
        self.id = digest(origin) if origin else self.local_id
        self._paths: dict[tuple[str, str], str] = {}

    def relative(self, file: str, cwd: str) -> str:
        """The path from the top of its work tree, with forward slashes; or the whole path if it lies elsewhere."""
        if (file, cwd) not in self._paths:
            self._paths[file, cwd] = self._from_top(os.path.normpath(os.path.join(native(cwd), native(file))))
        return self._paths[file, cwd]

    def _from_top(self, file: str) -> str:
        if not _is_under(file, self.root):
            file = os.path.realpath(file)
        top = self.root if _is_under(file, self.root) else self._other_work_tree(file)
        if top:
            file = _in_main_tree(file[len(top) :].replace(os.sep, "/")).lstrip("/")
        return _unicode(file).replace(os.sep, "/")

    def folder(self, cwd: str) -> str:
        """The shell's folder as `relative` gives it, which is empty at the top."""
        return self.relative(".", cwd) if cwd else ""

    def with_top_as(self, marker: str, command: str) -> str:
        """The command with the marker for each mention of the top of this work tree, or of one inside it."""
        root = _unicode(self.root)
        if len(root) < 2 or root not in command:
            return command
        text, *rests = command.split(root)
        for rest in rests:
            if rest[:1] in _ENDS_OF_A_PATH and text[-1:] in " \t\n=:('\"":
                text += marker + _without_work_tree(rest)
            else:
                text += root + rest
        return text

    def _other_work_tree(self, file: str) -> str:
        top = _work_tree(file) if self.in_git else ""
        if top and Project(top).local_id == self.local_id:
            return top
        return ""


def _is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def _in_main_tree(path: str) -> str:
    for place in _WORK_TREES:
        if place in path:
            start = path.index(place)
            return path[:start] + _without_work_tree(path[start:])
    return path


def _without_work_tree(text: str) -> str:
    """The text after a leading `/.worktrees/NAME`, or all of it."""
    for place in _WORK_TREES:
        if text.startswith(place):
            end = len(place)
            while text[end : end + 1] not in _ENDS_OF_A_PATH:
                end += 1
            return text[end:]
    return text


def native(path: str) -> str:
    """A path out of JSON as the system takes it, whatever the locale and whatever JSON allowed into it."""
    return os.fsdecode(path[:4000].encode("utf-8", "replace").replace(b"\0", b""))


def _unicode(path: str) -> str:
    return os.fsencode(path).decode("utf-8", "replace")


def digest(text: str, length: int = 12) -> str:
    return str(sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:length])


def bare_url(url: str) -> str:
    """`host/path`, the same for every way to clone one repository."""
    scheme, _, rest = url.rpartition("://")
    authority, slash, path = rest.partition("/")
    host, colon, after = authority.rpartition("@")[2].partition(":")
    if colon and not scheme:
        path = f"{after}{slash}{path}"
    return f"{host.lower()}/{path.strip('/')}".removesuffix(".git")


def _work_tree(folder: str) -> str:
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return ""
    return folder


def _repository(top: str) -> tuple[str, str]:
    """The top of the main work tree, and the origin as `host/path` if there is one."""
    git = os.path.join(top, ".git")
    if os.path.isfile(git):
        git = os.path.join(top, _text(git).removeprefix("gitdir:").strip())
        git = os.path.realpath(os.path.join(git, _text(os.path.join(git, "commondir")).strip()))
        if os.path.basename(git) == ".git":
            top = os.path.dirname(git)
    return top, _origin(_text(os.path.join(git, "config")))


def _origin(config: str) -> str:
    in_origin = False
    for line in config.splitlines():
        name, _, value = line.strip().partition("=")
        if name.startswith("["):
            in_origin = name.startswith('[remote "origin"]')
        elif in_origin and name.strip().lower() == "url":
            return bare_url(_unicode(value).strip().strip('"'))
    return ""


def _text(file: str) -> str:
    try:
        with open(file, "rb") as stream:
            return os.fsdecode(stream.read())
    except OSError:
        return ""
