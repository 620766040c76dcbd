"""What the model is sent."""

from dataclasses import dataclass

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_google_genai import ChatGoogleGenerativeAI
from langgraph.checkpoint.memory import InMemorySaver

from support.langchain_parts import MODELS, Chat, read_log, run_together
from support.messages import RULE, assistant, exchanges, stored, transcript, user, write_long_history
from support.model import Reply, calling
from support.tools import TOOL_TURN
from turnlog import AsyncTurnlog, Turnlog, TurnlogError
from turnlog.langchain import TurnlogMiddleware

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
# The second call fails, since it lacks its argument.
THOUGHTFUL = Reply("Looking.", [("weather", {"city": "Oslo"}), ("weather", {})], "I need the tool.")


@pytest.mark.parametrize(
    ("api", "output_version"), [*((api, None) for api in MODELS), ("responses", "v1"), ("anthropic", "v1")]
)
@pytest.mark.parametrize("way", ["ainvoke", "stream"])
def test_the_model_gets_what_it_would_without_turnlog(chat_id, loop, model, log, api, way, output_version):
    def requests_with(checkpointer, **fields):
        model.forget()
        model.will("Hello.", THOUGHTFUL, "Rain.")
        thread = Chat(chat_id, checkpointer, way, loop)
        agent = thread.agent(llm=MODELS[api](output_version=output_version), **fields)
        thread.ask(agent, "Hi")
        picture = {"type": "image", "base64": PIXEL, "mime_type": "image/png"}
        thread.ask(agent, {"messages": [HumanMessage([{"type": "text", "text": "Weather here?"}, picture])]})
        return list(model.requests)

    assert requests_with(None) == requests_with(InMemorySaver(), middleware=[])
    if api != "chat":
        assert "I need the tool." in model.heard()


@pytest.mark.parametrize("api", MODELS)
def test_each_call_of_a_long_tool_loop_is_within_the_budget(thread, model, log, api):
    write_long_history(log)
    model.will(*(calling("read_log", page=page) for page in range(6)), "All is well.")
    thread.ask(thread.agent(llm=MODELS[api](), tools=[read_log], options={"budget": 1500}), "Read the log.")

    assert len(model.requests) == 7
    for index, receipt in enumerate(log.iter_receipts()):
        replay = log.get_receipt(receipt.receipt_id)
        assert (receipt.tokens <= 1500, len(replay.tools), len(replay.replies)) == (True, 1, 1)
        assert model.heard(index).count("the pod restarted") == str(replay.messages).count(
            "the pod restarted"
        )
        assert len(model.heard(index)) < 1500 * 6
        assert RULE in model.heard(index)
    assert len(stored(log)) == 162 + 14


@pytest.mark.parametrize(
    ("first", "second"), [("anthropic", "responses"), ("responses", "chat"), ("chat", "anthropic")]
)
def test_a_chat_can_change_its_provider(saved_thread, model, log, first, second):
    model.will(Reply(calls=[("weather", {"city": "Oslo"})], thinking="Private thoughts."), "Rain.")
    saved_thread.ask(saved_thread.agent(llm=MODELS[first]()), "Weather?")
    saved_thread.ask(saved_thread.agent(llm=MODELS[second]()), "Thanks")
    assert transcript(log) == [*TOOL_TURN, "user: Thanks", "assistant: OK."]
    assert "Rain in Oslo" in model.heard()
    assert "Private thoughts." not in model.heard()


@pytest.mark.parametrize("way", ["invoke", "stream"])
@pytest.mark.parametrize("output_version", [None, "v1"])
def test_gemini_gets_the_signature_of_its_call_back(chat_id, model, log, way, output_version):
    thread = Chat(chat_id, way=way)
    llm = ChatGoogleGenerativeAI(
        model="gemini-3-flash-preview", base_url=model.url, api_key="none", output_version=output_version
    )
    model.will(Reply(calls=[("weather", {"city": "Oslo"})], thinking="I need the tool."), "Rain.")
    thread.ask(thread.agent(llm=llm), "Weather?")
    _, reply, result = model.requests[-1]["contents"]
    assert reply["parts"][-1]["thoughtSignature"] == "c2lnbmVk"
    assert result["parts"][0]["functionResponse"]["name"] == "weather"
    assert transcript(log) == TOOL_TURN


def test_a_hosted_tool_switches_to_responses_and_its_credentials_are_not_kept(saved_thread, model, log):
    hosted = {"type": "mcp", "server_label": "docs", "server_url": model.url, "headers": {"x-key": "s3cret"}}
    search = {
        "type": "web_search_call",
        "id": "ws_1",
        "status": "completed",
        "action": {"type": "search", "query": "x"},
    }
    model.will(Reply("Found.", [("read_log", {"page": 1})], extra_items=[search]))
    saved_thread.ask(saved_thread.agent(tools=[hosted, read_log]), "Look it up.")
    assert search in model.requests[-1]["input"]
    assert "s3cret" in model.heard()
    assert "s3cret" not in str(log.get_receipt(stored(log)[1].receipt_id).tools)


def test_a_claude_that_binds_its_thinking_is_told_to_drop_it_when_the_prompt_has_changed(
    saved_thread, model, log
):
    write_long_history(log)
    model.will(*(Reply(calls=[("read_log", {"page": page})], thinking="On.") for page in range(6)))
    llm = ChatAnthropic(model="claude-opus-5-5", max_tokens=100)
    saved_thread.ask(saved_thread.agent(llm=llm, tools=[read_log], options={"budget": 1500}), "Read the log.")
    assert "block_binding" not in model.heard(0)
    assert model.requests[-1]["thinking"]["block_binding"] == {"prefix_mismatch_behavior": "drop_block"}
    assert "thinking-binding" in model.headers[-1]["anthropic-beta"]


def test_turnlogs_cache_marks_reach_anthropic(saved_thread, model, log):
    model.will(calling("weather", city="Oslo"))
    agent = saved_thread.agent(llm=MODELS["anthropic"](), options={"cache_breakpoints": True})
    saved_thread.ask(agent, "Weather?")
    replay = log.get_receipt(stored(log)[-1].receipt_id)
    assert (
        model.heard().count("cache_control")
        == str([replay.system, replay.messages]).count("cache_control")
        > 0
    )


def test_instructions_come_from_the_call_or_else_from_the_conversation(chat_id, model, log):
    log.put_conversation(instructions="Stored.")
    thread = Chat(chat_id)
    thread.ask(thread.agent(), {"messages": [SystemMessage("Use metric units."), HumanMessage("Hi")]})
    thread.ask(thread.agent(system_prompt=None), "Bye")
    assert [request["messages"][0]["content"] for request in model.requests] == [
        "Be brief.\n\nUse metric units.",
        "Stored.",
    ]
    assert len(stored(log)) == 4


def test_recall_brings_back_what_matches_the_question(saved_thread, model, log):
    log.append_messages(
        messages=[user("What about the zebra?"), assistant("It is in pen nine."), *exchanges(80)]
    )
    log.put_conversation(settings={"auto_summarize": False})
    for recall in (False, True):
        options = {"budget": 600, "recall": recall}
        saved_thread.ask(saved_thread.agent(options=options), "Where is the zebra?")
        assert ("pen nine" in model.heard()) == recall


def test_user_memory_reaches_the_users_next_chat(chat_id, model, direct):
    options = {"user_id": f"user-of-{chat_id}", "user_memory": True}
    lunch, dinner = Chat(f"{chat_id}-lunch"), Chat(f"{chat_id}-dinner")
    lunch.ask(lunch.agent(options=options), "I am allergic to peanuts.")
    direct.compact(f"{chat_id}-lunch", wait=True)
    dinner.ask(dinner.agent(options=options), "Which dish?")
    assert "allergic to peanuts" in model.heard()


@pytest.mark.parametrize("kind", [Turnlog, AsyncTurnlog])
def test_one_async_agent_serves_many_chats_at_once(chat_id, loop, model, direct, kind):
    @dataclass
    class Context:
        name: str

    def name_of(runtime):
        return runtime.context.name

    options = {"conversation_id": name_of, "user_id": name_of, "turnlog": kind()}
    agent = Chat(chat_id).agent(options=options, context_schema=Context)
    names = [f"{chat_id}-{number}" for number in range(6)]
    run_together(loop, [agent.ainvoke({"messages": [user(name)]}, context=Context(name)) for name in names])
    for name in names:
        assert transcript(direct.conversation(name)) == [f"user: {name}", "assistant: OK."]
        assert direct.get_conversation(name).user_id == name


def test_a_setup_that_cannot_work_fails_clearly(chat_id, model):
    thread = Chat(chat_id)
    with pytest.raises(TypeError, match="'bugdet' is no option"):
        TurnlogMiddleware(bugdet=1)
    with pytest.raises(TurnlogError, match="conversation_id: is required"):
        thread.agent().invoke({"messages": [user("Hi")]})
    with pytest.raises(TurnlogError, match="serves only ainvoke and astream"):
        thread.ask(thread.agent(options={"turnlog": AsyncTurnlog()}), "Hi")
    with pytest.raises(TurnlogError, match="must not keep the history too"):
        thread.ask(thread.agent(llm=MODELS["responses"](use_previous_response_id=True)), "Hi")
    assert model.requests == []
