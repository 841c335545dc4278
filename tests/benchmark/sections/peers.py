"""The standard conversation on our desk, and on the same desk built with each agent framework."""

import asyncio
import json
import pstats
import signal
import sys
from dataclasses import dataclass
from importlib import metadata
from statistics import median

from bot.agent.providers import native, notes
from shop import sample
from tests.benchmark import report
from tests.benchmark.conversation import AT_ONCE, at_once, crowd, in_turn, warm_up, wave
from tests.benchmark.model import characters, without_riders
from tests.benchmark.report import ms, verdict
from tests.benchmark.stage import Stage, Usage

MODEL_SECONDS = 0.5
ROUNDS = 3
# A name, its module in `peers`, and the package that it needs.
FRAMEWORKS = {
    "Agents SDK": ("on_agents_sdk", "openai-agents"),
    "LangGraph": ("on_langgraph", "langgraph"),
    "pydantic-ai": ("on_pydantic_ai", "pydantic-ai-slim"),
}
FLOOR = {"Floor": ("on_bare_sdk", "openai")}
AS_TAUGHT, EVERY_TRICK = "as the docs teach", "every trick"
VARIANTS = {
    AS_TAUGHT: (),
    "early stopping": ("stop",),
    "catalog in the prompt": ("catalog",),
    EVERY_TRICK: ("stop", "catalog", "buttons"),
}
BASIS = """\
- Each contender has its own process and a new Redis ({redis}, `appendfsync always`), and speaks Chat Completions over
  aiohttp on uvloop. Slack echoes every post back as an event.
- The peers get the instructions and tool schemas that our desk sent, and share one Bolt shell whose tools call our
  `shop` package. They do no triage or fact check, and store no event before its ack and no post before it is sent.
- *As the docs teach*, the catalog is behind its tool and a pressed time goes to the agent as a message. *Every trick*
  is early stopping, the catalog in the prompt, and time buttons that skip the model.
- *Floor* is the same shell around a hand-written loop, and is never counted as the best peer.
- The waits are with a model that takes 500 ms, and all else with an instant one. CPU is the desk's and Redis's.
- *Busy* is the share of one core used with {at_once} at once. Where the harness is the busier, it set the pace.
- Versions: {versions}."""


@dataclass
class Figures:
    typing: float
    pressing: float
    calls_waited: int
    calls_made: float
    alone: Usage
    conversations: int
    characters: float
    prefix_share: float
    # Left out for the variants between the two extremes, to save time.
    waves: list
    at_once: int

    @property
    def cpu(self):
        return self.alone.cpu / self.conversations

    @property
    def cpu_at_once(self):
        return median(each.cpu for each in self.waves) / self.at_once if self.waves else None

    @property
    def rate(self):
        return self.at_once / median(each.wall for each in self.waves) if self.waves else None


async def run(options):
    await (profile if options.profile else race)(options)


async def race(options):
    async with Stage() as stage:
        await stage.start()
        ours = await measure(stage, options, waves=1 if options.quick else 3)
        told, redis = stage.model.requests[0], (await stage.redis.info("server"))["redis_version"]
    others, versions = {}, []
    for name, (module, package) in (FRAMEWORKS | FLOOR).items():
        variants = [each for each in VARIANTS if name in FRAMEWORKS or each in (AS_TAUGHT, EVERY_TRICK)]
        if not (variants := [each for each in variants if options.only.lower() in f"{name}, {each}".lower()]):
            continue
        try:
            versions.append(f"{package} {metadata.version(package)}")
        except metadata.PackageNotFoundError:
            report.note(f"{name} is left out: install the `peers` extra.")
            continue
        for variant in variants:
            others[name, variant] = await measure_peer(module, variant, told, options)
    compare(ours, {key: figures for key, figures in others.items() if key[0] in FRAMEWORKS})
    list_all({"Ours": ours} | {", ".join(key): figures for key, figures in others.items()})
    if others:
        report.note(BASIS.format(redis=redis, versions=", ".join(versions), at_once=ours.at_once))


async def measure_peer(module, variant, told, options):
    tricks, lines = VARIANTS[variant], told.messages[0]["content"].splitlines()
    if "catalog" not in tricks:
        lines = [line for line in lines if not line.startswith(("Catalog", *(id for id, *_ in sample.SERVICES)))]
    lines = [line for line in lines if line not in (native.EXPLANATION, notes.EXPLANATION)]
    functions = [without_riders(function) for function in told.functions]
    brief = {"model": told.body["model"], "instructions": "\n".join(lines), "tools": functions, "tricks": tricks}
    async with Stage() as stage:
        await stage.start(sys.executable, "-m", f"tests.benchmark.peers.{module}", json.dumps(brief))
        return await measure(stage, options, waves=int(variant in (AS_TAUGHT, EVERY_TRICK)))


async def measure(stage, options, waves):
    model, count, size = stage.model, *((10, 20) if options.quick else (40, AT_ONCE))
    model.keep = True
    await warm_up(stage, sampled := 10)
    model.keep = False
    read, prefix = characters([*model.requests, *model.triage_requests, *model.verdict_requests])

    # The first round warms the interpreter up, and the median of the rest is kept.
    calls_before, rounds = model.calls, []
    for _ in range(ROUNDS + 1):
        async with crowd(stage, count) as conversations:
            rounds.append(await stage.usage_of(in_turn(conversations)))
    alone = sorted(rounds[1:], key=lambda usage: usage.cpu)[ROUNDS // 2]
    calls_made = (model.calls - calls_before) / count / len(rounds)
    own_wait = total_wait(conversations)

    model.delay = MODEL_SECONDS
    async with crowd(stage, 6) as conversations:
        await asyncio.gather(*(staggered(each, number) for number, each in enumerate(conversations)))
    model.delay = 0
    typing, pressing = total_wait(conversations[::2]), total_wait(conversations[1::2])

    waited = round((typing - own_wait) / MODEL_SECONDS)
    crowded = [await wave(stage, size) for _ in range(waves)]
    return Figures(typing, pressing, waited, calls_made, alone, count, read / sampled, prefix / read, crowded, size)


async def staggered(conversation, number):
    """Several share the time that the model takes, without meeting in the desk."""
    await asyncio.sleep(number * MODEL_SECONDS / 6)
    await conversation.hold(pressing=number % 2)


def total_wait(conversations):
    return median(sum(each.waits) for each in conversations)


def compare(ours, peers):
    half, third = ("at most 0.5×", lambda ratio: ratio <= 1 / 2), ("at most 0.33×", lambda ratio: ratio <= 1 / 3)
    triple, fewer = ("at least 3×", lambda ratio: ratio >= 3), ("under 1×", lambda ratio: ratio < 1)
    targets = [
        ("Total wait, typing", half, "typing", ms, min),
        ("Total wait, pressing the time", half, "pressing", ms, min),
        ("CPU a conversation, one at a time", third, "cpu", ms, min),
        (f"CPU a conversation, {ours.at_once} at once", third, "cpu_at_once", ms, min),
        (f"Conversations a second, {ours.at_once} at once", triple, "rate", _tenths, max),
        ("Input characters a conversation", fewer, "characters", "{:,.0f}".format, min),
    ]
    fields = [{key: figures for key, figures in peers.items() if key[1] == AS_TAUGHT}, peers]
    rows = []
    for title, (target, meets), name, show, best in targets:
        rows.append([title, target, show(own := getattr(ours, name))])
        for field in fields:
            if found := [(value, key[0]) for key, figures in field.items() if (value := getattr(figures, name))]:
                value, peer = best(found)
                rows[-1] += [f"{show(value)} ({peer})", f"{own / value:.3f}×, {verdict(meets(own / value))}"]
            else:
                rows[-1] += ["", ""]
    for title, target, own, met in (
        ("Model calls waited on", "3 or fewer", ours.calls_waited, ours.calls_waited <= 3),
        ("Input in an identical prefix", "at least 80%", f"{ours.prefix_share:.0%}", ours.prefix_share >= 0.8),
    ):
        rows.append([title, target, own, "", verdict(met), "", ""])
    report.table(
        ("Measure", "Target", "Ours", f"Best peer {AS_TAUGHT}", "Result", "Best of any variant", "Result"), rows
    )


def list_all(contenders):
    columns = ("Contender", "Wait, typing", "Wait, pressing", "Calls waited on", "Calls made", "CPU", "Of it Redis")
    columns += ("Characters", "In prefix", "CPU, at once", "A second", "Busy: desk", "Busy: harness")
    rows = []
    for name, each in contenders.items():
        rows.append([name, ms(each.typing), ms(each.pressing), each.calls_waited, f"{each.calls_made:g}", ms(each.cpu)])
        rows[-1] += [ms(each.alone.redis / each.conversations), f"{each.characters:,.0f}", f"{each.prefix_share:.0%}"]
        if each.waves:
            last = each.waves[-1]
            busy = [f"{seconds / last.wall:.0%}" for seconds in (*last.desks, last.harness)]
            rows[-1] += [ms(each.cpu_at_once), _tenths(each.rate), *busy]
        else:
            rows[-1] += [""] * 4
    report.table(columns, rows)


async def profile(options):
    count = 30 if options.quick else AT_ONCE
    async with Stage() as stage:
        desk = await stage.start(sys.executable, "-m", "tests.benchmark.profiled", str(options.profile.resolve()))
        await warm_up(stage)
        async with crowd(stage, count) as conversations:
            await stage.redis.config_resetstat()
            desk.send_signal(signal.SIGUSR1)
            await at_once(conversations)
            await stage.settle()
            desk.send_signal(signal.SIGUSR2)
            commands = await stage.redis.info("commandstats")
    report.note(f"{count} conversations at once. Read it all with `python -m pstats {options.profile}`.\n\n```")
    pstats.Stats(str(options.profile)).strip_dirs().sort_stats("tottime").print_stats(30)
    print("```")
    rows = [
        (name.removeprefix("cmdstat_"), f"{used['calls'] / count:.1f}", f"{used['usec'] / count:.0f}")
        for name, used in sorted(commands.items(), key=lambda item: -item[1]["usec"])[:10]
    ]
    report.table(("Redis command", "Calls a conversation", "Microseconds a conversation"), rows)


def _tenths(number):
    return f"{number:.1f}"
