"""Writes messages for a test, and reads stored ones back in a form that is easy to compare."""

RULE = "Production needs approval."


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def exchanges(count):
    filler = "The build finished, the image was pushed, and the scanner found nothing new in the base layer."
    pairs = [(user(f"How is build {n}?"), assistant(f"Build {n}: {filler}")) for n in range(count)]
    return [message for pair in pairs for message in pair]


def write_long_history(chat):
    """Some 3,000 tokens, with a rule in the first turn."""
    chat.append_messages(
        messages=[user(f"Deploy to staging. {RULE}"), assistant("Understood."), *exchanges(80)]
    )
    chat.compact(wait=True)


def stored(chat, format=None):
    return [found for turn in chat.iter_turns(format=format) for found in turn.messages]


def transcript(chat):
    """A line for each text, call and result, whichever format it is stored in."""
    lines = []
    for found in stored(chat, "openai"):
        content = found.message.get("content") or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        if text:
            lines.append(f"{found.message['role']}: {text}")
        lines += [f"call: {call['function']['name']}" for call in found.message.get("tool_calls", [])]
    return lines
