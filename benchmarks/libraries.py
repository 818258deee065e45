"""Times our own code against the library that would do the same job, on generated logs, by CPU time."""

import difflib
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import jsonschema
import yaml
from generate import AS_OF, generate

import aggregator
from aggregator.changes.diff import to_patch
from aggregator.changes.keys import add_keys
from aggregator.changes.model import Changes
from aggregator.report.formats import to_yaml
from aggregator.report.validation import SCHEMA_FILE, validate


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(job: str, ours: Callable[[], object], library: Callable[[], object]) -> None:
    own, theirs = seconds(ours), seconds(library)
    print(f"{job}: the library takes {theirs:.2f} s and we take {own:.2f} s, a ratio of {theirs / own:.1f}")


def with_difflib(changes: Changes) -> None:
    for file in changes.files:
        old, new = (data.splitlines(keepends=True) for data in (file.old or b"", file.new))
        list(difflib.diff_bytes(difflib.unified_diff, old, new))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for size in (10_000, 2_000):
            generate(Path(folder, str(size), ".learnings"), size)
        document = aggregator.scan(Path(folder, "10000"), as_of=AS_OF).document
        changes = add_keys(aggregator.scan(Path(folder, "2000"), as_of=AS_OF).agenda)
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA_FILE.read_bytes()))
    options = {"Dumper": yaml.CSafeDumper, "sort_keys": False, "allow_unicode": True}
    compare("YAML for 10,000 entries", lambda: to_yaml(document), lambda: yaml.dump(document, **options))
    compare("validating that report", lambda: validate(document), lambda: validator.validate(document))
    compare("the patch of `keys` for 2,000 entries", lambda: to_patch(changes), lambda: with_difflib(changes))


if __name__ == "__main__":
    main()
