import json
import random

import pytest

from tests.instincts.agents import properties

ODD_VALUES = [None, True, -1, 1e308, "", "\0", "\ud800", "file:///[", "9" * 5000, [], [None], {}, {"type": []}]


def places(value):
    """Every list or object inside a value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("reader", ["payloads", "transcript"])
def test_recordings_with_odd_values(reader):
    chance = random.Random(1)
    for sample in properties.samples(reader):
        for _ in range(40):
            rows = [json.loads(line) for line in sample.splitlines()]
            for row in rows:
                holder, key = chance.choice(list(places(row)))
                holder[key] = chance.choice(ODD_VALUES)
            properties.READERS[reader]("\n".join(map(json.dumps, rows)).encode())


def test_settings_with_a_piece_moved():
    chance = random.Random(1)
    data = properties.SETTINGS
    for _ in range(400):
        start, place = chance.randrange(len(data)), chance.randrange(len(data))
        properties.settings(
            data[:place] + data[start : start + chance.randrange(9)] + data[place + chance.randrange(3) :]
        )
