import asyncio
import io
import json
from contextlib import aclosing

import httpx
import pytest

from local_server import local_server
from support.gateway import cut_answer, lose_answer, refuse_with
from support.messages import exchanges, user
from turnlog import AsyncTurnlog, Turnlog, TurnlogConnectionError, TurnlogError


def test_a_page_is_fetched_only_when_it_is_needed(connect, gateway, log):
    log.append_messages(messages=exchanges(5))
    turns = connect(gateway.url).iter_turns(log.conversation_id, limit=2)
    assert ([next(turns).turn, next(turns).turn], len(gateway.requests)) == ([1, 2], 1)
    assert ([turn.turn for turn in turns], len(gateway.requests)) == ([3, 4, 5], 3)


def test_the_last_turns_are_found_across_the_gap_of_a_rewind(chat):
    chat.append_messages(messages=exchanges(5))
    chat.rewind(to_turn=2)
    last = chat.append_messages(messages=exchanges(1)).last_turn
    assert [[turn.turn for turn in chat.last_turns(count)] for count in (0, 2, 9)] == [
        [],
        [2, last],
        [1, 2, last],
    ]


def test_lines_may_be_objects_texts_or_a_file(turnlog, chat_id):
    lines = [{"conversationId": f"{chat_id}-{n}", "messages": exchanges(1)} for n in range(3)]
    texts = iter([lines[0], json.dumps(lines[1], indent=2), "not JSON"])
    results = list(turnlog.import_conversations(lines=texts))
    assert [result.added for result in results] == [2, 2, None]
    assert results[2].error.code == "invalid_request"
    file = io.BytesIO(f"{json.dumps(lines[2])}\r\n".encode())
    assert [result.added for result in turnlog.import_conversations(lines=file)] == [2]


@pytest.mark.parametrize("lines", ["histories.jsonl", {"conversationId": "any"}, None])
def test_lines_must_be_several(turnlog, lines):
    with pytest.raises(TurnlogError, match="lines: expected a list"):
        list(turnlog.import_conversations(lines=lines))


@pytest.mark.parametrize("failure", [OSError("Disk"), httpx.ReadError("The source's own")])
def test_the_failure_of_an_uploads_source_is_passed_on(turnlog, chat, failure):
    chat.append_messages(messages=exchanges(1))
    archive = list(turnlog.raw("export_conversation", conversation_id=chat.conversation_id))

    def lines():
        yield archive[0]
        raise failure

    with pytest.raises(type(failure)) as raised:
        chat.import_archive(lines=lines())
    assert raised.value is failure


def test_a_stream_that_is_cut_off_is_an_error(connect, gateway, log):
    log.append_messages(messages=exchanges(1))
    gateway.faults = [cut_answer(5)]
    with pytest.raises(TurnlogConnectionError, match="interrupted"):
        list(connect(gateway.url).export_conversation(log.conversation_id))


@pytest.mark.parametrize("missing_bytes", [1, 40])
def test_an_event_that_is_cut_off_comes_once(connect, gateway, log, missing_bytes):
    for _ in range(3):
        log.append_messages(messages=[user("Hi")])
    gateway.faults = [cut_answer(missing_bytes), lose_answer, refuse_with(503, "store_unavailable")]
    followed = connect(gateway.url).follow_events(log.conversation_id, live=False)
    assert list(followed) == log.list_events().events


def test_following_gives_up_on_a_server_that_stays_away(connect, gateway, log, monkeypatch):
    monkeypatch.setattr("turnlog._http.retry.MAX_DELAY_SECONDS", 0.001)
    log.append_messages(messages=[user("Hi")])
    gateway.faults = [cut_answer(1), *[lose_answer] * 20]
    with pytest.raises(TurnlogConnectionError):
        list(connect(gateway.url).follow_events(log.conversation_id, live=False))
    assert len(gateway.requests) == 13


def test_events_come_once_and_in_order_across_a_restart(tmp_path):
    with local_server(tmp_path) as url:
        chat = Turnlog(url).conversation("followed")
        chat.append_messages(messages=[user("Before")])
        events = chat.follow_events()
        seen = [next(events) for _ in chat.list_events().events]
    with local_server(tmp_path, port=httpx.URL(url).port):
        chat.append_messages(messages=[user("After")])
        expected = chat.list_events().events
        seen += [next(events) for _ in expected[len(seen) :]]
        events.close()
    assert seen == expected


def test_an_async_client_uploads_an_async_source_and_can_be_cancelled(chat_id):
    async def lines():
        yield {"conversationId": chat_id, "messages": exchanges(1)}

    async def follow(turnlog, has_started):
        async with aclosing(turnlog.follow_events(chat_id)) as events:
            async for _ in events:
                has_started.set()

    async def main():
        async with AsyncTurnlog() as turnlog:
            assert [result.added async for result in turnlog.import_conversations(lines=lines())] == [2]
            has_started = asyncio.Event()
            following = asyncio.create_task(follow(turnlog, has_started))
            await has_started.wait()
            following.cancel()
            with pytest.raises(asyncio.CancelledError):
                await following
            assert (await turnlog.get_conversation(chat_id)).last_turn == 1

    asyncio.run(main())
