"""What of a comment is the person's own wording."""

import pytest

from aggregator.github.decisions import in_comment

BELOW = {
    "gmail": "On Mon, Mar 30, 2026 at 9:07 AM github-actions[bot] <notifications@github.com> wrote:\n\n> 1 problem\n>",
    "wrapped": "On Mon, Mar 30, 2026 at 9:07 AM github-actions[bot] <\nnotifications@github.com> wrote:\n\n> 1 problem",
    "no quotation left": "On Mon, 30 Mar 2026, 09:07 github-actions[bot], <***@***.***>\nwrote:",
    "apple": "> On 30 Mar 2026, at 09:07, github-actions[bot] ***@***.***> wrote:\n> \n> 1 problem",
    "thunderbird": "On 30/03/2026 09:07, github-actions[bot] wrote:\n> 1 problem\n\n-- \nAnn",
    "no date": "github-actions[bot] writes:\n\n> 1 problem",
    "german": "Am Mo., 30. März 2026 um 09:07 Uhr schrieb github-actions[bot] <\nnotifications@github.com>:\n\n> 1",
    "french": "Le lun. 30 mars 2026 à 09:07, github-actions[bot] ***@***.***> a\nécrit :\n\n> 1 problem",
    "chinese": "github-actions[bot] ***@***.***> 于2026年3月30日周一 09:07写道：\n\n> 1 problem",
    "outlook": "________________________________\nFrom: github-actions[bot] ***@***.***>\nSent: Monday\n\n1 problem",
    "headers": "Von: github-actions[bot] <notifications@github.com>\nGesendet: Montag\nAn: org/app\n\n1 problem",
    "hidden headers": "From: github-actions[bot] ***@***.***>\nDate: Monday\nTo: org/app ***@***.***>\n\n1 problem",
    "no address": "From: The Bot\nSent: Monday, March 30, 2026 9:07 AM\nTo: org/app\n\n1 problem",
    "greeting": "Thanks,\nAnn\n\nOn 30/03/2026 09:07, the bot wrote:\n> 1 problem",
    "original": "-----Original Message-----\nFrom: the bot\n\n1 problem",
    "signature": "-- \nAnn Example\nStaff engineer",
    "phone": "Sent from my iPhone\n\n> On 30 Mar 2026, at 09:07, the bot wrote:\n> 1 problem",
    "foot": "—\nReply to this email directly, view it on GitHub, or unsubscribe.",
}


def wording(below):
    return in_comment(f"/aggregate-learnings promote db.lock\n{below}".replace("\n", "\r\n")).wording


@pytest.mark.parametrize("added", BELOW.values(), ids=BELOW)
@pytest.mark.parametrize("rule", ["", "Take locks in one order.", "On 2000 rows or more, page.\n\nWait until 9:30."])
def test_what_a_mail_program_adds_is_no_rule(rule, added):
    assert wording(f"{rule}\n\n{added}") == rule


def test_a_rule_may_stand_right_above_the_introduction():
    assert wording(f"On 2000 rows or more, page.\n{BELOW['gmail']}") == "On 2000 rows or more, page."


@pytest.mark.parametrize(
    "rule",
    [
        "Before a release, run:\n```\n> make check\n--\n```",
        "Do this:\n- lint\n- test",
        "Rule: mail ops@example.com first.\nWhy: they own the keys.",
        "Best effort is not enough.\nThanks to the lock, one retry is safe.",
        "--force is never needed -- ask first.",
        "On Fridays, keep what the customer wrote.",
    ],
)
def test_a_rule_that_only_resembles_mail_is_kept(rule):
    assert wording(rule) == rule
