import asyncio
import os
import uuid

import pytest

from local_server import local_server
from support.blocking_view import BlockingView
from support.gateway import Gateway
from support.loopback import serving
from support.model import ScriptedModel
from turnlog import AsyncTurnlog, Turnlog
from turnlog._http import retry

# Nothing may call out, whatever the developer's shell has set.
for name in list(os.environ):
    if name.startswith(("TURNLOG_", "OPENAI_", "ANTHROPIC_", "GOOGLE_", "LANGSMITH_", "LANGCHAIN_")):
        del os.environ[name]
os.environ.update(OPENAI_AGENTS_DISABLE_TRACING="1", LANGSMITH_TRACING="false")


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    with local_server(tmp_path_factory.mktemp("server")) as url:
        yield url


@pytest.fixture(autouse=True)
def _defaults(server_url, monkeypatch):
    monkeypatch.setenv("TURNLOG_URL", server_url)
    monkeypatch.setattr(retry, "FIRST_DELAY_SECONDS", 0.001)


@pytest.fixture(params=["blocking", "async"])
def connect(request):
    """Makes clients. A test that uses it runs once with each kind."""
    loop = asyncio.new_event_loop()
    clients = []

    def connect(url=None, **options):
        if request.param == "blocking":
            clients.append(Turnlog(url, **options))
        else:
            clients.append(BlockingView(AsyncTurnlog(url, **options), loop))
        return clients[-1]

    yield connect
    for client in clients:
        (client.close if request.param == "blocking" else client.aclose)()
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()


@pytest.fixture
def turnlog(connect):
    return connect()


@pytest.fixture
def chat_id():
    return f"chat-{uuid.uuid4()}"


@pytest.fixture
def chat(turnlog, chat_id):
    return turnlog.conversation(chat_id)


@pytest.fixture
def direct():
    """A blocking client, with which a test prepares and inspects what is stored."""
    with Turnlog() as client:
        yield client


@pytest.fixture
def log(direct, chat_id):
    """The test's conversation, through `direct`."""
    return direct.conversation(chat_id)


@pytest.fixture
def gateway(server_url):
    gateway = Gateway(server_url)
    with serving(gateway.handle) as gateway.url:
        yield gateway
        gateway.closing.set()


@pytest.fixture
def model(monkeypatch):
    model = ScriptedModel()
    with serving(model.handle) as model.url:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
        yield model
