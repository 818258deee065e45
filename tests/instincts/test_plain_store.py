"""Only plain values reach the store. Every secret here is made up."""

import json
import random
import string

import pytest

from aggregator.instincts.capture.observe import stored_command, vetted
from aggregator.masking.ordinary import is_plain
from aggregator.masking.plain import plain_text

PLACES = [
    "BILLING_SK={} python seed.py",
    "export FOO='{}'",
    "frob --value {} --all",
    "frob --value={}",
    "frob -x{}",
    "frob {}",
    "{}",
    'curl -b "sid={}" localhost',
    "curl https://example.com/in/{}/push",
    "curl 'https://example.com/a?b=1&c={}'",
    'curl -H "X-Thing: {}" -d \'{{"a": "b"}}\' localhost',
    'curl -d \'{{"a":"{}"}}\' localhost',
    "sh -c 'frob {} && make'",
    "frob $(zap {})",
    "make # with {}",
    "frob > /tmp/{}.txt",
    "kubectl create configmap a --from-literal=B={}",
    "for each in {}; do frob $each; done",
]
ODD = [
    "Tq7vLm2xWp9c",
    "9f86d081884c7d65",
    "xkqzjhwvbpfg",
    "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
    "K7MD-Q2XZ-9WPC-4HJT",
]
CHOSEN = [
    "hunter22",
    "Summer2024!",
    "s3cr3tpw",
    "Tr0ub4dor",
    "Dragon#Fly",
    "Blue-Otter-42",
    "correct-horse-battery-staple",
    "4111111111111111",
]


@pytest.mark.parametrize("place", PLACES)
def test_a_random_value_is_kept_nowhere(place):
    for secret in ODD:
        stored = stored_command(place.format(secret))
        assert not any(secret[at : at + 6] in stored for at in range(len(secret) - 5)), stored
        assert stored_command(stored) == stored


@pytest.mark.parametrize("secret", CHOSEN)
def test_a_value_as_people_choose_passwords_is_not_kept(secret):
    for place in ("A='{}' frob", "frob --as '{}'", "frob zap '{}'", "frob -H 'X-Thing: {}'", "frob -x'{}'"):
        assert secret not in stored_command(place.format(secret))


@pytest.mark.parametrize(
    ("command", "stored"),
    [
        ("vault kv put secret/db value=swordfish", "vault kv put secret/db value=[masked]"),
        ("doppler secrets set DB_URL swordfish", "doppler secrets set DB_URL [masked]"),
        ("fly secrets:set A=swordfish && make build", "fly secrets:set A=[masked] && make build"),
        ("frob --name /db/password --value swordfish", "frob --name /db/password --value [masked]"),
        ("frob --otp 123456 build", "frob --otp [masked] build"),
        ("BILLING_SK=swordfish make build", "BILLING_SK=[masked] make build"),
        ("sh -c 'vault write a swordfish'", "sh -c [masked]"),
        ("WORDS='plum orchard ledger annex moves' frob", "WORDS=[masked] frob"),
        ("ngrok authtoken swordfish", "ngrok authtoken [masked]"),
        ("curl -d 'user=a&pin=4829' localhost", "curl -d [masked] localhost"),
        ("git clone https://swordfish@example.com/a", "git clone [masked]"),
        ("MAILER=maple-orbit-candle frob", "MAILER=[masked] frob"),
        ("frob Admin@123 deadbeefcafebabe correcthorsebatterystaple", "frob [masked] [masked] [masked]"),
        ("frob maple-orbit-candle-river && make xkqz-jvwp-mtrb-qqzx", "frob [masked] && make [masked]"),
        ("cat /usr/lib/Tq7vLm2xWp9c/a.so", "cat /usr/lib/[masked]/a.so"),
        ("cat /tmp/Tq7vLm2xWp9c/notes.md", "cat /tmp/[masked]/notes.md"),
    ],
)
def test_what_is_left_of_a_command_with_a_secret(command, stored):
    assert stored_command(command) == stored


@pytest.mark.parametrize(
    "command",
    [
        "PYTHONPATH=src:. python3.12 -m pytest -xq tests/test_api.py::test_empty_list -k 'not slow'",
        "NODE_OPTIONS=--max-old-space-size=4096 pnpm --filter @shop/web run test:e2e",
        "gh pr view 412 --json headRefName,statusCheckRollup",
        "DJANGO_SETTINGS_MODULE=app.settings.test uv run --python 3.12 mypy src",
        "pip install -e '.[dev]' 'httpx>=0.27' psycopg2-binary",
        "go test ./... -run TestParseHeader -count=1 2>&1 | tail -20",
        "cargo build --target x86_64-unknown-linux-gnu",
        "BASE_URL=http://localhost:3000/api npx playwright test --project chromium",
        "markdownlint --disable MD013 'docs/**/*.md' && ruff check --select PLW2901 .",
        "cat 'src/app/(auth)/[id]/page.tsx' \"$HOME/My Notes/größe.txt\"",
        "source .venv/bin/activate && golangci-lint run && ./gradlew testDebugUnitTest",
        'API_TOKEN="$CI_TOKEN" SSH_KEY=~/.ssh/id_ed25519 make build',
        "pytest tests/auth -m slow tests/test_login.py",
        "git diff HEAD~1 origin/main -- db/migrate/20260301120000_add_users.rb",
        "JAVA_HOME=/usr/lib/jvm/java-17-openjdk-amd64 mvn test",
        "make gen-api-client-types && npm run build-docs-static-site && python -m shop.tools.gen.schema",
        "npx prettier@3 --check .",
        "LANG=en_US.UTF-8 tar -xzvf app-1.2.3.tar.gz",
    ],
)
def test_an_ordinary_command_is_kept_whole(command):
    assert stored_command(command) == command


@pytest.mark.parametrize("signs", ["", "+/", "-_", "!#%*."])
def test_random_tokens_of_a_usual_length_are_not_plain(signs):
    chance = random.Random(1)
    tokens = ["".join(chance.choices(string.ascii_letters + string.digits + signs, k=20)) for _ in range(300)]
    assert list(filter(is_plain, tokens)) == []


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("frob --password swordfish", "bash: swordfish: command not found"),
        ("A_SK=swordfish python a.py", "ModuleNotFoundError: No module named 'swordfish'"),
        ("echo swordfish | sudo -S sh", "sh: 1: swordfish: not found"),
        ("vault write a swordfish", "error: unknown command 'swordfish'"),
        ("ssh host 'frob; swordfish22'", "bash: swordfish22: command not found"),
        ("sh run.sh", "run.sh: line 2: Tq7vLm2xWp9c: command not found"),
    ],
)
def test_a_secret_does_not_survive_in_a_signature(agent, home, command, output):
    agent.fails(command, output)
    log = (home / "analytics/skill-usage.jsonl").read_text()
    assert json.loads(log)["outcome"] == "fail"
    assert "swordfish" not in log
    assert "Tq7v" not in log


def test_a_long_word_in_dollar_quotes_is_left_out(agent, home):
    agent.runs("gh pr edit 7 --body $'" + "The orchard\\'s ledger, again. " * 8 + "' --draft")
    assert json.loads((home / "analytics/skill-usage.jsonl").read_text())["cmd"] == 'gh pr edit 7 --body "..." --draft'


def test_an_old_line_and_old_prose_are_vetted():
    line = {"cmd": "A_SK=swordfish frob", "file": "a/Tq7vLm2xWp9c.py", "signatures": ["value:swordfish", "tsc:TS2304"]}
    assert vetted(line) == {"cmd": "A_SK=[masked] frob", "file": "a/[masked].py", "signatures": ["tsc:TS2304"]}
    assert plain_text("It passed as `A=hunter22 frob Tq7vLm2xWp9c`.") == "It passed as `A=[masked] frob [masked]`."
