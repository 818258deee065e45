"""Users keep suggested keys and `--ignore-repeats` lists, so a change to the groups must be a decided one.

The log is generated so that many pairs lie near the thresholds. After a change that `benchmarks/repeats.py` shows to
be a gain, rewrite the file with `python -m tests.analysis.test_likeness_drift`.
"""

import random
from pathlib import Path

from aggregator.analysis.likeness import find_groups
from aggregator.analysis.likeness.clusters import surroundings
from tests.logbook import entry, read

GROUPS = Path(__file__).with_name("likeness_groups.txt")


def described():
    chance = random.Random(11)
    words = [f"{a}{b}{c}x" for a in "bcdfghk" for b in "aiou" for c in "lmnprtvz"]
    topics = [chance.sample(words, 6) for _ in range(30)]

    def some(topic, own, others):
        return " ".join(chance.sample(topic, chance.randint(0, own)) + chance.sample(words, others))

    texts = []
    for number in range(300):
        topic, work = topics[int(30 * chance.random() ** 2)], topics[number // 10]
        summary = f"{some(topic, 6, 3)} {some(work, 2, 0)}"
        texts.append(entry(f"ERR-{number:03}", summary, key="", title=some(topic, 2, 1), advice=some(topic, 3, 4)))
    groups = find_groups(read("".join(texts))[0])
    return "".join(
        f"{each.name} ({' '.join(each.shared_terms)}): {' '.join(map(str, each.central))}\n" for each in groups
    )


def test_the_groups_of_a_generated_log_are_as_they_were():
    assert described() == GROUPS.read_text(encoding="utf-8")


def test_surroundings_stop_at_the_ends_of_the_log():
    assert [list(surroundings(at, 7)) for at in (0, 3, 6)] == [[0, 1, 2], [1, 2, 3, 4, 5], [4, 5, 6]]


if __name__ == "__main__":
    GROUPS.write_text(described(), encoding="utf-8")
