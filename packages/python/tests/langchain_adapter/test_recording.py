"""No message is stored twice, and none is lost."""

from dataclasses import replace

import openai
import pytest
from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    ModelRetryMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    after_agent,
    after_model,
    before_model,
    wrap_model_call,
)
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.language_models import FakeListChatModel, FakeMessagesListChatModel
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from support.gateway import answer_with
from support.langchain_parts import MODELS, Chat, weather
from support.messages import assistant, stored, transcript, user
from support.model import FAILURE, Reply, calling
from support.tools import TOOL_TURN
from turnlog import Turnlog, TurnlogConnectionError

OSLO = calling("weather", city="Oslo")


class Forecast(BaseModel):
    rain: bool


@pytest.mark.parametrize("way", ["invoke", "ainvoke", "stream", "astream"])
def test_each_message_is_stored_once_and_each_reply_has_its_receipt(checkpointer, way, loop, model, log):
    thread = Chat(log.conversation_id, checkpointer, way, loop)
    agent = thread.agent(name="helper")
    for _ in range(2):
        model.will(OSLO, "Rain.")
        state = thread.ask(agent, "Weather?")
    assert transcript(log) == TOOL_TURN * 2

    receipts = [receipt.receipt_id for receipt in log.iter_receipts()]
    assert [found.receipt_id for found in stored(log)[1::2]] == receipts
    assert state["messages"][-1].response_metadata["turnlog"]["receipt_id"] == receipts[-1]


def test_an_app_may_pass_the_last_result_back_in(chat_id, model, log):
    thread = Chat(chat_id)
    agent, messages = thread.agent(), []
    for _ in range(2):
        model.will(OSLO, "Rain.")
        messages = thread.ask(agent, {"messages": [*messages, user("Weather?")]})["messages"]
    assert transcript(log) == TOOL_TURN * 2


def test_a_provider_may_give_each_call_the_same_id(thread, model, log):
    model.will(
        *(replace(calling("weather", city=city), call_id="call_0") for city in ("Oslo", "Rome")), "Rain."
    )
    thread.ask(thread.agent(), "Weather?")
    assert transcript(log) == [*TOOL_TURN[:3], "call: weather", "tool: Rain in Rome", "assistant: Rain."]


def test_the_result_on_which_a_run_ends_is_stored(thread, model, log):
    model.will(OSLO)
    agent = thread.agent(tools=[weather.model_copy(update={"return_direct": True})])
    thread.ask(agent, "Weather?")
    assert transcript(log) == TOOL_TURN[:3]
    thread.ask(agent, "Thanks")
    assert transcript(log) == [*TOOL_TURN[:3], "user: Thanks", "assistant: OK."]


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_retrying_middleware_duplicates_nothing(thread, model, log, place):
    model.will(FAILURE, OSLO, FAILURE, "Rain.")
    retrying = ModelRetryMiddleware(initial_delay=0, jitter=False, retry_on=(Exception,))
    thread.ask(thread.agent(**{place: [retrying]}), "Weather?")
    assert transcript(log) == TOOL_TURN


def test_a_failed_run_goes_on_from_its_stored_steps(thread, model, log):
    model.will(FAILURE, OSLO, FAILURE, "Rain.")
    for _ in range(2):
        with pytest.raises(openai.BadRequestError):
            thread.ask(thread.agent(), "Weather?")
    thread.ask(thread.agent(), "Weather?")
    assert transcript(log) == TOOL_TURN
    assert [message["role"] for message in model.requests[-1]["messages"]] == [
        "system",
        "user",
        "assistant",
        "tool",
    ]


@pytest.mark.parametrize("api", MODELS)
def test_a_stream_that_ends_early_is_marked_and_a_retry_replaces_it(chat_id, checkpointer, model, log, api):
    thread = Chat(chat_id, checkpointer, "stream")
    agent = thread.agent(llm=MODELS[api]())
    model.will(Reply("Half a", breaks_off=True), Reply("All of it", hits_limit=True))
    thread.ask(agent, "Tell me.")
    assert stored(log)[-1].finish == "error"
    thread.ask(agent, "Tell me.")
    assert (transcript(log), stored(log)[-1].finish) == (
        ["user: Tell me.", "assistant: All of it"],
        "stopped",
    )


def test_a_reply_that_another_middleware_discards_is_retracted(thread, model, log):
    class AsksTwice(AgentMiddleware):
        def wrap_model_call(self, request, handler):
            handler(request)
            return handler(request)

        async def awrap_model_call(self, request, handler):
            await handler(request)
            return await handler(request)

    model.will("Draft.", "Final.")
    thread.ask(thread.agent(before=[AsksTwice()]), "Hi")
    assert transcript(log) == ["user: Hi", "assistant: Final."]
    assert "Draft." not in model.heard()


def test_what_another_middleware_makes_of_a_question_and_a_reply_is_stored(thread, model, log):
    agent = thread.agent(before=[PIIMiddleware("email", apply_to_output=True)])
    model.will("Wrote to bo@example.com.")
    thread.ask(agent, "I am ana@example.com.")
    thread.ask(agent, "Thanks")
    masked = ["user: I am [REDACTED_EMAIL].", "assistant: Wrote to [REDACTED_EMAIL]."]
    assert transcript(log) == [*masked, "user: Thanks", "assistant: OK."]
    assert stored(log)[1].receipt_id is not None


def test_a_reply_may_have_a_very_long_id(saved_thread, log):
    llm = FakeMessagesListChatModel(responses=[AIMessage("Wrote to bo@example.com.", id="resp_" + "x" * 400)])
    masking = PIIMiddleware("email", apply_to_output=True)
    saved_thread.ask(saved_thread.agent(llm=llm, tools=[], before=[masking]), "Hi")
    assert transcript(log) == ["user: Hi", "assistant: Wrote to [REDACTED_EMAIL]."]


def test_a_run_that_failed_during_an_outage_can_be_taken_up(saved_thread, gateway, log):
    agent = saved_thread.agent(options={"turnlog": Turnlog(gateway.url, max_retries=0)})
    gateway.faults = [answer_with(502)]
    with pytest.raises(TurnlogConnectionError):
        saved_thread.ask(agent, "Hi")
    saved_thread.ask(agent, None)
    assert transcript(log) == ["user: Hi", "assistant: OK."]


def test_a_resent_history_stores_no_reply_to_a_question_that_was_answered_meanwhile(saved_thread, log):
    @wrap_model_call
    def other_writer(request, handler):
        log.append_messages(messages=[assistant("First!")])
        return handler(request)

    seen = []

    @after_model
    def look(_state, _runtime):
        seen.extend(transcript(log))

    saved_thread.ask(saved_thread.agent(after=[other_writer, look], options={"resends_history": True}), "Hi")
    assert seen == ["user: Hi", "assistant: First!"]


def test_a_reply_that_no_model_wrote_is_stored(thread, log):
    @before_model(can_jump_to=["end"])
    def canned(state, _runtime):
        if state["messages"][-1].text == "Ping":
            return {"messages": [AIMessage("Pong")], "jump_to": "end"}

    agent = thread.agent(before=[canned])
    for question in ("Hi", "Ping", "Ping", "Bye"):
        thread.ask(agent, question)
    pings = ["user: Ping", "assistant: Pong"] * 2
    assert transcript(log) == ["user: Hi", "assistant: OK.", *pings, "user: Bye", "assistant: OK."]


def test_a_structured_response_and_its_correction_are_stored(thread, model, log):
    model.will(calling("Forecast", rain="perhaps"), calling("Forecast", rain=True))
    state = thread.ask(thread.agent(response_format=ToolStrategy(Forecast)), "Rain?")
    assert state["structured_response"] == Forecast(rain=True)
    assert [line.split(":")[0] for line in transcript(log)] == ["user", "call", "tool", "call", "tool"]


@pytest.mark.parametrize("response_format", [Forecast, ProviderStrategy(Forecast)], ids=["auto", "provider"])
def test_the_schema_of_a_structured_response_is_counted(saved_thread, model, log, response_format):
    model.will('{"rain": true}')
    saved_thread.ask(saved_thread.agent(response_format=response_format), "Rain?")
    assert transcript(log) == ["user: Rain?", 'assistant: {"rain": true}']
    assert "rain" in log.get_receipt(stored(log)[1].receipt_id).tools[-1]["parameters"]["properties"]


def test_what_was_erased_does_not_come_back(thread, model, log):
    @tool
    def forget(text: str) -> str:
        """Erases a text."""
        log.redact(text=text, reason="Asked")
        return "Forgotten"

    agent = thread.agent(tools=[forget])
    model.will(Reply("Forgetting 4711.", [("forget", {"text": "4711"})]), "Done.", FAILURE)
    thread.ask(agent, "Forget 4711.")
    with pytest.raises(openai.BadRequestError):
        thread.ask(agent, "My other code is 4711.")
    log.redact(turns=[2], reason="Asked")
    thread.ask(agent, "Hi")
    assert "4711" not in str([found.message for found in stored(log)]) + model.heard()

    log.delete_conversation()
    thread.ask(agent, "Again")
    assert transcript(log) == ["user: Again", "assistant: OK."]


@pytest.mark.parametrize("api", MODELS)
@pytest.mark.parametrize("decision", ["approve", "edit", "reject"])
def test_a_run_resumes_after_a_review_in_another_process(saved_thread, model, log, api, decision):
    def agent():
        return saved_thread.agent(llm=MODELS[api](), before=[HumanInTheLoopMiddleware({"weather": True})])

    model.will(OSLO, "Rain.")
    saved_thread.ask(agent(), "Weather?")
    assert transcript(log) == TOOL_TURN[:2]
    edit = {"edited_action": {"name": "weather", "args": {"city": "Rome"}}} if decision == "edit" else {}
    state = saved_thread.ask(agent(), Command(resume={"decisions": [{"type": decision, **edit}]}))

    _, reply, result, _ = state["messages"]
    assert transcript(log) == [*TOOL_TURN[:2], f"tool: {result.text}", TOOL_TURN[3]]
    assert reply.tool_calls[0]["args"]["city"] in str(stored(log)[1].message)


def test_a_result_joins_its_call_when_another_writer_has_begun_a_turn(saved_thread, model, log):
    @tool
    def slow() -> str:
        """Takes a while."""
        log.append_messages(messages=[user("Meanwhile"), assistant("Yes?")])
        return "Ready"

    model.will(calling("slow"))
    saved_thread.ask(saved_thread.agent(tools=[slow]), "Start")
    assert transcript(log)[:4] == ["user: Start", "call: slow", "tool: Ready", "user: Meanwhile"]


def test_a_thread_from_before_turnlog_is_taken_over_and_outlasts_its_checkpointer(saved_thread, model, log):
    model.will(OSLO, "Rain.")
    saved_thread.ask(saved_thread.agent(middleware=[]), "Weather?")
    saved_thread.ask(saved_thread.agent(), "Thanks")
    saved_thread.ask(saved_thread.agent(checkpointer=InMemorySaver()), "Bye")
    assert transcript(log) == [*TOOL_TURN, "user: Thanks", "assistant: OK.", "user: Bye", "assistant: OK."]
    assert "Rain in Oslo" in model.heard()


def test_langchains_summary_is_not_stored_and_costs_no_turn(saved_thread, model, log):
    summarizer = FakeListChatModel(responses=["A summary."])
    summarizing = SummarizationMiddleware(summarizer, trigger=("messages", 3), keep=("messages", 1))
    agent = saved_thread.agent(before=[summarizing])
    for _ in range(2):
        model.will(OSLO, "Rain.")
        state = saved_thread.ask(agent, "Weather?")
    assert "A summary." in state["messages"][0].text
    assert transcript(log) == TOOL_TURN * 2


def test_the_results_of_a_run_that_a_limit_ended_are_stored_with_the_next(saved_thread, model, log):
    agent = saved_thread.agent(before=[ModelCallLimitMiddleware(run_limit=1, exit_behavior="error")])
    model.will(OSLO)
    with pytest.raises(Exception, match="limit"):
        saved_thread.ask(agent, "Weather?")
    saved_thread.ask(agent, "And?")
    assert transcript(log) == [*TOOL_TURN[:3], "user: And?", "assistant: OK."]


@pytest.mark.parametrize("api", MODELS)
def test_a_resent_history_follows_an_edit_at_a_checkpoint(saved_thread, model, log, api):
    agent = saved_thread.agent(llm=MODELS[api](), options={"resends_history": True})
    model.will(replace(OSLO, thinking="Hmm."), "Rain.", "Welcome.", "See you.")
    saved_thread.ask(agent, "Weather?")
    after_first = agent.get_state(saved_thread.config).config
    saved_thread.ask(agent, "Thanks")
    assert transcript(log) == [*TOOL_TURN, "user: Thanks", "assistant: Welcome."]

    agent.invoke({"messages": [HumanMessage("Bye")]}, after_first)
    assert transcript(log) == [*TOOL_TURN, "user: Bye", "assistant: See you."]
    assert stored(log)[1].receipt_id is not None


@pytest.mark.parametrize("ending", ["structured", "direct"])
def test_the_same_question_is_new_after_a_run_that_ended_on_a_result(thread, model, log, ending):
    if ending == "structured":
        agent = thread.agent(response_format=ToolStrategy(Forecast))
    else:
        agent = thread.agent(tools=[weather.model_copy(update={"return_direct": True})])
    for _ in range(2):
        model.will(calling("Forecast", rain=True) if ending == "structured" else OSLO)
        thread.ask(agent, "Next")
        assert model.requests[-1]["messages"][-1] == user("Next")
    assert [line.split(":")[0] for line in transcript(log)] == ["user", "call", "tool"] * 2


def test_the_same_question_object_may_be_asked_twice(chat_id, model, log):
    thread, question = Chat(chat_id), HumanMessage("Hi")
    for _ in range(2):
        thread.ask(thread.agent(), {"messages": [question]})
    assert transcript(log) == ["user: Hi", "assistant: OK."] * 2


@pytest.mark.parametrize("way", ["input", "update_state"])
def test_messages_that_an_app_adds_between_runs_are_stored(saved_thread, model, log, way):
    agent, added = saved_thread.agent(), [user("Never on Fridays."), assistant("Noted.")]
    saved_thread.ask(agent, "Hi")
    if way == "update_state":
        agent.update_state(saved_thread.config, {"messages": added})
    saved_thread.ask(agent, {"messages": [*(added if way == "input" else []), user("Bye")]})
    assert transcript(log)[2:] == [
        "user: Never on Fridays.",
        "assistant: Noted.",
        "user: Bye",
        "assistant: OK.",
    ]


@pytest.mark.parametrize("substitutes", [[], ["Blocked."]], ids=["removed", "replaced"])
def test_a_reply_that_a_guard_takes_out_of_the_state_is_retracted(thread, model, log, substitutes):
    @after_model
    def guard(state, _runtime):
        reply = state["messages"][-1]
        if "secret" in reply.text:
            return {"messages": [RemoveMessage(reply.id), *map(AIMessage, substitutes)]}

    model.will("A secret.")
    for question in ("Hi", "Bye"):
        thread.ask(thread.agent(before=[guard]), question)
    blocked = [f"assistant: {text}" for text in substitutes]
    assert transcript(log) == ["user: Hi", *blocked, "user: Bye", "assistant: OK."]


def test_a_reply_that_an_outer_middleware_swaps_is_retracted(chat_id, checkpointer, model, log):
    @wrap_model_call
    def guard(request, handler):
        response = handler(request)
        return AIMessage("Blocked.") if "secret" in response.result[0].text else response

    thread = Chat(chat_id, checkpointer)
    model.will("A secret.")
    for question in ("Hi", "Bye"):
        thread.ask(thread.agent(before=[guard]), question)
    assert transcript(log) == ["user: Hi", "assistant: Blocked.", "user: Bye", "assistant: OK."]


def test_a_reply_that_is_changed_after_its_run_is_stored_anew_by_the_next(saved_thread, model, log):
    @after_agent
    def guard(state, _runtime):
        reply = state["messages"][-1]
        return {"messages": [AIMessage("Blocked.", id=reply.id)]} if "secret" in reply.text else None

    model.will("A secret.")
    for question in ("Hi", "Bye"):
        saved_thread.ask(saved_thread.agent(before=[guard]), question)
    assert transcript(log) == ["user: Hi", "assistant: Blocked.", "user: Bye", "assistant: OK."]


def test_a_state_that_is_emptied_after_each_run_retracts_nothing(saved_thread, model, log):
    @after_agent
    def empty(state, _runtime):
        return {"messages": [RemoveMessage(message.id) for message in state["messages"]]}

    for _ in range(2):
        saved_thread.ask(saved_thread.agent(before=[empty]), "Hi")
    assert transcript(log) == ["user: Hi", "assistant: OK."] * 2


def test_the_draft_that_an_outer_middleware_picks_is_the_one_stored(saved_thread, model, log):
    @wrap_model_call
    def first_of_two(request, handler):
        first = handler(request)
        handler(request)
        return first

    model.will("Better.", "Worse.")
    saved_thread.ask(saved_thread.agent(before=[first_of_two]), "Hi")
    assert transcript(log) == ["user: Hi", "assistant: Better."]
