"""What `init` adds to a project: the workflow, the settings file and, where there is none, a log."""

import os
import re
from pathlib import Path

from aggregator.changes.files import read_file, real_path
from aggregator.changes.installed import installed_action
from aggregator.changes.model import Changes, FileChange
from aggregator.changes.rules import checked_into
from aggregator.errors import UserError
from aggregator.instructions.edits import add_section
from aggregator.instructions.ignoring import ignored
from aggregator.instructions.placement import Placement
from aggregator.lessons.scan import read_logs
from aggregator.model import silent
from aggregator.settings import SETTINGS_FILE, Settings, load_settings

WORKFLOW = ".github/workflows/learnings.yml"
LOG = ".learnings/LEARNINGS.md"
PLACEHOLDER = "org/learning-aggregator@v1"
_TEMPLATES = Path(__file__).parent / "templates"
_ACTION = re.compile(r"([A-Za-z0-9][\w-]*/[\w.-]+)@(\w[\w./+-]*)", re.ASCII)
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
    parts = [_workflow(root, action)]
    if os.path.lexists(root / SETTINGS_FILE):
        parts.append(Changes(notes=(f"{SETTINGS_FILE} is there already, and is left as it is",)))
    else:
        parts.append(Changes((_new_file(root, SETTINGS_FILE, _template("settings.yml")),)))
    _, found, _ = read_logs(settings, (), silent)
    logs = [log.path for log in found if log.entries or log.path.endswith(".md")]
    # A project whose settings say where its logs are is not given another.
    if not (logs or settings.is_set("path") or os.path.lexists(root / LOG)):
        parts += [Changes((_new_file(root, LOG, _template("log.md")),)), _instructions(settings)]
        logs = [LOG]
    parts.append(_unseen(root, [*logs, WORKFLOW, SETTINGS_FILE]))
    return Changes(
        files=tuple(file for part in parts for file in part.files),
        notes=tuple(note for part in parts for note in part.notes),
    )


def workflow_text(action: str) -> str:
    """The workflow for an action."""
    repository, _, ref = action.partition("@")
    uses = re.compile(r"org/learning-aggregator(/\w+)?@v1")
    return uses.sub(lambda use: f"{repository}{use[1] or ''}@{ref}", _template("workflow.yml"))


def _workflow(root: Path, action: str) -> Changes:
    if existing := _existing_workflow(root):
        return Changes(notes=(f"{existing} is there already, so no workflow is added",))
    action = action or installed_action() or PLACEHOLDER
    notes = [_ALLOW_PULL_REQUESTS]
    if action == PLACEHOLDER:
        fix = "name the action with --action OWNER/REPO@REF, or edit the 'uses' lines that have it"
        notes.append(f"{WORKFLOW} uses the placeholder {PLACEHOLDER}, and will not run until you replace it; {fix}")
    if not (root / ".git").exists():
        notes.append("this is not the root of a git repository, which is the only place where GitHub finds a workflow")
    return Changes((_new_file(root, WORKFLOW, workflow_text(action)),), tuple(notes))


def _existing_workflow(root: Path) -> str:
    """The path of a workflow that has our file's name or runs the action, or ""."""
    if os.path.lexists(root / WORKFLOW):
        return WORKFLOW
    for file in sorted((root / WORKFLOW).parent.glob("*.y*ml")):
        path = file.relative_to(root).as_posix()
        if file.is_file() and not file.is_symlink() and _USES_US.search(read_file(root, path) or b""):
            return path
    return ""


def _instructions(settings: Settings) -> Changes:
    """The lines that tell the agents to keep the log, in each file that does not yet speak of it."""
    root = settings.root
    placement = Placement(root, private=bool(ignored(root, [LOG])))
    into = [checked_into(root, path) for path in settings.into]
    try:
        paths = into or placement.targets()
    except UserError as error:
        return Changes(notes=(f"no file tells the agents to keep the log, since {str(error).partition(', so')[0]}",))
    files: list[FileChange] = []
    notes: list[str] = []
    for path in paths:
        old = read_file(root, path)
        if old and b".learnings" in old and b"Pattern-Key" in old and b"Task-ID" in old:
            continue
        lines = _template("instructions.md").splitlines()
        new = add_section(placement.preamble(path) if old is None else old, path, lines, placement.bytes_read(path))
        files.append(FileChange(real_path(root, path), old, new))
        notes += placement.warnings(path, new)
    return Changes(tuple(files), tuple(notes))


def _unseen(root: Path, paths: list[str]) -> Changes:
    """A note on those of these files that never reach GitHub."""
    unseen = sorted(ignored(root, [path for path in paths if not path.startswith(("/", "../"))]))
    if not unseen:
        return Changes()
    named = ", ".join(unseen[:3]) + (f" and {len(unseen) - 3} more" if len(unseen) > 3 else "")
    fix = "'git check-ignore -v FILE' names the line to remove"
    return Changes(notes=(f"git ignores {named}, which the workflow will therefore never see; {fix}",))


def _new_file(root: Path, path: str, text: str) -> FileChange:
    return FileChange(real_path(root, path), None, text.encode())


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")
