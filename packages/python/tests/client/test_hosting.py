"""The package in the places where apps use it: threads, event loops, and beside other packages."""

import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

import turnlog as package
from support.messages import exchanges, transcript, user
from turnlog import AsyncTurnlog, Turnlog


def run_python(code, folder):
    environment = {**os.environ, "PYTHONPATH": str(Path(package.__file__).parents[1])}
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=environment, text=True)


def test_threads_share_a_client(log):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: log.append_messages(messages=[user(f"{n}")]), range(24)))
    assert sorted(transcript(log)) == sorted(f"user: {n}" for n in range(24))


def test_an_async_client_outlives_an_event_loop(log):
    chat = AsyncTurnlog(max_retries=0).conversation(log.conversation_id)
    for _ in range(2):
        asyncio.run(chat.append_messages(messages=[user("Hi")]))
    assert transcript(log) == ["user: Hi", "user: Hi"]


def test_a_blocking_client_works_inside_an_event_loop_and_after_it(log):
    log.append_messages(messages=exchanges(3))
    turns = log.iter_turns(limit=1)

    async def read_first():
        return next(turns).turn

    assert [asyncio.run(read_first()), *(turn.turn for turn in turns)] == [1, 2, 3]


def test_an_httpx_client_of_the_apps_is_used_and_left_open(gateway):
    with httpx.Client(headers={"x-team": "blue"}) as own:
        with Turnlog(gateway.url, http_client=own) as client:
            client.get_settings()
        assert (gateway.requests[0].headers["x-team"], own.is_closed) == ("blue", False)


def test_importing_loads_no_sdk_and_builds_no_model(tmp_path):
    code = """
import sys, turnlog
print({"openai", "anthropic", "agents", "langchain_core"} & set(sys.modules))
print(turnlog.models.Prompt.__pydantic_complete__)
"""
    assert run_python(code, tmp_path).split() == ["set()", "False"]


def test_a_generated_grpc_client_can_be_imported_beside_it(tmp_path):
    (tmp_path / "turnlog/v1").mkdir(parents=True)
    (tmp_path / "turnlog/v1/turns_pb2.py").write_text("NAME = 'stub'")
    code = "from turnlog import Turnlog; from turnlog.v1.turns_pb2 import NAME; print(NAME)"
    assert run_python(code, tmp_path) == "stub\n"


def test_a_forked_process_opens_its_own_connection(tmp_path):
    code = """
import os, socket, turnlog

connect, connections = socket.create_connection, []
socket.create_connection = lambda *args, **named: connections.append(args) or connect(*args, **named)
client = turnlog.Turnlog()
client.list_conversations(limit=1)
if os.fork() == 0:
    client.list_conversations(limit=1)
    client.close()
    print(len(connections), flush=True)
    os._exit(0)
os.wait()
client.list_conversations(limit=1)
print(len(connections))
"""
    assert run_python(code, tmp_path).split() == ["2", "1"]
