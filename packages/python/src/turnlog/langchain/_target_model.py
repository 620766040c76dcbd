"""The model that an agent is about to call, and the format in which its messages are stored."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import AnyMessage, BaseMessage, HumanMessage
from langchain_core.runnables import RunnableBinding

from turnlog._adapters.shapes import Message
from turnlog._errors import invalid_field
from turnlog.langchain._read import read_anthropic, read_chat, read_responses
from turnlog.langchain._write import write_anthropic, write_chat, write_responses
from turnlog.models import Prompt
from turnlog.params import Format


@dataclass(frozen=True)
class TargetModel:
    """Messages are stored in the format of the model's API, so that its signed reasoning comes back whole."""

    format: Format = "openai"
    write_one: Callable[[BaseMessage], list[Message]] = write_chat
    read: Callable[[Prompt], list[AnyMessage]] = read_chat
    name: str | None = None
    store: bool | None = None
    """The `store` of a Responses request."""

    def write(self, messages: Iterable[BaseMessage]) -> list[Message]:
        return [written for message in messages for written in self.write_one(message)]


def target_of(request: ModelRequest[Any]) -> TargetModel:
    model = _unbound(request.model)
    names = [getattr(model, field, None) for field in ("model_name", "model", "model_id")]
    name = next((name for name in names if name and isinstance(name, str)), None)

    if str(getattr(model, "_llm_type", "")).startswith("anthropic") and hasattr(
        model, "_get_request_payload"
    ):
        return TargetModel("anthropic", functools.partial(write_anthropic, model), read_anthropic, name)
    if hasattr(model, "use_responses_api"):
        if getattr(model, "use_previous_response_id", False):
            raise invalid_field("use_previous_response_id", "OpenAI's server must not keep the history too.")
        # Some models, settings and hosted tools switch the package to Responses, so it is asked.
        hosted = [tool for tool in request.tools if isinstance(tool, dict) and "type" in tool]
        settings = {**request.model_settings, **({"tools": hosted} if hosted else {})}
        probe = model._get_request_payload([HumanMessage(".")], **settings)
        if "input" in probe:
            write = functools.partial(write_responses, model, settings)
            return TargetModel("openai-responses", write, read_responses, name, probe.get("store"))
    return TargetModel(name=name)


def settings_for(request: ModelRequest[Any], prompt: Prompt) -> dict[str, Any]:
    """Newer Claude models refuse their thinking after a change to the prompt, unless told to drop it."""
    needed = (prompt.provider_options or {}).get("anthropic")
    if not needed or prompt.receipt.format != "anthropic":
        return request.model_settings
    model, settings = _unbound(request.model), request.model_settings
    thinking = settings.get("thinking") or model.thinking or {"type": "adaptive"}
    betas = settings.get("betas") or model.betas or []
    return {
        **settings,
        "thinking": {**thinking, **needed["thinking"]},
        "betas": list(dict.fromkeys([*betas, *needed["betas"]])),
    }


def _unbound(model: Any) -> Any:
    return _unbound(model.bound) if isinstance(model, RunnableBinding) else model
