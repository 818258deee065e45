"""Whatever was judged before, every verdict of the latest answer holds."""

import json
import random
from itertools import combinations

import pytest

from aggregator.analysis.likeness.groups import Group
from aggregator.analysis.verdicts import Verdicts
from aggregator.errors import UserError
from aggregator.model import Entry
from aggregator.review.answer import read_answer

IDS = "ABCDEFG"
LESSONS = [[Entry("ERRORS.md", line, name, "ERR", "", name, name)] for line, name in enumerate(IDS, 1)]


def random_answer(chance):
    def lists(most):
        return [chance.sample(IDS, chance.randint(2, 3)) for _ in range(chance.randint(0, most))]

    return {
        "same": [{"key": chance.choice(["a.b", "c.d"]), "entries": entries} for entries in lists(2)],
        "same-incident": lists(1),
        "apart": lists(1),
        "no-lesson": chance.sample(IDS, chance.randint(0, 1)),
    }


def check(answer, verdicts):
    place = {record.id: at for at, records in enumerate(verdicts.copies) for record in records}
    entries = [records[0] for records in verdicts.copies]
    groups = verdicts.regroup([Group(tuple(range(len(entries))), (), "all.alike")], entries)
    for same in answer["same"]:
        assert {entries[place[name]].keys for name in same["entries"]} == {(same["key"],)}
    for incident in answer["same-incident"]:
        assert len({place[name] for name in incident}) == 1
    assert place.keys().isdisjoint(answer["no-lesson"])
    for names in answer["apart"]:
        for one, other in combinations([place[name] for name in names if name in place], 2):
            assert one != other
            assert set(entries[one].keys).isdisjoint(entries[other].keys)
            assert not any({one, other} <= set(group.members) for group in groups)


@pytest.mark.parametrize("seed", range(3))
def test_the_latest_answer_holds(seed):
    chance = random.Random(seed)
    reviews = []
    while len(reviews) < 120:
        answer = random_answer(chance)
        try:
            reviews.append(read_answer(json.dumps(answer).encode(), "", LESSONS))
        except UserError:
            continue
        check(answer, Verdicts(reviews[-5:], LESSONS))
