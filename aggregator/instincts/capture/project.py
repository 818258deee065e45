# ruff: noqa: PTH110, PTH113, PTH118, PTH119, PTH120, PTH123
"""Which project a folder belongs to, read from git's own files: starting `git` would cost more than a hook may."""

import os
import sys

# `hashlib` loads OpenSSL, which alone would take a third of the hook's time; `random` avoids it in the same way.
try:
    sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    from hashlib import sha256


class Project:
    """`root` is this work tree's top, or outside git the folder itself."""

    def __init__(self, folder: str) -> None:
        folder = os.path.realpath(folder)
        top = _work_tree(folder)
        self.root = top or folder
        self._inside = os.path.join(self.root, "")
        self.in_git = bool(top)
        self.id = digest(_identity(top) if top else _unicode(folder))

    def relative(self, file: str, cwd: str) -> str:
        """The file's path from the root, with forward slashes; or its whole path if it lies elsewhere."""
        file = native(file)
        file = os.path.normpath(file if file.startswith(self._inside) else os.path.join(native(cwd), file))
        if not file.startswith(self._inside):
            file = os.path.realpath(file)
        return _unicode(file.removeprefix(self._inside)).replace(os.sep, "/")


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


def _identity(top: str) -> str:
    git = os.path.join(top, ".git")
    if os.path.isfile(git):
        git = os.path.join(top, _text(git).removeprefix("gitdir:").strip())
        git = os.path.realpath(os.path.join(git, _text(os.path.join(git, "commondir")).strip()))
        if os.path.basename(git) == ".git":
            top = os.path.dirname(git)
    in_origin = False
    for line in _text(os.path.join(git, "config")).splitlines():
        name, _, value = line.strip().partition("=")
        if name.startswith("["):
            in_origin = name.startswith('[remote "origin"]')
        elif in_origin and name.strip().lower() == "url":
            return bare_url(_unicode(value).strip().strip('"'))
    return _unicode(top)


def _text(file: str) -> str:
    try:
        with open(file, "rb") as stream:
            return os.fsdecode(stream.read())
    except OSError:
        return ""
