"""What the fuzzers share: their command line, a scratch folder, and ways to change an input that keep its shape."""

import json
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import atheris

ROOT = Path(__file__).resolve().parent.parent

# Random bytes seldom hit on these.
ODD_LINES = [
    *(b"", b"---", b"===", b"```", b"~~~", b"````md", b"<!--", b"-->", b"<<<<<<< a", b"=======", b">>>>>>> b"),
    *(b"# a", b"## a", b"### Rule", b"- a", b"  - a", b"1. a", b"> a", b"| a | b |", b"|---|---|", b"    a", b"\ta"),
    *(b"**Rule:** Never do a.", b"- Pattern-Key: a.b", b"**Status**: promoted", b"- Last-Seen: 9999-12-31"),
    *(b"<!-- tracker:a.b promoted:0001-01-01 -->", b"<!-- BEGIN a -->", b"<!-- END a -->", b"@AGENTS.md"),
    *(b"\xef\xbb\xbf", b"\r", b"\x1b[31m", b"\xe2\x80\xa8", b"\xff", b"::error::a", b"##[error]a", b"token=a1b2c3d4"),
]
ODD_VALUES = [None, True, -1, 1e308, "", "\0", "\ud800", "../x", "/", "0001-01-01", "9999-12-31T23:59:59-23:00", [], {}]


def change_a_line(data: bytes, most: int, seed: int) -> bytes:
    """Return the text with one line added, removed or changed."""
    chance = random.Random(seed)
    lines = data.split(b"\n")
    at = chance.randrange(len(lines))
    choices = [
        [],
        [chance.choice(ODD_LINES), lines[at]],
        [chance.choice(lines), lines[at]],
        [chance.choice(ODD_LINES) + lines[at]],
        [lines[at] + b" " + chance.choice(ODD_LINES)],
        [atheris.Mutate(lines[at], 400)],
    ]
    lines[at : at + 1] = chance.choice(choices)
    return b"\n".join(lines)[:most]


def change_a_value(data: bytes, most: int, seed: int) -> bytes:
    """Return the JSON Lines with one value changed, since changed bytes seldom get past the parser."""
    chance = random.Random(seed)
    lines = data.split(b"\n")
    at = chance.randrange(len(lines))
    try:
        lines[at] = json.dumps(_changed(json.loads(lines[at]), chance)).encode()
    except (ValueError, RecursionError):
        return atheris.Mutate(data, most)
    return b"\n".join(lines)[:most]


def _changed(value: object, chance: random.Random) -> object:
    """Return the JSON value with something in it replaced."""
    if not value or chance.random() < 0.1:
        return chance.choice([*ODD_VALUES, [chance.choice(ODD_VALUES)]])
    if isinstance(value, dict):
        key = chance.choice(list(value))
        return {**value, key: _changed(value[key], chance)}
    if isinstance(value, list):
        at = chance.randrange(len(value))
        return [*value[:at], _changed(value[at], chance), *value[at + 1 :]]
    if isinstance(value, str) and chance.random() < 0.7:
        return atheris.Mutate(value.encode(errors="replace"), len(value) + 200).decode(errors="replace")
    return chance.choice(ODD_VALUES)


class Target(NamedTuple):
    """A check that must pass on any bytes, sound inputs to start from, and how to change them."""

    check: Callable[[bytes], None]
    samples: Callable[[], Iterable[bytes]]
    change: Callable[[bytes, int, int], bytes] = change_a_line


def fuzz(targets: Mapping[str, Target]) -> None:
    """Fuzz the target that the command line names, in a scratch folder. A failing input is saved in the current one."""
    name, *options = sys.argv[1:] or [""]
    if name not in targets:
        sys.exit(f"name one of {', '.join(targets)}, and then any of libFuzzer's options, such as -max_total_time=60")
    target = targets[name]
    options = ["-max_len=200000", "-timeout=30", f"-artifact_prefix={Path.cwd()}/", *options]
    # libFuzzer ends the process itself, so nothing can remove this folder afterwards.
    scratch = Path(tempfile.mkdtemp(prefix="fuzz-"))
    os.chdir(scratch)
    os.environ.update(HOME=str(scratch), PRODUCTIONOS_HOME=str(scratch / "store"))
    (scratch / "corpus").mkdir()
    for number, sample in enumerate(target.samples()):
        (scratch / "corpus" / str(number)).write_bytes(sample)
    # Given files, libFuzzer runs just those.
    if all(option.startswith("-") for option in options):
        options.append("corpus")
    atheris.Setup([sys.argv[0], *options], target.check, custom_mutator=target.change)
    atheris.Fuzz()
