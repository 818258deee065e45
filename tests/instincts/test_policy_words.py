"""Each word that the policy knows, in a command that only this word decides. A word that goes missing fails here."""

import pytest

from aggregator.instincts.learning import policy
from aggregator.instincts.model import Command

# A command with a gap, whether it may be advised, and the words for the gap.
WORDS = [
    (
        "frob {}",
        True,
        "assemble build check checks ci clippy codegen compile doc docs e2e fmt format gen generate lint nextest "
        "package spec test tests typecheck types verify vet",
    ),
    (
        "{} .",
        True,
        "ag basedpyright biome black cat clang ctest cut date diff dprint du eslint fd file find flake8 gcc gofmt "
        "gofumpt goimports gotestsum grep head isort javac jest jq ls markdownlint mocha mypy nox oxfmt oxlint "
        "phpstan phpunit prettier protoc ps pylint pyrefly pyright pytest readlink rg rspec rubocop ruff rustc "
        "rustfmt shellcheck sort stat staticcheck stylelint tail tox tree tsc tsgo ty unittest vitest wc which",
    ),
    ("git {}", True, "blame checks describe diff list log logs ls ps search show status view"),
    ("{} list", True, "cargo docker gh git glab go helm kubectl pip"),
    (
        "pytest --{}",
        True,
        "all band cache cfg buildvcs cgo color incremental telemetry colour concurrency daemon display emit encoding "
        "experimental features fix fork forked forks headless heap import isolate jobs lang lc loader locale memory "
        "mode numprocesses offline pager parallel parallelism pool port preload progress race require sequential "
        "serial serially settings space tb threads timeout timezone toolchain tz utf8 verbose watch workers write",
    ),
    ("pytest --{}=some", True, "bin config configuration file manifest project tags target"),
    ("pytest --{}=localhost", True, "dsn host uri url"),
    ("frob build --{}", True, "build clean debug json local minify recursive release sourcemap"),
    (
        "frob build --no-{}",
        True,
        "cache buildvcs cgo color incremental telemetry colour daemon emit pager parallel parallelism progress "
        "threads watch",
    ),
    ("frob build --env={}", True, "ci debug dev development jsdom local node test testing"),
    ("pytest --{}", True, "all-targets check frozen locked strict workspace"),
    (
        "frob build --with={}",
        False,
        "accept admin affected allow amend and apply approve baseline bless break bypass changed clobber collect "
        "confirm continue dangerously del delete deploy deselect destroy dirty disable discard doas down downgrade "
        "drop erase exclude exec failed fake fast filter flush force fresh grep hard husky ignore insecure install "
        "keep key keys kill killall last lax lefthook legacy lenient list live loose mainnet mirror mock noverify "
        "nuke omit only ours overwrite package pattern pkill prd privileged prod production prune publish purge push "
        "quick redo refresh related relaxed remove reruns reset retries retry revert rimraf rm rmdir rmi rollback "
        "scope secret secrets shard ship short shred since skip smoke snapshot snapshots soft staging stash su subset "
        "sudo suppress teardown theirs transpile truncate trusted unauthorized undo unlink unsafe update upgrade "
        "upload wipe yes",
    ),
    (
        "frob build --{}=some",
        False,
        "account assert audit bwrap cert cluster context cov deny dry dsn endpoint env environment error fail gpg "
        "guard hook host hostname immutable index interactive jail lint lock mirror namespace noop plan preview "
        "private profile proxy registry remote safe sandbox server sign simulate ssl stage strictness sumdb tests "
        "threshold tls uri url validate verify warn whatif",
    ),
    ("{} test serve", False, "gradle just lein make mvn rake sbt task turbo"),
    ("{} test", False, "cp createdb env gh git helm kubectl mv mysql psql rsync scp ssh terraform xargs"),
]


@pytest.mark.parametrize(("command", "is_advised", "words"), WORDS, ids=[row[0] for row in WORDS])
def test_each_word_decides(command, is_advised, words):
    assert policy.recommends(Command(command.format("widget"))) != is_advised
    assert [word for word in words.split() if policy.recommends(Command(command.format(word))) != is_advised] == []
