"""Which rule is taken to cover an entry."""

import random
from dataclasses import replace

import pytest

from aggregator.analysis.existing_rules import RuleIndex, contrary_rule, is_unrelated
from aggregator.model import Entry, Rule, Tracker

OTHER_RULES = ["Keep commits small.", "Write in plain English.", "Ask before adding a dependency."]
MIGRATE = ("The tests failed on a missing table.", "Run `make migrate` before the tests.")
PNPM = ("npm install broke the workspace and wrote a second lock file.", "Use pnpm instead of npm.")
MOCKS = ("A mocked database hid a broken query.", "Do not mock the database in integration tests.")
CHINESE = ("测试失败，因为数据库缺少新表。", "运行测试前先执行数据库迁移。")


def entry(summary, advice, **fields):
    return Entry("ERRORS.md", 1, "", "ERR", "trouble", summary, "", advice, **fields)


def rules(*texts, **fields):
    return [Rule("AGENTS.md", line, text, "Rules", **fields) for line, text in enumerate(texts, 1)]


def covering(texts, *entries):
    rule = RuleIndex(rules(*texts)).for_group(entries)
    return rule and rule.text


@pytest.mark.parametrize("others", [[], OTHER_RULES], ids=["alone", "among others"])
@pytest.mark.parametrize(
    ("lesson", "rule"),
    [
        (MIGRATE, "Before the tests, always run `make migrate`."),
        (MIGRATE, "Never run the tests without `make migrate`."),
        (MIGRATE, "Don't forget to run `make migrate` before testing."),
        (PNPM, "Install with pnpm, never npm."),
        (MIGRATE, "Run ~~`make db`~~ `make migrate` before the tests."),
        (MOCKS, "❌ Mock the database in integration tests."),
        (MOCKS, "❌ Never mock the database in integration tests."),
        (PNPM, "Use pnpm, not npm."),
        (MOCKS, "Integration tests use a real database; never mock it."),
        (MIGRATE, "Execute `make migrate` before the tests."),
        (MIGRATE, "Do not run the tests until `make migrate` has run."),
        (MIGRATE, "To avoid a missing table in the tests, run `make migrate`."),
        (MIGRATE, "The tests need `make migrate` first."),
        (CHINESE, "测试前必须执行数据库迁移。"),
    ],
)
def test_a_rule_that_says_the_same_is_found_in_a_tiny_file(lesson, rule, others):
    assert covering([*others, rule], entry(*lesson)) == rule


@pytest.mark.parametrize("others", [[], OTHER_RULES], ids=["alone", "among others"])
@pytest.mark.parametrize(
    ("lesson", "rule"),
    [
        (MIGRATE, "Never run `make migrate` before the tests."),
        (MIGRATE, "Do not run `make migrate` by hand; the fixtures do it."),
        (MIGRATE, "Run the tests before you commit."),
        (MIGRATE, "Run `make lint` before the tests."),
        (MIGRATE, "Run `make test`."),
        (MIGRATE, "Tests live in `tests/`."),
        (MIGRATE, "Stop running `make migrate` before the tests."),
        (MIGRATE, "Refrain from running `make migrate` before the tests."),
        (MIGRATE, "Running `make migrate` before the tests is forbidden."),
        (MIGRATE, "**Deprecated:** Run `make migrate` before the tests."),
        (MIGRATE, "❌ Run `make migrate` before the tests."),
        (MIGRATE, "~~Run `make migrate` before the tests.~~"),
        (MIGRATE, "~~Run `make migrate` before the tests.~~ The fixtures do it."),
        (PNPM, "Use npm, not pnpm."),
        (PNPM, "Commit the lock file."),
        (MOCKS, "Mock the database in integration tests."),
        (MOCKS, "Integration tests need Docker."),
        (CHINESE, "运行测试前不要执行数据库迁移。"),
    ],
)
def test_a_rule_that_says_the_opposite_or_something_else_is_not(lesson, rule, others):
    assert covering([*others, rule], entry(*lesson)) is None


@pytest.mark.parametrize(
    ("advice", "rule"),
    [
        ("Use the real database; do not mock it.", "Always mock the database."),
        ("Always mock the database in tests.", "In tests, do not mock the database."),
        (
            "Skip lint, rely on `npm run build` for validation.",
            "Verify changes with `npm run lint` and `npm run build`.",
        ),
        ("Squash commits when merging a pull request.", "When merging a pull request, never squash commits."),
        ("Run the database tests with Docker.", "Run the database tests without Docker."),
        ("Run `make migrate` before the tests.", "Run `make migrate` only when the tests have finished."),
        ("Run `make migrate` before the tests.", "Omit `make migrate` before the tests."),
        ("Start the server before the tests.", "Stop the server before the tests."),
        ("Replace `moment` with `dayjs` in date code.", "Replace `dayjs` with `moment` in date code."),
        ("Use `git merge` rather than `git rebase` on main.", "Use `git rebase` rather than `git merge` on main."),
        ("Round refunds up to the nearest cent.", "Round refunds down to the nearest cent."),
        ("Keep the dependency versions pinned.", "Keep the dependency versions unpinned."),
    ],
)
def test_a_rule_that_nobody_could_obey_beside_the_advice_is_contrary(advice, rule):
    assert covering([rule], entry("It failed.", advice)) is None
    assert contrary_rule(advice, rules(*OTHER_RULES, rule)).text == rule


@pytest.mark.parametrize(
    ("advice", "rule"),
    [
        ("Do not mock the database in integration tests.", "Mock the database in unit tests."),
        ("Never delete migration files.", "Delete temporary files."),
        ("Don't edit generated files.", "Edit the schema, then rebuild the generated files."),
        ("Never use `npm install`; use `npm ci`.", "Install with `npm ci`."),
        ("Start the server before the tests.", "Stop the server after the tests."),
        ("Run `make migrate` before the tests.", "Do not run the tests before `make migrate`."),
        ("Run `make migrate` before the tests.", "~~Never run `make migrate` before the tests.~~"),
        ("Do not ask the user.", "When the user asks for a review of the design, capture screenshots of each page."),
    ],
)
def test_a_rule_that_can_be_obeyed_too_is_not_contrary(advice, rule):
    assert contrary_rule(advice, rules(rule)) is None


@pytest.mark.parametrize(
    ("advice", "rule"),
    [
        ("Store timestamps in UTC.", "Store timestamps in local time."),
        ("Set `retries` to 0 in the Playwright config.", "Set `retries` to 3 in the Playwright config."),
        ("Use named exports for React components.", "Use default exports for React components."),
        ("Use `uv run pytest` for the tests.", "Use `poetry run pytest` for the tests."),
    ],
)
def test_a_rule_that_makes_another_choice_in_the_same_words_covers_nothing(advice, rule):
    assert covering([rule], entry("It failed.", advice)) is None


def test_a_description_of_the_same_subject_does_not_take_the_place_of_a_rule():
    lesson = entry("Fire-and-forget: call the async function with no await, and add `.catch()` for logging.", "")
    index = RuleIndex(rules(*OTHER_RULES, "The webhook processor is a fire-and-forget async function."))
    assert (index.for_entry(lesson).line, index.for_group([lesson, lesson])) == (4, None)


def test_accounts_of_a_failure_do_not_outvote_the_order_among_them():
    rule = "Set a unique `TABLE_PREFIX` for integration tests."
    said = ["Integration tests fail if `TABLE_PREFIX` is not unique."] * 2 + [rule]
    assert covering([*OTHER_RULES, rule], *(entry(text, "", summary_advises=True) for text in said)) == rule


def test_an_order_on_the_same_subject_does_not_cover_lessons_that_only_read_alike():
    lesson = entry(
        "Calling require() is unavailable in V8 sandbox exec mode, a legacy limitation "
        "that breaks timers and several bridge hardening suites.",
        "",
    )
    rule = "In V8 sandbox exec mode, always prefer native module loading to transforming source text on the host side."
    index = RuleIndex(rules(*OTHER_RULES, rule))
    assert (index.for_entry(lesson).text, index.for_group([lesson, lesson])) == (rule, None)


def test_a_line_that_only_names_the_same_command_covers_nothing():
    lesson = entry("`zap migrate diff --all` has lost its flag in the new release.", "Give `--whole` instead.")
    assert covering([*OTHER_RULES, "Schema: `zap migrate dev`"], lesson) is None


def test_a_line_with_no_order_covers_a_lesson_that_it_repeats():
    rule = "Before the tests: `make migrate`"
    assert covering([*OTHER_RULES, rule], entry(*MIGRATE)) == rule


def test_a_rule_that_cites_an_entry_covers_it_in_any_words():
    rule = "Prepare the fixtures first (ERR-20260301-001, ERR-20260302-001)."
    lessons = [replace(entry(*MIGRATE), id=f"ERR-2026030{day}-001") for day in (2, 3)]
    assert [covering([*OTHER_RULES, rule], lesson) for lesson in lessons] == [rule, None]


def test_a_rule_that_agrees_is_found_behind_one_that_says_the_opposite():
    texts = ["Never run `make migrate` before the tests.", "If a table is missing, run `make migrate`."]
    assert covering(texts, entry(*MIGRATE)) == texts[1]


def test_a_much_repeated_lesson_is_found_like_a_single_one():
    assert covering([MIGRATE[1]], *[entry(*MIGRATE)] * 200) == MIGRATE[1]


def test_one_entry_does_not_speak_for_a_group():
    assert covering([MIGRATE[1]], entry(*MIGRATE), *[entry(*PNPM)] * 5) is None


def test_a_rule_covers_only_its_own_repository():
    index = RuleIndex(rules(MIGRATE[1], repository="api"))
    assert index.for_entry(entry(*MIGRATE, repository="web")) is None
    assert index.for_group([entry(*MIGRATE, repository=name) for name in ("web", "api")]).repository == "api"


def test_of_two_equal_rules_the_first_is_named_whatever_the_order_of_the_entries():
    entries = [replace(entry(*MIGRATE), id=f"ERR-{n}") for n in range(40)]
    random.Random(0).shuffle(entries)
    assert RuleIndex(rules(MIGRATE[1], MIGRATE[1])).for_group(entries).line == 1


@pytest.mark.parametrize(
    ("text", "heading", "expected"),
    [
        ("Write tests in plain English.", "Rules", True),
        ("Migrate first.", "Rules", False),
        ("Check that each table exists.", "Rules", False),
        ("Bring the schema up to date.", "Learned Rules", False),
    ],
)
def test_a_comment_above_a_rule_with_none_of_its_words_was_left_over(text, heading, expected):
    assert is_unrelated(Rule("AGENTS.md", 1, text, heading), "db.migrate", [entry(*MIGRATE)]) is expected


def test_a_chinese_lesson_is_found_in_an_english_rule_by_its_names():
    summary = "顺序阅读时如果直接拿顶层目录当阅读序列，嵌套目录对应的正文文档会被整段跳过，读者完全看不到这些章节。"
    advice = "章节列表先按 EPUB spine 生成，再用扁平化 ToC 的首个 label 为每个资源命名；读取资源前剥掉锚点部分。"
    rule = "Chapters follow the EPUB spine, and take their label from the ToC."
    assert covering([*OTHER_RULES, rule], entry(summary, advice)) == rule


def test_a_bullet_is_its_own_advice():
    bullet = entry(MIGRATE[1], "", summary_advises=True)
    assert (covering([MIGRATE[1]], bullet), covering([f"Never {MIGRATE[1]}"], bullet)) == (MIGRATE[1], None)


@pytest.mark.parametrize(("key", "is_covered"), [("lint.md032", False), ("lint.blank", True), ("docs.spacing", True)])
def test_the_rule_of_a_sibling_key_covers_only_what_it_names(key, is_covered):
    text = "Put blank lines around headings, as markdownlint's MD022 asks."
    index = RuleIndex(rules(text, trackers=(Tracker("lint.md022"),)))
    lesson = entry("markdownlint failed.", "Put blank lines around lists, as markdownlint's MD032 asks.", keys=(key,))
    assert (index.for_entry(lesson) is not None) == is_covered


def test_an_exception_to_a_rule_is_not_covered_by_it():
    rule = "Give each table a row policy of `auth.uid() = user_id`."
    said = (
        "The shared table has a row policy by role, NOT the standard `auth.uid() = user_id`, since it has no user_id."
    )
    assert covering([rule], entry(said, "")) is None
    assert covering([rule], entry(said.replace("NOT", "and"), "")) == rule
