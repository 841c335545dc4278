"""One wave of the fault run, and its evidence with each kind of fault planted in it."""

import asyncio
import copy
from dataclasses import replace

import pytest

from tests.faults.checker import check
from tests.faults.run import WAVE, run


@pytest.fixture(scope="module")
def short_run(tmp_path_factory):
    return asyncio.run(run(WAVE, 1, tmp_path_factory.mktemp("faults")))


def one(evidence, kind, status, **wanted):
    return next(
        each for each in evidence.records[kind].values() if each.items() >= {"status": status, **wanted}.items()
    )


def showing(evidence, words):
    """A post that was never doubled."""
    ids = [post.id for post in evidence.posts]
    return next(post for post in evidence.posts if words in post.first and ids.count(post.id) == 1)


def drop_an_answer(evidence):
    showing(evidence, "Order A-").last = None


def answer_again(evidence):
    evidence.posts.append(replace(showing(evidence, "Order A-"), id="another"))


def leave_a_copy(evidence):
    evidence.posts.append(replace(showing(evidence, "Order A-")))


def answer_the_first_line_last(evidence):
    lines = [ask for ask in evidence.asks if ask.pattern.startswith("Order") and ask.pattern.endswith("1 is")]
    first = next(ask for ask in evidence.asks if ask.pattern == lines[0].pattern.replace("1 is", "0 is"))
    first.acked = first.sent
    for post in evidence.posts:
        post.at += 3600 * (first.pattern in post.first)


def forget_a_booking(evidence):
    del evidence.records["booking"][one(evidence, "booking", "booked")["id"]]


def forget_a_refund(evidence):
    one(evidence, "refund", "approved")["status"] = "cancelled"


def book_again(evidence):
    evidence.records["booking"]["B-AGAIN"] = one(evidence, "booking", "booked") | {"id": "B-AGAIN"}


def refund_again(evidence):
    evidence.records["refund"]["R-AGAIN"] = one(evidence, "refund", "approved") | {"id": "R-AGAIN"}


def refund_too_much(evidence):
    one(evidence, "refund", "approved")["amount"] = 120_01


def let_customers_approve(evidence):
    for approval in evidence.approvals:
        approval.user = "U900000"


def leave_a_lane(evidence):
    evidence.keys.append("fd:lane:in:U900000/")


def leave_a_hold(evidence):
    next(iter(evidence.records["day"].values()))["blocks"]["m9"] = [[540, 600, "B-GONE2", None]]


def leave_a_request_half_done(evidence):
    one(evidence, "request", "done")["status"] = "approved"


def leave_buttons_on_a_card(evidence):
    card = showing(evidence, "[Approve]")
    card.last = card.first


def show_another_price(evidence):
    receipt = next(post for post in evidence.posts if post.last and post.last.startswith("✅ Booked"))
    receipt.last = receipt.last.replace("$", "$1")


def leave_a_gap(evidence):
    evidence.keys.append("fd:gap:desk")


def keep_a_thread_waiting(evidence):
    for post in evidence.posts:
        post.at += 15


def test_the_promises_hold_through_kills_freezes_and_a_flaky_slack(short_run):
    evidence, struck = short_run
    faults, figures = check(evidence)
    # A busy machine stretches the waits, so only the full run is judged on them.
    del faults["waits over 15 s after a kill"]
    assert {kind: found for kind, found in faults.items() if found} == {}
    assert figures["answers"] > 2 * WAVE
    assert all(struck[fault] for fault in ("worker killed", "worker frozen", "Redis killed", "Slack lose_reply"))
    assert struck["acked over HTTP"] and struck["acked over Socket Mode"]


@pytest.mark.parametrize(
    ("plant", "kind"),
    [
        (drop_an_answer, "lost messages"),
        (answer_again, "answered twice"),
        (leave_a_copy, "doubled posts left"),
        (answer_the_first_line_last, "answered out of order"),
        (forget_a_booking, "lost bookings and refunds"),
        (forget_a_refund, "lost bookings and refunds"),
        (book_again, "doubled bookings and refunds"),
        (book_again, "overlaps"),
        (refund_again, "doubled bookings and refunds"),
        (refund_too_much, "refunds above an order's total"),
        (let_customers_approve, "unapproved over a limit"),
        (leave_a_lane, "stuck threads or holds"),
        (leave_a_gap, "stuck threads or holds"),
        (leave_a_hold, "stuck threads or holds"),
        (leave_a_request_half_done, "stuck threads or holds"),
        (leave_buttons_on_a_card, "cards that disagree with their record"),
        (show_another_price, "cards that disagree with their record"),
        (keep_a_thread_waiting, "waits over 15 s after a kill"),
    ],
)
def test_the_checker_finds_a_planted_fault(short_run, plant, kind):
    evidence = copy.deepcopy(short_run[0])
    plant(evidence)
    assert check(evidence)[0][kind]
