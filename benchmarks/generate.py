"""Seeded logs of about 800 bytes an entry, with keys, copies and repeats in roughly real shares."""

import argparse
import random
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

AS_OF = date(2026, 4, 1)
_FILES = {"LRN": ("LEARNINGS.md", "Suggested Action"), "ERR": ("ERRORS.md", "Suggested Fix")}
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]


class Writer:
    """Words follow Zipf's law. A fifth of the entries share topic words with a few others, and a fifth have a key."""

    def __init__(self, entries: int, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        self.words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(20_000)]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.topics = [chance.sample(self.words[200:], 6) for _ in range(max(entries // 15, 1))]

    def sentence(self, length: int, topic: list[str]) -> str:
        words = self.chance.choices(self.words, cum_weights=self.weights, k=length - len(topic)) + topic
        self.chance.shuffle(words)
        return " ".join(words).capitalize() + "."

    def entry(self, kind: str, number: int) -> str:
        chance = self.chance
        day = AS_OF - timedelta(days=chance.randrange(1, 365))
        topic = chance.choice(self.topics) if chance.random() < 0.2 else []
        fields = [f"Related Files: src/{'/'.join(chance.sample(self.words[:500], 2))}.py"]
        fields.append(f"Tags: {', '.join(chance.sample(self.words[:300], 3))}")
        if chance.random() < 0.2:
            fields += [f"Pattern-Key: {'.'.join(chance.choice(self.topics)[:2])}", f"Task-ID: T{chance.randrange(999)}"]
        return (
            f"## [{kind}-{day:%Y%m%d}-{number:05}] {'_'.join(topic[:2] or chance.sample(self.words, 2))}\n\n"
            f"**Logged**: {day}T{chance.randrange(24):02}:{chance.randrange(60):02}:00Z\n"
            f"**Priority**: {chance.choice(('low', 'medium', 'high'))}\n"
            f"**Status**: {chance.choice(('pending', 'pending', 'resolved'))}\n"
            f"**Area**: {chance.choice(('backend', 'frontend', 'infra', 'tests', 'docs'))}\n\n"
            f"### Summary\n{self.sentence(14, topic)}\n\n"
            + (f"### Error\n```\n{self.sentence(8, topic[:3])}\n```\n\n" if kind == "ERR" else "")
            + f"### Details\n{self.sentence(39 if kind == 'ERR' else 49, topic[:2])}\n\n"
            f"### {_FILES[kind][1]}\n{self.sentence(14, topic[2:])}\n\n"
            "### Metadata\n" + "".join(f"- {field}\n" for field in fields) + "\n---\n\n"
        )


def generate(folder: Path, entries: int, seed: int = 1) -> None:
    """Write a log folder. One entry in twenty is an archived copy of another."""
    writer = Writer(entries, seed)
    folder.mkdir(parents=True, exist_ok=True)
    copies = []
    for kind, (name, _) in _FILES.items():
        texts = [writer.entry(kind, number) for number in range(entries * 19 // 40)]
        copies += writer.chance.sample(texts, entries // 40)
        (folder / name).write_text("".join(texts), encoding="utf-8")
    (folder / "archive.md").write_text("".join(copies), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("entries", type=int)
    parser.add_argument("--seed", type=int, default=1)
    generate(**vars(parser.parse_args()))
