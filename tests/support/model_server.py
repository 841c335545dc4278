"""A scripted model behind both of OpenAI's APIs, which refuses what OpenAI would refuse."""

import asyncio
import inspect
import itertools
import json
import re
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property

from aiohttp import web
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

CHAT, RESPONSES = "/v1/chat/completions", "/v1/responses"
PARAMETERS = {
    CHAT: set(CompletionCreateParamsNonStreaming.__annotations__) - {"n", "stop"},
    RESPONSES: set(ResponseCreateParamsNonStreaming.__annotations__),
}
MESSAGE_FIELDS = {"role", "content", "name", "refusal", "annotations", "tool_calls", "tool_call_id"}
NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
NOTE = re.compile(r"<desk>.*?</desk>", re.DOTALL)


@dataclass
class Calls:
    functions: list
    text: str | None = None


def call(name, /, **arguments):
    """A call that the model says is all that was asked for, unless given `done=False`."""
    return Calls([{"name": name, "arguments": json.dumps({"done": True} | arguments)}])


def calls(*each, text=None):
    return Calls([function for one in each for function in one.functions], text)


@dataclass
class Raw:
    """An HTTP answer, sent as it is. The desk retries a 5xx or 429 once, so an outage takes two."""

    status: int
    body: object = ""
    headers: dict | None = None


@dataclass
class Hold:
    """A step that keeps the model thinking until it is released."""

    step: object
    reached: asyncio.Event = field(default_factory=asyncio.Event)
    released: asyncio.Event = field(default_factory=asyncio.Event)

    def release(self):
        self.released.set()


@dataclass
class Request:
    path: str
    headers: object
    body: dict

    @cached_property
    def messages(self):
        return self.body["messages"] if self.path == CHAT else as_chat(self.body)

    @property
    def said(self):
        """The customer's last message, without the desk's notes."""
        typed = (NOTE.sub("", text_of(m)).strip() for m in reversed(self.messages) if m["role"] == "user")
        return next(filter(None, typed), "")

    @property
    def results(self):
        turn = itertools.takewhile(
            lambda m: m["role"] != "user" or not NOTE.sub("", text_of(m)).strip(), reversed(self.messages)
        )
        return [decoded(text_of(m)) for m in turn if m["role"] == "tool"][::-1]

    @property
    def result(self):
        return self.results[-1] if self.results else None

    @property
    def text(self):
        return "\n".join(map(text_of, self.messages))

    @property
    def functions(self):
        return [tool["function"] if self.path == CHAT else tool for tool in self.body.get("tools", ())]

    @property
    def output_format(self):
        if self.path == CHAT:
            return self.body.get("response_format", {}).get("json_schema")
        wanted = self.body.get("text", {}).get("format", {})
        return wanted if wanted.get("type") == "json_schema" else None

    @property
    def purpose(self):
        """One of "verdict", "triage" and "answer"."""
        name = (self.output_format or {}).get("name")
        return name if name in ("verdict", "triage") else "answer"


class ModelServer:
    def __init__(self):
        self.brain = None
        self.triage = lambda request: {"category": "other", "priority": "normal", "summary": "A question"}
        # By default the judge finds every reply supported.
        self.verdict = lambda request: {"unsupported": "", "supported": True, "category": None}
        # A function that returns a refusal, as a Raw, of a request that some server would not take.
        self.quirk = lambda request: None
        self.delay = 0.0
        self.keep = True
        self.requests, self.triage_requests, self.verdict_requests, self.faults = [], [], [], []
        # Patterns for model names: those with no effort "none", and those that reason unless told not to.
        self.always_reasons = r"gpt-6-astra|gpt-6\.\d"
        self.reasons_by_default = r"gpt-6|gpt-5\.6"
        # Providers' own message fields, which a test may allow.
        self.extra_fields = set()
        self._steps = deque()
        self._ids = itertools.count(1)

    async def __aenter__(self):
        app = web.Application(client_max_size=64 << 20)
        app.add_routes([web.post(CHAT, self._serve), web.post(RESPONSES, self._serve)])
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def env(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "sk-scripted-model", "FRONTDESK_MODEL_TRUST": "full"}

    def script(self, *steps):
        self._steps.extend(steps)

    @property
    def unused(self):
        return list(self._steps)

    async def _serve(self, http):
        sent = await http.text()
        request = Request(http.path, http.headers, json.loads(sent))
        if self.keep:
            kept = {"triage": self.triage_requests, "verdict": self.verdict_requests}
            kept.get(request.purpose, self.requests).append(request)
        try:
            if violation := next(self._violations(request), None):
                return self._fault(400, *violation)
            step = self.quirk(request) or await self._play(request)
        except Exception as error:
            return self._fault(500, None, f"{type(error).__name__}: {error}")
        if isinstance(step, Raw):
            if isinstance(step.body, str):
                return web.Response(status=step.status, text=step.body, content_type="text/html", headers=step.headers)
            return web.json_response(step.body, status=step.status, headers=step.headers)
        written = len(step.text or "") + sum(len(f["name"] + f["arguments"]) for f in step.functions)
        render = self._completion if request.path == CHAT else self._response
        answer = render(request, step, len(sent) // 4, written // 4)
        return web.json_response({"model": request.body["model"], **answer})

    async def _play(self, request):
        if request.purpose != "answer":
            step = getattr(self, request.purpose)
        elif (step := self._steps.popleft() if self._steps else self.brain) is None:
            raise LookupError(f"nothing is scripted for {request.said!r}")
        if self.delay:
            await asyncio.sleep(self.delay)
        while not isinstance(step, Raw | Calls):
            if isinstance(step, Hold):
                step.reached.set()
                await step.released.wait()
                step = step.step
            elif isinstance(step, str | dict):
                step = Calls([], step if isinstance(step, str) else json.dumps(step))
            else:
                step = await step if inspect.isawaitable(step) else step(request)
        return step

    def _fault(self, status, param, message):
        self.faults.append(message)
        kind = "invalid_request_error" if status == 400 else "server_error"
        error = {"message": message, "type": kind, "param": param, "code": None}
        return web.json_response({"error": error}, status=status)

    def _violations(self, request):
        body = request.body
        for name in body.keys() - PARAMETERS[request.path]:
            yield name, f"Unsupported parameter: {name}"
        effort = body.get("reasoning_effort", (body.get("reasoning") or {}).get("effort", "default"))
        if effort is None or (effort == "none" and re.match(self.always_reasons, body["model"])):
            yield "reasoning_effort", f"{body['model']} has no reasoning_effort {effort}"
        if self._reasons(body["model"]) and effort != "none":
            if request.path == CHAT and request.functions:
                yield "reasoning_effort", f"{body['model']} takes no tools on Chat with reasoning_effort on"
            for name in body.keys() & {"temperature", "top_p", "max_tokens"}:
                yield name, f"{name} is refused while reasoning"
        if request.path == CHAT and body.get("tools") == []:
            yield "tools", "tools may not be empty"
        for function in request.functions:
            yield from (("tools", fault) for fault in schema_faults(function, "parameters"))
        if wanted := request.output_format:
            yield from (("response_format", fault) for fault in schema_faults(wanted, "schema"))
        if request.path == RESPONSES:
            yield from (("input", fault) for fault in item_faults(body))
        fields = MESSAGE_FIELDS | self.extra_fields
        yield from (("messages", fault) for fault in history_faults(request.messages, fields))

    def _reasons(self, model):
        return re.match(self.reasons_by_default, model) or re.match(self.always_reasons, model)

    def _id(self, kind):
        return f"{kind}_{next(self._ids)}"

    def _completion(self, request, step, read, written):
        message = {"role": "assistant", "content": step.text, "refusal": None}
        if step.functions:
            message["tool_calls"] = [
                {"id": self._id("call"), "type": "function", "function": f} for f in step.functions
            ]
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if step.functions else "stop"}
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        head = {"id": self._id("chatcmpl"), "object": "chat.completion", "created": 1}
        return {**head, "choices": [choice], "usage": usage}

    def _response(self, request, step, read, written):
        output, model = [], request.body["model"]
        if self._reasons(model):
            output.append({"type": "reasoning", "id": self._id("rs"), "summary": []})
            if "reasoning.encrypted_content" in request.body.get("include", ()):
                output[0]["encrypted_content"] = f"sealed by {model}"
        if step.text is not None:
            content = [{"type": "output_text", "text": step.text, "annotations": []}]
            message = {"type": "message", "id": self._id("msg"), "role": "assistant", "status": "completed"}
            output.append({**message, "content": content})
        for function in step.functions:
            output.append({"type": "function_call", "id": self._id("fc"), "call_id": self._id("call"), **function})
        usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        head = {"id": self._id("resp"), "object": "response", "created_at": 1, "status": "completed"}
        return {**head, "error": None, "output": output, "usage": usage}


def history_faults(messages, fields):
    waiting = []
    # The strictest of the servers that follow OpenAI refuse these.
    for earlier, later in itertools.pairwise(message["role"] for message in messages):
        if (
            later == "system"
            or (later == "assistant" and earlier in ("system", "assistant"))
            or (later == "user" and earlier in ("user", "tool"))
        ):
            yield f"A {later} message may not follow a {earlier} message"
    for message in messages:
        for name in message.keys() - fields:
            yield f"Unknown message field: {name}"
        if message.get("content") is None and not message.get("tool_calls"):
            yield "A message has neither content nor calls"
        if message.get("tool_calls") == []:
            yield "tool_calls may not be empty"
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                yield f"The result for {message.get('tool_call_id')} follows no such call"
            waiting = [call_id for call_id in waiting if call_id != message.get("tool_call_id")]
            continue
        if waiting:
            break
        for made in message.get("tool_calls") or ():
            function = made["function"]
            if not made.get("id") or made["id"] in waiting:
                yield "A call's id is missing or repeated"
            if not NAME.fullmatch(function["name"]) or not isinstance(decoded(function["arguments"]), dict):
                yield f"The call to {function['name']!r} is malformed"
            waiting.append(made.get("id"))
    if waiting:
        yield f"No result follows the calls {waiting}"


def item_faults(body):
    items = body["input"]
    for item, following in itertools.zip_longest(items, items[1:], fillvalue={}):
        if item.get("type") == "reasoning":
            if body.get("store") is False and item.get("encrypted_content") != f"sealed by {body['model']}":
                yield f"The reasoning {item['id']} was not stored and cannot be decrypted"
            if "id" not in following:
                yield f"The reasoning {item['id']} came without the item that followed it"
        elif isinstance(item.get("content"), list):
            allowed = ("output_text", "refusal") if item["role"] == "assistant" else ("input_text", "input_image")
            yield from (f"Wrong part type: {p['type']}" for p in item["content"] if p["type"] not in allowed)


def schema_faults(spec, key):
    if not NAME.fullmatch(spec.get("name", "")):
        yield f"Invalid name: {spec.get('name')!r}"
    if key in spec and spec[key].get("type") != "object":
        yield f"The schema of {spec['name']} is not an object"
    if spec.get("strict"):
        yield from strictness_faults(spec[key])


def strictness_faults(schema):
    properties = schema.get("properties", {})
    if schema.get("type") == "object":
        if schema.get("additionalProperties") is not False:
            yield "A strict schema has an open object"
        if set(schema.get("required", ())) != set(properties):
            yield "A strict schema has an optional key"
    for keyword in schema.keys() & {"oneOf", "allOf", "not", "if"}:
        yield f"A strict schema uses {keyword}"
    nested = [*properties.values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", ())]
    for child in filter(None, [*nested, schema.get("items")]):
        yield from strictness_faults(child)


def as_chat(body):
    messages = [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
    for item in body["input"]:
        match item.get("type", "message"):
            case "message":
                messages.append({"role": item["role"], "content": text_of(item)})
            case "function_call_output":
                messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
            case "function_call":
                if not messages or messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "content": None})
                function = {"name": item["name"], "arguments": item["arguments"]}
                made = {"id": item["call_id"], "type": "function", "function": function}
                messages[-1].setdefault("tool_calls", []).append(made)
    return messages


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def decoded(text):
    try:
        return json.loads(text)
    except ValueError:
        return text
