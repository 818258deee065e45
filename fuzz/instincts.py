"""Fuzzes the readers of pos-instincts: python -m fuzz.instincts TARGET [libFuzzer options].

The checks are those of the seeded tests, in tests/instincts/properties.py and tests/instincts/agents/properties.py.
"""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from fuzz.harness import Target, change_a_line, change_a_value, fuzz
from tests.instincts import properties
from tests.instincts.agents import properties as adapters

NOT_JSON_LINES = ("instinct_file", "document", "text", "settings")


def on_an_empty_store(check: Callable[[bytes], None], data: bytes) -> None:
    shutil.rmtree("store", ignore_errors=True)
    check(data)


def store_samples(name: str) -> list[bytes]:
    samples = [properties.samples(Path.cwd())[name]]
    # These take every agent's payloads and transcripts all the way into the store.
    if name == "payloads":
        samples += adapters.samples("payloads")
    if name == "recording":
        samples += adapters.samples("transcript")
    return samples


def target(name: str, check: Callable[[bytes], None], samples: Callable[[str], list[bytes]]) -> Target:
    change = change_a_value
    if name in NOT_JSON_LINES:
        change = change_a_line
    return Target(partial(on_an_empty_store, check), partial(samples, name), change)


if __name__ == "__main__":
    targets = {name: target(name, check, store_samples) for name, check in properties.READERS.items()}
    for name, check in adapters.READERS.items():
        targets[f"agent_{name}"] = target(name, check, adapters.samples)
    fuzz(targets)
