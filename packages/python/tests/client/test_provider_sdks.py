"""Messages go to and from the providers' own SDKs with no conversion."""

import anthropic
import openai
import pytest

from support.messages import stored, user
from support.model import Reply

STEP = Reply("Looking.", [("weather", {"city": "Oslo"})], thinking="I need the tool.")


@pytest.mark.parametrize("streams", [False, True])
def test_chat_completions(log, model, streams):
    def ask(prompt):
        completions, request = (
            openai.OpenAI().chat.completions,
            {"model": "gpt-4.1", "messages": prompt.messages},
        )
        if not streams:
            return completions.create(**request).choices[0].message
        with completions.stream(**request) as stream:
            return stream.get_final_completion().choices[0].message

    model.will(STEP)
    prompt = log.build_context(budget=500, append={"messages": [user("Weather?")]})
    reply = ask(prompt)
    result = {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "Rain"}
    log.append_messages(messages=[reply, result], receipt_id=prompt.receipt.receipt_id)
    assert stored(log)[1].message == reply.to_dict()

    ask(log.build_context(budget=500))
    _, sent_reply, sent_result = model.requests[1]["messages"]
    called = sent_reply["tool_calls"][0]["function"]
    assert (called["name"], called["arguments"]) == ("weather", '{"city": "Oslo"}')
    assert sent_result == result


def test_responses(log, model):
    format, responses = "openai-responses", openai.OpenAI().responses
    model.will(STEP)
    prompt = log.build_context(budget=500, format=format, append={"messages": [user("Weather?")]})
    output = responses.create(model="gpt-5", input=prompt.messages).output
    result = {"type": "function_call_output", "call_id": output[-1].call_id, "output": "Rain"}
    log.append_messages(messages=[*output, result], format=format)

    responses.create(model="gpt-5", input=log.build_context(budget=500, format=format).messages)
    assert model.requests[1]["input"][1:] == [*(item.to_dict() for item in output), result]


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("appends_whole_response", [False, True])
def test_anthropic(log, model, streams, appends_whole_response):
    def ask(**more):
        name, messages = "claude-sonnet-4-6", anthropic.Anthropic().messages
        prompt = log.build_context(
            budget=900, format="anthropic", model=name, instructions="Be brief.", **more
        )
        request = {"model": name, "max_tokens": 99, "system": prompt.system, "messages": prompt.messages}
        if not streams:
            return messages.create(**request)
        with messages.stream(**request) as stream:
            return stream.get_final_message()

    model.will(STEP)
    response = ask(append={"messages": [user("Weather?")]})
    reply = response if appends_whole_response else {"role": "assistant", "content": response.content}
    result = user([{"type": "tool_result", "tool_use_id": response.content[-1].id, "content": "Rain"}])
    log.append_messages(messages=[reply, result], format="anthropic")

    ask()
    blocks = [
        {"type": "thinking", "thinking": "I need the tool.", "signature": "c2lnbmVk"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "call_1_0", "name": "weather", "input": {"city": "Oslo"}},
    ]
    assert model.requests[1]["messages"][1:] == [{"role": "assistant", "content": blocks}, result]
    assert "Be brief." in str(model.requests[1]["system"])
