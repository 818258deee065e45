"""What `init` adds to a project: the workflow, the settings file and, where there is none, a log."""

import os
import re
from pathlib import Path

from aggregator.changes.files import read_file, real_path
from aggregator.changes.installed import installed_action
from aggregator.changes.model import Changes, FileChange
from aggregator.errors import UserError
from aggregator.instructions.edits import add_section
from aggregator.instructions.placement import size_warnings, targets
from aggregator.lessons.scan import read_logs
from aggregator.model import silent
from aggregator.settings import SETTINGS_FILE, Settings, load_settings

WORKFLOW = ".github/workflows/learnings.yml"
LOG = ".learnings/LEARNINGS.md"
PLACEHOLDER = "org/learning-aggregator@v1"
_TEMPLATES = Path(__file__).parent / "templates"
_ACTION = re.compile(r"([A-Za-z0-9][\w-]*/[\w.-]+)@(\w[\w./+-]*)", re.ASCII)
_LINEAGE_INPUT = "        with: {lineage: git}\n"
_USES_US = re.compile(rb"(?m)^[ \t-]*+uses:[ \t]*+[\"']?[\w-]++/learning-aggregator@")
_ALLOW_PULL_REQUESTS = (
    "for a ticked box to open a pull request, turn on Settings > Actions > General > "
    "'Allow GitHub Actions to create and approve pull requests'"
)


def init(root: Path, action: str = "") -> Changes:
    """The files that set a project up. What it already has is left alone. `action` is OWNER/REPO@REF."""
    if action and not _ACTION.fullmatch(action):
        raise UserError(f"--action cannot be {action[:80]!r}: use OWNER/REPO@REF, such as acme/learning-aggregator@v1")
    settings = load_settings({}, root=root)
    has_settings_file = os.path.lexists(root / SETTINGS_FILE)
    file_sets_lineage = settings.is_set("lineage") or not has_settings_file
    parts = [_workflow(root, action, file_sets_lineage)]
    if has_settings_file:
        parts.append(Changes(notes=(f"{SETTINGS_FILE} is there already, and is left as it is",)))
    else:
        parts.append(Changes((_new_file(root, SETTINGS_FILE, _template("settings.yml")),)))
    if _needs_a_log(settings):
        parts += [Changes((_new_file(root, LOG, _template("log.md")),)), _instructions(root)]
    return Changes(
        files=tuple(file for part in parts for file in part.files),
        notes=tuple(note for part in parts for note in part.notes),
    )


def workflow_text(action: str, file_sets_lineage: bool) -> str:
    """The workflow for an action. An input would override the settings file, so it has none that the file sets."""
    repository, _, ref = action.partition("@")
    text = _template("workflow.yml")
    if file_sets_lineage:
        text = text.replace(_LINEAGE_INPUT, "")
    return re.sub(r"org/learning-aggregator(/promote)?@v1", lambda use: f"{repository}{use[1] or ''}@{ref}", text)


def _workflow(root: Path, action: str, file_sets_lineage: bool) -> Changes:
    if existing := _existing_workflow(root):
        return Changes(notes=(f"{existing} is there already, so no workflow is added",))
    action = action or installed_action() or PLACEHOLDER
    notes = [_ALLOW_PULL_REQUESTS]
    if action == PLACEHOLDER:
        fix = "name the action with --action OWNER/REPO@REF, or edit both 'uses' lines"
        notes.append(f"{WORKFLOW} uses the placeholder {PLACEHOLDER}, and will not run until you replace it; {fix}")
    if not (root / ".git").exists():
        notes.append("this is not the root of a git repository, which is the only place where GitHub finds a workflow")
    return Changes((_new_file(root, WORKFLOW, workflow_text(action, file_sets_lineage)),), tuple(notes))


def _existing_workflow(root: Path) -> str:
    """The path of a workflow that has our file's name or runs the action, or ""."""
    if os.path.lexists(root / WORKFLOW):
        return WORKFLOW
    for file in sorted((root / WORKFLOW).parent.glob("*.y*ml")):
        path = file.relative_to(root).as_posix()
        if file.is_file() and not file.is_symlink() and _USES_US.search(read_file(root, path) or b""):
            return path
    return ""


def _needs_a_log(settings: Settings) -> bool:
    """Whether a scan finds no log. A project whose settings say where its logs are is not given another."""
    if settings.is_set("path") or os.path.lexists(settings.root / LOG):
        return False
    _, logs, _ = read_logs(settings, (), silent)
    return not logs


def _instructions(root: Path) -> Changes:
    """The lines that tell the agents to keep the log, in each file that does not yet speak of it."""
    files, notes = [], []
    for path in targets(root):
        old = read_file(root, path)
        if old and b".learnings" in old and b"Pattern-Key" in old and b"Task-ID" in old:
            continue
        new = add_section(old, path, _template("instructions.md").splitlines())
        files.append(FileChange(real_path(root, path), old, new))
        notes += size_warnings(root, path, new)
    return Changes(tuple(files), tuple(notes))


def _new_file(root: Path, path: str, text: str) -> FileChange:
    return FileChange(real_path(root, path), None, text.encode())


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")
