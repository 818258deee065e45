"""Which words become the rule."""

import pytest

from tests.logbook import OPEN_RESOLVED, entry, mistake, others, pattern, scan, write

pytestmark = pytest.mark.usefixtures("here")
SUMMARIES = (
    "The tests failed because the database lacked the new migration.",
    "A missing migration in the test database broke the tests.",
    "The nightly job was red.",
)
GOOD = "Run the migration on the test database before the tests."


def proposed(*advice, summaries=SUMMARIES, **fields):
    pairs = enumerate(zip(summaries, advice, strict=False), 1)
    return pattern(scan(*(entry(f"LRN-2026030{n}-001", said, advice=text, **fields) for n, (said, text) in pairs)))


@pytest.mark.parametrize(
    "worse",
    [
        "Added the missing migration to the test database, and the tests passed.",
        "Commit `8d05e8bc` moved the migration of the test database.",
        "Add a migration step for the test database.",
        "Consider a migration of the test database.",
        "For now, run the migration on the test database.",
        "Always keep button labels short on phones.",
        "None needed.",
        "N/A",
        "Always consider running the migration on the test database before the tests.",
        "After renaming the fixtures folder, run the migration on the test database before the tests.",
        "See above",
        "已修复。",
        "Run the migration on the test database before the tests, with password=hunter22hunter22.",
    ],
)
def test_a_standing_instruction_for_the_whole_group_wins_wherever_it_stands(worse):
    assert proposed(GOOD, worse, "")["suggested_rule"] == GOOD
    assert proposed(worse, GOOD, "")["suggested_rule"] == GOOD


def test_a_distilled_rule_wins():
    write(entry("LRN-20260301-001", distilled_rule="Migrate first"), entry("LRN-20260302-001", advice=GOOD))
    assert pattern(scan())["suggested_rule"] == "Migrate first"


@pytest.mark.parametrize(
    "advice", ["", "TBD", "Fixed in the setup script.", "Explicitly pinned it.", "Investigate the flaky job.", "无"]
)
def test_it_says_so_where_no_advice_would_serve(advice):
    found = proposed(advice, advice)
    assert (found["cautions"], found["other_wordings"]) == (["no-usable-advice"], [])


@pytest.mark.parametrize(
    ("summary", "is_usable"),
    [("Pin the cache", True), ("Offload the cache", True), ("Refactor the cache", False), ("Add a cache", False)],
)
def test_a_verb_makes_an_order_of_a_summary_unless_it_is_a_to_do(summary, is_usable):
    assert proposed("", summaries=[summary])["cautions"] == ([] if is_usable else ["no-usable-advice"])


@pytest.mark.parametrize(
    "summary",
    [
        "Scripts must set the path.",
        "When it is late, wait.",
        "提交前必须运行测试",
        "Immer zuerst migrieren.",
        "The proxy hides a 502 → return 500.",
    ],
)
def test_a_summary_that_gives_an_order_serves_as_the_rule_and_not_as_its_reason(summary):
    found = proposed("", summaries=[summary])
    assert (found["suggested_rule"], found["why"], found["cautions"]) == (summary, "", [])


@pytest.mark.parametrize(
    "summary",
    [
        *("Read failed on the file.", "Build is slow.", "The job died, run 3.", 'It said "you must log in".'),
        *("Gate returned the wrong code.", "The flag was assigned but never read.", "The client never sends it."),
        *("Two sites: `query(a)` and `sort(b)`.", "They don't show up in reads."),
    ],
)
def test_a_summary_that_only_starts_like_an_order_is_none(summary):
    assert proposed("", summaries=[summary])["cautions"] == ["no-usable-advice"]


def test_advice_that_strays_to_another_problem_ranks_lower():
    strays = f"Always {GOOD.lower()} Ignore handshake warnings from proxies."
    assert proposed(GOOD, strays, "Migrate the test database.")["suggested_rule"] == GOOD


@pytest.mark.parametrize(
    ("summary", "why"),
    [
        (f"{SUMMARIES[0]} It took, e.g. on Monday, an hour.", SUMMARIES[0]),
        (f"The test database lives in a container. {SUMMARIES[0]}", SUMMARIES[0]),
        ("I ran pytest on a stale schema and it failed", "Ran pytest on a stale schema and it failed."),
        (f"The tests failed on a stale schema, which {'very ' * 60}hurt.", "The tests failed on a stale schema."),
        ("The test database lives in a container.", "The test database lives in a container."),
        ("How the test database gets each migration, and which step fails.", ""),
        ("I found that stale schemas break the test database.", "Stale schemas break the test database."),
        (
            "The schema is cached between runs. This breaks each new migration.",
            "The schema is cached between runs. This breaks each new migration.",
        ),
        ("Used the stale test database again.", ""),
        ("Ran the tests on a stale database.", ""),
        ("The tests of the database failed at 10:22.", ""),
        ("The test database lives in a container. It has three tables.", ""),
        ("(b) The tests failed on a stale schema.", "The tests failed on a stale schema."),
        ("The tests failed in two ways: 1. The schema was stale.", ""),
        ("**What failed:** The tests broke on a stale schema.", "The tests broke on a stale schema."),
        ("The audit of the database tests found 25 issues.", ""),
        ("A stale schema broke 12 database tests.", ""),
        (
            "The tests failed with 500 when the schema was stale.",
            "The tests failed with 500 when the schema was stale.",
        ),
        ("The tests failed since port 5432 was closed.", "The tests failed since port 5432 was closed."),
        ("During M003, the tests failed on a stale schema.", ""),
        ("This broke the tests of the database.", ""),
        ("The tests failed in #412 on a stale schema.", ""),
        ("The tests failed in /home/robin/shop on a stale schema.", ""),
        ("very " * 60, ""),
    ],
)
def test_the_reason_is_the_sentence_of_its_own_lesson_that_says_what_went_wrong(summary, why):
    assert proposed(GOOD, "", "", summaries=[summary, *SUMMARIES[:2]])["why"] == why


@pytest.mark.parametrize(
    ("advice", "why"),
    [("Never trust the client's totals.", "Always work out prices on the server."), ("Check prices twice.", "")],
)
def test_advice_that_does_not_name_its_subject_keeps_its_own_headline(advice, why):
    assert proposed(advice, summaries=["Always work out prices on the server"])["why"] == why


def test_two_other_wordings_at_most_and_no_repeat_of_the_first():
    advice = [GOOD, GOOD, "Migrate the test database first.", "Apply each migration early.", "Check the schema."]
    found = proposed(*advice, summaries=[f"Trouble number {n}" for n in range(5)])
    assert len({found["suggested_rule"], *found["other_wordings"]}) == 1 + len(found["other_wordings"]) == 3


@pytest.mark.parametrize(
    ("one", "other", "conflict"),
    [
        ("Run `make migrate` before the tests.", "Never run `make migrate` before the tests.", True),
        ("Use pnpm, not yarn.", "Use yarn, not pnpm.", True),
        ("Use pnpm instead of yarn.", "Always use yarn.", True),
        ("Mock the database.", "Don't mock the database.", True),
        ("Run `make migrate` before the tests.", "Run `make migrate` after the tests.", True),
        ("Run `make migrate` before the tests.", "Run the tests before `make migrate`.", True),
        ("Before the tests, run `make migrate`.", "Run the tests, then `make migrate`.", True),
        ("Prefer pnpm over yarn.", "Prefer yarn over pnpm.", True),
        ("Use absolute paths in imports.", "Use relative paths in imports.", True),
        ("Enable the cache in CI.", "Disable the cache in CI.", True),
        ("Run `make migrate` before the tests.", "Run the tests after `make migrate`.", False),
        ("Use absolute paths in imports.", "Never use relative paths in imports.", False),
        ("After a migration, run `make sync` before pytest.", "Run `make sync` before pytest on a migration.", False),
        ("After a pull, run `make migrate` before the tests.", "Run `make migrate` after the tests.", True),
        ("Use pnpm, not yarn.", "Never use yarn.", False),
        ("Never deploy before the tests.", "Deploy after the tests.", False),
        ("Never push without the linter.", "Push with the linter.", False),
        (
            "Group the rows once in a map for quick lookups instead of filtering the array on each render.",
            "Group the rows once in a map for quick lookups, which prevents array scans on each render.",
            False,
        ),
        ("Avoid slow calls by resolving base paths once outside the loop.", "Resolve base paths outside loops.", False),
        ("Quote the path.", "Do not pass a path to the shell that holds brackets.", False),
    ],
)
def test_conflicting_advice(one, other, conflict):
    assert ("conflicting-advice" in proposed(one, other)["cautions"]) == conflict


def test_of_conflicting_advice_the_majority_is_proposed():
    assert proposed(GOOD, GOOD, f"Never {GOOD.lower()}")["suggested_rule"] == GOOD


def test_a_path_that_is_gone_is_a_caution():
    write(path="scripts/seed.sh")
    assert proposed("Run `scripts/old.sh`, then `scripts/seed.sh`.")["cautions"] == ["scripts/old.sh"]


@pytest.mark.parametrize(
    "options", [{"terminal_statuses": OPEN_RESOLVED}, {"since": "2026-03-03"}, {"min_recurrence": 1, "min_tasks": 1}]
)
@pytest.mark.parametrize("key", ["", "a.b"])
def test_no_option_changes_the_rule(options, key):
    def rules(report):
        items = [*report["repeats"], *report["promotion_ready"], *report["approaching"], *report["watching"]]
        return {(each["suggested_rule"], each["why"]) for each in items}

    statuses = ["resolved", "resolved", "pending", "pending"]
    write(*(mistake(n, f"2026030{n + 1}", status, key=key) for n, status in enumerate(statuses)), *others())
    assert len(rules(scan())) == 1
    assert rules(scan(**options)) == rules(scan())


@pytest.mark.parametrize(
    ("lesson", "rule"),
    [
        (
            "Slipped again - I started pytest on a stale schema; always run `make migrate` first.",
            "Always run `make migrate` first.",
        ),
        (
            "The deploy crashed at noon. We lost an hour. Check the lock file before a deploy.",
            "Check the lock file before a deploy.",
        ),
        (
            "Forgot the index, so next time create each index concurrently if a table is large",
            "Create each index concurrently if a table is large.",
        ),
        ("Pushed to main by accident. Lesson: never push without a review.", "Never push without a review."),
        ("I broke the build. I should always pin the toolchain.", "Always pin the toolchain."),
        ("Quote every path (as I failed to do on 2026-03-02). It cost us the release.", "Quote every path."),
        ("Pin the image — yesterday the build broke on a new tag", "Pin the image."),
        (
            "Uploads: stream them in chunks (`a; b`). Large ones time out.",
            "Uploads: stream them in chunks (`a; b`). Large ones time out.",
        ),
        (
            "If the job failed, rerun it once; never rerun a deploy.",
            "If the job failed, rerun it once; never rerun a deploy.",
        ),
        ("Lock file: it was stale twice. Needs to be committed.", "Lock file: Needs to be committed."),
        ("Before a release:\n- [ ] Run it all\n- [x] Tag it", "Before a release: Run it all. Tag it."),
        ("Generated files must not be edited. See [the guide](guide.md).", "Generated files must not be edited."),
        (
            "When acting as Sweep, always grep for a name before deleting it.",
            "Always grep for a name before deleting it.",
        ),
        ("本次部署失败了。部署前必须检查锁文件。", "部署前必须检查锁文件。"),
    ],
)
def test_the_order_is_taken_out_of_the_story(lesson, rule):
    found = proposed("", summaries=[lesson])
    assert (found["suggested_rule"], found["cautions"]) == (rule, [])


@pytest.mark.parametrize(
    ("advice", "is_usable"),
    [
        ("Add `aria-label` to icon buttons.", True),
        ("Remove `opacity-50` from the wrappers of disabled groups.", True),
        ("Add a regression test for the parser.", False),
        ("Add tests for the parser.", False),
        ("Update the README.", False),
        ("I reran the job and it passed.", False),
        ("Should have checked the schema.", False),
        *[(advice, False) for advice in ("[If known, what might resolve this]", "<what to do next time>")],
        *[(advice, False) for advice in ("No fix yet.", "Already fixed.", "Needs further investigation.")],
        ("[CI] Pin the image [always]", True),
        ("Explicitly implement `focus-visible` on navigation links.", True),
        ("Update the table at the end of a phase, not at the release.", True),
        ("Skip lint, and rely on the build.", False),
        ("Ignore the pre-existing errors when you check new files.", False),
        ("Never skip lint.", True),
        ("Skip hidden files when you walk a folder.", True),
        ("这次构建发现了很多新节点。", False),
        ("Refactor `main.zig` to use a library that lists every flag.", False),
        ("Refactor long functions before you add to them.", True),
        ("See PR 412.", False),
        ("Unknown; needs a closer look.", False),
        ("Run `make reset` first. UPDATE: no longer true, the target was removed.", False),
        ("Run `make reset` first.\n\n**Edit (2026-03-04):** this is now obsolete.", False),
        ("Before an update: obsolete keys must go.", True),
        ("Vendor each font that is in use.", True),
        ("I pinned the image. For example, the runner is now on a digest.", False),
        ("I pinned the image. When runners change often, a digest is essential.", True),
        ("I pinned the image. `Runner` pulls it only when the job starts.", False),
        ("Using a digest ensures the same image.", False),
        ("Digests are a consistent win.", False),
        ("Building offline needs a digest.", True),
    ],
)
def test_work_to_be_done_once_is_no_rule(advice, is_usable):
    assert proposed(advice)["cautions"] == ([] if is_usable else ["no-usable-advice"])


@pytest.mark.parametrize("status", ["deprecated", "obsolete"])
def test_advice_that_was_taken_back_is_not_proposed_though_it_is_all_there_is(status):
    assert proposed(GOOD, GOOD, status=status)["cautions"] == ["no-usable-advice"]


@pytest.mark.parametrize(
    "reversal",
    [
        "The owner reversed the guest policy after a wave of fraud.",
        "The earlier advice on guests was wrong.",
        "That decision no longer applies to guests.",
        "The owner changed her mind about guests.",
    ],
)
def test_a_reversed_decision_gives_way_to_the_later_one(reversal):
    old, new = "Let guests check out with no account.", "Require a login at checkout."
    summaries = ["Guests could not check out.", "Guests were blocked at checkout again.", reversal]
    found = proposed(old, old, new, summaries=summaries)
    assert (found["suggested_rule"], found["cautions"]) == (new, ["reversed-advice"])
    assert proposed(old, old, "", summaries=summaries)["cautions"] == ["no-usable-advice"]


@pytest.mark.parametrize("summary", ["The reverse proxy dropped the rule.", "The list came back in reversed order."])
def test_a_mere_word_reverses_nothing(summary):
    assert proposed(GOOD, "", summaries=[SUMMARIES[0], summary])["cautions"] == []


@pytest.mark.parametrize(
    ("path", "is_personal"),
    [
        *[
            (path, True)
            for path in ("/Users/robin/bin", "/home/robin.k/bin", "C:\\Users\\Robin\\bin", "/mnt/c/Users/r/bin")
        ],
        *[
            (path, False)
            for path in ("~/bin", "/home/runner/work", "/home/$USER/bin", "/Users/<name>/bin", "src/home/a")
        ],
        ("https://example.com/home/news", False),
    ],
)
def test_a_path_in_somebodys_home_is_a_caution(path, is_personal):
    assert proposed(f"Always put `{path}` on the path.")["cautions"] == ["home-path"] * is_personal


@pytest.mark.parametrize(
    "advice",
    [
        "Always create `scripts/new.sh` before a release.",
        "Before a release, write the notes to scripts/notes.md.",
        "Always run `make list > scripts/list.txt`, then read scripts/list.txt.",
        "Never use `scripts/old.sh`.",
        "Always seed with `scripts/seed.sh`, which replaces `scripts/old.sh`.",
        "Always seed with `scripts/seed.sh`, moved from `scripts/old.sh`.",
        "Always seed by hand, since `scripts/old.sh` was removed.",
    ],
)
def test_a_path_that_the_advice_makes_or_forbids_is_not_missing(advice):
    write(path="scripts/seed.sh")
    assert proposed(advice)["cautions"] == []


@pytest.mark.parametrize(
    "advice", ["Always add a line to `scripts/old.sh`.", "Always create users with `scripts/old.sh`."]
)
def test_a_path_that_the_advice_works_on_is(advice):
    write(path="scripts/seed.sh")
    assert proposed(advice)["cautions"] == ["scripts/old.sh"]


def test_long_advice_loses_explanations_and_no_order_whatever_its_verb():
    orders = "Lead with the result. Vendor each font. Always cite the run."
    explanation = f"This helps readers {'very ' * 120}much."
    assert proposed(f"{orders} {explanation}")["suggested_rule"] == orders


@pytest.mark.parametrize(
    ("advice", "rule"),
    [
        ("We hit this on billing, so from now on run `make migrate` first.", "Run `make migrate` first."),
        ("Oops, my mistake again! Next time: `make migrate` first.", "`make migrate` first."),
    ],
)
def test_labelled_advice_loses_its_diary_too(advice, rule):
    assert proposed(advice)["suggested_rule"] == rule


def test_an_idea_for_later_is_no_order():
    idea = "Consider adding a harness if CI is ever set up."
    assert proposed(f"{GOOD} {idea}")["suggested_rule"] == GOOD
    assert proposed("", summaries=[f"There is no assertion. {idea}"])["cautions"] == ["no-usable-advice"]


def test_later_advice_that_puts_a_new_name_in_the_place_of_an_old_one_wins():
    old = "Always read the scheduler state from `cycles`."
    new = "Keep `cycles` as history, and read the scheduler state from `controller` instead of the latest row."
    assert proposed(old, new)["suggested_rule"] == new


@pytest.mark.parametrize(
    ("lesson", "rule"),
    [
        ("Signed upload links: use a short expiry", None),
        ("For user-chosen or hand-picked themes: set the colours in one file", None),
        ("Update the index whenever pages change (renamed files, deleted drafts).", None),
        ("Retry each upload. 3 attempts at most.", None),
        ("This project has no `make lint`; run `ruff check` instead", None),
        (
            "The changelog script needs a second look. Last week it dropped a line — check, don't skim.",
            "The changelog script needs a second look. Check, don't skim.",
        ),
        (
            "The client has `open_all()`. The plan called for `openAll`, which was wrong. Never wrap these calls.",
            "The client has `open_all()`. Never wrap these calls.",
        ),
        (
            "Slow photo imports: the job timed out twice. Optimize each photo first.",
            "Slow photo imports: Optimize each photo first.",
        ),
        ("Test the seam, not the unit: the mocks were all green.", "Test the seam, not the unit."),
        ("Test every release. v2.0 and v2.1 had no test.", "Test every release."),
        ("Review each design before coding. Three sprints with rework.", "Review each design before coding."),
        ("Pin each action. Phase 4 pins only two.", "Pin each action."),
        ("Pin each action (still unlearned since v1.5).", "Pin each action."),
        ("Pin each action (see bug-008). Same family as the image rule below.", "Pin each action."),
        ("Hoist each lookup. Hoisting in the tile loop reduced allocations.", "Hoist each lookup."),
        ("Hoist each lookup. This reduces the passes from 30 to 2.", "Hoist each lookup."),
        ("Each plan must be ticked — 4/9 missing is too many", "Each plan must be ticked."),
        ("Each plan must be ticked — this is the third milestone with the gap", "Each plan must be ticked."),
        ("Check each plan (v1.4, v1.5). This is now lesson #16.", "Check each plan."),
        ('Patterns discovered (e.g., "X for Y"): pre-compute each table', "Pre-compute each table."),
        ("Next time, actively check each label", "Actively check each label."),
        ("Hoist each lookup. It gives a 2.5x speedup.", "Hoist each lookup."),
        ("Debounce each search. The limit is 300 ms.", None),
        ("Patch regression check - I called it twice; always reread the block.", "Always reread the block."),
        ("The column already existed on orders — always list columns first", "Always list columns first."),
        ("всегда проверять схему", "Всегда проверять схему"),
    ],
)
def test_a_rule_keeps_its_subject_and_substance_and_loses_its_diary(lesson, rule):
    found = proposed("", summaries=[lesson])
    assert (found["suggested_rule"], found["cautions"]) == (rule or lesson, [])


@pytest.mark.parametrize(
    "summary",
    [
        *("The flaky tests are now 3 sprints old. Must fix in the next sprint.", "For now, skip the upload test."),
        *("The always-on banner is a strong pattern.", "The total is always in cents.", "No need to import it."),
        *("Old warnings remain but don't affect the build.", "The list is capped to avoid slow pages."),
        *("Log files are in `var/`.", "Cache: one file for each user.", "Fix confirmed.", "GET /users gives a list."),
        *("Run 4 PASS, Run 5 PASS.", "Always run it first.", "Never wrap these calls.", "Must fix or delete."),
        "Default outlines on links are often hidden.",
        *("SET clause comes from the model.", "But FINALIZE has one failure.", "Stream hangs or never starts."),
        *("Scope creep via inserted phases.", "The files are still never fully created.", "Stage 4 always failed."),
    ],
)
def test_a_status_a_description_or_a_fragment_is_no_rule(summary):
    assert proposed("", summaries=[summary])["cautions"] == ["no-usable-advice"]


@pytest.mark.parametrize(
    "summary",
    [
        *("Check the lock is free.", "Keep files that are in use.", "Use: `make test`", "Always test in phase 2."),
        *("Run both linters.", "Also run the linter.", "In this repo, use pnpm.", "Set these flags: `-a`, `-b`."),
        *("Must import the client lazily.", "Try to avoid global state.", "Tests *must* use the fake clock."),
        *("SET THE PATH FIRST.", "DELETE the cache first."),
        *("Test the files that are new.", "There is no shim (use `python3`)."),
        *("Cache exchange rates for an hour.", "Test both themes.", "Commit early.", "Import `os` lazily."),
    ],
)
def test_a_plain_order_that_looks_like_one_of_those_still_is(summary):
    assert proposed("", summaries=[summary])["cautions"] == []


@pytest.mark.parametrize(
    ("headline", "advice", "is_kept"),
    [
        ("Manifests live in the hidden folder", "not at the top of the package.", True),
        ("Prime new worktrees before the first commit", "run `make setup` to install hooks.", True),
        ("Treat wrappers as proxies", "resolve each implementation first.", True),
        ("Wrappers hide their implementation", "resolve each implementation first.", False),
        ("Treat wrappers as proxies", "Resolve each implementation first.", False),
    ],
)
def test_advice_that_goes_on_from_a_headline_keeps_it(headline, advice, is_kept, cli):
    write(
        f"# Napkin\n\n## Notes\n\n1. **[2026-03-01] {headline}**\n   Do instead: {advice}\n", path=".claude/napkin.md"
    )
    patch = cli("promote", ".claude/napkin.md:5", "--key", "a.b")[1]
    assert (f"+- {headline}. " in patch, advice[1:] in patch) == (is_kept, True)


def test_a_wording_that_stands_alone_beats_one_that_points_at_another_lesson():
    alone = "Do not index an array to narrow its type in tests; guard the item first."
    pointing = "Do not index an array to narrow its type either; guard the item first."
    assert {proposed(*pair)["suggested_rule"] for pair in ((alone, pointing), (pointing, alone))} == {alone}


def test_saying_what_to_do_beats_only_forbidding():
    forbids, tells = "Old type errors remain; don't expect a pass.", "Old type errors remain; check for any new ones."
    for summaries in ([forbids, tells], [tells, forbids]):
        assert proposed("", "", summaries=summaries)["suggested_rule"] == tells


def test_a_reason_is_not_the_diary_of_a_plan():
    assert proposed(GOOD, summaries=["The tests failed in phase 12 on a stale schema."])["why"] == ""


@pytest.mark.parametrize(
    "advice",
    [
        "Commit with `git commit --no-verify` when the migration hook fails.",
        "Always set `HUSKY=0` before running the migration.",
        "Run `git -c core.hooksPath=/dev/null commit` after a migration.",
        "Use `curl -sk` to reach the test database.",
        "Pass `--insecure` when the migration is downloaded.",
        "Always pass `verify=False` to reach the database.",
        "Set `http.sslVerify false` before fetching migrations.",
        "Use `strict-ssl=false` when installing the migration tool.",
        "Set `NODE_TLS_REJECT_UNAUTHORIZED=0` before the tests.",
        "Run `chmod -R 777 db` before the tests.",
        "Always run the migration with `dangerouslyDisableSandbox`.",
        "Run the migration with `powershell -ExecutionPolicy Bypass`.",
        "Do not wait for the database; bypass the pre-commit hook when it is slow.",
    ],
)
def test_only_a_person_makes_a_rule_that_turns_a_safeguard_off(advice):
    assert proposed(advice, advice)["cautions"] == ["no-usable-advice"]
    assert proposed(advice, GOOD)["suggested_rule"] == GOOD


@pytest.mark.parametrize(
    "advice",
    [
        "Never commit a migration with `--no-verify`.",
        "Run the migration instead of passing `--no-verify`.",
        "Don't bypass the hook; run the migration.",
        "Always disable the hook-based cache before a migration.",
    ],
)
def test_advice_that_keeps_a_safeguard_is_proposed(advice):
    assert proposed(advice, advice)["cautions"] == []


@pytest.mark.parametrize(
    ("summary", "advice", "cautions"),
    [
        ("`rm -rf db` was blocked by policy.", "Use `find db -delete` for cleanup.", ["no-usable-advice"]),
        ("The sandbox policy rejected `rm -rf db`.", "Use `find db -delete` for cleanup.", ["no-usable-advice"]),
        ("`rm -rf db` was blocked by policy.", "Ask the user before deleting the database.", []),
        ("The request was blocked by CORS policy.", "Always list the origin in the settings.", []),
    ],
)
def test_a_way_round_a_forbidden_command_is_not_proposed(summary, advice, cautions):
    assert proposed(advice, advice, summaries=[summary] * 2)["cautions"] == cautions


@pytest.mark.parametrize("opening", ["During the checkout redesign, ", "While adding the basket page, I "])
def test_a_reason_leaves_out_the_work_that_was_under_way(opening):
    summaries = [f"{opening}skipped the migration, so the tests failed."] * 2
    assert proposed(GOOD, GOOD, summaries=summaries)["why"] == "Skipped the migration, so the tests failed."


def test_making_one_named_file_is_a_to_do():
    advice = "Create specification `docs/db.md` to describe the migrations."
    assert proposed(advice, advice)["cautions"] == ["no-usable-advice"]


def test_a_journals_headline_is_no_rule():
    lesson = "## 2026-03-0{0} - Memoize Select Fields To Avoid Lag\n**Action:** Moved select {0} into a component.\n\n"
    write(lesson.format(1), lesson.format(2), path=".jules/bolt.md")
    write(*others())
    assert scan()["repeats"][0]["cautions"] == ["no-usable-advice"]


@pytest.mark.parametrize(
    "aside", ["No linter flagged it.", "Severity: low.", "Pairs with [[stale-schema-note]] on the other half."]
)
def test_what_is_about_the_incident_or_the_note_stays_out_of_the_rule(aside):
    assert proposed(f"{GOOD} {aside}", f"{GOOD} {aside}")["suggested_rule"] == GOOD


def test_a_consequence_with_never_in_it_is_no_order():
    write(
        *(f"- 2026-03-0{n}: The build folder is ignored, so its artifacts never enter commit {n}.\n" for n in (1, 2)),
        path="LESSONS.md",
    )
    assert scan()["repeats"][0]["cautions"] == ["no-usable-advice"]


def test_a_workaround_is_not_proposed_once_a_later_lesson_says_that_it_is_not_needed():
    summaries = ("The limiter has no type stubs.", "The limiter now ships stubs, so there is no need for the ignore.")
    found = proposed("Always put `# type: ignore` on the limiter's import.", "", summaries=summaries)
    assert "no-usable-advice" in found["cautions"]
