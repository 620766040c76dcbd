"""A chat with memory, over gRPC. README.md says how to generate the client that it imports."""

import json
import os
import sys

import grpc
from openai import OpenAI
from turnlog.v1.prompts_pb2 import BuildContextRequest
from turnlog.v1.service_pb2_grpc import TurnlogServiceStub
from turnlog.v1.turns_pb2 import Append, AppendMessagesRequest

CONVERSATION = "python-chat"
MODEL = os.environ.get("MODEL", "gpt-4.1-mini")
BUDGET = int(os.environ.get("BUDGET", "8000"))
KEY = os.environ.get("TURNLOG_API_KEY")
METADATA = [("authorization", f"Bearer {KEY}")] if KEY else []


def answer(turnlog: TurnlogServiceStub, openai: OpenAI, text: str) -> str:
    question = json.dumps({"role": "user", "content": text})
    prompt = turnlog.BuildContext(
        BuildContextRequest(conversation_id=CONVERSATION, budget=BUDGET, append=Append(messages=[question])),
        metadata=METADATA,
    )
    messages = [json.loads(message) for message in prompt.messages]
    reply = openai.chat.completions.create(model=MODEL, messages=messages).choices[0].message
    turnlog.AppendMessages(
        AppendMessagesRequest(
            conversation_id=CONVERSATION,
            messages=[reply.to_json(indent=None)],
            receipt_id=prompt.receipt.receipt_id,
            model=MODEL,
        ),
        metadata=METADATA,
    )
    return reply.content or ""


def main() -> None:
    address = os.environ.get("GRPC_ADDRESS", "127.0.0.1:4781")
    # A prompt with pictures can be over gRPC's default of 4 MiB.
    with grpc.insecure_channel(address, [("grpc.max_receive_message_length", -1)]) as channel:
        turnlog, openai = TurnlogServiceStub(channel), OpenAI()
        try:
            for line in sys.stdin:
                if line.strip():
                    print(answer(turnlog, openai, line.strip()), flush=True)
        except grpc.RpcError as error:
            code = dict(error.trailing_metadata() or ()).get("turnlog-code", error.code().name)
            sys.exit(f"{code}: {error.details()}")


if __name__ == "__main__":
    main()
