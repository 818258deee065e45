import random

import pytest

from aggregator.masking import MASK, mask

# Made up, and joined here so that no scanner takes this file for a leak.
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
TOKENS = [
    *(prefix + BODY for prefix in ("ghp_", "ghs_", "github_pat_11", "glpat-", "xoxb-", "pypi-Ag", "npm_", "hf_")),
    *(prefix + BODY for prefix in ("sk-", "sk-ant-api03-", "sk-proj-", "sk_live_", "whsec_", "AIza", "ya29.")),
    "AKIA" + "A1B2C3D4E5F6G7H8",
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
]
PLACES = [
    "psql postgres://admin:{}@db.example/app",
    "redis://:{}@cache:6379",
    "export DB_PASSWORD={} && make",
    "PGPASSWORD='{}' psql",
    'AWS_SECRET_ACCESS_KEY="{}" aws s3 ls',
    "DB_PASS={} npm start",
    "SECRET_KEY_BASE={} rails s",
    "deploy --api-key {} --now",
    "deploy --client-secret={}",
    "aws configure set aws_secret_access_key {}",
    "npm config set //registry.example/:_authToken={}",
    'curl -H "Authorization: Bearer {}" localhost',
    "curl -H 'Authorization: Basic {}' localhost",
    "curl -H 'X-Api-Key: {}' localhost",
    "curl -H 'Cookie: sid={}' localhost",
    "curl -u me:{} localhost",
    "curl 'localhost/?access_token={}&page=2'",
    "mysql -u root -p{} app",
    "sshpass -p {} ssh box",
    "docker login -u me -p {} registry.example",
    "redis-cli -h cache -a {} ping",
    '{{"password": "{}", "user": "me"}}',
    r'curl -d "{{\"token\": \"{}\"}}"',
    "api_key = '{}'",
    "password: {}\r\nuser: me",
    "**Password**: `{}`",
    "Server=db;Pwd={};Database=app",
    "数据库密码：{}，请勿外传",
]
ORDINARY = [
    "auth.token_refresh",
    "max_tokens=512 and token_limit=4096, max_token=128000",
    "- Pattern-Key: a.b1",
    "- Pattern-Key: harden.api_key_rotation2",
    "The token: expired. Password: required",
    "password: required",
    "Pass --token to the CLI, or use the --password flag.",
    "GITHUB_TOKEN=$GITHUB_TOKEN TOKEN=${{ secrets.TOKEN }} API_KEY=<your key>",
    'password=None, token=os.environ["T"]',
    "if token == other1: return",
    "Authorization: Bearer $TOKEN",
    "Send a bearer token in the Authorization header",
    "git@github.com:o/r.git ssh://git@host/r http://localhost:8080/a@b postgres://u:${PASS}@db",
    "task-management-and-scheduling-system uses sk-learn in Asia",
    "PRIMARY_KEY=id; mkdir -p build; mysql -p app",
    "The file starts with -----BEGIN RSA PRIVATE KEY----- and must stay out of git.\nNext line",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "token: https://example.com/v1/settings",
]


@pytest.mark.parametrize("token", TOKENS)
def test_a_known_token_is_masked_wherever_it_stands(token):
    assert mask(f"it said ({token}), twice") == f"it said ({MASK}), twice"


@pytest.mark.parametrize("secret", ["hunter2", "S3cr3t!pw", BODY])
@pytest.mark.parametrize("place", PLACES)
def test_only_the_value_is_masked(place, secret):
    assert mask(place.format(secret)) == place.format(MASK)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("PASSWORD='two words' run", f"PASSWORD='{MASK}' run"),
        ("password: correcthorse\nuser: me", f"password: {MASK}\nuser: me"),
        ("password=123456", f"password={MASK}"),
        ("PASSWORD=pässwört1 run", f"PASSWORD={MASK} run"),
        ("postgres://u:p@ss@db/app", f"postgres://u:{MASK}@db/app"),
        (f"https://{BODY}@host/r.git", f"https://{MASK}@host/r.git"),
        (f"STRIPE_KEY={BODY}", f"STRIPE_KEY={MASK}"),
        (f"https://hooks.slack.com/services/T0/B0/{BODY}", f"https://hooks.slack.com/services/{MASK}"),
        (f"https://s.example/f?sig={BODY}&v=1", f"https://s.example/f?sig={MASK}&v=1"),
        (f"a\n-----BEGIN EC PRIVATE KEY-----\n{BODY}\nab==\n-----END EC PRIVATE KEY-----\nb", f"a\n{MASK}\nb"),
        (f"a\n-----BEGIN PRIVATE KEY-----\n{BODY}\n{BODY}\n\nIt was cut short.", f"a\n{MASK}\n\nIt was cut short."),
    ],
)
def test_other_shapes(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_masking_is_idempotent_and_keeps_lines():
    pieces = [*TOKENS, *(part for place in PLACES for part in place.split("{}")), *"\n\r \"'=:@\\", "x1", MASK]
    chance = random.Random(1)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 8)))
        once = mask(text)
        assert mask(once) == once, text
        assert len(once.splitlines()) == len(text.splitlines()), text


@pytest.mark.parametrize("unit", ["a", "eyJ", "sk-", "://a:", "token ", "-----BEGIN PRIVATE KEY-----", "mysql "])
def test_a_flood_of_near_misses_is_got_through(unit):
    # A pattern that is quadratic would not come back from this.
    text = unit * (400_000 // len(unit))
    assert mask(f"{text}\n -p @ password=hunter2") == f"{text}\n -p @ password={MASK}"
