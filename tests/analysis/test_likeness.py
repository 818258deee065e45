"""Which entries `find_groups` puts together, on logs written for these tests."""

import os
import random
import re
import subprocess
import sys
import zlib
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

from aggregator.analysis.likeness import find_groups
from aggregator.model import Commit, Entry, Moment

# One entry a line: title | summary | advice | error.
LOCKFILE = """
stale-lockfile | CI install failed: the lockfile was stale after a dependency bump | Regenerate and commit the lockfile
lockfile-not-updated | Added a dependency without updating the lockfile, so the CI install broke | Commit the lockfile
frozen-lockfile | The frozen install in CI rejected a stale lockfile | Regenerate the lockfile with each dependency
lockfile-drift | A dependency was removed but the lockfile still listed it and CI refused to install | Regenerate it
forgot-lockfile | Forgot to commit the lockfile with the new dependency; the install step failed | Commit both files
outdated-lockfile | CI could not install from an outdated lockfile | After a dependency change, commit the lockfile
lockfile-mismatch | The manifest and the lockfile disagreed on a dependency during install | Regenerate the lockfile
lockfile-again | Once more a stale lockfile stopped the install on CI | Run the install locally and commit the lockfile
bump-without-lockfile | Bumping a dependency by hand left the lockfile stale | Let the installer update the lockfile
release-lockfile | The release install aborted on a lockfile that lacked a dependency | Regenerate the lockfile first
lockfile-in-docker | The image build could not install: its lockfile was outdated | Commit the regenerated lockfile
lockfile-after-rebase | After a rebase the lockfile missed a dependency and the CI install failed | Regenerate it
lockfile-behind | The lockfile was behind the manifest, which a frozen install refuses | Update and commit the lockfile
nightly-lockfile | Nightly CI failed to install with a stale lockfile | Regenerate the lockfile on any dependency edit
"""
OTHERS = """
naive-timestamps | Invoices showed the wrong day for customers in Auckland | Store instants in UTC
flaky-tooltip | The tooltip snapshot depends on animation timing | Disable transitions in visual tests
missing-index | The orders page scanned the whole table | Add a composite index on customer and date
cors-preflight | Browsers dropped uploads since OPTIONS got a 405 | Answer preflight requests at the gateway
log-volume | Debug output filled the staging disk overnight | Rotate logs by size
float-money | Totals were a cent off after discounts | Keep amounts as integers
expired-certificate | The webhook receiver's TLS certificate lapsed | Alert two weeks before expiry
unbounded-retry | A worker retried a poisoned message for ever | Move it to a dead letter queue
wrong-branch | A hotfix was pushed to the archived branch | Check the upstream before pushing
emoji-truncation | Cutting names at twenty bytes split an emoji | Truncate by grapheme
"""
CHINESE = """
 | 数据库迁移脚本在生产环境锁表，订单接口超时 | 大表迁移分批执行，避免长时间锁表
 | 前端打包后图片路径错误，首页显示空白 | 静态资源统一配置公共前缀
 | 给订单表加字段的迁移再次锁表，接口大量超时 | 迁移前评估锁表时间，大表分批执行
 | 定时任务时区配置不对，日报晚发八小时 | 容器里显式设置时区
 | 执行索引迁移时数据库锁表，支付接口超时 | 大表的迁移放到低峰期分批执行
 | 用户上传的文件名含空格，下载链接失效 | 生成链接时对文件名编码
"""


def drafts(text):
    rows = ([*(cell.strip() for cell in line.split("|")), ""] for line in text.strip("\n").split("\n"))
    return [Entry("ERRORS.md", 1, "", "ERR", row[0], row[1], "", advice=row[2], error=row[3]) for row in rows]


def log(*entries):
    """The entries, logged a day apart."""
    return [
        replace(entry, line=at + 1, id=f"ERR-{at:05}", logged=Moment(739_000 + at)) for at, entry in enumerate(entries)
    ]


def members(entries):
    return [group.members for group in find_groups(entries)]


def random_log(seed, size, words=400):
    """Entries of made-up words, about half of them rewordings of an earlier one."""
    rng = random.Random(seed)
    known = ["".join(rng.choices("bcfhjkmnpqrtvxz", k=6)) for _ in range(words)]
    texts = []
    for _ in range(size):
        model = rng.choice(texts) if texts and rng.random() < 0.5 else rng.choices(known, k=24)
        texts.append([word if rng.random() < 0.75 else rng.choice(known) for word in model])
    lines = (" | ".join(" ".join(text[a:b]) for a, b in ((0, 2), (2, 16), (16, 22), (22, 24))) for text in texts)
    return log(*drafts("\n".join(lines)))


lockfile, others, chinese = drafts(LOCKFILE), drafts(OTHERS), drafts(CHINESE)


@pytest.mark.parametrize("size", range(len(others) + 1))
def test_a_log_without_repeats_has_no_group(size):
    assert members(log(*others[:size])) == []


def test_three_of_five():
    assert members(log(lockfile[0], others[0], lockfile[1], lockfile[2], others[1])) == [(0, 2, 3)]


@pytest.mark.parametrize("size", [2, 3])
def test_a_log_of_nothing_but_one_mistake(size):
    assert members(log(*lockfile[:size])) == [tuple(range(size))]


@pytest.mark.parametrize("summary", ["Timeout", "磁盘已满", "Сборка упала без кэша", "ビルドが遅すぎる"])
def test_the_same_few_words_in_any_script(summary):
    (entry,) = drafts(f"| {summary} |")
    assert members(log(entry, others[0], entry)) == [(0, 2)]


def test_entries_without_words_have_nothing_in_common():
    assert members(log(*drafts("| |\n| |\n| 404 |\n| 404 |\n| it was \ud800 |"))) == []


def test_a_small_chinese_log():
    (group,) = find_groups(log(*chinese))
    assert group.members == (0, 2, 4)
    assert {"迁移", "锁表"} <= set(group.shared_terms)
    assert re.fullmatch(r"general\.\w*锁表\w*", group.name)


@pytest.mark.parametrize("unrelated", [0, 2, 10])
@pytest.mark.parametrize("seed", range(5))
def test_fourteen_wordings_of_one_mistake_are_one_group(unrelated, seed):
    entries = [*lockfile, *others[:unrelated]]
    random.Random(seed).shuffle(entries)
    assert members(log(*entries)) == [tuple(at for at, entry in enumerate(entries) if entry in lockfile)]


@pytest.mark.parametrize("wordings", [1, 14])
@pytest.mark.parametrize("particulars", [0, 20, 500])
def test_five_hundred_entries_about_one_mistake_are_one_group(wordings, particulars):
    rng = random.Random(0)
    entries = rng.choices(lockfile[:wordings], k=500)
    if particulars:
        entries = [replace(each, summary=f"{each.summary} in pkg{rng.randrange(particulars)}") for each in entries]
    assert members(log(*entries, *others)) == [tuple(range(500))]


@pytest.mark.parametrize("known", [3, 6, 10])
def test_a_known_mistake_in_fresh_words_joins_its_group(known):
    (fresh,) = drafts("| Deploy halted while installing: someone edited dependencies, lockfile untouched | Refresh it")
    entries = log(*lockfile[:known], *others, fresh)
    assert members(entries) == [(*range(known), len(entries) - 1)]


@pytest.mark.parametrize("size", [2, 3, 5, 10])
@pytest.mark.parametrize("untouched", [0, 4])
def test_a_template_makes_no_group(size, untouched):
    template = {
        "title": "command_failed",
        "error": "See the attached console output above for further diagnostic information",
        "advice": "Investigate the root cause, apply a permanent remedy, and record the outcome under Resolution",
        "details": "Captured automatically by the session hook while the agent was working on the current task",
        "files": ("AGENTS.md",),
    }
    filled = [replace(entry, **template) for entry in others[:size]]
    assert members(log(*filled, *chinese[:2][:untouched], *lockfile[:1][:untouched])) == []


def test_one_error_message_joins_entries_that_say_little_else_alike():
    message = "fatal: unable to create index.lock: another git process seems to be running in this repository"
    one, other = drafts(
        f"parallel-staging | Two agents staged at once and git gave up | Take turns | {message}\n"
        f"editor-crash | A crashed editor left the repository unusable | Delete the leftover | /srv/app: {message} now"
    )
    assert members(log(one, *others, other)) == [(0, 11)]
    assert members(log(replace(one, error=""), *others, replace(other, error=""))) == []


def test_a_stock_error_makes_no_group():
    error = "Error: command failed with non-zero exit code 1"
    one, other = drafts(
        f"chart-export | The revenue chart command failed without cairo | Add the extra | {error}\n"
        f"renamed-helper | A cron command failed on a helper we renamed | Search for callers | {error}"
    )
    assert members(log(one, *others, other)) == []


@pytest.mark.parametrize(("start", "groups"), [("Traceback", [(0, 11)]), ("Output", [])])
def test_only_a_traceback_is_read_from_its_end(start, groups):
    error = f"{start} {'. ' * 200} socket handshake refused by upstream broker"
    one, other = drafts(
        f"| Nightly export lost its broker | | {error}\n| Signup mails never left the broker | | {error}"
    )
    assert members(log(one, *others, other)) == groups


def test_a_stretch_of_work_on_one_topic_is_not_a_repeat():
    stretch = drafts(
        "| The checkout wizard loses the coupon when going back a step | Keep coupons in the session\n"
        "| The checkout wizard has no focus ring on its buttons | Restore the outline\n"
        "| The checkout wizard sends analytics twice | Deduplicate events\n"
        "| The checkout wizard overflows on narrow phones | Let the columns wrap"
    )
    assert members(log(*others[:5], *stretch, *others[5:])) == []


def test_a_chain_of_see_also_is_not_a_group():
    entries = log(*others)
    chain = [replace(entry, see_also=(before.id,)) for before, entry in pairwise(entries)]
    assert members([entries[0], *chain]) == []


@pytest.mark.parametrize("field", ["title", "advice", "rule", "error", "details", "tags"])
def test_each_part_of_an_entry_can_tip_a_pair(field):
    one, other = drafts(
        "| The nightly quokka export stalled for hours on a locked finance spreadsheet macro |\n"
        "| Marketing received a truncated quokka export yesterday through the partner portal inbox |"
    )
    assert members(log(one, *others, other)) == []
    text = "wombat mutex lease quokka export"
    shared = {field: tuple(text.split()) if field == "tags" else text}
    assert members(log(replace(one, **shared), *others, replace(other, **shared))) == [(0, 11)]


def test_a_group_is_named_and_explained_in_its_own_words():
    (group,) = find_groups(log(*(replace(entry, area="CI / build") for entry in lockfile[:4]), *others))
    assert re.fullmatch(r"ci\.[a-z_]*lockfile[a-z_]*", group.name)
    assert group.shared_terms[0] == "lockfile"
    assert 3 <= len(group.shared_terms) <= 6
    assert "dependency" in group.shared_terms
    assert set(group.shared_terms) <= set(re.findall(r"\w+", LOCKFILE.lower()))


def test_the_name_outlasts_growth_and_unrelated_entries():
    logs = (log(*others[:n], *lockfile[:size], *others[n:][:n]) for size in range(2, 15) for n in (0, 2, 5))
    assert len({tuple(group.name for group in find_groups(entries)) for entries in logs}) == 1


@pytest.mark.parametrize("seed", range(10))
def test_groups_are_disjoint_and_well_formed(seed):
    groups = find_groups(random_log(seed, 80))
    placed = [at for group in groups for at in group.members]
    assert len(placed) == len(set(placed)) > 20
    for group in groups:
        assert len(group.members) > 1
        assert list(group.members) == sorted(group.members)
        assert re.fullmatch(r"[a-z]+\.[a-z_]+", group.name)


@pytest.mark.parametrize("seed", range(10))
def test_keying_and_promoting_change_no_group(seed):
    rng = random.Random(seed)
    entries = [replace(each, keys=(f"k.{rng.randrange(9)}",) * rng.randrange(2)) for each in random_log(seed, 60)]
    groups = find_groups(entries)
    assert groups
    for group in groups:
        key = next((key for at in group.members for key in entries[at].keys), group.name)
        for at in group.members:
            entries[at] = replace(
                entries[at],
                keys=(*entries[at].keys, key),
                status=rng.choice(["promoted", "wont_fix"]),
                resolved=Moment(740_000),
                path="archive/OLD.md",
                line=rng.randrange(9_999),
                commits=(Commit(1, 739_500, "PR #1", "", 0),),
            )
    assert find_groups(entries) == groups


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_equal_entries_does_not_matter(seed):
    def found(entries):
        return {(frozenset(entries[at] for at in g.members), g.name, g.shared_terms) for g in find_groups(entries)}

    base = random_log(seed, 60)
    entries = [replace(base[at - at % 3], error=base[at].error, details=base[at].summary) for at in range(60)]
    shuffled = sorted(random.Random(seed).sample(entries, 60), key=lambda entry: entry.order)
    assert shuffled != entries
    assert found(shuffled) == found(entries) != set()


def test_the_hash_seed_does_not_matter():
    script = (
        f"import runpy; t = runpy.run_path({str(Path(__file__))!r}); "
        "logs = t['random_log'](1, 200), t['log'](*t['chinese'], *t['lockfile']); "
        "print(ascii([t['find_groups'](log) for log in logs]))"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, text=True)
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
    assert "lockfile" in outputs.pop()


def bullets(*texts, path="tasks/lessons.md", repository=""):
    """Undated lessons, one a line."""
    return [
        Entry(path, at + 1, f"L-{hash_of(text)}", "LRN", "", text, "", free_form=True, repository=repository)
        for at, text in enumerate(texts)
    ]


def hash_of(text):
    return zlib.crc32(text.encode())


BULLETS = (
    "Restart the queue worker after editing a job class; it keeps the old code in memory.",
    "Keep alt text under a hundred characters.",
    "The queue worker runs old code until it is restarted, so restart it after each job edit.",
    "Round prices once, at the end.",
    "Edited a job and saw no change? Restart the queue worker, which still has the old code.",
)


def test_three_short_bullets_among_five():
    (group,) = find_groups(bullets(*BULLETS))
    assert group.members == (0, 2, 4)
    assert re.fullmatch(r"\w+\.\w+", group.name)
    assert {"queue", "worker"} <= set(re.split("[._]", group.name))


@pytest.mark.parametrize("body", ["summary", "details", "advice"])
@pytest.mark.parametrize("size", [2, 4, 10])
def test_headings_that_only_number_the_work_make_no_group(body, size):
    entries = []
    for number, other in enumerate(others[:size]):
        title = f"Sprint {number}: assorted review fixes and cleanup"
        texts = {"title": title, "summary": title, "advice": "", body: other.summary}
        entries.append(replace(other, **texts))
    assert members(log(*entries)) == []


def test_undated_bullets_have_the_neighbours_that_they_have_in_their_file():
    stretch = [
        "The checkout wizard summary loses the coupon.",
        "The checkout wizard summary lacks a focus ring.",
        "The checkout wizard summary counts analytics twice.",
        "The checkout wizard summary overflows narrow phones.",
    ]
    rest = [f"{each.summary}. {each.advice}." for each in others]
    entries = bullets(*rest[:5], *stretch, *rest[5:])
    in_file = {frozenset(entries[at] for at in group) for group in members(entries)}
    by_id = sorted(entries, key=lambda entry: entry.order)
    assert by_id != entries
    assert {frozenset(by_id[at] for at in group) for group in members(by_id)} == in_file


@pytest.mark.parametrize("seed", range(5))
def test_lines_added_to_a_list_change_no_group(seed):
    entries = bullets(*(entry.summary for entry in random_log(seed, 60)))
    moved = [replace(entry, line=3 * entry.line + 7) for entry in entries]
    assert find_groups(moved) == find_groups(entries) != []


def test_little_words_of_another_language_make_no_group():
    entries = bullets(
        "Der Cache wird nicht geleert, wenn das Deployment nur aus dem Frontend kommt.",
        "Das Formular wird nicht gesendet, wenn der Fokus nur aus dem Dialog springt.",
    )
    assert members(entries) == []


def test_requests_on_one_subject_need_more_in_common_than_mistakes():
    one, other = drafts(
        "| Export the monthly invoice report as a signed spreadsheet for external accountants |\n"
        "| Schedule the monthly invoice report by email to regional sales managers in Lisbon |"
    )
    as_kind = {kind: log(replace(one, kind=kind), *others, replace(other, kind=kind)) for kind in ("LRN", "FEAT")}
    assert members(as_kind["LRN"]) == [(0, 11)]
    assert members(as_kind["FEAT"]) == []


def in_repository(name, entries):
    return [replace(entry, repository=name) for entry in entries]


@pytest.mark.parametrize("seed", range(5))
def test_an_unrelated_repository_changes_no_group(seed):
    ours = in_repository("shop", random_log(seed, 60) + log(*lockfile[:3], *others))
    theirs = in_repository("blog", random_log(seed + 100, 300) + log(*chinese))
    beside = [group for group in find_groups(ours + theirs) if group.members[0] < len(ours)]
    assert beside == find_groups(ours) != []


def test_one_problem_is_found_across_repositories():
    entries = [
        *bullets(BULLETS[0], others[0].summary, repository="shop"),
        *bullets(others[1].summary, BULLETS[2], repository="blog"),
        *bullets(BULLETS[4], others[2].summary, repository="wiki"),
    ]
    assert members(entries) == [(0, 3, 4)]


def test_a_whole_group_joins_the_same_problem_in_another_repository():
    entries = bullets(*BULLETS[:4], repository="shop") + bullets(BULLETS[4], repository="blog")
    assert members(entries) == [(0, 2, 4)]


def test_another_repository_never_joins_two_entries_that_their_own_keeps_apart():
    first, second = "Rotate staging certificates before expiry", "Vacuum analytics tables after imports"
    entries = bullets(first, second, repository="shop") + bullets(f"{first}. {second}.", repository="blog")
    (group,) = members(entries)
    assert len(group) == 2 and 2 in group


def test_a_repeat_is_found_in_a_log_of_thousands():
    entries = random_log(0, 1500, words=20_000)
    entries[100], entries[700], entries[1400] = (
        replace(entry, logged=entries[at].logged) for at, entry in zip((100, 700, 1400), lockfile, strict=False)
    )
    assert (100, 700, 1400) in members(entries)


@pytest.mark.parametrize(("summary", "name"), [("Stale lock", "general.stale_lock"), ("Error", "general.repeat")])
def test_entries_without_an_area_get_a_general_key(summary, name):
    (entry,) = drafts(f"| {summary} |")
    assert [group.name for group in find_groups(log(entry, entry))] == [name]


def test_a_name_does_not_say_its_area_twice():
    (entry,) = drafts("| The test database was stale |")
    (group,) = find_groups(log(*[replace(entry, area="tests")] * 2))
    assert group.name == "tests.database_stale"


def test_words_in_camel_case_meet_their_parts_and_are_shown_whole():
    (group,) = find_groups(bullets("Call `flushPendingWrites` before exit", "On exit, flush the pending writes"))
    assert "flushpendingwrites" in group.shared_terms
    assert "flush" not in group.shared_terms


def test_a_group_says_how_alike_its_entries_are():
    first, second = drafts(LOCKFILE)[:2]
    [copies] = find_groups(log(first, *drafts(OTHERS), first))
    [reworded] = find_groups(log(first, *drafts(OTHERS), second))
    assert copies.likeness == 100
    assert 25 < reworded.likeness < 75


def test_exported_instincts_with_different_keys_stay_apart_even_through_a_third_entry():
    text = "`npx markdownlint-cli2` fails on {} (blank lines around it)"
    rules = ["MD022", "MD032"] * 2
    written = [Entry("ERRORS.md", 1, "", "ERR", "", text.format(rule), "", keys=(f"lint.{rule}",)) for rule in rules]
    exported = [replace(entry, occurrence_id=f"instinct-{at}") for at, entry in enumerate(written)]
    assert members(log(*written, *drafts(OTHERS))) == [(0, 1, 2, 3)]
    assert members(log(*exported, written[0], *drafts(OTHERS))) == [(0, 2, 4), (1, 3)]
