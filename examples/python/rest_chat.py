"""A chat with memory, through the Python package. README.md says how to install it."""

import os
import sys

from openai import OpenAI

from turnlog import Turnlog

MODEL = os.environ.get("MODEL", "gpt-4.1-mini")

openai = OpenAI()
chat = Turnlog().conversation("python-rest-chat")
for line in sys.stdin:
    if not line.strip():
        continue
    prompt = chat.build_context(budget=8000, append={"messages": [{"role": "user", "content": line.strip()}]})
    reply = openai.chat.completions.create(model=MODEL, messages=prompt.messages).choices[0].message
    chat.append_messages(messages=[reply], receipt_id=prompt.receipt.receipt_id, model=MODEL)
    print(reply.content, flush=True)
