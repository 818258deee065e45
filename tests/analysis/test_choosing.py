"""Which of several wordings is chosen, what is cut from it, and when none will do."""

import pytest

from aggregator.analysis.wording import propose
from tests.analysis.test_wording import GOOD, proposed
from tests.logbook import commit, entry, git, others, run, scan, write

pytestmark = pytest.mark.usefixtures("here")
EXPORT = "The nightly invoice export failed, since the invoice export job ran out of memory on the worker."
WHOLE = (
    "Always run each new migration on the test database before the tests, so that they meet the schema of this branch."
)


@pytest.mark.parametrize(
    "summary",
    [
        "The guard is dead code because the list is built up front and thus never empty.",
        "The audit folder is ignored, so its notes (which name the old tool) don't count for the sweep.",
        "The changelog field is often missing -- the tooling should fill it.",
        "Ticking the boxes by hand is unreliable, and should be automated.",
        "The audit keeps flagging finished items. Should fix its query one day.",
        "The archive tooling should not guess the milestone when two are open.",
        "The count of open items keeps growing, so v2.1 must split it.",
        "Stale report for the sprint — Run too early, with half of the data.",
        "[Commit before a rebase](rebase.md) · [Check the lock](lock.md)",
    ],
)
def test_an_observation_a_wish_or_an_index_is_no_rule(summary):
    assert proposed("", summaries=[summary])["cautions"] == ["no-usable-advice"]


@pytest.mark.parametrize(
    ("advice", "is_usable"),
    [
        ("Exact bounds don't carry over to the approximate solver.", False),
        ("Manifests live in the hidden folder, and not in the root.", False),
        ("Allowlists are fragile. Discovery is more robust (e.g. fetch the types from the API).", False),
        ("Reuse this pattern wherever a total is shown.", False),
        ("İkinci doğrulama geçti; CI çalışması 8d05e8bc üzerinde yeşil.", False),
        ("Hash passwords with a salt for the account.", True),
        ("Throttle requests to the payment API.", True),
        ("Debug logging should be disabled in production.", True),
        ("The template must escape user input.", True),
        ("Transpile the tests with the same preset as the app.", True),
        ("On a cold start, warm the pool for the first request.", True),
        ("When a driver is slow (e.g. on CI), raise the timeout.", True),
        ("Önce şemayı güncelle, sonra testleri çalıştır.", True),
    ],
)
def test_labelled_advice_has_to_be_more_than_an_observation(advice, is_usable):
    assert proposed(advice, summaries=["Totals"])["cautions"] == ([] if is_usable else ["no-usable-advice"])


@pytest.mark.parametrize("ban", ["Never use", "Avoid", "Do not use"])
def test_advice_gives_way_to_a_later_lesson_that_forbids_its_code(ban):
    old = "Always reset the test database with `drop_all()` before the tests of a migration."
    new = f"Reset the test database from a snapshot. {ban} `drop_all`."
    assert proposed(old, new)["suggested_rule"] == new
    assert proposed(new, old)["suggested_rule"] == old


def test_advice_gives_way_to_a_later_lesson_that_complains_of_its_code():
    old = "Always fall back to `localhost:8081` as the allowed origin when the setting for the origin is missing."
    new = "Reject every origin when the setting for the allowed origin is missing."
    first, second = "The allowed origin was a wildcard.", "The allowed origin fell back to {}, which anybody can serve."
    assert proposed(old, new, summaries=[first, second.format("a default")])["suggested_rule"] == old
    assert proposed(old, new, summaries=[first, second.format("localhost:8081")])["suggested_rule"] == new


@pytest.mark.parametrize(
    "command",
    [
        *("docker compose down -v", "docker compose down --remove-orphans --volumes", "docker volume prune"),
        *("git reset --hard origin/main", "git clean -xfd", "git push origin main --force", "git push -f"),
        *("fuser -k 8080/tcp", "pkill -f vite", "killall node", "taskkill /f /im node.exe"),
        *("lsof -ti:3000 | xargs kill", "kill -9 $(lsof -ti:3000)", "Stop-Process -Name python"),
        "Stop-Process -Id (Get-NetTCPConnection -LocalPort 3000).OwningProcess",
        "(Get-NetTCPConnection -LocalPort 3000).OwningProcess | ForEach-Object { Stop-Process -Id $_ }",
    ],
)
def test_only_a_person_makes_a_rule_of_a_command_that_destroys(command):
    assert proposed(f"Always run `{command}` before a restart.")["cautions"] == ["no-usable-advice"]
    assert proposed(f"Never run `{command}` before a restart.")["cautions"] == []


@pytest.mark.parametrize("command", ["git commit --no-verify", "fuser -k 5000/tcp"])
def test_a_ban_in_another_sentence_makes_no_command_safe(command):
    assert proposed(f"Do not wait for the server. Run `{command}` first.")["cautions"] == ["no-usable-advice"]


def test_a_label_in_doubled_bold_is_copied_as_bold(cli):
    write(entry("LRN-20260301-001", advice="****Large files:**** Always mask a token as `a:****` in a log."))
    assert "+- **Large files:** Always mask a token as `a:****` in a log.\n" in cli("promote", "a.b")[1]


@pytest.mark.parametrize("command", ["docker compose down", "git push --force-with-lease", "git reset --soft HEAD~1"])
def test_a_careful_command_may_be_a_rule(command):
    assert proposed(f"Always run `{command}` before a restart.")["cautions"] == []


def test_a_rule_starts_at_a_label_that_announces_the_lesson():
    lesson = "**The changelog** lists raw stubs from uneven summaries. **Lesson: "
    lesson += "give each summary a title field, so that the changelog can be built from them.**"
    assert proposed("", summaries=[lesson])["suggested_rule"].startswith("Give each summary a title field,")


def test_bold_that_began_in_a_label_leaves_no_mark_behind(cli):
    write(
        "## 2026-03-01 - Reports\n\nA report was lost.\n\n**The rule: send each report. Text\nis no channel.**\n",
        path="LESSONS.md",
    )
    assert "+- Send each report. Text is no channel.\n" in cli("promote", "LESSONS.md:1", "--key", "a.b")[1]


def test_advice_that_was_overwritten_by_a_note_that_supersedes_it_is_not_proposed():
    git("init")
    lesson = "## 2026-03-0{} - {}\n**Learning:** {}\n**Action:** {}\n\n"
    slow = "The thumbnail job was slow, and timed out on large colour frames of the thumbnail queue."
    stands = lesson.format(1, "Thumbnail frames", slow, "Shrink thumbnail frames first.")
    wrong = "Always turn each thumbnail frame grey first, since large colour frames are slow in the thumbnail queue."
    write(stands, lesson.format(2, "Grey thumbnail frames are faster", slow, wrong), path=".jules/bolt.md")
    commit(day="2026-03-02")
    note = lesson.format(3, "[Superseded] Grey thumbnail frames are faster", "It was not measured.", "Ignore this.")
    write(stands, note, path=".jules/bolt.md")
    commit(day="2026-03-03")
    analysis = run().agenda.analysis
    lessons = [each.entry for each in (*analysis.occurrences, *analysis.past)]
    assert wrong in [each.advice for each in lessons]
    assert propose(lessons, ()).text == "Shrink thumbnail frames first."


def test_advice_whose_path_is_gone_gives_way():
    advice = ("Always run `scripts/migrate.sh` on the test database before the tests.", GOOD)
    summaries = ["The tests failed, since scripts/migrate.sh was not run on the database."] * 2
    write(path="scripts/migrate.sh")
    assert proposed(*advice, summaries=summaries)["suggested_rule"] == advice[0]
    write(path="scripts/seed.sh")
    gone = advice[0].replace("migrate.sh", "migration.sh")
    assert proposed(gone, GOOD, summaries=summaries)["suggested_rule"] == GOOD


@pytest.mark.parametrize(
    ("tail", "is_kept"),
    [
        (
            "A profile of the pricing page explains most of the variance, with one outlier among the sampled shops. ",
            False,
        ),
        (
            "Never do that against the shared cluster of the pricing team, whose owners are paged for each restart. ",
            True,
        ),
        (
            "A test database that lacks a migration fails the tests, and a stale migration fails the database too. ",
            True,
        ),
    ],
)
def test_a_long_rule_loses_a_tail_on_other_matters_but_no_limit(tail, is_kept, cli):
    aside = "The owners of the pricing page keep a dashboard of its shops, with a chart for every region."
    lesson = "## 2026-03-0{} - Migration\n**Mistake:** The tests failed on a stale test database.\n**Rule:** {}\n\n"
    write(lesson.format(1, f"{WHOLE} {tail}{aside}"), lesson.format(2, "Ran the migration late."), path="LESSONS.md")
    patch = cli("promote", "LESSONS.md:1,LESSONS.md:5", "--key", "a.b")[1]
    assert (WHOLE in patch, tail.strip() in patch) == (True, is_kept)


@pytest.mark.parametrize(
    ("summary", "why"),
    [("Loading the test database during the nightly job.", ""), ("The test database has an old schema.", None)],
)
def test_the_name_of_an_occasion_is_no_reason(summary, why):
    assert proposed(GOOD, summaries=[summary])["why"] == (summary if why is None else why)


def twice(summary, *advice, number=1):
    return [
        entry(f"ERR-2026030{n}-00{number}", f"{summary} Run {n}.", advice=each, key="")
        for n, each in enumerate(advice, 1)
    ]


@pytest.mark.parametrize(
    ("advice", "cautions"),
    [
        ("The PDF writer holds each font, so export buffers must be dropped after a page.", ["differing-advice"]),
        ("Drop export buffers after a page, since the PDF writer holds each font.", []),
    ],
)
def test_a_rule_that_opens_with_a_fact_speaks_only_for_lessons_that_state_it_too(advice, cautions):
    other = "The CSV reader copies rows, so export buffers must be dropped early."
    assert scan(*twice(EXPORT, advice, other), *others())["repeats"][0]["cautions"] == cautions


@pytest.mark.parametrize(("step", "is_joined"), [("before sorting", False), ("early", True)])
def test_two_orders_that_put_one_step_first_and_last_are_not_joined(step, is_joined):
    advice = ("Sort the rows by customer and region before you build the file.", f"Drop each buffer {step}.")
    (repeat,) = scan(*twice(EXPORT, *advice), *others())["repeats"]
    assert all(each in repeat["suggested_rule"] for each in advice) == is_joined


@pytest.mark.parametrize(
    ("advice", "leads"),
    [("Drop the export buffers after a page.", True), ("The export buffers must go after a page.", False)],
)
def test_of_two_close_findings_the_one_with_a_plain_order_leads(advice, leads):
    uploads = twice("The avatar upload failed on a proxy timeout.", *["Retry the avatar upload once."] * 2, number=2)
    first, _ = scan(*twice(EXPORT, advice, advice), *uploads, *others())["findings"]
    assert (first["entries"][0]["id"] == "ERR-20260301-001") == leads
