"""Bookings in format 1 that the committed backups do not hold."""

import json

import pytest

from shop.storage import keys, migrations
from tests.faults.counter import STAFF, Counter


@pytest.mark.parametrize("approve", [True, False])
def test_an_accepted_estimate_that_waits_for_staff_is_decided_after_the_upgrade(redis_url, approve):
    with Counter(redis_url) as counter:
        counter.open_shop()
        list(
            counter.work(
                counter.call("U1", "", "book_repair", service_ids=["tune-up-full"], slot_id="2027-01-08T09:00")
            )
        )
        [(id, booking)], [request] = counter.records()["booking"].items(), counter.records()["request"].values()
        plan, day = booking["plan"], counter.records()["day"]["2027-01-08"]

        # As format 1 had it: the estimate is a change, which holds its own block.
        bell = {"service": "", "name": "Bell", "price": 5_00, "minutes": 10}
        change = plan | {"quote": plan["quote"] | {"lines": [*plan["quote"]["lines"], bell], "parts": 20_00}}
        booking |= {"status": "booked", "approved_by": STAFF, "change": change}
        day["blocks"] = {plan["mechanic"]: [[540, 720, id, 180_00], [540, 730, id, None]]}
        request["call"] |= {"tool": "accept_estimate", "arguments": {"booking_id": id, "estimate": "E-22222"}}
        del (
            booking["estimates"],
            booking["approved_amount"],
            request["proposal"]["starts"],
            request["proposal"]["amends"],
        )
        for kind, record in {"booking": booking, "day": day, "request": request}.items():
            counter.run(counter.redis.set(f"fd:{kind}:{record['id']}", json.dumps(record)))

        for _ in range(2):
            counter.run(counter.redis.set(keys.FORMAT, 1))
            counter.run(migrations.migrate(counter.redis))
        assert counter.records()["day"]["2027-01-08"]["blocks"] == {plan["mechanic"]: [[540, 720, id, 180_00]]}
        assert counter.decide(request["id"], STAFF, approve)
        list(counter.work())
        after = counter.records()["booking"][id]
        assert (after["status"], after["estimates"]) == ("booked", [])
        assert after["approved_amount"] == (205_00 if approve else 180_00)
