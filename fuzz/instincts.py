"""Fuzzes the readers of pos-instincts with atheris. From the repository's root:

    python -m fuzz.instincts READER [-max_total_time=60] [other libFuzzer options]

READER is payloads, recording, observation_log or instinct_file, each on a scratch store; or the much faster calls,
document or text (masking), which need none.
"""

import json
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["aggregator"]):
    from aggregator.instincts import commands, stop  # noqa: F401
    from tests.instincts.properties import READERS, samples

ODD_VALUES = [None, True, -1, 1e308, "", "\0", "\ud800", "../x", "/", "0001-01-01", "9999-12-31T23:59:59-23:00", [], {}]


def mutate(data: bytes, most: int, seed: int) -> bytes:
    """Mostly changes one value of a JSON line, since changed bytes seldom get past the parser."""
    chance, lines = random.Random(seed), data.split(b"\n")
    index = chance.randrange(len(lines))
    try:
        row = holder = json.loads(lines[index])
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list)) or chance.random() < 0.1:
                break
            holder = holder[key]
        if isinstance(holder[key], str) and chance.random() < 0.7:
            holder[key] = atheris.Mutate(holder[key].encode("utf-8", "replace"), 400).decode("utf-8", "replace")
        else:
            holder[key] = chance.choice([*ODD_VALUES, [chance.choice(ODD_VALUES)]])
    except (ValueError, TypeError, IndexError, RecursionError):
        return atheris.Mutate(data, most)
    lines[index] = json.dumps(row).encode()
    return b"\n".join(lines)[:most] if chance.random() < 0.9 else atheris.Mutate(data, most)


def main() -> None:
    if sys.argv[1:2] not in ([name] for name in READERS):
        sys.exit(__doc__)
    reader = sys.argv.pop(1)
    with tempfile.TemporaryDirectory() as scratch:
        store, corpus = Path(scratch, "store"), Path(scratch, "corpus")
        os.environ |= {"HOME": scratch, "PRODUCTIONOS_HOME": str(store)}
        corpus.mkdir()
        (corpus / "sample").write_bytes(samples(Path(scratch))[reader])

        def one(data: bytes) -> None:
            shutil.rmtree(store, ignore_errors=True)
            READERS[reader](data)

        atheris.Setup([*sys.argv, "-max_len=16000", "-timeout=10", str(corpus)], one, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
