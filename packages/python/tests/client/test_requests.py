"""What is sent, and what comes back."""

import json
import uuid
from datetime import datetime, timezone

import httpx
import pytest
from pydantic import BaseModel

from support.gateway import change_answer
from support.messages import assistant, exchanges, stored, user
from turnlog import TurnlogError

AWKWARD_TEXT = "a\u2028b\u2029c\x85d\x0be\x0cf\x1cg\r\nh \x00 Zoë 🙂 \\ud83d \ud83d"


@pytest.mark.parametrize(
    "name", ["a/b?c#d", "Zoë 🙂", "100%", "a+b=c&d", "%2e%2e", "../x", "a/./b", "...", "{userId}"]
)
def test_an_id_may_be_any_text(turnlog, chat_id, name):
    odd_id = f"{name}{chat_id}{name}"
    turnlog.append_messages(odd_id, messages=[user("Hi")], user_id=odd_id)
    assert turnlog.get_conversation(odd_id).conversation_id == odd_id
    assert [one.conversation_id for one in turnlog.iter_conversations(user_id=odd_id)] == [odd_id]


@pytest.mark.parametrize("bad_id", [".", "..", "", None, "\ud83d", ["a"]])
def test_an_id_that_a_url_cannot_carry_is_refused_unsent(connect, gateway, bad_id):
    with pytest.raises(TurnlogError) as raised:
        connect(gateway.url).delete_conversation(bad_id)
    assert (raised.value.code, raised.value.path, gateway.requests) == (
        "invalid_request",
        "conversationId",
        [],
    )


def test_a_message_reads_back_as_it_was_sent(chat):
    message = {**user(AWKWARD_TEXT), "snake_key": None, "10": 2**80 + 1, "2": [0.1, {"\udc00": -(2**63)}]}
    chat.append_messages(messages=[message])
    [found] = stored(chat)
    assert list(found.message.items()) == list(message.items())


def test_half_a_surrogate_pair_fails_no_answer(chat):
    chat.append_messages(messages=[user("Tea \ud83d please")])
    assert chat.list_turns(plain=True).turns[0].messages[0].plain.passages[0].text.startswith("Tea")
    assert chat.put_conversation(instructions="Be \ud83d brief.").instructions.endswith("brief.")
    assert chat.search_conversation(query="tea").hits[0].text.endswith("please")


def test_a_pydantic_message_may_hold_half_a_surrogate_pair(chat):
    class Message(BaseModel):
        role: str
        content: str

    chat.append_messages(messages=[Message(role="user", content="Tea \ud83d")])
    assert stored(chat)[0].message == user("Tea \ud83d")


def test_streams_keep_what_python_takes_for_a_line_break(turnlog, chat):
    [result] = turnlog.import_conversations(
        lines=[{"conversationId": chat.conversation_id + "\u2028\x85", "messages": [user(AWKWARD_TEXT)]}]
    )
    assert result.conversation_id == chat.conversation_id + "\u2028\x85"
    chat.append_messages(messages=[user(AWKWARD_TEXT)])
    events = list(chat.follow_events(live=False))
    assert events == chat.list_events().events
    assert json.dumps(AWKWARD_TEXT) in json.dumps([event.data for event in events])


def test_raw_gives_the_text_that_the_server_wrote(turnlog, chat, server_url):
    message = '{"role":"user","content":"\\u0041","price":1.50,"n":' + "9" * 5000 + "}"
    httpx.post(
        f"{server_url}/v1/conversations/{chat.conversation_id}/messages",
        content=f'{{"messages":[{message}]}}',
    )
    [text] = turnlog.raw("list_turns", conversation_id=chat.conversation_id)
    assert message in text
    assert stored(chat)[0].message["n"] == 10**5000 - 1


@pytest.mark.parametrize(("operation", "path"), [("listTurns", "operation"), ("list_turns", "limt")])
def test_raw_refuses_unknown_names(turnlog, operation, path):
    with pytest.raises(TurnlogError) as raised:
        list(turnlog.raw(operation, conversation_id="any", limt=1))
    assert raised.value.path == path


def test_none_restores_a_setting_and_what_is_left_out_stays(chat):
    chat.put_conversation(user_id="ana", instructions="Be brief.", settings={"keep_turns": 2, "budget": 500})
    changed = chat.put_conversation(instructions=None, settings={"keep_turns": None})
    assert (changed.user_id, changed.instructions) == ("ana", None)
    assert (changed.settings.keep_turns, changed.settings.budget) == (8, 500)


def test_none_leaves_out_a_field_that_has_no_null(chat):
    prompt = chat.build_context(budget=500, model=None, append={"messages": [user("Hi")], "user_id": None})
    assert prompt.messages == [user("Hi")]


def test_the_keys_of_metadata_are_not_renamed(chat):
    chat.put_conversation(metadata={"user_id": 1, "keep_turns": 2})
    assert chat.update_metadata(metadata={"user_id": None}).metadata == {"keep_turns": 2}


def test_a_model_of_an_answer_can_be_sent_back(turnlog, chat):
    settings = chat.put_conversation(settings={"retention": {"max_turns": 50}}).settings
    assert turnlog.put_conversation(f"{chat.conversation_id}-copy", settings=settings).settings == settings


def test_times_are_datetimes(chat):
    time = datetime(2026, 3, 1, 9, 30, 0, 123000, timezone.utc)
    chat.append_messages(messages=[user("Hi"), assistant("Hello")], sent_at=[time, "0001-01-01T00:00+01:00"])
    assert [found.sent_at for found in stored(chat)] == [time, datetime.min.replace(tzinfo=timezone.utc)]


@pytest.mark.parametrize("value", [b"bytes", float("nan"), {1, 2}, object()])
def test_what_json_cannot_hold_is_refused(chat, value):
    with pytest.raises(TurnlogError, match="messages: cannot be written as JSON"):
        chat.append_messages(messages=[{**user("Hi"), "extra": value}])


def test_a_misspelt_key_is_refused_by_name(chat):
    with pytest.raises(TurnlogError) as raised:
        chat.put_conversation(settings={"keep_turn": 2})
    assert raised.value.path == "settings.keep_turn"


def test_fields_and_values_of_a_newer_server_are_kept(connect, gateway, log):
    def make_newer(prompt):
        prompt["cost"] = 3
        prompt["receipt"]["strategy"] = "clairvoyant"
        prompt["receipt"]["parts"][0].update(kind="dream", vividness=1)

    log.append_messages(messages=exchanges(1))
    gateway.faults = [change_answer(make_newer)]
    prompt = connect(gateway.url).build_context(log.conversation_id, budget=500)
    [part] = prompt.receipt.parts
    assert (prompt.model_extra, prompt.receipt.strategy) == ({"cost": 3}, "clairvoyant")
    assert (part.kind, part.model_extra) == ("dream", {"vividness": 1})


def test_a_uuid_serves_as_any_id(turnlog):
    given = uuid.uuid4()
    turnlog.append_messages(given, messages=[user("Hi")], user_id=given, idempotency_key=given)
    assert turnlog.get_conversation(str(given)).user_id == str(given)
