"""A scripted reply as Chat Completions sends it."""

import json


def answer(reply, calls, number, model):
    message = {"role": "assistant", "content": reply.text or None}
    if reply.thinking:
        message["reasoning_content"] = reply.thinking
    if calls:
        message["tool_calls"] = [
            {
                "id": call_id,
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for call_id, name, arguments in calls
        ]
    reason = "length" if reply.hits_limit else "tool_calls" if calls else "stop"
    return {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


def events(completion):
    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {**completion, "object": "chat.completion.chunk", "choices": [choice], "usage": None}

    [choice] = completion["choices"]
    message = choice["message"]
    yield chunk({"role": "assistant", "reasoning_content": message.get("reasoning_content")})
    if text := message["content"]:
        yield chunk({"content": text[:2]})
        yield chunk({"content": text[2:]})
    for index, call in enumerate(message.get("tool_calls", [])):
        yield chunk({"tool_calls": [{"index": index, **call}]})
    yield chunk({}, choice["finish_reason"])
    yield {**chunk({}), "choices": [], "usage": completion["usage"]}
