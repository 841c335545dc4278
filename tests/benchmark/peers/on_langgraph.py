"""LangGraph: `create_agent`, `interrupt` in the tool, `durability="exit"` and `return_direct`."""

import pickle

from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.types import Command, interrupt
from openai import DefaultAioHttpClient

from tests.benchmark.peers import shell, tools


class Peer:
    def __init__(self, brief, openai, redis):
        model = ChatOpenAI(
            model=brief.model,
            reasoning_effort="none",
            use_responses_api=False,
            http_async_client=DefaultAioHttpClient(),
        )
        functions = [structured_tool(brief, **spec) for spec in brief.tools]
        self.graph = create_agent(model, functions, system_prompt=brief.instructions, checkpointer=LatestOnly(redis))

    async def say(self, customer, text):
        return await self._run(customer, {"messages": [{"role": "user", "content": text}]})

    async def approve(self, customer):
        return await self._run(customer, Command(resume=True))

    async def _run(self, customer, given):
        state = await self.graph.ainvoke(given, {"configurable": {"thread_id": customer}}, durability="exit")
        if interrupts := state.get("__interrupt__"):
            return shell.Paused(interrupts[0].value)
        last = state["messages"][-1]
        return last.content if isinstance(last, AIMessage) else None


def structured_tool(brief, name, description, parameters):
    async def invoke(**arguments):
        if tools.needs_staff(name, arguments) and not interrupt(arguments):
            return "Staff declined."
        return await tools.run(name, arguments)

    return StructuredTool(
        name=name, description=description, args_schema=parameters, coroutine=invoke, return_direct=brief.stops_at(name)
    )


class LatestOnly(BaseCheckpointSaver):
    """The least that a checkpointer can do. The official one for Redis needs the JSON and search modules."""

    def __init__(self, redis):
        super().__init__()
        self.redis = redis

    async def aget_tuple(self, config):
        stored = await self.redis.hgetall(_key(config))
        if b"latest" not in stored:
            return None
        checkpoint, metadata = self._load(stored.pop(b"latest"))
        own = checkpoint["id"].encode()
        writes = [tuple(write) for name in sorted(stored) if name.startswith(own) for write in self._load(stored[name])]
        return CheckpointTuple(_at(config, checkpoint), checkpoint, metadata, pending_writes=writes)

    async def aput(self, config, checkpoint, metadata, new_versions):
        await self.redis.hset(_key(config), "latest", self._dump([checkpoint, metadata]))
        return _at(config, checkpoint)

    async def aput_writes(self, config, writes, task_id, task_path=""):
        name = f"{config['configurable']['checkpoint_id']} {task_id}"
        await self.redis.hset(_key(config), name, self._dump([(task_id, *write) for write in writes]))

    def _dump(self, value):
        return pickle.dumps(self.serde.dumps_typed(value))

    def _load(self, stored):
        return self.serde.loads_typed(pickle.loads(stored))


def _key(config):
    return f"checkpoint:{config['configurable']['thread_id']}"


def _at(config, checkpoint):
    thread = config["configurable"]["thread_id"]
    return {"configurable": {"thread_id": thread, "checkpoint_ns": "", "checkpoint_id": checkpoint["id"]}}


if __name__ == "__main__":
    shell.main(Peer)
