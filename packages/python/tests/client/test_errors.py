import math
import pickle
import socket
import traceback

import pytest

from support.gateway import answer_with, hang
from support.messages import exchanges
from turnlog import TurnlogConnectionError, TurnlogError


def test_a_refusal_has_its_code_and_facts_also_after_pickling(chat):
    chat.append_messages(messages=exchanges(1))
    with pytest.raises(TurnlogError) as raised:
        chat.build_context(budget=1)
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.code == "budget_too_small"
    assert str(error) == f"budget_too_small: {error.detail}"
    assert chat.build_context(budget=error.required_tokens).tokens <= error.required_tokens


def test_a_server_that_is_down_is_unreachable(connect):
    # A port that is bound but not listening refuses connections.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(TurnlogConnectionError) as raised:
            connect(f"http://127.0.0.1:{closed.getsockname()[1]}").get_settings()
    assert pickle.loads(pickle.dumps(raised.value)).code == "unreachable"


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (answer_with(503), "interrupted"),
        (answer_with(200), "unexpected_answer"),
        (answer_with(302), "unexpected_answer"),
        (answer_with(200, "application/json", b"{"), "unexpected_answer"),
        (answer_with(200, "application/json", b"[]"), "unexpected_answer"),
        (answer_with(404, "application/problem+json", b'{"title": "Other"}'), "unexpected_answer"),
    ],
)
def test_an_answer_that_is_not_turnlogs_is_a_connection_error(connect, gateway, fault, code):
    gateway.faults = [fault]
    with pytest.raises(TurnlogConnectionError) as raised:
        connect(gateway.url, max_retries=0).get_settings()
    assert raised.value.code == code


def test_a_silent_server_is_a_timeout(connect, gateway):
    gateway.faults = [hang, hang]
    with pytest.raises(TurnlogConnectionError, match="timeout"):
        connect(gateway.url, timeout=0.05, max_retries=0).get_settings()
    with pytest.raises(TurnlogConnectionError, match="timeout"):
        connect(gateway.url).with_options(timeout=0.05, max_retries=0).compact("any", wait=True)


@pytest.mark.parametrize(
    "options",
    [
        {"url": "localhost:4780"},
        {"url": ""},
        {"url": "http://ana:s3cret@127.0.0.1"},
        {"url": "http://127.0.0.1?key=s3cret"},
        {"url": "http://127.0.0.1:s3cret"},
        {"api_key": "s3cret\nmore"},
        {"api_key": "s3crët"},
        {"timeout": 0},
        {"timeout": math.nan},
        {"max_retries": -1},
        {"http_client": object()},
    ],
)
def test_a_bad_option_is_named_and_not_repeated(connect, options):
    with pytest.raises(TurnlogError) as raised:
        connect(**options)
    assert [raised.value.path] == list(options)
    assert "s3cr" not in "".join(traceback.format_exception(raised.value))


def test_the_key_is_sent_and_never_shown(connect, gateway, monkeypatch):
    monkeypatch.setenv("TURNLOG_API_KEY", " s3cret\n")
    turnlog = connect(f"{gateway.url}/prefix/", max_retries=0, timeout=math.inf)
    gateway.faults = [lambda *_: None]
    with pytest.raises(TurnlogConnectionError) as raised:
        turnlog.get_settings()
    [request] = gateway.requests
    assert (request.path, request.headers["authorization"]) == ("/prefix/v1/settings", "Bearer s3cret")
    shown = [
        turnlog,
        turnlog.conversation("any"),
        turnlog._transport,
        traceback.format_exception(raised.value),
    ]
    assert "s3cret" not in repr(shown)
