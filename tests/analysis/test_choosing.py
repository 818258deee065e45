"""Which of several wordings is chosen, what is cut from it, and when none will do."""

import pytest

from tests.analysis.test_wording import GOOD, proposed
from tests.logbook import entry, others, scan, write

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
        ("Allowlists are fragile. Discovery (e.g. fetch the types from the API) is more robust.", False),
        ("Reuse this pattern wherever a total is shown.", False),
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


@pytest.mark.parametrize(
    ("advice", "leads"),
    [("Drop the export buffers after a page.", True), ("The export buffers must go after a page.", False)],
)
def test_of_two_close_findings_the_one_with_a_plain_order_leads(advice, leads):
    uploads = twice("The avatar upload failed on a proxy timeout.", *["Retry the avatar upload once."] * 2, number=2)
    first, _ = scan(*twice(EXPORT, advice, advice), *uploads, *others())["findings"]
    assert (first["entries"][0]["id"] == "ERR-20260301-001") == leads
