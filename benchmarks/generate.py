"""Seeded logs with keys, copies and repeats in roughly real shares: entries of about 800 bytes, bullets, a history."""

import argparse
import random
import subprocess
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

AS_OF = date(2026, 4, 1)
_FILES = {"LRN": "LEARNINGS.md", "ERR": "ERRORS.md"}
_ADVICE_HEADINGS = {"LRN": "Suggested Action", "ERR": "Suggested Fix"}
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]
_FIRST_COMMIT_TIME = 1_772_366_400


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

    def topic(self) -> list[str]:
        if self.chance.random() < 0.2:
            return self.chance.choice(self.topics)
        return []

    def metadata(self) -> str:
        chance = self.chance
        fields = [f"Related Files: src/{'/'.join(chance.sample(self.words[:500], 2))}.py"]
        fields.append(f"Tags: {', '.join(chance.sample(self.words[:300], 3))}")
        if chance.random() < 0.2:
            fields += [f"Pattern-Key: {'.'.join(chance.choice(self.topics)[:2])}", f"Task-ID: T{chance.randrange(999)}"]
        return "".join(f"- {field}\n" for field in fields)

    def details(self, kind: str, topic: list[str]) -> str:
        if kind == "ERR":
            error = self.sentence(8, topic[:3])
            return f"### Error\n```\n{error}\n```\n\n### Details\n{self.sentence(39, topic[:2])}\n\n"
        return f"### Details\n{self.sentence(49, topic[:2])}\n\n"

    def entry(self, kind: str, number: int) -> str:
        chance = self.chance
        day = AS_OF - timedelta(days=chance.randrange(1, 365))
        topic = self.topic()
        metadata = self.metadata()
        return (
            f"## [{kind}-{day:%Y%m%d}-{number:05}] {'_'.join(topic[:2] or chance.sample(self.words, 2))}\n\n"
            f"**Logged**: {day}T{chance.randrange(24):02}:{chance.randrange(60):02}:00Z\n"
            f"**Priority**: {chance.choice(('low', 'medium', 'high'))}\n"
            f"**Status**: {chance.choice(('pending', 'pending', 'resolved'))}\n"
            f"**Area**: {chance.choice(('backend', 'frontend', 'infra', 'tests', 'docs'))}\n\n"
            f"### Summary\n{self.sentence(14, topic)}\n\n"
            f"{self.details(kind, topic)}"
            f"### {_ADVICE_HEADINGS[kind]}\n{self.sentence(14, topic[2:])}\n\n"
            f"### Metadata\n{metadata}\n---\n\n"
        )

    def bullet(self) -> str:
        topic = self.topic()
        return f"- {self.sentence(14, topic)} {self.sentence(14, topic[2:])}\n"


def generate(folder: Path, entries: int, seed: int = 1) -> None:
    """Write a log folder. One entry in twenty is an archived copy of another."""
    writer = Writer(entries, seed)
    folder.mkdir(parents=True, exist_ok=True)
    copies = []
    for kind, name in _FILES.items():
        texts = [writer.entry(kind, number) for number in range(entries * 19 // 40)]
        copies += writer.chance.sample(texts, entries // 40)
        (folder / name).write_text("".join(texts), encoding="utf-8")
    (folder / "archive.md").write_text("".join(copies), encoding="utf-8")


def generate_bullets(project: Path, bullets: int, seed: int = 1) -> None:
    """Write a project's tasks/lessons.md, with a dated heading above every twenty bullets."""
    writer = Writer(bullets, seed)
    parts = ["# Lessons\n"]
    for number in range(bullets):
        if number % 20 == 0:
            parts.append(f"\n## {AS_OF - timedelta(days=1 + number // 20)}\n\n")
        parts.append(writer.bullet())
    (project / "tasks").mkdir(parents=True, exist_ok=True)
    (project / "tasks/lessons.md").write_text("".join(parts), encoding="utf-8")


def generate_history(project: Path, commits: int, *, awkward: bool, seed: int = 1) -> None:
    """Make a repository in which each commit adds an entry.

    An awkward log has its entries at `###`, uses `~~~` for fences, and opens with a `<!--` in inline code.
    """
    writer = Writer(commits, seed)
    text = "# Errors\n\n"
    if awkward:
        text += "A comment starts with `<!--`.\n\n"
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", str(project)], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=project, stdin=subprocess.PIPE) as git:
        assert git.stdin
        for number in range(commits):
            entry = writer.entry("ERR", number)
            if awkward:
                entry = entry.replace("## ", "### ").replace("```", "~~~")
            text += entry
            git.stdin.write(_commit(number, text))
    subprocess.run(["git", "checkout", "--quiet", "main"], cwd=project, check=True)


def _commit(number: int, log: str) -> bytes:
    """One commit, as `git fast-import` takes it."""
    subject = f"Work (#{number + 1})"
    return (
        f"commit refs/heads/main\ncommitter Dev <dev@example.com> {_FIRST_COMMIT_TIME + 60 * number} +0000\n"
        f"data {len(subject)}\n{subject}\nM 644 inline .learnings/ERRORS.md\ndata {len(log)}\n{log}\n"
    ).encode("ascii")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a seeded folder of entries.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("entries", type=int)
    parser.add_argument("--seed", type=int, default=1)
    generate(**vars(parser.parse_args()))
