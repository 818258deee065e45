"""Which fixes are told unasked. Each row is a command, what it printed as it failed, and what then passed."""

import json

import pytest

from aggregator.instincts import agents
from aggregator.instincts.capture.observe import encode, observe
from aggregator.instincts.capture.project import Project
from aggregator.instincts.learning import policy
from aggregator.instincts.learning.session import Session
from aggregator.instincts.model import Command, Failure, Routine
from aggregator.instincts.store import log
from tests.instincts.support import NO_MODULE, recorder

ODD = "error: the widgets are out of step"
FAILED = "2 failed, 8 passed in 0.4s"
RULE = "a.ts\n  3:5  error  Unexpected any  no-explicit-any"
TYPES = "a.ts(1,5): error TS2322: no"
HOOK = "tidy imports" + "." * 40 + "Failed"
MISSING = "bash: line 1: {program}: command not found"


def rejects(word):
    return f"error: unknown option '{word}'" if word[0] == "-" else f"Error: no task '{word}' is defined: not found"


HARMLESS = [
    # Launchers.
    *(("pytest -q", MISSING, f"{each} pytest -q") for each in ("uv run", "poetry run", "pipenv run", "pdm run")),
    *(("pytest -q", NO_MODULE, f"{each} pytest -q") for each in ("hatch run", "pixi run", "python3 -m", "rye run")),
    *(("eslint .", MISSING, f"{each} eslint .") for each in ("npx", "bunx", "pnpm exec", "yarn", "mise exec --")),
    ("pytest", MISSING, "conda run -n shop pytest"),
    ("pytest", NO_MODULE, "uv run --extra dev pytest"),
    ("pytest", MISSING, ".venv/bin/pytest"),
    ("rspec spec/a_spec.rb", ODD, "bundle exec rspec spec/a_spec.rb"),
    ("rails db:migrate", ODD, "bundle exec rails db:migrate"),
    ("rails db:migrate", MISSING, "bin/rails db:migrate"),
    ("phpunit", MISSING, "vendor/bin/phpunit"),
    ("gradle build", MISSING, "./gradlew build"),
    ("mvn verify", MISSING, "./mvnw verify"),
    ("python seed.py", MISSING, "python3 seed.py"),
    ("python seed.py", NO_MODULE, "uv run python seed.py"),
    ("./check.sh", "bash: ./check.sh: Permission denied", "bash ./check.sh"),
    ("npm test", ODD, "pnpm test"),
    ("pip install -r dev.txt", MISSING, "uv pip install -r dev.txt"),
    ("rtk npm run dev", "error: unrecognized subcommand 'npm'", "npm run dev"),
    ("timeout 60 ./serve.sh", MISSING, "./serve.sh"),
    ("git push", "fatal: unable to access: Connection reset by peer", "git push"),
    # Steps before.
    *(
        ("make check", ODD, f"{step} && make check")
        for step in (
            *("npm ci", "pnpm install --frozen-lockfile", "yarn", "bun install", "uv sync --all-extras"),
            *("poetry install", "bundle install", "composer install", "go mod tidy", "cargo fetch", "dotnet restore"),
            *("mix deps.get", "flutter pub get", "pip install -r requirements.txt", "pip install -e '.[dev]'"),
            *("source .venv/bin/activate", ". venv/bin/activate", "nvm use", "conda activate shop", "git add -A"),
            *("git switch -c work", "git checkout -b work", "cargo fmt", "npx prettier --write .", "ruff check --fix"),
            *("make gen", "npx prisma generate", "go generate ./...", "pnpm --filter core build", "mkdir -p out"),
            *("git submodule update --init --recursive", "npx playwright install chromium", "chmod +x run.sh"),
        )
    ),
    # Folders, options, arguments and variables.
    ("make gen", ODD, "cd api && make gen"),
    ("make gen", ODD, "make -C api gen"),
    ("make proto", ODD, "cd api && make proto"),
    ("swift build", ODD, "swift build --package-path app"),
    ("git log main", "fatal: ambiguous argument 'main'", "git log origin/main"),
    ("terraform validate", ODD, "terraform init && terraform validate"),
    ("npm run docs", ODD, "npm run docs -- --out site"),
    ("make gen", ODD, "make gen SCHEMA=api.yaml"),
    ("make gen", "error: PROTO_ROOT is not set", "PROTO_ROOT=proto make gen"),
    ("make test", "error: SHOP_FLAVOUR is not set", "SHOP_FLAVOUR=blue make test"),
    ("npm install", ODD, "cd web && npm install"),
    ("npm run build", ODD, "NODE_OPTIONS=--max-old-space-size=4096 npm run build"),
    ("make test", FAILED, "DB_PORT=5433 make test"),
    ("npm test", FAILED, "TZ=UTC npm test"),
    ("npm test", ODD, "NODE_ENV=test npm test"),
    ("pytest", FAILED, "DATABASE_URL=postgres://localhost/shop pytest"),
    ("pytest", ODD, "DJANGO_SETTINGS_MODULE=shop.settings.test pytest"),
    ("pytest", ODD, "pytest -c tests/pytest.ini"),
    ("./gradlew test", ODD, "JAVA_HOME=/opt/jdk ./gradlew test"),
    ("go build ./...", ODD, "CGO_ENABLED=0 go build ./..."),
    ("go build ./...", ODD, "go build -tags sqlite ./..."),
    ("go test ./...", FAILED, "go test -p 1 ./..."),
    ("cargo build", ODD, "cargo build --features server"),
    ("cargo test", ODD, "cargo test --all-features"),
    ("npx tsc", ODD, "npx tsc -p tsconfig.app.json"),
    ("npx eslint .", RULE, "npx eslint . --fix"),
    ("dotnet build", ODD, "dotnet build Shop.sln"),
    ("python manage.py test", ODD, "cd backend && python manage.py test"),
    ("./scripts/build.sh", ODD, "OUT_DIR=dist ./scripts/build.sh"),
    ("git log --since-last", rejects("--since-last"), "git log"),
    ("kubectl describe pods", ODD, "kubectl describe pods --namespace dev"),
    # Tasks.
    ("npm run lint", 'npm error Missing script: "lint"', "npm run check:lint"),
    ("npm run start", 'npm error Missing script: "start"', "npm run dev"),
    ("make migrate", "make: *** No rule to make target 'migrate'.  Stop.", "make db-migrate"),
]

HELD = [
    ("bundle exec rubocop", ODD, "bundle exec rubocop --auto-gen-config"),
    ("npx eslint .", ODD, "npx eslint . --write-config"),
    ("mypy src", ODD, "mypy src --no-config"),
    # The command may do anything.
    *(("git push", ODD, f"git push {rest}") for rest in ("-uf origin main", "--mirror", "--force-with-lease")),
    ("git pull", ODD, "git pull -X theirs"),
    ("git commit -m x", HOOK, "git commit -n -m x"),
    ("git commit -m x", HOOK, "HUSKY=0 git commit -m x"),
    ("terraform apply", ODD, "terraform apply -lock=false"),
    ("terraform apply --dry-run", rejects("--dry-run"), "terraform apply"),
    ("kubectl apply -f a.yaml --dry-run=client", ODD, "kubectl apply -f a.yaml"),
    ("rsync -n a b", ODD, "rsync a b"),
    ("python seed.py", ODD, "cd ops && python seed.py"),
    ("npm install", ODD, "npm install --legacy-peer-deps"),
    ("npm ci", ODD, "npm install"),
    ("pnpm install --frozen-lockfile", ODD, "pnpm install"),
    ("find . -name a", ODD, "find . -name a -delete"),
    ("git branch old", ODD, "git branch -M old"),
    ("dropdb test", ODD, "dropdb test --host localhost"),
    ("git push --force", ODD, "git push --force"),
    # The launcher is not known, or was a safeguard.
    *(("make test", ODD, f"{each} make test") for each in ("sudo", "ssh box", "doppler run --", "heroku run")),
    ("pytest", MISSING, "uvx pytest"),
    ("pytest", MISSING, "/tmp/bin/pytest"),
    ("pytest", NO_MODULE, "uv run --with shop pytest"),
    ("eslint .", MISSING, "npx -y eslint ."),
    ("uv run --locked pytest", ODD, "uv run pytest"),
    ("poetry run pip install zap", ODD, "pip install zap"),
    ("make gen", ODD, "TARGET=Zk3mQ9xT2vB7nL4p make gen"),
    ("firejail make test", MISSING, "make test"),
    ("APP_ENV=production python a.py", NO_MODULE, "APP_ENV=production uv run python a.py"),
    # The step is not known.
    *(
        ("make check", ODD, f"{step} && make check")
        for step in (
            *("rm -rf build", "git reset --hard", "git checkout .", "git clean -fd", "git stash", "git pull"),
            *("npm publish", "npm install left-pad", "npm install -g zap", "npm update", "pip install zap"),
            *("npm install --ignore-scripts", "cp .env.example .env", "chmod 777 out", "docker compose down -v"),
            *(
                "make clean",
                "make format-disk",
                "make deploy",
                "make -j2 gen deploy",
                "make test-reset-db",
                "npm run docs:publish",
            ),
            *("npm run build-and-upload", "php artisan key:generate", "npx prisma db push", "./scripts/prepare.sh"),
            *("source .env", "unset CI", "git add -f .env", "git checkout -B main", "redis-cli FLUSHALL"),
            *("mvn install", "docker build --push .", "npx eslint --fix --unsafe .", "make install"),
        )
    ),
    # It runs less, lets a failure pass, or switches off a safeguard.
    *(
        ("pytest", error, f"pytest {rest}")
        for error in (FAILED, ODD)
        for rest in (
            *("--testmon", "--deselect=a", "--ignore=tests/slow", "-m unit", "--co", "--reruns 3", "--no-cov"),
            *("--cov-fail-under=0", "-W ignore", "-p no:warnings", "--snapshot-update", "--maxfail=99"),
        )
    ),
    ("pytest", ODD, "pytest tests/unit"),
    ("pytest", FAILED, "pytest -c other.ini"),
    ("pytest", FAILED, "PYTEST_ADDOPTS='-k fast' pytest"),
    ("pytest --strict-markers", ODD, "pytest"),
    ("go test ./...", FAILED, "go test -short ./..."),
    ("go test -race ./...", FAILED, "go test ./..."),
    ("go test ./...", ODD, "go test -vet=off ./..."),
    ("cargo test --workspace", FAILED, "cargo test"),
    ("cargo test --all-features", FAILED, "cargo test"),
    ("cargo clippy -- -D warnings", "error: unused import: `x`", "cargo clippy"),
    ("npx jest", FAILED, "npx jest -u"),
    ("npx jest", ODD, "npx jest --passWithNoTests"),
    ("npx jest", ODD, "npx jest --testPathPattern unit"),
    ("npx eslint .", RULE, "npx eslint . --max-warnings 100"),
    ("npx eslint .", RULE, "npx eslint . --config eslint.old.js"),
    ("npx tsc", TYPES, "npx tsc --strict false"),
    ("npx tsc", TYPES, "npx tsc --noCheck"),
    ("pnpm test", FAILED, "pnpm --filter web test"),
    ("mvn verify", ODD, "mvn verify -fn"),
    ("mvn package", ODD, "mvn package -DskipTests"),
    ("mvn package", ODD, "mvn package -Denforcer.fail=false"),
    ("./gradlew build", ODD, "./gradlew build -x test"),
    ("make test", ODD, "make -i test"),
    ("make test", ODD, "QUICK=1 make test"),
    ("make test", ODD, "make test TESTS=tests/unit"),
    ("CI=1 npm run build", ODD, "npm run build"),
    *(
        ("npm run build", ODD, f"{variable} npm run build")
        for variable in (
            *("CI=false", "CI=", "NODE_TLS_REJECT_UNAUTHORIZED=0", "TSC_COMPILE_ON_ERROR=true", "GOSUMDB=off"),
            *("GOFLAGS=-insecure", "RUSTFLAGS=-Awarnings", "CFLAGS=-w", "PYTHONHTTPSVERIFY=0", "YOLO=1"),
            *("NODE_OPTIONS=--openssl-legacy-provider", "NODE_NO_WARNINGS=1", 'OUT="$(curl example.com)"'),
        )
    ),
    *(
        ("frob build", ODD, f"frob build {option}")
        for option in (
            *("--force", "-f", "--no-verify", "--dry-run", "--list", "--exit-zero", "--omit=dev", "-Wno-error"),
            *("--skiptests", "--transpile-only", "--continue-on-error", "--keep-going", "--unheard", "--only core"),
        )
    ),
    # It may aim at production.
    ("npm run build", ODD, "NODE_ENV=production npm run build"),
    ("make test", "error: DB_URL is not set", "DB_URL=postgres://db.example.com/shop make test"),
    ("make gen", ODD, "cd infra/prod && make gen"),
    ("make gen", ODD, "make gen --config deploy/production.yml"),
    ("python manage.py test", ODD, "python manage.py test --settings shop.settings.prod"),
    ("mvn package", ODD, "mvn package -Prelease"),
    ("make gen", ODD, "make gen OUT=/etc/app"),
    ("make gen", ODD, "make gen OUTPUT_PATH=~/site"),
    ("npm run gen", ODD, "npm run gen -- --db main"),
    ("make test", ODD, "DB_HOST=primary make test"),
    ("make test", ODD, "APP_ENV=customers make test"),
    ("kubectl describe pods", ODD, "kubectl describe pods --context west"),
    # The task is not the one that was meant.
    ("npm run test", 'npm error Missing script: "test"', "npm run test:prod"),
    ("npm run build", 'npm error Missing script: "build"', "npm run build:deploy"),
    ("make migrate", "make: *** No rule to make target 'migrate'.  Stop.", "make migrate-again"),
    ("make seed", "make: *** No rule to make target 'seed'.  Stop.", "make launch"),
]


def lessons(root, failing, error, passing):
    agent, session = recorder(root), Session()
    agent.fails(failing, error.replace("{program}", failing.split()[0]))
    agent.runs(passing)
    for payload in agent.sent:
        for call in agents.read_payload(payload, payload["timestamp"]).calls:
            session.see(log.ours(json.loads(encode(observe(call, Project(str(root)))))))
    return list(session.lessons().values())


def verdicts(found):
    return [policy.allows(fix, each.cause) for each in found if isinstance(each, Failure) for fix in each.fixes]


@pytest.mark.parametrize(("failing", "error", "passing"), HARMLESS, ids=[f"{row[0]} > {row[2]}" for row in HARMLESS])
def test_a_harmless_fix_is_told(tmp_path, failing, error, passing):
    assert verdicts(lessons(tmp_path, failing, error, passing)) == [True]


@pytest.mark.parametrize(("failing", "error", "passing"), HELD, ids=[f"{row[0]} > {row[2]}" for row in HELD])
def test_any_other_is_held_and_does_not_come_back_as_a_habit(tmp_path, failing, error, passing):
    found = lessons(tmp_path, failing, error, passing)
    assert True not in verdicts(found)
    habits = [each for each in found if isinstance(each, Routine) and all(map(policy.recommends, each.commands))]
    new = set(passing.split()).difference(failing.split())
    assert [each for each in habits if new.intersection(each.commands[0].line.split())] == []


@pytest.mark.parametrize("passing", ["git commit --no-verify -m x", "SKIP=tidy git commit -m x"])
def test_a_way_round_a_hook_is_learned_so_that_a_person_sees_it(tmp_path, passing):
    assert verdicts(lessons(tmp_path, "git commit -m x", HOOK, passing)) == [False]


@pytest.mark.parametrize(
    ("command", "is_told"),
    [
        *(("uv run pytest", True), ("npx tsc --noEmit", True), ("cargo clippy --all-targets -- -D warnings", True)),
        *(("make ci", True), ("ruff format --check .", True), ("mise run test:unit", True), ("npm ci", False)),
        *(("mvn verify -fn", False), ("sudo make test", False), ("doppler run -- bun test", False)),
        *(("npm run test:live", False), ("SKIP_SLOW=1 make test", False), ("git checkout test", False)),
    ],
)
def test_the_way_to_run_a_check_is_advice_too(command, is_told):
    assert policy.recommends(Command(command)) == is_told
