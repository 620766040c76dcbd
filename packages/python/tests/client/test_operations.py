"""The client has every operation of the running server, and reads each one's answer."""

import inspect
import re
from datetime import datetime, timedelta, timezone

import httpx
import pytest

from local_server import local_server
from support.messages import RULE, assistant, exchanges, user
from turnlog import AsyncConversationHandle, AsyncTurnlog, ConversationHandle, Turnlog, TurnlogError, _calls


@pytest.fixture(scope="module")
def operations(server_url):
    paths = httpx.get(f"{server_url}/openapi.json").json()["paths"]
    return {
        re.sub("([A-Z])", r"_\1", entry["operationId"]).lower(): {**entry, "path": path}
        for path, methods in paths.items()
        for entry in methods.values()
    }


def field_names(entry):
    content = entry.get("requestBody", {}).get("content", {})
    body = content["application/json"]["schema"]["properties"] if "application/json" in content else {}
    names = {*body, *(parameter["name"] for parameter in entry["parameters"])} - {"Last-Event-ID"}
    lines = {"lines"} if "application/x-ndjson" in content else set()
    return {name.replace("-", "").lower() for name in names} | lines


def parameter_names(method):
    return {name.replace("_", "") for name in inspect.signature(method).parameters} - {"self"}


@pytest.mark.parametrize(
    ("client", "handle"), [(Turnlog, ConversationHandle), (AsyncTurnlog, AsyncConversationHandle)]
)
def test_each_operation_is_a_method_with_all_its_fields(operations, client, handle):
    assert [name for name in operations if not hasattr(client, name)] == []
    for name, entry in operations.items():
        assert parameter_names(getattr(client, name)) == field_names(entry), name
        if "{conversationId}" in entry["path"]:
            assert parameter_names(getattr(handle, name)) == field_names(entry) - {"conversationid"}, name


def test_each_operation_runs_against_the_server(operations, connect, chat_id, tmp_path, monkeypatch):
    called = set()

    class NotingTable(dict):
        def __getitem__(self, name):
            called.add(name)
            return super().__getitem__(name)

        get = __getitem__

    monkeypatch.setattr(_calls, "OPERATIONS", NotingTable(_calls.OPERATIONS))
    # It changes the tenant's settings and makes keys, so it has its own server. Archives go to the other.
    with local_server(tmp_path) as url:
        turnlog, other = connect(url), connect()
        chat, user_id = turnlog.conversation(chat_id), f"user-of-{chat_id}"
        use_conversations(turnlog, chat, user_id)
        use_prompts(turnlog, chat, user_id)
        use_summaries(turnlog, chat)
        use_sweeps_and_reports(turnlog, chat)
        use_memories(turnlog, user_id, other)
        use_audit_and_erasure(turnlog, chat, user_id, other)
        use_keys(turnlog, lambda key: connect(url, api_key=key))
    assert operations.keys() - called == set(), "Call each new operation in this file."


def use_conversations(turnlog, chat, user_id):
    assert turnlog.put_settings(budget=900).budget == turnlog.get_settings().budget == 900
    settings = {"auto_summarize": False, "leaf_turns": 4, "keep_turns": 2, "user_memory": True}
    assert chat.put_conversation(user_id=user_id, settings=settings).settings.leaf_turns == 4
    assert chat.update_metadata(metadata={"title": "Tour"}).title == "Tour"
    history = [user(f"Deploy to staging. {RULE}"), assistant("Understood."), *exchanges(12)]
    assert chat.append_messages(messages=history).last_turn == 13
    assert chat.resend_messages(messages=[*history, user("And now?")]).last_turn == 14
    assert chat.edit_turn(14, messages=[user("And later?")]).history_revision == 3
    assert chat.rewind(to_turn=13).history_revision == 4
    assert chat.get_conversation().last_turn == 13
    assert turnlog.get_conversations(conversation_ids=[chat.conversation_id]).conversations[0].last_turn == 13
    assert [turn.turn for turn in chat.list_turns(from_=2, to=3).turns] == [2, 3]
    assert chat.fork_conversation(fork_id="fork", to_turn=2).forked_from.turn == 2
    [imported] = turnlog.import_conversations(lines=[{"conversationId": "old", "messages": exchanges(1)}])
    assert imported.added == 2
    tomorrow = datetime.now(timezone(timedelta(hours=2))) + timedelta(days=1)
    assert len(turnlog.list_conversations(until=tomorrow).conversations) == 3


def use_prompts(turnlog, chat, user_id):
    pin = chat.add_pin(text="Be brief.")
    assert chat.list_pins().pins == [pin]
    assert chat.remove_pin(pin.pin_id).pin_id == pin.pin_id
    receipt_id = chat.build_context(append={"messages": [user("Ready?")]}).receipt.receipt_id
    chat.append_messages(messages=[assistant("Yes.")], receipt_id=receipt_id)
    assert chat.get_receipt(receipt_id).replies[0].message == assistant("Yes.")
    assert [receipt.receipt_id for receipt in chat.list_receipts().receipts] == [receipt_id]
    assert chat.preview_prompt().prompt.messages[-1] == assistant("Yes.")
    shown = {"id": "ui-1", "role": "assistant", "parts": [{"type": "text", "text": "Yes."}]}
    assert chat.save_ui_reply(message=shown, receipt_id=receipt_id).saved
    assert chat.list_ui_messages().messages[-1].message["id"] == "ui-1"
    assert chat.search_conversation(query="approval").hits[0].turn == 1
    assert turnlog.search_user(user_id, query="approval").hits[0].turn == 1


def use_summaries(turnlog, chat):
    revision = chat.get_conversation().history_revision
    summary_id = chat.publish_summary(
        first_turn=1,
        last_turn=4,
        source_history_revision=revision,
        text="A deployment.",
        summarizer_version="v0",
    ).summary_id
    assert chat.compact(wait=True).done
    assert chat.list_summaries().summaries[0].summary_id == summary_id
    assert chat.drift().lost[0].summary_id == summary_id
    assert chat.explain(text="needs approval").source_turns == [1]
    repair = chat.repair_summary(summary_id, reason="Lost", must_include=[RULE], wait=True)
    assert chat.get_repair(repair.repair_id) == chat.list_repairs().repairs[0]
    with pytest.raises(TurnlogError, match="Only a failed repair"):
        chat.retry_repair(repair.repair_id)
    assert len(chat.get_summary(summary_id).revisions) == 2
    assert chat.list_cases().cases[0].must_include == [RULE]
    assert chat.run_cases().ok
    assert chat.retire_case(repair.repair_id).repair_id == repair.repair_id
    assert summary_id in chat.invalidate_summary(summary_id, reason="Doubt").invalidated
    assert chat.rebuild_summary(summary_id, reason="Doubt", wait=True).status == "succeeded"
    assert chat.upgrade_summaries(wait=True).summarizer_version == turnlog.list_summarizers().current


def use_sweeps_and_reports(turnlog, chat):
    sweep = turnlog.start_sweep(text=RULE, action="report", reason="Where?", wait=True)
    assert turnlog.get_sweep(sweep.sweep_id) == turnlog.cancel_sweep(sweep.sweep_id) == sweep
    assert turnlog.list_sweeps().sweeps == [sweep]
    [finding] = turnlog.list_findings(sweep.sweep_id).findings
    assert turnlog.resolve_stream(finding.stream).conversation_id == chat.conversation_id
    events = turnlog.list_tenant_events().events
    assert list(turnlog.follow_tenant_events(live=False)) == events
    assert events[-1].data["sweepId"] == sweep.sweep_id
    assert sum(day.prompts for day in turnlog.list_usage().usage) == 1
    assert turnlog.list_failing_conversations().conversations == []


def use_memories(turnlog, user_id, other):
    memory = turnlog.add_memory(user_id, text="I like tea.")
    assert memory in turnlog.list_memories(user_id).memories
    assert turnlog.list_memory_receipts(user_id, memory.memory_id).receipts == []
    assert other.import_memories(user_id, lines=list(turnlog.export_memories(user_id))).ok
    assert turnlog.forget_memory(user_id, memory.memory_id).memory_id == memory.memory_id
    assert turnlog.redact_user(user_id, text="Understood", reason="Asked").erased.messages == 2


def use_audit_and_erasure(turnlog, chat, user_id, other):
    assert chat.compact(wait=True).done
    assert list(chat.follow_events(live=False)) == chat.list_events().events
    archive = list(chat.export_conversation())
    assert chat.verify(head_hash=other.import_archive(chat.conversation_id, lines=archive).head_hash).ok
    assert len(turnlog.export_user(user_id).conversations) == 2
    assert chat.redact(turns=[2], reason="Asked").redacted_turns == [2]
    assert turnlog.delete_conversation("old").deleted
    assert turnlog.get_erasure(turnlog.delete_user(user_id).erasure_id).conversations == 2
    erasures = list(turnlog.list_erasures())
    outcome = turnlog.apply_erasures(lines=erasures)
    assert outcome.applied + outcome.skipped == len(erasures) > 0


def use_keys(turnlog, connect_with):
    admin = connect_with(turnlog.create_key(scopes=["admin", "read"]).key)
    reader = admin.create_key(scopes=["read"], expires_at=datetime.now(timezone.utc) + timedelta(days=1))
    assert connect_with(reader.key).get_caller().scopes == ["read"]
    assert reader.key not in f"{reader} {reader!r}"
    assert len(admin.list_keys().keys) == 2
    assert admin.revoke_key(reader.key_id).revoked_at is not None
