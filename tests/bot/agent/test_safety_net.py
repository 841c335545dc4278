"""The English phrases raise an alarm for a fault, and none for its denial."""

import pytest

from bot.agent.safety_net import by_rules


@pytest.mark.parametrize(
    "text",
    [
        "I was looking at my fork and I found a crack",
        "I don't think it's safe because the frame is cracked",
        "I pulled the brake, and the cable snapped",
        "I charged the battery, and the case is bulging",
        "the battery works fine but it is swollen",
        "the battery works but gets very hot",
        "the battery works fine but the case is bulging",
        "my brakes work but feel spongy",
        "the frame looks fine, but is cracked",
        "the frame looks fine but there is a crack",
        "the fork is fine except for a hairline crack",
        "there is a dark line along the weld",
        "The brakes work but the cable snapped",
        "The fork looks fine but the left leg is cracked",
        "my brake lever has no resistance",
    ],
)
def test_a_fault_is_seen_across_clauses(text):
    assert by_rules(text).category == "safety"


@pytest.mark.parametrize(
    "text",
    [
        "The frame has no dents",
        "My battery is no longer hot",
        "my battery is neither hot nor swollen",
        "My wheel is fine, saddle is loose",
        "my brakes work but the chain broke",
        "do you sell soft brake pads?",
        "can I hot swap the battery?",
    ],
)
def test_a_denial_or_another_parts_fault_raises_no_alarm(text):
    assert by_rules(text).category != "safety"
