"""Puts a session between the runner and a model."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, cast

from agents import (
    AgentOutputSchemaBase,
    FunctionTool,
    Handoff,
    Model,
    ModelProvider,
    ModelResponse,
    ModelSettings,
    Tool,
    Usage,
)
from agents.items import TResponseInputItem, TResponseStreamEvent

from turnlog._adapters.tools import reply_schema_as_tool, without_credentials


@dataclass(frozen=True)
class ModelCall:
    """The arguments of `Model.get_response` and `Model.stream_response`."""

    system_instructions: str | None
    input: str | list[TResponseInputItem]
    model_settings: ModelSettings
    tools: list[Tool]
    output_schema: AgentOutputSchemaBase | None
    handoffs: list[Handoff[Any, Any]]
    tracing: object
    others: dict[str, Any]

    @classmethod
    def of(
        cls,
        system_instructions: str | None,
        input: str | list[TResponseInputItem],
        model_settings: ModelSettings,
        tools: list[Tool],
        output_schema: AgentOutputSchemaBase | None,
        handoffs: list[Handoff[Any, Any]],
        tracing: object,
        **others: Any,
    ) -> "ModelCall":
        return cls(
            system_instructions, input, model_settings, tools, output_schema, handoffs, tracing, others
        )

    def send_to(self, method: Callable[..., Any]) -> Any:
        *positional, others = vars(self).values()
        return method(*positional, **others)

    def with_prompt(self, instructions: str | None, items: list[Any]) -> "ModelCall":
        return replace(self, system_instructions=instructions, input=items)

    def definitions(self) -> list[dict[str, Any]]:
        """All that the call defines beside its items, for counting."""
        definitions = [_definition_of(tool) for tool in self.tools]
        for handoff in self.handoffs:
            schema, strict = handoff.input_json_schema, handoff.strict_json_schema
            definitions.append(_function(handoff.tool_name, handoff.tool_description, schema, strict))
        if self.output_schema and not self.output_schema.is_plain_text():
            definitions.append(reply_schema_as_tool(self.output_schema.json_schema()))
        return definitions


def _definition_of(tool: Tool) -> dict[str, Any]:
    if isinstance(tool, FunctionTool):
        return _function(tool.name, tool.description, tool.params_json_schema, tool.strict_json_schema)
    config = getattr(tool, "tool_config", None)
    return without_credentials(config) if isinstance(config, dict) else {"type": tool.name}


def _function(name: str, description: str, schema: object, strict: bool) -> dict[str, Any]:
    return {
        "type": "function",
        "name": name,
        "description": description,
        "parameters": schema,
        "strict": strict,
    }


OnReply = Callable[[list[TResponseInputItem], int], Awaitable[None]]
"""Takes a reply's items and its reasoning tokens. It is not called for a reply that fails."""

Prepare = Callable[[ModelCall], Awaitable[tuple[ModelCall, OnReply | None]]]


class _WrappedModel:
    """A proxy and no subclass: the runner asks a model for much else, and tells its API by its class."""

    def __init__(self, model: Model, prepare: Prepare) -> None:
        self._model = model
        self._prepare = prepare

    @property  # type: ignore[misc]
    def __class__(self) -> type[Any]:
        return self._model.__class__

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_model"), name)

    async def get_response(self, *positional: Any, **named: Any) -> ModelResponse:
        call, on_reply = await self._prepare(ModelCall.of(*positional, **named))
        response: ModelResponse = await call.send_to(self._model.get_response)
        if on_reply:
            await on_reply(response.to_input_items(), _reasoning_tokens(response.usage))
        return response

    async def stream_response(self, *positional: Any, **named: Any) -> AsyncIterator[TResponseStreamEvent]:
        call, on_reply = await self._prepare(ModelCall.of(*positional, **named))
        events = call.send_to(self._model.stream_response)
        # Some servers leave the output out of their last event.
        finished_items = []
        try:
            async for event in events:
                if event.type == "response.output_item.done":
                    finished_items.append(event.item)
                elif event.type == "response.completed" and on_reply:
                    reply = ModelResponse(event.response.output or finished_items, Usage(), None)
                    await on_reply(reply.to_input_items(), _reasoning_tokens(event.response.usage))
                yield event
        finally:
            if hasattr(events, "aclose"):
                await events.aclose()


def _reasoning_tokens(usage: object) -> int:
    return getattr(getattr(usage, "output_tokens_details", None), "reasoning_tokens", None) or 0


def wrap_model(model: Model, prepare: Prepare) -> Model:
    return cast(Model, _WrappedModel(model, prepare))


class WrappedProvider(ModelProvider):
    def __init__(self, provider: ModelProvider, wrap: Callable[[Model, str | None], Model]) -> None:
        self._provider = provider
        self._wrap = wrap

    def get_model(self, model_name: str | None) -> Model:
        return self._wrap(self._provider.get_model(model_name), model_name)

    async def aclose(self) -> None:
        await self._provider.aclose()
