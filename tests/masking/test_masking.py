import random
import subprocess
import sys
from pathlib import Path

import pytest

from aggregator.masking import MASK, mask
from aggregator.masking.shapes import PREFIXES


def rows(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("# ")]


PLACES = rows("places.txt")
HARMLESS = rows("harmless.txt")
# Made up, and joined here so that no scanner takes this file for a leak.
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
HEX = "0f1e2d3c4b5a6978" * 2
TOKENS = [
    *(prefix + BODY for prefix in PREFIXES if prefix not in ("AKIA", "ASIA")),
    *(prefix + "A1B2C3D4E5F6G7H8" for prefix in ("AKIA", "ASIA")),
    *(prefix + BODY for prefix in ("sk-ant-api03-", "sk-proj-", "sk_live_", "123456789:AA", "$2b$12$", "newco_")),
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
    f"{BODY[:14]}.atlasv1.{BODY}{BODY}",
    f"abc8Q~{BODY[:34]}",
    f"dckr_pat_{BODY[:27]}",
    f"{HEX}-us14",
]
KEY_LINE = "-----{} EC PRIVATE KEY-----".format


@pytest.mark.parametrize("token", TOKENS)
def test_a_known_token_is_masked_wherever_it_stands(token):
    assert mask(f"it said ({token}), twice") == f"it said ({MASK}), twice"


@pytest.mark.parametrize("place", PLACES)
def test_only_the_value_is_masked(place):
    for secret in ("hunter22", "S3cr3t!pw", "Tr0ub4dor&3", "blue-horse-42", BODY, HEX):
        assert mask(place.replace("§", secret)) == place.replace("§", MASK), secret


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("PASSWORD='§' run", "two words"),
        ('passphrase: "§"', "correct horse battery staple"),
        ("password: §\r\nuser: me", "correcthorse"),
        ("password = §", "correcthorse"),
        ("the password is '§'", "swordfish"),
        ("JWT_SECRET=§", "my-super-secret"),
        ("deploy --password § --now", "swordfish"),
        ("mysql -p§", "swordfish"),
        ("password=§", "123456"),
        ("sign in as `admin@example.com` / `§`", "Winter24!x"),
        ("register('me@example.com', '§')", "Admin@2024"),
        ('login(client, "admin", "§")', "swordfish42"),
        ("I reset the password and chose § for now", "Tr0ub4dor!"),
        ("password=§", "$ecret123"),
        ("DB_PASSWORD=§", "ab(c!d;e#9"),
        ('password="§"', r"ab\"cd"),
        ('password="§', "cut0ff"),
        ("password: “§”", "swordfish"),
        ("İİ PASSWORD=§ run", "pässwört1"),
        ("postgres://u:§@db/app", "p@ss"),
        ("postgres://u:§@db/app", "hunter22/x#y?"),
        ("postgres://postgres:§@db/app", "postgres"),
        ("https://§@host/r.git", BODY),
        ("alchemy_key=§", BODY),
        ("api key: §", "123e4567-e89b-12d3-a456-426614174000"),
        ("token=§ next", BODY * 100),
        ("aws_secret_access_key=§", "wJalr/K7MDENG+bPxRfiCY/9aZ3kQ7mP2xL8vN4t"),
        ("https://hooks.slack.com/services/§", f"T0/B0/{BODY}"),
        ("https://discord.com/api/webhooks/§", f"123/{BODY}"),
        ("https://s.example/f?sig=§&v=1", BODY),
        ("echo '§' | chpasswd", "root:swordfish"),
        ("a\n§\nb", f"{KEY_LINE('BEGIN')}\n{BODY}\nab==\n{KEY_LINE('END')}"),
        ("a\n§\n\nIt was cut short.", f"{KEY_LINE('BEGIN')}\n{BODY}\n{BODY}"),
    ],
)
def test_other_values(place, secret):
    assert mask(place.replace("§", secret)) == place.replace("§", MASK)


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_is_left_alone(text):
    assert mask(text) == text


def test_masking_twice_changes_nothing_and_lines_are_kept():
    pieces = [*TOKENS[::9], *(part for place in PLACES for part in place.split("§")), *"\n\r \"'=:@\\", "x1", MASK]
    chance = random.Random(1)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 8)))
        once = mask(text)
        assert mask(once) == once, text
        assert len(once.splitlines()) == len(text.splitlines()), text


@pytest.mark.parametrize("unit", ["a", "eyJ", "sk-", "://a:", "token ", KEY_LINE("BEGIN"), "mysql ", "pw=a(", "|"])
def test_a_flood_of_near_misses_is_got_through(unit):
    # A search that is quadratic would not come back from this.
    text = unit * (100_000 // len(unit))
    assert mask(f"{text}\n -p @ password=hunter2").endswith(f"\n -p @ password={MASK}")


def test_an_ordinary_command_loads_no_kind():
    program = "import sys; from aggregator.masking import mask; mask('go test ./...'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert [name for name in loaded.split() if "masking" in name] == ["aggregator.masking"]
