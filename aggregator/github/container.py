"""The container runtime: gets an image of exactly this code, and runs the job in it."""

from __future__ import annotations

import csv
import hashlib
import io
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from aggregator.errors import UserError
from aggregator.github.plan import ACTION, Plan
from aggregator.github.runner import INPUT_PREFIX, Runner

# Inside a container, a Docker engine would look for our mounts on its own host.
CONTAINER_SIGNS = ("/.dockerenv", "/run/.containerenv")
# The Dockerfile, and all that it copies.
SOURCES = ("Dockerfile", "aggregator", "entrypoint.py", "requirements.txt", "schema")
SOURCE_LABEL = "learning-aggregator.source"

_DOCKERS_OWN_FAILURES = (125, 126, 127)
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
_READ_FILES = ("GITHUB_EVENT_PATH", "REQUESTS_CA_BUNDLE")
_WRITTEN_FILES = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
_GIT_CONFIG_PREFIX = "GIT_CONFIG_"
_CONTEXT = (
    "ACTION_REF",
    "ACTION_REPOSITORY",
    "GITHUB_API_URL",
    "GITHUB_EVENT_NAME",
    "GITHUB_REF_NAME",
    "GITHUB_REPOSITORY",
    "GITHUB_RUN_ATTEMPT",
    "GITHUB_RUN_ID",
    "GITHUB_SERVER_URL",
    "GITHUB_SHA",
    "GITHUB_WORKSPACE",
    "RUNNER_TEMP",
    "XDG_CONFIG_HOME",
)


def is_usable(runner: Runner) -> bool:
    """Whether a Docker engine answers that can mount the runner's files as the runner's user."""
    if sys.platform != "linux" or any(Path(sign).exists() for sign in CONTAINER_SIGNS):
        return False
    if not shutil.which("docker", path=runner.get("PATH")):
        return False
    options = _ask(runner, "info", "--format", "{{.SecurityOptions}}")
    # Where users are remapped, the runner's user in the container is not the owner of the runner's files.
    return options is not None and "rootless" not in options and "userns" not in options


def source_digest(action: Path = ACTION) -> str:
    """A hash of the names and contents of all files from which the image is built."""
    files = []
    for source in SOURCES:
        files += [action / source, *(action / source).rglob("*")]
    digest = hashlib.sha256()
    for file in sorted(files):
        name = file.relative_to(action)
        if file.is_file() and "__pycache__" not in name.parts:
            digest.update(f"{name.as_posix()}\0{hashlib.sha256(file.read_bytes()).hexdigest()}\0".encode())
    return digest.hexdigest()


def published_name(repository: str, digest: str) -> str:
    """The name under which a release publishes the image of this code, for this kind of processor."""
    return f"ghcr.io/{repository.lower()}:{digest}-{platform.machine()}"


def pull_or_build(runner: Runner) -> str | None:
    """The image that a release made of this very code, or else a new one. None where it cannot be built."""
    digest = source_digest()
    return _pull(runner, digest) or _build(runner, digest)


def run(runner: Runner, plan: Plan, image: str, arguments: Sequence[str], environ: Mapping[str, str]) -> int:
    """The exit status of the job in the container."""
    command = [_docker(runner), "run", "--rm", "--cap-drop", "ALL", "--user", f"{os.getuid()}:{os.getgid()}"]
    command += ["--workdir", str(runner.workspace)]
    for name in sorted(environ):
        if _is_passed_on(name) and environ[name]:
            command += ["--env", name]  # by name, which keeps the token off the command line
    for path, writable in sorted(_mounts(runner, plan).items()):
        command += ["--mount", _mount(path, writable)]
    status = subprocess.run([*command, image, *arguments], env=environ, check=False).returncode
    if status in _DOCKERS_OWN_FAILURES:
        raise UserError("Docker could not start the container (see above); check `image`, or set `runtime: python`")
    return status


def _pull(runner: Runner, digest: str) -> str | None:
    # On another server, the same name at ghcr.io may be a stranger's.
    if runner.server_url != "https://github.com" or not runner.get("ACTION_REPOSITORY"):
        return None
    image = published_name(runner.get("ACTION_REPOSITORY"), digest)
    if _ask(runner, "pull", "--quiet", image) is None:
        runner.log(f"no image of this code is published as {image}")
        return None
    label = _ask(runner, "image", "inspect", "--format", '{{index .Config.Labels "' + SOURCE_LABEL + '"}}', image)
    if label != digest:
        runner.log(f"{image} was built from other code, and is not used")
        return None
    runner.log(f"using {image}")
    return image


def _build(runner: Runner, digest: str) -> str | None:
    runner.log("building the image")
    image = f"learning-aggregator:{digest[:12]}"
    command = [_docker(runner), "build", "--quiet", "--tag", image]
    for name in _PROXIES:
        if runner.get(name):
            command += ["--build-arg", name]
    if subprocess.run([*command, str(ACTION)], env=runner.environ_without_inputs(), check=False).returncode:
        return None
    return image


def _ask(runner: Runner, *arguments: str) -> str | None:
    """What a docker command prints, or None where it fails or takes over a minute."""
    command = [_docker(runner), *arguments]
    try:
        done = subprocess.run(command, env=runner.environ_without_inputs(), capture_output=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()


def _docker(runner: Runner) -> str:
    docker = shutil.which("docker", path=runner.get("PATH"))
    if not docker:
        raise UserError("the container needs Docker, and this runner has none; set `runtime: python`")
    return docker


def _is_passed_on(name: str) -> bool:
    named = (*_CONTEXT, *_READ_FILES, *_WRITTEN_FILES, *_PROXIES)
    return name in named or name.startswith((INPUT_PREFIX, _GIT_CONFIG_PREFIX))


def _mounts(runner: Runner, plan: Plan) -> dict[Path, bool]:
    """What the container sees, each at the path that it has on the runner, and whether it may write there."""
    mounts = dict.fromkeys([runner.workspace, plan.git_config, *_read_outside_the_workspace(runner)], False)
    for name in _WRITTEN_FILES:
        if runner.get(name):
            mounts[Path(runner.get(name))] = True
    for folder in (plan.report_file.parent, plan.cache_folder):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"cannot make {folder}: {error.strerror}; check report-path and cache-path") from None
        mounts[folder] = True
    return mounts


def _read_outside_the_workspace(runner: Runner) -> list[Path]:
    named = [Path(runner.get(name)) for name in _READ_FILES]
    for name in ("path", "from-state", "evals-path"):
        named += [_before_wildcard(line.strip()) for line in runner.input(name).splitlines()]
    outside = []
    for given in named:
        path = Path(os.path.normpath(runner.workspace / given))
        is_root = path == path.parent
        if not is_root and not path.is_relative_to(runner.workspace) and os.path.lexists(path):
            outside.append(path)
    return outside


def _before_wildcard(pattern: str) -> Path:
    """The folder in which a glob starts to look."""
    folder = Path()
    for part in Path(pattern).parts:
        if set(part) & set("*?["):
            break
        folder /= part
    return folder


def _mount(path: Path, writable: bool) -> str:
    """The value of `--mount`, which Docker reads as a line of CSV."""
    fields = ["type=bind", f"source={path}", f"target={path}"]
    if not writable:
        fields.append("readonly")
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(fields)
    return line.getvalue()
