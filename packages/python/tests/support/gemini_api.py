"""A scripted reply as Gemini's generateContent sends it."""


def answer(reply, calls, _number, _model):
    parts = [{"text": reply.thinking, "thought": True}] if reply.thinking else []
    if reply.text:
        parts.append({"text": reply.text})
    for _id, name, arguments in calls:
        parts.append({"functionCall": {"name": name, "args": arguments}, "thoughtSignature": "c2lnbmVk"})
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


def events(response):
    *earlier, last = response["candidates"][0]["content"]["parts"]
    for part in earlier:
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
    yield {"candidates": [{"content": {"role": "model", "parts": [last]}, "finishReason": "STOP"}]}
