"""The provider, through the real SDK, against a strict server and the quirks of others."""

import asyncio
import json
import traceback
from typing import Literal

import pytest
from pydantic import BaseModel

from bot.agent.model import Outage, Prompt, PromptRefused, PromptTooLong
from bot.agent.providers import Provider
from tests.support.model_server import CHAT, RESPONSES, Hold, ModelServer, Raw, call, calls

KEY = "sk-secret-key"
CUSTOMER = "U0CUSTOMER"
LUNA, ASTRA = "gpt-6-luna", "gpt-6.3-astra"
PARAMETERS = {"type": "object", "properties": {"service": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "quote", "parameters": PARAMETERS}}]
OPENING = [{"role": "system", "content": "Run the desk."}, {"role": "user", "content": "My brakes squeal"}]

on_both_apis = pytest.mark.parametrize("name", [LUNA, ASTRA])


class Bike(BaseModel):
    make: str | None = None


class Triage(BaseModel):
    priority: Literal["normal", "urgent"]
    bikes: list[Bike] = []


@pytest.fixture
async def model():
    async with ModelServer() as server:
        yield server


@pytest.fixture
async def connect(model):
    providers = []

    def connect(name=LUNA, **settings):
        providers.append(Provider(model=name, **{"api_key": KEY, "base_url": model.url, **settings}))
        return providers[-1]

    yield connect
    for provider in providers:
        await provider.close()


def ask(provider, *more, tools=TOOLS):
    # History comes back from storage as JSON.
    return provider.respond(Prompt(json.loads(json.dumps([*OPENING, *more])), tools, CUSTOMER))


def answered(reply):
    results = [{"role": "tool", "tool_call_id": each.id, "content": '{"cents": 900}'} for each in reply.calls]
    return [reply.message, *results]


def completion(ending="stop", **message):
    return Raw(200, {"choices": [{"finish_reason": ending, "message": {"role": "assistant", **message}}]})


def chat_call(arguments="{}", name="quote", **fields):
    return {"id": "a", "type": "function", "function": {"name": name, "arguments": arguments}, **fields}


def response(*output, cut_by=None):
    ending = {"status": "incomplete", "incomplete_details": {"reason": cut_by}} if cut_by else {}
    return Raw(200, {"status": "completed", "output": output, **ending})


def call_item(call_id, arguments="{}"):
    return {"type": "function_call", "id": "fc", "call_id": call_id, "name": "quote", "arguments": arguments}


def text_item(text, **fields):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "id": "msg", "role": "assistant", "content": content, **fields}


REASONING = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": f"sealed by {ASTRA}"}


def error(status, message="", headers=None, **fields):
    return Raw(status, {"error": {"message": f"{message} {KEY} My brakes squeal", **fields}}, headers)


def item_types(request):
    return [item["type"] for item in request.body["input"] if "type" in item]


@on_both_apis
async def test_parallel_calls_and_their_results_make_a_round_trip(model, connect, name):
    provider = connect(name)
    model.script(calls(call("quote", service="brakes"), call("quote"), text="One moment"), "That is €9")
    first = await ask(provider)
    second = await ask(provider, *answered(first), {"role": "system", "content": "It is noon."})

    assert [(c.name, c.arguments) for c in first.calls] == [
        ("quote", '{"service":"brakes"}'),
        ("quote", "{}"),
    ]
    assert (first.text, first.garbled) == ("One moment", False)
    assert second.text == second.message["content"] == "That is €9"
    assert second.tokens > first.tokens > 0
    sent = model.requests[-1]
    assert [m["role"] for m in sent.messages] == ["system", "user", "assistant", "tool", "tool", "assistant", "user"]
    assert (sent.said, sent.results) == ("My brakes squeal", [{"cents": 900}] * 2)


@on_both_apis
async def test_the_tools_sent_are_those_of_the_prompt(model, connect, name):
    provider = connect(name)
    model.brain = lambda request: ",".join(function["name"] for function in request.functions)
    other = [{"type": "function", "function": {"name": "book", "parameters": PARAMETERS}}]
    seen = [(await ask(provider, tools=tools)).text for tools in (TOOLS, TOOLS, other, [])]
    assert seen == ["quote", "quote", "book", ""]


@pytest.mark.parametrize(
    ("name", "api", "path", "effort"),
    [
        (LUNA, "auto", CHAT, "none"),
        ("gpt-6-luna-2026-09-01", "auto", CHAT, "none"),
        ("gpt-6-sol", "auto", CHAT, "none"),
        ("gpt-5.6-terra", "auto", CHAT, "none"),
        ("gpt-6-astra", "auto", RESPONSES, None),
        ("gpt-6.1-sol", "auto", RESPONSES, None),
        ("gpt-5.5-pro", "auto", RESPONSES, None),
        ("gemini-3-pro", "auto", CHAT, None),
        ("gpt-oss:20b", "auto", CHAT, None),
        (LUNA, "responses", RESPONSES, None),
        (LUNA, "chat", CHAT, "none"),
    ],
)
async def test_a_known_model_works_at_the_first_try(model, connect, name, api, path, effort):
    model.script("Hello")
    await ask(connect(name, api=api))
    assert [(r.path, r.body.get("reasoning_effort")) for r in model.requests] == [(path, effort)]


@pytest.mark.parametrize(
    ("kind", "path", "refusals"), [("reasons_by_default", CHAT, 1), ("always_reasons", RESPONSES, 2)]
)
async def test_an_unknown_name_is_learned_once(model, connect, kind, path, refusals):
    setattr(model, kind, "my-deployment")
    model.brain = lambda request: "Hello"
    provider = connect("my-deployment")
    replies = await asyncio.gather(ask(provider), ask(provider), ask(provider))
    await ask(provider)
    assert [reply.text for reply in replies] == ["Hello"] * 3
    assert (model.requests[-1].path, len(model.faults)) == (path, 3 * refusals)


async def test_a_slow_success_without_tools_does_not_undo_the_lesson(model, connect):
    model.always_reasons = "my-deployment"
    model.brain = lambda request: "Hello"
    model.triage = hold = Hold({"priority": "normal"})
    provider = connect("my-deployment")
    triage = asyncio.create_task(provider.extract("Sort it.", "Hi", Triage))
    await hold.reached.wait()
    await ask(provider)
    hold.release()
    await triage
    await ask(provider)
    assert len(model.faults) == 2


async def test_a_route_that_never_worked_is_not_learned(model, connect):
    provider = connect("llama")
    model.script(error(400, "reasoning_effort"), error(400, "reasoning_effort"), Raw(404), "Hello")
    with pytest.raises(Outage):
        await ask(provider)
    await ask(provider)
    assert model.requests[-1].path == CHAT


async def test_a_chosen_api_is_never_left(model, connect):
    with pytest.raises(Outage, match="does not take tools on this API"):
        await ask(connect(ASTRA, api="chat"))
    assert {request.path for request in model.requests} == {CHAT}


async def test_only_openai_learns_who_asks_and_only_as_a_hash(model, connect, monkeypatch):
    model.brain = lambda request: "Hello"
    await ask(connect("llama"))
    monkeypatch.setattr("bot.agent.providers.provider.OPENAI_URL", model.url)
    await ask(connect(LUNA, base_url=None))
    await ask(connect("never-heard-of", base_url=None))

    elsewhere, known, unknown = model.requests
    assert elsewhere.body.keys() == {"model", "messages", "tools", "max_completion_tokens"}
    assert known.body["safety_identifier"] == unknown.body["safety_identifier"]
    assert CUSTOMER not in json.dumps(known.body)
    assert unknown.path == RESPONSES


async def test_credentials_come_only_from_the_arguments(model, connect, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "ambient")
    model.brain = lambda request: "Hello"
    await ask(connect(api_key=None, base_url=model.url + "/"))
    await ask(connect())
    assert "ambient" not in str([dict(request.headers) for request in model.requests])
    assert model.requests[1].headers["Authorization"] == f"Bearer {KEY}"


def test_a_key_with_a_line_break_is_refused_at_the_start():
    with pytest.raises(ValueError, match="line break"):
        Provider(api_key=KEY + "\n", base_url="http://127.0.0.1")


async def test_a_providers_own_fields_go_back_unchanged(model, connect):
    fields = {"reasoning_content": "Hmm", "reasoning_details": [{"data": "x", "id": None}]}
    signed = chat_call(extra_content={"google": {"thought_signature": "c2ln"}})
    model.extra_fields = set(fields)
    model.script(completion("stop", tool_calls=[signed], audio=None, **fields), "Done")
    provider = connect("gemini-3-pro")
    await ask(provider, *answered(await ask(provider)))
    assert model.requests[1].messages[2] == {
        "role": "assistant",
        "content": None,
        "tool_calls": [signed],
        **fields,
    }


async def test_responses_are_not_stored_and_reasoning_is_replayed(model, connect):
    output = [REASONING, text_item("Checking", phase="commentary"), call_item("a")]
    model.script(response(*output), "Done")
    await ask(connect(ASTRA), *answered(await ask(connect(ASTRA))))
    body = model.requests[1].body
    assert body["input"][2:5] == output
    assert (body["store"], body["tools"][0]["strict"]) == (False, False)


async def test_reasoning_that_came_without_content_is_not_replayed(model, connect):
    model.script(response({**REASONING, "encrypted_content": None}, call_item("a")), "Done")
    await ask(connect(ASTRA), *answered(await ask(connect(ASTRA))))
    assert item_types(model.requests[1]) == ["function_call", "function_call_output"]


async def test_an_edited_message_is_sent_as_edited(model, connect):
    model.script("You're booked!", "Sorry")
    reply = await ask(connect(ASTRA))
    await ask(connect(ASTRA), reply.message | {"content": "Declined."})
    [sent] = model.requests[1].body["input"][2:]
    assert sent == {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "Declined."}],
    }


async def test_a_shop_can_switch_model_mid_thread(model, connect):
    model.brain = lambda request: call("quote")
    history = []
    for name in (ASTRA, LUNA, "gpt-6.1-sol", ASTRA):
        history += answered(await ask(connect(name), *history))
    assert len(model.requests[-1].results) == 3
    assert item_types(model.requests[-1]).count("reasoning") == 1


async def test_a_photo_reaches_the_responses_api(model, connect):
    model.script("A bent rim")
    url = "data:image/png;base64,AAAA"
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": url}}]
    await ask(connect(ASTRA), {"role": "user", "content": parts})
    assert model.requests[0].body["input"][-1]["content"] == [
        {"type": "input_text", "text": "Look"},
        {"type": "input_image", "image_url": url, "detail": "auto"},
    ]


@pytest.mark.parametrize(
    ("name", "step", "text", "arguments", "garbled"),
    [
        (LUNA, completion("stop", tool_calls=[chat_call()]), "", ["{}"], False),
        (LUNA, completion("tool_calls", content="Hi", tool_calls=[]), "Hi", [], False),
        (LUNA, completion(content=None, tool_calls=None), "", [], False),
        (LUNA, completion(content=[{"type": "thinking"}, {"type": "text", "text": "Hi"}]), "Hi", [], False),
        (LUNA, completion(content=None, refusal="I can't"), "I can't", [], False),
        (LUNA, completion(tool_calls=[chat_call(empty) for empty in ("", " ", None)]), "", ["{}"] * 3, False),
        (LUNA, completion(tool_calls=[chat_call(id=None), chat_call(id="")]), "", ["{}"] * 2, False),
        (LUNA, completion(tool_calls=[chat_call({"a": 1})]), "", ['{"a":1}'], False),
        (LUNA, completion(tool_calls=[chat_call('{"a":'), chat_call()]), "", ["{}"], True),
        (LUNA, completion(tool_calls=[chat_call(a) for a in ("[]", "null", '{"a":NaN}')]), "", [], True),
        (LUNA, completion(tool_calls=[chat_call(name="a b"), chat_call(name=None), {}]), "", [], True),
        (
            LUNA,
            completion("length", content="Hi", tool_calls=[chat_call(), chat_call("")]),
            "Hi",
            ["{}"],
            True,
        ),
        (LUNA, completion("length", content="That is €1"), "", [], True),
        (LUNA, completion("length", content=None), "", [], True),
        (ASTRA, response(REASONING, call_item("a"), call_item("a", "")), "", ["{}"] * 2, False),
        (ASTRA, response(REASONING), "", [], False),
        (ASTRA, response(REASONING, call_item("a", '{"a":')), "", [], True),
        (
            ASTRA,
            response(REASONING, call_item("a"), call_item("b"), cut_by="max_output_tokens"),
            "",
            ["{}"],
            True,
        ),
        (ASTRA, response(REASONING, text_item("That is €1"), cut_by="max_output_tokens"), "", [], True),
        (ASTRA, response(text_item("", content=[{"type": "refusal", "refusal": "No"}])), "No", [], False),
    ],
)
async def test_an_odd_reply_leaves_a_history_that_can_be_sent_back(
    model, connect, name, step, text, arguments, garbled
):
    provider = connect(name)
    model.script(step, "Accepted")
    reply = await ask(provider)
    assert (reply.text, [c.arguments for c in reply.calls], reply.garbled) == (text, arguments, garbled)
    assert (reply.message["content"] or "") == text
    assert (await ask(provider, *answered(reply))).text == "Accepted"


async def test_tokens_are_added_up_when_no_total_is_given(model, connect):
    model.script(Raw(200, completion(content="Hi").body | {"usage": {"prompt_tokens": 7, "completion_tokens": 2}}))
    assert (await ask(connect())).tokens == 9


@pytest.mark.parametrize(
    ("name", "step", "kind", "cause"),
    [
        (LUNA, Raw(200, {"choices": []}), Outage, "no reply"),
        (LUNA, Raw(200, {"choices": [{"message": None}]}), Outage, "no reply"),
        (LUNA, Raw(200, []), Outage, "no reply"),
        (ASTRA, Raw(200, {}), Outage, "no reply"),
        (LUNA, Raw(200, "<html>Sign in</html>"), Outage, "other than JSON"),
        (LUNA, error(200, code=502), Outage, "in place of a reply"),
        (LUNA, completion("error", content="Half a"), Outage, "in place of a reply"),
        (ASTRA, error(200, code="server_error"), Outage, "server_error"),
        (LUNA, Raw(307, headers={"Location": RESPONSES}), Outage, "307"),
        (LUNA, error(401, code="invalid_api_key"), Outage, "check the API key"),
        (LUNA, error(403, code=KEY), Outage, "403"),
        (LUNA, error(404, code="model_not_found"), Outage, "model's name"),
        (LUNA, Raw(504), Outage, "504"),
        (LUNA, error(429, type="insufficient_quota"), Outage, "credit"),
        (LUNA, error(429, code="credit_balance_exhausted"), Outage, "credit"),
        (LUNA, error(429, code="project_spend_limit_exceeded"), Outage, "credit"),
        (LUNA, error(429, code="organization_usage_limit_exceeded"), Outage, "credit"),
        (LUNA, error(429, code="slow_down", headers={"Retry-After": "20"}), Outage, "slow_down"),
        (LUNA, error(503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), Outage, "503"),
        (LUNA, Raw(400, [error(400, "API key not valid", code=400).body]), Outage, "settings"),
        (LUNA, error(400, param="tools[0].function.parameters"), Outage, "settings"),
        (LUNA, error(400, code="context_length_exceeded", param="messages"), PromptTooLong, "too long"),
        (LUNA, error(400, type="exceed_context_size_error", code=400), PromptTooLong, "too long"),
        (
            LUNA,
            Raw(400, [error(400, "exceeds the maximum number of tokens").body]),
            PromptTooLong,
            "too long",
        ),
        (LUNA, Raw(413, "<html>Too large</html>"), PromptTooLong, "too long"),
        (LUNA, error(400, code="content_filter", param="prompt"), PromptRefused, "content_filter"),
        (LUNA, error(400, param="messages[3].content"), PromptRefused, "400"),
        (LUNA, completion("content_filter", content="Half a"), PromptRefused, "content filter"),
        (ASTRA, response(cut_by="content_filter"), PromptRefused, "content filter"),
        (ASTRA, error(200, code="invalid_prompt"), PromptRefused, "invalid_prompt"),
    ],
)
async def test_a_lasting_failure_is_named_without_retry_or_secrets(model, connect, name, step, kind, cause):
    model.script(step)
    with pytest.raises(kind, match=cause) as caught:
        await ask(connect(name))
    assert isinstance(caught.value, PromptTooLong) == (kind is PromptTooLong)
    assert len(model.requests) == 1
    logged = "".join(traceback.format_exception(caught.value))
    assert KEY not in logged
    assert "squeal" not in logged


@pytest.mark.parametrize("step", [error(429, code="rate_limit_exceeded"), Raw(502, "<html>Bad gateway</html>")])
async def test_a_passing_failure_is_retried_once(model, connect, step):
    provider = connect()
    model.script(step, "Hello", step, step, "Too late")
    assert (await ask(provider)).text == "Hello"
    with pytest.raises(Outage, match=str(step.status)):
        await ask(provider)
    assert model.unused == ["Too late"]


async def test_a_timeout_is_not_retried(model, connect):
    model.script(Hold("Never"), "Too late")
    with pytest.raises(Outage, match=r"within 0\.3 s"):
        await ask(connect(timeout=0.3))
    assert "Too late" in model.unused


@pytest.mark.parametrize("sent", [b"", b"not http\r\n\r\n", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{"])
async def test_a_broken_connection_is_an_outage(connect, sent):
    async def hang_up(reader, writer):
        await reader.readuntil(b"squeal")
        writer.write(sent)
        writer.close()

    async with await asyncio.start_server(hang_up, "127.0.0.1", 0) as server:
        with pytest.raises(Outage, match="connection"):
            await ask(connect(base_url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"))


async def test_text_that_is_not_unicode_fails_only_its_own_conversation(connect):
    with pytest.raises(PromptRefused):
        await ask(connect(), {"role": "user", "content": "\ud83d"})


async def test_500_calls_wait_at_once(model, connect):
    everyone = asyncio.Barrier(500)

    async def when_all_have_come(request):
        await everyone.wait()
        return "Hello"

    model.brain = when_all_have_come
    provider = connect()
    replies = await asyncio.gather(*(ask(provider) for _ in range(500)))
    assert {reply.text for reply in replies} == {"Hello"}


@on_both_apis
async def test_extract_asks_for_a_strict_schema(model, connect, name):
    model.triage = lambda request: {"priority": "urgent", "bikes": [{"make": request.said}]}
    found, tokens = await connect(name).extract("Sort it.", "Trek", Triage)
    assert found == Triage(priority="urgent", bikes=[Bike(make="Trek")])
    assert tokens > 0
    assert model.triage_requests[0].output_format["strict"] is True


@pytest.mark.parametrize(("name", "spelled_out"), [(LUNA, False), ("claude-sonnet", True)])
async def test_the_schema_is_spelled_out_where_the_format_may_be_ignored(model, connect, name, spelled_out):
    await connect(name).extract("Sort it.", "Hi", Triage)
    assert ("urgent" in model.triage_requests[0].text) == spelled_out


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ('Here:\n```json\n{"priority": "urgent"}\n```', Triage(priority="urgent")),
        ('{"priority": "urgent", "note": "```x```"}', Triage(priority="urgent")),
        ('{"priority": "whenever"}', None),
        ("It sounds urgent.", None),
    ],
)
async def test_extract_validates_what_a_lax_server_sends(model, connect, answer, expected):
    model.triage = lambda request: answer
    found, tokens = await connect().extract("Sort it.", "Hi", Triage)
    assert (found, tokens > 0) == (expected, True)


@on_both_apis
@pytest.mark.parametrize(
    ("message", "fault"),
    [
        ({"role": "assistant", "tool_calls": [chat_call()]}, "No result follows"),
        ({"role": "tool", "tool_call_id": "a", "content": "9"}, "no such call"),
        ({"role": "assistant", "tool_calls": [chat_call("{")]}, "malformed"),
    ],
)
async def test_the_scripted_model_refuses_a_broken_history(model, connect, name, message, fault):
    with pytest.raises(PromptRefused):
        await ask(connect(name), message)
    assert fault in model.faults[0]
