"""Eval cases as the eval-creator skill keeps them: a file under `cases/`, and a row in `EVAL_INDEX.md`."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date
from itertools import count, islice
from pathlib import Path

from aggregator.changes import eval_case, eval_index
from aggregator.changes.eval_case import Case
from aggregator.changes.files import change_file, read_file, real_path
from aggregator.changes.model import Changes, FileChange
from aggregator.checks import FOLDER
from aggregator.errors import UserError

EVALS_FOLDER = ".evals"
INDEX = "EVAL_INDEX.md"
_MOST_CASES = 10_000
_BYTES_OF_A_CASE = 65_536
_BYTES_OF_THE_INDEX = 4 * 2**20


def has_index(root: Path, folder: str = EVALS_FOLDER) -> bool:
    """Whether the project keeps an index of eval cases."""
    return os.path.isfile(root / folder / INDEX)  # noqa: PTH113 (Path.is_file raises on a name that is too long)


def keys_with_cases(root: Path, folder: str = EVALS_FOLDER) -> frozenset[str]:
    """The keys in the front matter of the files under `cases/`, and those in the index."""
    evals = root / folder
    # A folder that the user named may lie anywhere, but a link in the repository may not lead out of it.
    bounds = _real(root)
    if Path(folder).is_absolute() or ".." in Path(folder).parts:
        bounds = _real(evals)
    keys = set(eval_index.keys_in(_start_of(evals / INDEX, _BYTES_OF_THE_INDEX, bounds)))
    keys.update(key for _, own_keys in _cases(evals, bounds) for key in own_keys)
    return frozenset(keys - {""})


def eval_id(root: Path, day: date, folder: str = EVALS_FOLDER) -> str:
    """The first ID of this day that neither a case nor the index has."""
    index = read_file(root, f"{folder}/{INDEX}") or b""
    names = (f"eval-{day:%Y%m%d}-{number:03}" for number in count(1))
    return next(
        name for name in names if name.encode() not in index and not os.path.lexists(root / _file(folder, name))
    )


def add_case(root: Path, case: Case, folder: str = EVALS_FOLDER) -> Changes:
    """The case's file, and the index with its row. The index is made if there is none."""
    index = f"{folder}/{INDEX}"
    old = read_file(root, index)
    row = (case.id, case.key, case.summary, "never", "skip", case.day.isoformat())
    text = eval_case.text_of(case).encode()
    if _has_check(root, case.key):
        text = eval_case.with_check(text, case.key)
    files = (
        FileChange(real_path(root, index), old, eval_index.with_row(old or b"", index, row)),
        FileChange(real_path(root, _file(folder, case.id)), None, text),
    )
    return Changes(files)


def add_check_to_cases(root: Path, key: str, folder: str = EVALS_FOLDER) -> Changes:
    """The cases of a key, each with a step that runs the key's check."""
    cases = sorted(file for file, keys in _cases(root / folder, _real(root)) if key in keys)
    paths = dict.fromkeys(real_path(root, file.relative_to(root).as_posix()) for file in cases if file.suffix == ".md")
    files = [change_file(root, path, lambda data: eval_case.with_check(data, key)) for path in paths]
    return Changes(tuple(replace(file, optional=True) for file in files if file.new != file.old))


def without_cases(root: Path, keys: Collection[str], folder: str = EVALS_FOLDER) -> Changes:
    """The removal of the cases, with their rows, that test nothing but these keys' rules and checks."""
    files, notes = [], []
    for file, own_keys in sorted(_cases(root / folder, _real(root))):
        if own_keys and set(own_keys) <= set(keys) and not file.is_symlink():
            path = real_path(root, file.relative_to(root).as_posix())
            old = read_file(root, path) or b""
            if eval_case.has_only_our_steps(old):
                files.append(FileChange(path, old, None))
            else:
                notes.append(f"{path} tests more than the rule, so it stays; take out any step that needs the rule.")
    if files and has_index(root, folder):
        names = {Path(file.path).stem for file in files}
        files.append(change_file(root, f"{folder}/{INDEX}", lambda data: eval_index.without_rows(data, names)))
    return Changes(tuple(files), tuple(notes))


def _file(folder: str, name: str) -> str:
    return f"{folder}/cases/{name}.md"


def _has_check(root: Path, key: str) -> bool:
    """Whether the key has a check that a command can run."""
    if not os.path.lexists(root / FOLDER):
        return False
    from aggregator.checks.reading import read_folder

    return any(check.key == key and check.judges_files for check in read_folder(root).checks)


def _cases(evals: Path, bounds: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each file under `cases/`, with its keys."""
    if _is_within(evals / "cases", bounds):
        for file in islice((evals / "cases").rglob("*"), _MOST_CASES):
            yield file, eval_case.keys_in(_start_of(file, _BYTES_OF_A_CASE, bounds))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_within(path: Path, bounds: Path) -> bool:
    return _real(path).is_relative_to(bounds)


def _start_of(file: Path, size: int, bounds: Path) -> bytes:
    """The first bytes of a plain file within bounds, and none of anything else."""
    try:
        if not (file.is_file() and _is_within(file, bounds)):
            return b""
        with file.open("rb") as opened:
            return opened.read(size)
    except OSError as error:
        raise UserError(f"cannot read {file}: {error.strerror}; make it readable, or check `evals-path`") from None
