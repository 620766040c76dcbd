import asyncio

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from support.langchain_parts import Chat


@pytest.fixture(scope="session")
def loop():
    """One for all tests, since LangChain's models share their async connections."""
    loop = asyncio.new_event_loop()
    yield loop
    loop.close()


@pytest.fixture(params=["stateless", "checkpointer"])
def checkpointer(request):
    return InMemorySaver() if request.param == "checkpointer" else None


@pytest.fixture
def thread(chat_id, checkpointer, loop, model):
    """A test that uses it runs on a blocking agent with no checkpointer, and on an async one with one."""
    return Chat(chat_id, checkpointer, "astream" if checkpointer else "invoke", loop)


@pytest.fixture
def saved_thread(chat_id, model):
    return Chat(chat_id, InMemorySaver())
