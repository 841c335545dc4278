"""Who hears of each event in the shop, in order. Cards that are up already need no entry: they redraw themselves."""

from bot import tools
from bot.cards import announce, forgetting, priced
from shop import events
from shop.storage.tx import Subscribers

SUBSCRIBERS: Subscribers = {
    events.BookingConfirmed: [announce.send_receipt],
    events.BookingCancelled: [announce.tell_of_cancellation],
    events.BookingDisplaced: [announce.offer_new_times],
    events.JobAdvanced: [announce.tell_of_progress],
    events.MissedJobReopened: [announce.tell_of_reopening],
    events.EstimateSent: [announce.send_estimate],
    events.EstimateAnswered: [announce.tell_staff_of_answer],
    events.EstimateWithdrawn: [announce.tell_of_withdrawal],
    events.WorkDropped: [announce.tell_staff_of_dropped_work],
    events.BenchTimeAdded: [announce.tell_staff_of_further_time],
    events.BenchTimeLacking: [announce.tell_staff_of_no_room],
    events.RequestOpened: [announce.ask_staff, announce.tell_of_wait],
    events.RequestNudged: [announce.nudge_staff],
    events.RequestStranded: [announce.tell_of_lost_time],
    events.RequestEnded: [announce.tell_staff_of_lapse, announce.tell_why_not],
    events.HoldFreed: [tools.release_hold],
    events.TierChanged: [priced.follow_tier],
    events.CustomerForgotten: [priced.erase, forgetting.unlink_orders],
    events.RefundApproved: [announce.tell_of_refund, announce.ask_staff_to_pay],
    events.RefundPaid: [announce.tell_of_refund],
}
