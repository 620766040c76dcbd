"""A scripted reply as Anthropic's Messages API sends it."""

import json


def answer(reply, calls, number, model):
    content = []
    if reply.thinking:
        content.append({"type": "thinking", "thinking": reply.thinking, "signature": "c2lnbmVk"})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    content += [{"type": "tool_use", "id": id, "name": name, "input": input} for id, name, input in calls]
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "max_tokens" if reply.hits_limit else "tool_use" if calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def events(message):
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        blank = {
            name: type(block[name])() for name in ("text", "thinking", "signature", "input") if name in block
        }
        yield {"type": "content_block_start", "index": index, "content_block": {**block, **blank}}
        for name in blank:
            delta = {"type": f"{name}_delta", name: block[name]}
            if name == "input":
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block[name])}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}
