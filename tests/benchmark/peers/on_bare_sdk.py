"""The floor: no framework, and `client.post`, which skips the SDK's walk over its parameters."""

import json

from tests.benchmark.peers import shell, tools


class Peer:
    def __init__(self, brief, openai, redis):
        self.brief, self.openai, self.redis = brief, openai, redis
        self.tools = [{"type": "function", "function": spec} for spec in brief.tools]

    async def say(self, customer, text):
        return await self._run(customer, {"role": "user", "content": text})

    async def approve(self, customer):
        return await self._run(customer)

    async def _run(self, customer, *said):
        messages = [*json.loads(await self.redis.get(f"history:{customer}") or "[]"), *said]
        outcome = await self._loop(messages)
        await self.redis.set(f"history:{customer}", json.dumps(messages))
        return outcome

    async def _loop(self, messages):
        while True:
            if messages[-1]["role"] != "assistant":
                prompt = [{"role": "system", "content": self.brief.instructions}, *messages]
                body = {"model": self.brief.model, "reasoning_effort": "none", "tools": self.tools, "messages": prompt}
                answer = await self.openai.post("/chat/completions", body=body, cast_to=object)
                messages.append(answer["choices"][0]["message"])
            if not messages[-1].get("tool_calls"):
                return messages[-1]["content"]
            [call] = messages[-1]["tool_calls"]
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            if tools.needs_staff(name, arguments) and not tools.visit.get().approved_by:
                return shell.Paused(arguments)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": await tools.run(name, arguments)})
            if self.brief.stops_at(name):
                return None


if __name__ == "__main__":
    shell.main(Peer)
