"""A scripted reply as the Responses API sends it."""

import json


def answer(reply, calls, number, model):
    status = "incomplete" if reply.hits_limit else "completed"
    output = list(reply.extra_items)
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        output.append(
            {"type": "reasoning", "id": f"rs_{number}", "summary": summary, "encrypted_content": "c2VhbGVk"}
        )
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append(
            {
                "type": "message",
                "id": f"msg_{number}",
                "role": "assistant",
                "status": status,
                "content": content,
            }
        )
    for index, (call_id, name, arguments) in enumerate(calls):
        call = {"call_id": call_id, "name": name, "arguments": json.dumps(arguments), "status": "completed"}
        output.append({"type": "function_call", "id": f"fc_{number}_{index}", **call})
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": model,
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if reply.hits_limit else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": 1,
            "output_tokens": 1,
            "total_tokens": 2,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def events(response):
    for number, (kind, fields) in enumerate(_events(response)):
        yield {"type": f"response.{kind}", "sequence_number": number, **fields}


def _events(response):
    yield "created", {"response": {**response, "status": "in_progress", "output": []}}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        blank = {name: type(item[name])() for name in ("content", "summary", "arguments") if name in item}
        yield "output_item.added", {"output_index": index, "item": {**item, **blank}}
        if item["type"] == "message":
            text, place = item["content"][0]["text"], {**place, "content_index": 0, "logprobs": []}
            yield "output_text.delta", {**place, "delta": text[:2]}
            yield "output_text.delta", {**place, "delta": text[2:]}
            yield "output_text.done", {**place, "text": text}
        elif item["type"] == "function_call":
            yield "function_call_arguments.delta", {**place, "delta": item["arguments"]}
        elif item["type"] == "reasoning":
            place["summary_index"] = 0
            yield "reasoning_summary_part.added", {**place, "part": {"type": "summary_text", "text": ""}}
            yield "reasoning_summary_text.delta", {**place, "delta": item["summary"][0]["text"]}
        yield "output_item.done", {"output_index": index, "item": item}
    yield response["status"], {"response": response}
