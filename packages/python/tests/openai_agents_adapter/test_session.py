"""What holds for a session, whether or not it wraps the models."""

import asyncio

import openai
import pytest
from agents import (
    GuardrailFunctionOutput,
    OutputGuardrailTripwireTriggered,
    RunInputQueue,
    Runner,
    RunState,
    Session,
    SessionSettings,
    SQLiteSession,
    StopAtTools,
    function_tool,
    output_guardrail,
)

from support.agent_parts import deploy, make_agent, weather
from support.messages import RULE, assistant, stored, transcript, user, write_long_history
from support.model import FAILURE, Reply, calling
from support.tools import TOOL_TURN
from turnlog import Turnlog, TurnlogError
from turnlog.openai_agents import TurnlogSession

either_way = pytest.mark.parametrize("wrapped", [False, True], ids=["plain", "wrapped"])


@pytest.fixture
def session(chat_id):
    return TurnlogSession(chat_id, budget=2000)


@output_guardrail
def no_secrets(_context, _agent, output):
    return GuardrailFunctionOutput(None, tripwire_triggered="secret" in output)


@either_way
@pytest.mark.parametrize("uses_responses", [True, False], ids=["responses", "chat"])
def test_each_item_is_stored_once_and_repeated_words_are_kept(
    run, model, session, log, wrapped, uses_responses
):
    for _ in range(2):
        model.will(calling("weather", city="Oslo"), "Rain.")
        run(make_agent(), "Weather?", session, wrapped=wrapped, uses_responses=uses_responses)
    assert transcript(log) == TOOL_TURN * 2

    receipts = [receipt.receipt_id for receipt in log.iter_receipts()]
    of_replies = [found.receipt_id for found in stored(log)[1::2]]
    assert of_replies == (receipts if wrapped else [receipts[0]] * 2 + [receipts[1]] * 2)


@either_way
@pytest.mark.parametrize(
    ("uses_responses", "name"), [(True, "gpt-5"), (False, "gpt-4.1"), (False, "deepseek-reasoner")]
)
def test_the_model_gets_what_the_sdks_own_session_would_send(
    run, model, session, wrapped, uses_responses, name
):
    def requests_with(session, wrapped):
        model.forget()
        thinking = "" if name == "gpt-4.1" else "I need the tool."
        calls = [("weather", {"city": "Oslo"}), ("weather", {"city": "Rome"})]
        model.will("Hello.", Reply("Looking.", calls, thinking), "Rain.")
        for question in ("Hi", "Weather?"):
            run(make_agent(model=name), question, session, wrapped=wrapped, uses_responses=uses_responses)
        return [{**request, "prompt_cache_key": None} for request in model.requests]

    assert requests_with(session, wrapped) == requests_with(SQLiteSession("own"), False)


@either_way
def test_a_long_history_of_another_client_is_fitted_with_its_rule(run, model, chat_id, log, wrapped):
    write_long_history(log)
    run(make_agent(), "What next?", TurnlogSession(chat_id, budget=800), wrapped=wrapped)
    assert RULE in model.heard()
    assert "How is build 79?" in model.heard()
    assert len(model.heard()) < 800 * 6


@either_way
def test_a_failed_run_that_is_tried_again_duplicates_nothing(run, model, chat_id, log, wrapped):
    model.will(FAILURE, calling("weather", city="Oslo"), FAILURE, "Rain.")
    given = [{"role": "system", "content": "Use metric units."}, user("Weather?")]
    for _ in range(2):
        with pytest.raises(openai.BadRequestError):
            run(make_agent(), given, TurnlogSession(chat_id, budget=2000), wrapped=wrapped)
    run(make_agent(), given, TurnlogSession(chat_id, budget=2000), wrapped=wrapped)
    assert transcript(log) == TOOL_TURN
    assert "Rain in Oslo" in model.heard()


@either_way
def test_a_system_message_that_opens_the_chat_is_in_each_prompt(run, model, session, wrapped):
    run(make_agent(), [{"role": "system", "content": RULE}, user("Hi")], session, wrapped=wrapped)
    run(make_agent(), "Bye", session, wrapped=wrapped)
    for index in range(2):
        assert (model.heard(index).count(RULE), model.heard(index).count("Be brief.")) == (1, 1)


@either_way
@pytest.mark.parametrize("earlier", [[], [user("Hi"), assistant("Hello.")]], ids=["first", "later"])
def test_a_rule_that_only_a_retry_brings_is_stored_once(run, model, session, wrapped, earlier):
    asyncio.run(session.add_items(earlier))
    metric, rule = ({"role": "system", "content": text} for text in ("Use metric units.", RULE))
    model.will(FAILURE, FAILURE)
    for given in ([metric], [metric, rule]):
        with pytest.raises(openai.BadRequestError):
            run(make_agent(), [*given, user("Deploy.")], session, wrapped=wrapped)
    run(make_agent(), [metric, rule, user("Deploy.")], session, wrapped=wrapped)
    run(make_agent(), "Bye", session, wrapped=wrapped)
    assert [model.heard().count(text) for text in ("Use metric units.", RULE, "Deploy.")] == [1, 1, 1]


def test_a_retry_does_not_bring_back_redacted_words(run, model, session, log):
    model.will(FAILURE, "Noted.")
    with pytest.raises(openai.BadRequestError):
        run(make_agent(), "My code is 4711, keep it.", session)
    log.redact(text="4711", reason="Secret")
    run(make_agent(), "My code is 4711, keep it.", session)
    assert transcript(log) == ["user: My code is [redacted], keep it.", "assistant: Noted."]


def test_a_retry_is_known_after_a_second_redaction_took_part_of_the_mark(run, model, session, log):
    model.will(FAILURE, "Noted.")
    with pytest.raises(openai.BadRequestError):
        run(make_agent(), "My code is 4711, keep it.", session)
    for text in ("4711", "acted"):
        log.redact(text=text, reason="Secret")
    [masked] = transcript(log)
    assert "[redacted]" not in masked
    run(make_agent(), "My code is 4711, keep it.", session)
    assert transcript(log) == [masked, "assistant: Noted."]


@either_way
@pytest.mark.parametrize("guardrails", [[], [no_secrets]], ids=["unguarded", "guarded"])
@pytest.mark.parametrize("is_new_process", [False, True], ids=["same", "new"])
def test_a_run_resumes_after_an_approval(run, model, session, log, wrapped, guardrails, is_new_process):
    agent = make_agent(tools=[weather, deploy], output_guardrails=guardrails)
    model.will(Reply("", [("weather", {"city": "Oslo"}), ("deploy", {})], "Both at once."), "Done.")
    state = run(agent, "Deploy.", session, wrapped=wrapped).to_state()
    if is_new_process:
        state = asyncio.run(RunState.from_string(agent, state.to_string()))
        session = TurnlogSession(session.session_id, budget=2000)
    state.approve(state.get_interruptions()[0])
    run(agent, state, session, wrapped=wrapped)

    kinds = [found.message.get("type") for found in stored(log)]
    assert kinds == [None, "reasoning", *["function_call"] * 2, *["function_call_output"] * 2, "message"]
    assert [item.get("output") for item in model.requests[-1]["input"][-2:]] == ["Rain in Oslo", "Deployed"]


@either_way
@pytest.mark.parametrize("is_new_process", [False, True], ids=["same", "new"])
def test_a_call_that_is_approved_after_another_turn_is_stored_once(
    run, model, session, log, wrapped, is_new_process
):
    # The runner holds back the call of an agent whose guardrail may have to check a tool's result.
    stops = StopAtTools(stop_at_tool_names=["weather"])
    agent = make_agent(tools=[deploy], output_guardrails=[no_secrets], tool_use_behavior=stops)
    model.will(calling("deploy"), "Yes?", "Done.")
    state = run(agent, "Deploy.", session, wrapped=wrapped).to_state()
    run(agent, "Meanwhile", session, wrapped=wrapped)
    state.approve(state.get_interruptions()[0])
    session = TurnlogSession(session.session_id, budget=2000) if is_new_process else session
    run(agent, state, session, wrapped=wrapped)
    assert [transcript(log).count(line) for line in ("call: deploy", "tool: Deployed")] == [1, 1]


@either_way
def test_a_question_that_is_repeated_during_its_run_is_kept(run, model, session, log, wrapped):
    queue = RunInputQueue()

    @function_tool
    async def wait() -> str:
        """Takes a while."""
        queue.add_input("Ready?")
        return "Waited"

    model.will(calling("wait"), "Yes.")
    run(make_agent(tools=[wait]), "Ready?", session, wrapped=wrapped, input_queue=queue)
    assert transcript(log) == [
        "user: Ready?",
        "call: wait",
        "tool: Waited",
        "user: Ready?",
        "assistant: Yes.",
    ]


@either_way
def test_a_run_with_no_input_answers_what_another_writer_asked(run, session, log, wrapped):
    run(make_agent(), "Hi", session, wrapped=wrapped)
    log.append_messages(messages=[user("Bye")])
    run(make_agent(), [], session, wrapped=wrapped)
    assert transcript(log) == ["user: Hi", "assistant: OK.", "user: Bye", "assistant: OK."]


@either_way
def test_a_reply_that_a_guardrail_rejects_is_not_stored(run, model, session, log, wrapped):
    model.will(calling("weather", city="Oslo"), "The secret is 4711.")
    with pytest.raises(OutputGuardrailTripwireTriggered):
        run(make_agent(output_guardrails=[no_secrets]), "Weather?", session, wrapped=wrapped)
    assert transcript(log) == TOOL_TURN[:3]


@either_way
def test_the_result_on_which_a_run_stops_is_stored(run, model, session, log, wrapped):
    model.will(calling("weather", city="Oslo"))
    run(make_agent(tool_use_behavior="stop_on_first_tool"), "Weather?", session, wrapped=wrapped)
    assert transcript(log) == TOOL_TURN[:3]


@either_way
def test_a_compaction_by_the_provider_retracts_nothing(run, model, session, log, wrapped):
    compaction = {"type": "compaction", "id": "cmp_1", "encrypted_content": "c2VhbGVk"}
    model.will("Hello.", Reply("Fine.", extra_items=[compaction]), "Bye.")
    for question in ("Hi", "How are you?", "Bye"):
        run(make_agent(), question, session, wrapped=wrapped)
    assert len(transcript(log)) == 6
    assert model.requests[-1]["input"][0] == (user("Hi") if wrapped else compaction)
    assert "Hello." in model.heard()


@either_way
def test_a_limit_in_the_runs_settings_loses_nothing(run, model, session, log, wrapped):
    for _ in range(2):
        model.will(calling("weather", city="Oslo"), "Rain.")
        run(make_agent(), "Weather?", session, wrapped=wrapped, session_settings=SessionSettings(limit=1))
    assert transcript(log) == TOOL_TURN * 2


def test_a_reply_that_the_input_quotes_has_no_receipt(run, session, log):
    run(make_agent(), [user("Hi"), assistant("Hello."), user("Bye")], session)
    assert [found.receipt_id is not None for found in stored(log)] == [False, False, False, True]


def test_a_blocking_run_works_too(model, session, log):
    assert isinstance(session, Session)
    for question in ("Hi", "Bye"):
        Runner.run_sync(make_agent(), question, session=session)
    assert transcript(log) == ["user: Hi", "assistant: OK.", "user: Bye", "assistant: OK."]


def test_items_are_read_popped_and_cleared(session, log):
    items = [user("One"), assistant("1"), user("Two"), assistant("2")]

    async def main():
        assert (await session.pop_item(), await session.clear_session()) == (None, None)
        assert await session.get_items() == []
        await session.add_items(items)
        assert [await session.get_items(limit) for limit in (None, 9, 3, 0, -1)] == [
            items,
            items,
            items[1:],
            [],
            [],
        ]
        assert [await session.pop_item() for _ in range(5)] == [*reversed(items), None]
        await session.add_items(items)
        await session.add_items(items[2:])
        assert await session.get_items(9) == items + items[2:]
        await session.clear_session()
        assert await session.get_items() == []

    asyncio.run(main())
    assert stored(log) == []


def test_a_fork_goes_on_from_a_turn(run, model, session, log):
    log.append_messages(messages=[user("One"), assistant("1"), user("Two"), assistant("2")])
    fork = asyncio.run(session.fork(f"{session.session_id}-fork", to_turn=1))
    run(make_agent(), "Other", fork)
    assert [item["content"] for item in model.requests[0]["input"]] == ["One", "1", "Other"]
    assert len(transcript(log)) == 4


def test_user_memory_reaches_another_chat_and_is_not_stored_there(run, model, direct, chat_id):
    def session_of(name, user_id=f"user-of-{chat_id}"):
        return TurnlogSession(f"{chat_id}-{name}", budget=2000, user_id=user_id, user_memory=True)

    run(make_agent(), "I am allergic to peanuts.", session_of("lunch"))
    direct.compact(f"{chat_id}-lunch", wait=True)
    result = run(make_agent(), "Which dish?", session_of("dinner"))
    assert "allergic to peanuts" in model.heard()

    asyncio.run(session_of("copy").add_items(result.to_input_list()))
    assert transcript(direct.conversation(f"{chat_id}-copy")) == ["user: Which dish?", "assistant: OK."]
    with pytest.raises(TurnlogError, match="belongs to another user"):
        run(make_agent(), "Hi", session_of("lunch", user_id="someone-else"))


def test_bad_options_fail_at_once():
    with pytest.raises(TypeError, match="'bugdet' is no option"):
        TurnlogSession("any", bugdet=1)
    with pytest.raises(TurnlogError, match="must be an AsyncTurnlog"):
        TurnlogSession("any", turnlog=Turnlog())
