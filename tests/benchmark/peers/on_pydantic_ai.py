"""pydantic-ai: stored message history, `ApprovalRequired` with deferred results, and output tools to stop early."""

from pydantic_ai import (
    Agent,
    ApprovalRequired,
    DeferredToolRequests,
    DeferredToolResults,
    ModelMessagesTypeAdapter,
    StructuredDict,
    Tool,
    ToolOutput,
)
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from tests.benchmark.peers import shell, tools


class Peer:
    def __init__(self, brief, openai, redis):
        self.redis = redis
        self.agent = Agent(
            OpenAIChatModel(brief.model, provider=OpenAIProvider(openai_client=openai)),
            instructions=brief.instructions,
            model_settings={"openai_reasoning_effort": "none"},
            tools=[function_tool(**spec) for spec in brief.tools if not brief.stops_at(spec["name"])],
            output_type=[
                str,
                DeferredToolRequests,
                *(output_tool(**spec) for spec in brief.tools if brief.stops_at(spec["name"])),
            ],
        )

    async def say(self, customer, text):
        return await self._run(customer, text, await self._history(customer))

    async def approve(self, customer):
        history = await self._history(customer)
        approved = DeferredToolResults(approvals={call.tool_call_id: True for call in history[-1].tool_calls})
        return await self._run(customer, None, history, approved)

    async def _history(self, customer):
        return ModelMessagesTypeAdapter.validate_json(await self.redis.get(f"history:{customer}") or "[]")

    async def _run(self, customer, text, history, approved=None):
        result = await self.agent.run(text, message_history=history, deferred_tool_results=approved)
        outcome, returned = result.output, None
        if isinstance(outcome, DeferredToolRequests):
            outcome = shell.Paused(outcome.approvals[0].args_as_dict())
        elif isinstance(outcome, dict):
            name = result.response.tool_calls[0].tool_name
            if tools.needs_staff(name, outcome):
                outcome, returned = shell.Held(outcome), "Waiting for staff."
            else:
                outcome, returned = None, await tools.run(name, outcome)
        await self.redis.set(f"history:{customer}", result.all_messages_json(output_tool_return_content=returned))
        return outcome


def function_tool(name, description, parameters):
    async def invoke(context, **arguments):
        if tools.needs_staff(name, arguments) and not context.tool_call_approved:
            raise ApprovalRequired
        return await tools.run(name, arguments)

    return Tool.from_schema(invoke, name, description, parameters, takes_ctx=True, strict=False)


def output_tool(name, description, parameters):
    return ToolOutput(StructuredDict(parameters), name=name, description=description, strict=False)


if __name__ == "__main__":
    shell.main(Peer)
