"""What must be settled before the job starts: where it runs, where it writes, and what its results are called."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from aggregator.errors import UserError
from aggregator.github.runner import Runner, spell

ACTION = Path(__file__).resolve().parents[2]  # the folder that holds action.yml
_NOT_IN_ARTIFACT_NAMES = '"\\/:<>|*?\r\n'


def short_hash(text: str) -> str:
    """Twelve hexadecimal digits that stand for a text."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]


def slug(report_id: str) -> str:
    """A report ID that is safe in a file name, a cache key and an HTML comment. Different IDs stay different."""
    plain = "-".join(re.findall(r"[a-z0-9_]+", report_id.lower()))[:60].strip("-")
    if plain == report_id:
        return plain
    return f"{plain}-{short_hash(report_id)}".lstrip("-")


@dataclass(frozen=True)
class Plan:
    """The inputs that the steps around the job need too."""

    runtime: str
    image: str
    slug: str
    scratch: Path
    report_file: Path  # the YAML; the other files go beside it
    cache: bool
    cache_folder: Path
    artifact_name: str  # empty for no upload
    state_artifact: str

    @classmethod
    def of(cls, runner: Runner) -> Plan:
        name = slug(runner.input("report-id"))
        scratch = Path(runner.get("RUNNER_TEMP") or tempfile.gettempdir()).absolute() / "learning-aggregator"
        report = _path(runner, "report-path", scratch / joined("report", name))
        if report.suffix not in (".yaml", ".yml"):
            report /= "gap-report.yaml"
        plan = cls(
            runtime=_choice(runner, "runtime", "auto", "container", "python"),
            image=runner.input("image"),
            slug=name,
            scratch=scratch,
            report_file=report,
            cache=_choice(runner, "cache", "true", "false") == "true" and runner.input("checks") != "only",
            cache_folder=_path(runner, "cache-path", scratch / joined("state", name)),
            artifact_name=_artifact(runner, "artifact-name", "gap-report", name),
            state_artifact=_artifact(runner, "state-artifact", "none", name),
        )
        if plan.state_artifact and plan.state_artifact == plan.artifact_name:
            raise UserError(f"{spell('state-artifact')} is the same as artifact-name: give each a name of its own")
        return plan

    @property
    def state_file(self) -> Path:
        return self.cache_folder / "state.json"

    @property
    def git_config(self) -> Path:
        """The job's own configuration for git, laid out as under XDG_CONFIG_HOME."""
        return self.scratch / "config" / "git" / "config"

    @property
    def cache_prefix(self) -> str:
        """Ends in a character that no slug holds, so that `api` never restores the cache of `api-v2`."""
        return f"{joined('learning-aggregator-provenance-v1', self.slug)}."


def joined(name: str, suffix: str) -> str:
    """A name, with a report's slug after it where there is one."""
    return "-".join(part for part in (name, suffix) if part)


def _refuse(name: str, value: str, fix: str) -> UserError:
    return UserError(f"{spell(name)} cannot be {value[:80]!r}: {fix}")


def _choice(runner: Runner, name: str, *allowed: str) -> str:
    """One of the allowed words, of which the first is the default."""
    value = runner.input(name, allowed[0])
    if value.lower() not in allowed:
        raise _refuse(name, value, f"use one of {', '.join(allowed)}")
    return value.lower()


def _path(runner: Runner, name: str, default: Path) -> Path:
    value = runner.input(name, str(default))
    if not value.isprintable():
        raise _refuse(name, value, "give one path, on one line")
    return Path(os.path.normpath(runner.workspace / os.path.expanduser(value)))  # noqa: PTH111 (never raises)


def _artifact(runner: Runner, name: str, default: str, suffix: str) -> str:
    value = runner.input(name, default)
    if set(value) & set(_NOT_IN_ARTIFACT_NAMES):
        raise _refuse(name, value, f"use none, or a name without any of {' '.join(_NOT_IN_ARTIFACT_NAMES).strip()}")
    if value == "none":
        return ""
    return joined(value, suffix)
