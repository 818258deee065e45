import copy
import json
import random

import jsonschema
import pytest
import yaml

from aggregator.report import formats
from aggregator.report.validation import SCHEMA_FILE, validate
from tests.logbook import ROOT, copy_sample, run

SCHEMA = json.loads((ROOT / "schema/gap-report.schema.json").read_bytes())


def objects(schema):
    if isinstance(schema, dict):
        yield from [schema] * (schema.get("type") == "object")
        for part in schema.values():
            yield from objects(part)


def test_the_schema_is_strict_described_documented_and_packaged():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    assert json.loads(SCHEMA_FILE.read_bytes()) == SCHEMA
    manual = (ROOT / "docs/report.md").read_text(encoding="utf-8")
    for each in objects(SCHEMA):
        assert each["additionalProperties"] is False
        assert [name for name, part in each["properties"].items() if "description" not in part] == []
    lists = SCHEMA["properties"]["learning_aggregator_ci"]["properties"]
    assert [name for name in lists if f"`{name}`" not in manual] == []


def test_the_quick_descent_agrees_with_plain_jsonschema(here):
    copy_sample()
    good, plain, chance, verdicts = run().document, jsonschema.Draft202012Validator(SCHEMA), random.Random(5), []
    for _ in range(150):
        holder = document = copy.deepcopy(good)
        key = "learning_aggregator_ci"
        while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.9:
            holder = holder[key]
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if chance.random() < 0.3:
            del holder[key]
        else:
            extra = isinstance(holder, dict) and chance.random() < 0.2
            holder["extra" if extra else key] = chance.choice([None, -1, 1, True, "text", [], {}])
        verdicts.append(plain.is_valid(document))
        if verdicts[-1]:
            validate(document)
        else:
            with pytest.raises(jsonschema.ValidationError):
                validate(document)
    assert set(verdicts) == {True, False}


@pytest.mark.parametrize("dumper", [formats._DUMPER, yaml.SafeDumper])
def test_any_text_reads_back_the_same_and_is_no_workflow_command(dumper, monkeypatch):
    monkeypatch.setattr(formats, "_DUMPER", dumper)
    texts = ["", "no", "Null", "~", "1e3", "0o7", "2026-04-01", "a: b", "a #b", "- x", "'", '"', "\\", "x ", "键 ✅ 😀"]
    document = {"texts": [*texts, "a ###[error]b", "::error::c", "x " * 200], "n": [0, 10**20, True, None], "none": []}
    for text, load in ((formats.to_yaml(document), yaml.safe_load), (formats.to_json(document), json.loads)):
        assert load(text) == document
        assert "##[" not in text
        assert not any(line.lstrip().startswith("::") for line in text.splitlines())
