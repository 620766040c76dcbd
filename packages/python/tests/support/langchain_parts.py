"""An agent of LangChain's, its models and its tools."""

import asyncio

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from support import tools
from turnlog.langchain import TurnlogMiddleware

MODELS = {
    "chat": lambda **fields: ChatOpenAI(model="gpt-4.1", **fields),
    "responses": lambda **fields: ChatOpenAI(model="gpt-5", use_responses_api=True, **fields),
    "anthropic": lambda **fields: ChatAnthropic(model="claude-sonnet-4-6", **fields),
}
weather = tool(tools.weather)
read_log = tool(tools.read_log)


class Chat:
    """Runs agents on one thread, in one of the four ways."""

    def __init__(self, thread_id, checkpointer=None, way="invoke", loop=None):
        self.config = {"configurable": {"thread_id": thread_id}}
        self.checkpointer = checkpointer
        self.way = way
        self.loop = loop

    def agent(self, *, llm=None, before=(), after=(), options=None, **fields):
        memory = TurnlogMiddleware(**{"budget": 2000, **(options or {})})
        defaults = {"tools": [weather], "system_prompt": "Be brief.", "checkpointer": self.checkpointer}
        middleware = {"middleware": [*before, memory, *after]}
        return create_agent(llm or MODELS["chat"](), **{**defaults, **middleware, **fields})

    def ask(self, agent, given):
        """Returns the final state."""
        given = {"messages": [{"role": "user", "content": given}]} if isinstance(given, str) else given
        if self.way == "invoke":
            return agent.invoke(given, self.config)
        if self.way == "ainvoke":
            return self.loop.run_until_complete(agent.ainvoke(given, self.config))
        options = {"stream_mode": ["messages", "values"]}
        if self.way == "stream":
            events = list(agent.stream(given, self.config, **options))
        else:
            events = self.loop.run_until_complete(_collect(agent.astream(given, self.config, **options)))
        return [state for mode, state in events if mode == "values"][-1]


async def _collect(events):
    return [event async for event in events]


def run_together(loop, coroutines):
    async def gather():
        return await asyncio.gather(*coroutines)

    return loop.run_until_complete(gather())
