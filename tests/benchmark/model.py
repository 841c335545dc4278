"""The model that every contender talks to. It knows nothing but the request in front of it."""

import asyncio
import json
import re

from bot.agent.providers.native import RIDERS
from tests.support.model_server import Calls, ModelServer

CATALOG_LINE = re.compile(r"^([\w-]+) \| Full Overhaul \| (\$[\d.]+)", re.MULTILINE)
LOOKED_UP = re.compile(r'"id":"([\w-]+)","name":"Full Overhaul","price":"(\$[\d.]+)')


class Model(ModelServer):
    def __init__(self):
        super().__init__()
        self.brain, self.triage, self.verdict, self.keep = self._converse, self._classify, self._judge, False
        # Checking requests as OpenAI would is left to the warm-up, to keep the harness cheap.
        self.strict = True
        self.calls = self.waiting = 0
        self.gate = asyncio.Event()
        self.gate.set()

    def _violations(self, request):
        return super()._violations(request) if self.strict else iter(())

    def _classify(self, request):
        self.calls += 1
        return {"category": "repair", "priority": "normal", "summary": request.said[:60]}

    def _judge(self, request):
        self.calls += 1
        return {"unsupported": "", "supported": True, "category": "repair"}

    async def _converse(self, request):
        self.calls += 1
        self.waiting += 1
        try:
            await self.gate.wait()
        finally:
            self.waiting -= 1
        return answer(request)


def without_riders(function):
    """A tool as a peer would define it."""
    schema = function["parameters"]
    properties = {name: each for name, each in schema["properties"].items() if name not in RIDERS}
    required = [name for name in schema["required"] if name not in RIDERS]
    return function | {"parameters": schema | {"properties": properties, "required": required}}


def answer(request):
    def call(name, **arguments):
        if "done" in request.functions[0]["parameters"]["properties"]:
            arguments |= {"done": True, "triage": "repair"}
        return Calls([{"name": name, "arguments": json.dumps(arguments)}])

    said, text, result = request.said, request.text, request.result
    overhaul = CATALOG_LINE.search(text) or LOOKED_UP.search(text)
    if result is not None:
        return _sentence(result, overhaul)
    if said.startswith("How much"):
        return _price(overhaul) if overhaul else call("lookup_service", query="full overhaul")
    if day := re.fullmatch(r"When can you take it on (.*)\?", said):
        return call("check_availability", service_ids=[overhaul[1]], day=day[1])
    if when := re.fullmatch(r"Please book (.*)", said):
        slot = re.search(rf'"slot_id":"([^"]+)","when":"{re.escape(when[1])}"', text)
        return call("book_repair", service_ids=[overhaul[1]], slot_id=slot[1])
    return "Happy to help."


def _sentence(result, overhaul):
    match result:
        case {"services": _} if overhaul:
            return _price(overhaul)
        case {"slots": _}:
            return "Here are the next free times."
        case {"status": "booked", "work": work, "when": when, "total": total}:
            return f"Booked: {work}, {when}, {total}."
        case {"error": _}:
            return "Sorry, that did not work."
    return "There you are."


def _price(overhaul):
    return f"A Full Overhaul is {overhaul[2]}."


def characters(requests):
    """All that the requests give the model to read, and how much of it is a prefix that is the same in each.

    Triage and verdicts count in the whole but never in the prefix, which ends by the customer's first word.
    """
    texts = [[_compact(r.functions), _compact(r.output_format), *map(_compact, r.messages)] for r in requests]
    turns = [parts for parts, request in zip(texts, requests, strict=True) if not request.output_format]
    prefix = 0
    for parts in zip(*turns, strict=False):
        if len(set(parts)) > 1 or '"role":"user"' in parts[0]:
            break
        prefix += len(parts[0])
    return sum(len(part) for parts in texts for part in parts), prefix * len(turns)


def _compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False) if value else ""
