"""A scripted model that speaks the APIs of OpenAI, Anthropic and Gemini, streamed or not."""

import itertools
import json
from dataclasses import dataclass, field

from support import anthropic_api, chat_api, gemini_api, responses_api

APIS = {"completions": chat_api, "responses": responses_api, "messages": anthropic_api, "Content": gemini_api}


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its arguments."""
    thinking: str = ""
    call_id: str = ""
    """For a model that gives each call the same id."""
    hits_limit: bool = False
    breaks_off: bool = False
    fails: bool = False
    extra_items: list = field(default_factory=list)
    """Responses items that come first."""


def calling(name, **arguments):
    return Reply(calls=[(name, arguments)])


FAILURE = Reply(fails=True)


class ScriptedModel:
    def __init__(self):
        self.url = None
        self.forget()

    def forget(self):
        """Starts again, so that the next replies have the same ids as the first ones."""
        self.requests = []
        self.headers = []
        self._replies = []
        self._numbers = itertools.count(1)

    def will(self, *replies):
        """Once these are used up, it answers "OK."."""
        self._replies += [Reply(reply) if isinstance(reply, str) else reply for reply in replies]

    def heard(self, index=-1):
        """A request as one text, in which to look for words."""
        return json.dumps(self.requests[index], ensure_ascii=False)

    def handle(self, request):
        body = json.loads(request.body)
        self.requests.append(body)
        self.headers.append(request.headers)
        reply = self._replies.pop(0) if self._replies else Reply("OK.")
        if reply.fails:
            return request.answer(400, "application/json", b'{"error": {"message": "The model failed."}}')

        api = next(api for ending, api in APIS.items() if request.path.split("?")[0].endswith(ending))
        number = next(self._numbers)
        calls = [
            (reply.call_id or f"call_{number}_{index}", name, arguments)
            for index, (name, arguments) in enumerate(reply.calls)
        ]
        answer = api.answer(reply, calls, number, body.get("model"))
        if not body.get("stream") and "alt=sse" not in request.path:
            return request.answer(200, "application/json", json.dumps(answer).encode())
        events = list(api.events(answer))[: -2 if reply.breaks_off else None]
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        text = "".join(
            f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True)
        )
        return request.answer(200, "text/event-stream", text.encode())
