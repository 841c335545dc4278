"""No file gives two services one name."""

import pytest

from shop.errors import Refusal
from tests.journeys.files.kit import setup

HEADER = "id,name,price,minutes\n"


async def test_every_name_that_a_file_would_double_is_refused_at_once(load, store):
    await load("services", f"{HEADER}wash,Wash,5,5")
    before = await setup(store)
    with pytest.raises(Refusal, match=r"“Wash” already.*oil and lube are both called “Oil”"):
        await load("services", f"{HEADER}wash,Wash,6,5\nrinse,WASH,5,5\noil,Oil,5,5\nlube,oil!,5,5")
    assert await setup(store) == before
