"""The OpenAI Agents SDK: a Redis session, `needs_approval`, a serialised `RunState` and `StopAtTools`."""

import json

from agents import (
    Agent,
    FunctionTool,
    ModelSettings,
    OpenAIChatCompletionsModel,
    Runner,
    RunState,
    StopAtTools,
    set_tracing_disabled,
)
from agents.extensions.memory import RedisSession

from tests.benchmark.peers import shell, tools


class Peer:
    def __init__(self, brief, openai, redis):
        set_tracing_disabled(True)
        self.redis, self.stops = redis, [name for name in tools.ANSWERING if brief.stops_at(name)]
        self.agent = Agent(
            name="Front desk",
            instructions=brief.instructions,
            model=OpenAIChatCompletionsModel(brief.model, openai),
            model_settings=ModelSettings(reasoning={"effort": "none"}),
            tools=[function_tool(**spec) for spec in brief.tools],
            tool_use_behavior=StopAtTools(stop_at_tool_names=self.stops) if self.stops else "run_llm_again",
        )

    async def say(self, customer, text):
        return await self._run(customer, text)

    async def approve(self, customer):
        state = await RunState.from_string(self.agent, (await self.redis.getdel(f"paused:{customer}")).decode())
        for interruption in state.get_interruptions():
            state.approve(interruption)
        return await self._run(customer, state)

    async def _run(self, customer, given):
        result = await Runner.run(self.agent, given, session=RedisSession(customer, redis_client=self.redis))
        if result.interruptions:
            await self.redis.set(f"paused:{customer}", result.to_state().to_string())
            return shell.Paused(json.loads(result.interruptions[0].arguments))
        return None if self.stops and tools.visit.get().result else result.final_output


def function_tool(name, description, parameters):
    async def invoke(context, arguments):
        return await tools.run(name, json.loads(arguments))

    async def needs_approval(context, arguments, call_id):
        return tools.needs_staff(name, arguments)

    guard = needs_approval if name == "book_repair" else False
    return FunctionTool(name, description, parameters, invoke, strict_json_schema=False, needs_approval=guard)


if __name__ == "__main__":
    shell.main(Peer)
