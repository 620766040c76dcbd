"""What a session adds when it sees every call to the model."""

import asyncio
import json
from dataclasses import replace

import pytest
from agents import (
    HostedMCPTool,
    OpenAIChatCompletionsModel,
    RunConfig,
    Runner,
    SessionSettings,
    function_tool,
    handoff,
)
from agents.extensions.handoff_filters import remove_all_tools
from agents.run import ModelInputData
from openai import AsyncOpenAI
from pydantic import BaseModel

from support.agent_parts import make_agent, read_log, weather
from support.messages import RULE, assistant, stored, transcript, user, write_long_history
from support.model import Reply, calling
from turnlog import TurnlogError
from turnlog.openai_agents import TurnlogSession

BUDGET = 1200


@pytest.fixture
def session(chat_id):
    return TurnlogSession(chat_id, budget=BUDGET)


def replays(log):
    return [log.get_receipt(receipt.receipt_id) for receipt in log.iter_receipts()]


def test_each_call_of_a_long_tool_loop_is_within_the_budget(run, model, session, log):
    write_long_history(log)
    model.will(*(calling("read_log", page=page) for page in range(8)), "All is well.")
    run(make_agent(tools=[read_log]), "Read the log.", session, wrapped=True)

    assert len(model.requests) == 9
    for request, replay in zip(model.requests, replays(log), strict=True):
        assert replay.receipt.tokens <= BUDGET
        assert replay.messages == [{"role": "system", "content": request["instructions"]}, *request["input"]]
        assert (replay.tools, len(replay.replies)) == (request["tools"], 1)
        assert RULE in str(request["input"])
    assert len(stored(log)) == 162 + 18


@pytest.mark.parametrize(
    ("input_filter", "nests"),
    [(None, False), (remove_all_tools, False), (None, True)],
    ids=["as is", "filter", "nest"],
)
def test_after_a_handoff_the_new_agents_setup_is_counted(run, model, session, log, input_filter, nests):
    billing = make_agent(name="Billing", instructions="Handle invoices.", tools=[read_log])
    agent = make_agent(handoffs=[handoff(billing, input_filter=input_filter)])
    model.will(Reply(calls=[("weather", {"city": "Oslo"}), ("transfer_to_billing", {})]), "Paid.")
    run(agent, "Invoice?", session, wrapped=True, nest_handoff_history=nests)

    setups = [(one.messages[0]["content"], [tool["name"] for tool in one.tools]) for one in replays(log)]
    assert setups == [("Be brief.", ["weather", "transfer_to_billing"]), ("Handle invoices.", ["read_log"])]
    step = [] if input_filter else ["call", "call", "tool", "tool"]
    assert [line.split(":")[0] for line in transcript(log)] == ["user", *step, "assistant"]


def test_an_agent_that_runs_as_a_tool_is_left_alone(run, model, session, log):
    expert = make_agent(name="Expert", instructions="Know things.").as_tool("expert", "Asks the expert.")
    same_id = {"call_id": "call_0"}
    model.will(replace(calling("expert", input="Weather?"), **same_id))
    model.will(replace(calling("weather", city="Oslo"), **same_id), "Wet.", "Rain.")
    run(make_agent(tools=[expert]), "Weather?", session, wrapped=True)

    assert transcript(log) == ["user: Weather?", "call: expert", "tool: Wet.", "assistant: Rain."]
    assert (len(model.requests[1]["input"]), len(replays(log))) == (1, 2)


def test_an_agent_that_runs_as_a_tool_beside_a_handoff_is_left_alone(run, model, session, log):
    expert = make_agent(name="Expert").as_tool("expert", "Asks the expert.")
    agent = make_agent(tools=[expert], handoffs=[make_agent(name="Billing")])
    model.will(Reply(calls=[("expert", {"input": "Due?"}), ("transfer_to_billing", {})]), "Today.", "Paid.")
    run(agent, "Invoice?", session, wrapped=True)
    assert (len(model.requests[1]["input"]), len(replays(log)), len(transcript(log))) == (1, 2, 6)


def test_a_call_is_stored_before_its_tool_runs_so_a_redaction_reaches_it(run, model, session, log):
    @function_tool
    def forget(text: str) -> str:
        """Erases a text."""
        log.redact(text=text, reason="Asked")
        return "Forgotten"

    model.will(Reply("Forgetting 4711.", [("forget", {"text": "4711"})]), "Done.")
    run(make_agent(tools=[forget]), "Forget 4711.", session, wrapped=True)
    assert len(stored(log)) == 5
    assert "4711" not in str([found.message for found in stored(log)]) + model.heard()


def test_the_reply_schema_is_counted_and_a_hosted_tools_credentials_are_not_kept(run, model, session, log):
    class Forecast(BaseModel):
        rain: bool

    config = {"type": "mcp", "server_label": "docs", "server_url": model.url, "headers": {"x-key": "s3cret"}}
    model.will('{"rain": true}')
    agent = make_agent(tools=[weather, HostedMCPTool(config)], output_type=Forecast)
    assert run(agent, "Rain?", session, wrapped=True).final_output == Forecast(rain=True)

    [replay] = replays(log)
    assert [tool["type"] for tool in replay.tools] == ["function", "mcp", "json_schema"]
    assert "s3cret" in model.heard()
    assert "s3cret" not in str(replay.tools)


def test_a_model_object_can_be_wrapped(run, model, session, log):
    wrapped = session.wrap_model(OpenAIChatCompletionsModel("gpt-4.1-mini", AsyncOpenAI()))
    assert isinstance(wrapped, OpenAIChatCompletionsModel)
    run(make_agent(model=wrapped), "Hi", session)
    [replay] = replays(log)
    assert (replay.receipt.model, replay.replies[0].model) == ("gpt-4.1-mini", "gpt-4.1-mini")


def test_a_wrapped_model_refuses_a_run_that_keeps_its_history_elsewhere(model, session):
    def run_with(**options):
        config = RunConfig(model_provider=session.wrap_provider())
        asyncio.run(Runner.run(make_agent(), "Hi", run_config=config, **options))

    with pytest.raises(TurnlogError, match="only runs that are given its session"):
        run_with()
    with pytest.raises(TurnlogError, match="must not keep the history too"):
        run_with(previous_response_id="resp_1")
    assert model.requests == []


def changing_input(change):
    return lambda data: ModelInputData(change(data.model_data.input), data.model_data.instructions)


def masking(text):
    return changing_input(lambda items: json.loads(json.dumps(items).replace(text, "***")))


@pytest.mark.parametrize("limit", [None, 5])
@pytest.mark.parametrize("secret", ["old question", "old answer", "new question", "Rain in"])
def test_a_text_that_a_filter_masks_fails_the_run_unsent(run, model, session, log, secret, limit):
    log.append_messages(messages=[user("An old question"), assistant("An old answer")])
    model.will(calling("weather", city="Oslo"))
    config = {"call_model_input_filter": masking(secret), "session_settings": SessionSettings(limit=limit)}
    with pytest.raises(TurnlogError, match="sends only what is stored"):
        run(make_agent(), "A new question", session, wrapped=True, **config)
    assert secret not in str(model.requests)


@pytest.mark.parametrize(
    "config",
    [
        {"call_model_input_filter": changing_input(lambda items: [*items, user(RULE)])},
        {"call_model_input_filter": changing_input(lambda items: items[-1:])},
        {"session_input_callback": lambda _history, given: given},
    ],
    ids=["adds", "removes", "callback"],
)
def test_a_filter_that_adds_or_removes_a_message_fails_the_run(run, model, session, log, config):
    log.append_messages(messages=[user("Hi"), assistant("Hello.")])
    with pytest.raises(TurnlogError, match="sends only what is stored"):
        run(make_agent(), "Bye", session, wrapped=True, **config)
    assert model.requests == []


def test_a_filter_may_change_the_instructions(run, model, session):
    def add_rule(data):
        return ModelInputData(data.model_data.input, RULE)

    run(make_agent(), "Hi", session, wrapped=True, call_model_input_filter=add_rule)
    assert model.requests[0]["instructions"] == RULE


def test_a_run_without_the_session_gets_no_prompt_of_an_unfinished_turn(run, model, session):
    model.will(calling("weather", city="Oslo"))
    run(make_agent(tool_use_behavior="stop_on_first_tool"), "Weather?", session, wrapped=True)
    config = RunConfig(model_provider=session.wrap_provider())
    with pytest.raises(TurnlogError, match="Give the run this session"):
        asyncio.run(Runner.run(make_agent(), "Hi", run_config=config))


def test_an_agent_that_is_not_wrapped_may_hand_a_summed_up_history_over(run, model, session, log):
    billing = make_agent(name="Billing")
    agent = make_agent(model=OpenAIChatCompletionsModel("gpt-4.1-mini", AsyncOpenAI()), handoffs=[billing])
    model.will(calling("transfer_to_billing"), "Paid.")
    assert run(agent, "Invoice?", session, wrapped=True, nest_handoff_history=True).final_output == "Paid."


def test_replies_with_one_id_are_not_taken_for_a_filters_work(run, model, session, log):
    for text in ("One.", "Two.", "Three."):
        model.forget()
        model.will(text)
        assert run(make_agent(), "Hi", session, wrapped=True).final_output == text
