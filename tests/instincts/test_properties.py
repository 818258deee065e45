import random

import pytest

from tests.instincts.properties import READERS, samples
from tests.instincts.support import ERRCHECK, NO_MODULE, recorder, write_lines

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


WORDS = [
    *("frob", "zap", "run", "exec", "-m", "--", "-", "--x", "--x=1", "-C", "-f", "a.py", "test", "git", "commit", "cd"),
    *("source", "env", "timeout", "sudo", "bash", "A=1", "echo"),
    *("&&", "&&", "||", "|", ";", "(", ")", "&", ">", "2>&1", "<<", "<<<", "\n", "'", '""', "$(a b)", "$PROJECT", ".."),
]
OUTPUTS = [
    *("", "error: odd", "bash: frob: command not found", "unknown option --x", "error: no such command: `zap`"),
    *("1 failed", "a....Failed", "Missing A_B", "error: Missing A_B", "zsh: no matches found: *", ERRCHECK, NO_MODULE),
]


def random_sessions(agent, seed, sessions):
    chance = random.Random(seed)
    commands = [" ".join(chance.choices(WORDS, k=chance.randint(1, 5))) for _ in range(12)]
    for _ in agent.sessions(sessions):
        for _ in range(30):
            command = " ".join(chance.choices(commands, k=chance.randint(1, 2)))
            if chance.random() < 0.1:
                agent.fails(command, "")
                agent.sent[-1]["error"] = "Permission to use Bash has been denied."
            else:
                chance.choice([agent.runs, agent.fails])(command, chance.choice(OUTPUTS))


@pytest.mark.parametrize("seed", range(5))
def test_any_commands_are_learned_from_without_trouble_and_nothing_unsafe_is_advised(agent, pos, home, seed):
    recorded = recorder(agent.root)
    random_sessions(recorded, seed, 8)
    pos("import", write_lines(agent.root / "calls.jsonl", recorded.sent))
    assert pos.errors == ""
    assert not (home / "instincts/cache/trouble.log").exists()
    advice = [item["application"].partition(" for `")[0] for item in pos.instincts().values()]
    assert advice
    assert [text for text in advice if "sudo" in text or " -f" in text] == []
