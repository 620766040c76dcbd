import asyncio

import pytest
from agents import OpenAIProvider, RunConfig, Runner
from openai import AsyncOpenAI


@pytest.fixture(params=["whole", "streamed"])
def run(request, model):
    """Runs an agent to its end. With `wrapped`, its models are those of the session."""

    async def run_async(agent, given, session, wrapped, uses_responses, config):
        async with AsyncOpenAI() as client:
            provider = OpenAIProvider(openai_client=client, use_responses=uses_responses)
            provider = session.wrap_provider(provider) if wrapped else provider
            options = {"session": session, "run_config": RunConfig(model_provider=provider, **config)}
            if request.param == "whole":
                return await Runner.run(agent, given, **options)
            result = Runner.run_streamed(agent, given, **options)
            async for _ in result.stream_events():
                pass
            return result

    def run(agent, given, session, *, wrapped=False, uses_responses=True, **config):
        return asyncio.run(run_async(agent, given, session, wrapped, uses_responses, config))

    return run
