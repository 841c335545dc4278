"""`frontdesk init`."""

import io

import pytest

from bot.app.database import open_store
from bot.cli.init import init
from bot.settings import Settings, reveal
from shop.errors import Refusal

SHOP = ["Spoke & Sons", "berlin", "eur", "Tue-Sat", "9-12, 1-6", "", "", "", "10am-2pm", "Jo, Søren", "200,50", "0"]


def lines(*answers):
    return "".join(f"{answer}\n" for answer in answers)


@pytest.fixture
def interview(configure, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)

    async def interview(*answers):
        monkeypatch.setattr("sys.stdin", io.StringIO(lines(*answers)))
        await init(stock_sample=False, currency="USD")

    return interview


async def stored():
    async with open_store(Settings.load()) as store:
        return (await store.begin()).setup


async def test_answers_become_a_shop_and_a_private_env_file(site, monkeypatch):
    secrets = ["hunter2", "xoxb-hunter2", "", "hunter2#'x", "#workshop", "C0STAFF", "U0ADMIN, U0STAFF", "sk-hunter2"]
    unset = dict.fromkeys(site.env.keys() - {"SLACK_API_URL"}, "")
    done = await site.run("init", typed=lines(SHOP[0], "Mars", *SHOP[1:], *secrets), **unset)
    assert done.code == 0, done.err
    assert "“Mars” is not a time zone" in done.out
    assert "hunter2" not in done.out + done.err
    assert (site.folder / ".env").stat().st_mode & 0o777 == 0o600

    monkeypatch.chdir(site.folder)
    settings, setup = Settings.load(), await stored()
    assert not settings.missing_to_run()
    assert settings.data_dir == site.folder / ".frontdesk"
    assert (reveal(settings.slack_signing_secret), settings.admins) == ("hunter2#'x", ["U0ADMIN", "U0STAFF"])
    assert (setup.name, setup.time_zone, setup.currency) == ("Spoke & Sons", "Europe/Berlin", "EUR")
    assert setup.hours == {day: [(540, 720), (780, 1080)] for day in (1, 2, 3, 4)} | {5: [(600, 840)]}
    assert [mechanic.name for mechanic in setup.mechanics.values()] == ["Jo", "Søren"]
    assert (setup.booking_limit, setup.refund_limit, setup.services) == (20050, 0, {})


async def test_an_existing_env_file_keeps_all_that_it_holds(site, configure, interview):
    configure(FRONTDESK_STAFF_CHANNEL="")
    (site.folder / ".env").write_text(before := "# Ours\nFRONTDESK_STAFF_CHANNEL=\nOTHER_APP='a b'")
    await interview(*SHOP, "C0STAFF")
    assert (site.folder / ".env").read_text() == f"{before}\nFRONTDESK_STAFF_CHANNEL=C0STAFF\n"
    assert Settings.load().staff_channel == "C0STAFF"


async def test_a_real_shop_is_never_overwritten(interview):
    await interview(*SHOP)
    before = await stored()
    for again in (interview("Another", *SHOP[1:]), init(stock_sample=True, currency="USD")):
        with pytest.raises(Refusal, match="a shop here already"):
            await again
    assert await stored() == before


async def test_giving_up_half_way_stores_nothing(site, configure):
    done = await site.run("init", typed=lines(*SHOP[:4]))
    assert (done.code, "Traceback" in done.err) == (1, False)
    assert not (site.folder / ".env").exists()
    assert not (await stored()).hours


async def test_the_sample_needs_no_slack_and_stocking_it_twice_is_harmless(site, configure, capsys):
    configure(**dict.fromkeys(site.env, ""))
    await init(stock_sample=True, currency="gbp")
    await init(stock_sample=True, currency="USD")
    assert "here already" in capsys.readouterr().out.splitlines()[1]
    setup = await stored()
    assert (len(setup.services), setup.currency) == (7, "GBP")


async def test_a_price_list_imported_first_stays_and_keeps_its_currency(site, interview, capsys):
    (site.folder / "prices.csv").write_text("name,price,minutes\nBike Wash,15,20\n")
    assert (await site.run("import", "services", "prices.csv")).code == 0
    euros = next(index for index, answer in enumerate(SHOP) if answer.upper() == "EUR") + 1
    await interview(*SHOP[:euros], "USD", *SHOP[euros:])
    assert "were read as USD" in "".join(capsys.readouterr())
    setup = await stored()
    assert (setup.name, setup.currency, list(setup.services)) == ("Spoke & Sons", "USD", ["bike-wash"])
