import random

import pytest

from tests.instincts.properties import READERS, samples

PIECES = [b"null", b"[]", b"{}", b'""', b"1e999", b"-1", rb"\u0000", rb"\ud800", b"\xff", b"\n", b"../", b"#", b": "]


@pytest.mark.parametrize("reader", READERS)
def test_mutated_input(reader, tmp_path, monkeypatch):
    chance, sample = random.Random(reader), samples(tmp_path)[reader]
    joint = b'"' if sample.startswith(b"{") else b" "
    for number in range(150 if reader in ("calls", "document", "text") else 12):
        parts = sample.split(joint)
        for _ in range(3 if number else 0):
            parts[chance.randrange(len(parts))] = chance.choice(PIECES + parts[:20])
        monkeypatch.setenv("PRODUCTIONOS_HOME", str(tmp_path / str(number)))
        READERS[reader](joint.join(parts))
