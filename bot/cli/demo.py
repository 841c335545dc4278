"""`frontdesk demo` and `frontdesk chat`."""

import asyncio
import webbrowser
from functools import partial

from bot import logs
from bot.agent import trust
from bot.app import serve
from bot.app.throwaway import sample_desk
from bot.listeners.overview import morning
from bot.sandbox import Sandbox, page, terminal
from bot.settings import ModelSettings
from shop import sample
from shop.errors import Refusal
from shop.language import money
from shop.storage.store import Store

SUGGESTIONS = [
    "Book a full overhaul",
    "How much is a tune-up?",
    "Where is A-1001?",
    "Refund 90 on A-1002",
    "I was charged twice",
]


async def demo(port: int, browser: bool, currency: str) -> None:
    model, slack = ModelSettings.load(), Sandbox(port=port)
    logs.configure("warning")
    shown = page.mount(slack, title=sample.NAME, model_label=_label(model), suggestions=SUGGESTIONS)
    with serve.stopped_by_signals():
        try:
            async with slack, sample_desk(slack, model, money.currency_code(currency)) as worker:
                store = worker.desk.store
                await store.transact(morning.post_list)
                print(f"{sample.NAME} is open at {slack.url}\nAnswering: {_label(model)}. Ctrl-C stops it.", flush=True)
                if browser:
                    asyncio.get_running_loop().run_in_executor(None, webbrowser.open, slack.url)
                await shown.follow_title(partial(_shop_name, store))
        except OSError as error:
            raise Refusal(f"The demo could not start: {error.strerror}.") from None


async def chat(currency: str) -> None:
    model = ModelSettings.load()
    logs.configure("warning")
    with serve.stopped_by_signals():
        async with Sandbox() as slack, sample_desk(slack, model, money.currency_code(currency)) as worker:
            print(f"{sample.NAME}. Answering: {_label(model)}.", flush=True)
            if trust.is_probed(model):
                # A local model cannot answer the probe and a customer at once.
                print("Probing the model, which takes a few minutes on a CPU…", flush=True)
                await worker.settle()
            await terminal.chat(slack, worker.settle)


async def _shop_name(store: Store) -> str:
    return (await store.begin()).setup.name


def _label(model: ModelSettings) -> str:
    return model.model if model.has_model else "the built-in stand-in (no model)"
