"""Fits one call to the model: what Turnlog must count, and the call with the prompt in place."""

from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain.agents.structured_output import AutoStrategy, ProviderStrategy, ToolStrategy
from langchain_core.utils.function_calling import convert_to_openai_tool

from turnlog._adapters.tools import reply_schema_as_tool, without_credentials
from turnlog.langchain._state import opening_of
from turnlog.langchain._target_model import TargetModel, settings_for
from turnlog.models import Prompt


def instructions_of(request: ModelRequest[Any]) -> str | None:
    """The system prompt and the system messages that open the state."""
    texts = [request.system_prompt, *(message.text for message in opening_of(request.messages))]
    return "\n\n".join(filter(None, texts)) or None


def definitions_of(request: ModelRequest[Any]) -> list[dict[str, Any]]:
    """The tools, and the schema of a structured response."""
    definitions = [
        without_credentials(tool) if isinstance(tool, dict) else convert_to_openai_tool(tool)
        for tool in request.tools
    ]
    strategy = request.response_format
    if strategy is None:
        return definitions
    if not isinstance(strategy, ToolStrategy | ProviderStrategy):
        strategy = ToolStrategy(strategy.schema if isinstance(strategy, AutoStrategy) else strategy)
    specs = strategy.schema_specs if isinstance(strategy, ToolStrategy) else [strategy.schema_spec]
    return definitions + [reply_schema_as_tool(spec.json_schema) for spec in specs]


def with_prompt(request: ModelRequest[Any], target: TargetModel, prompt: Prompt) -> ModelRequest[Any]:
    messages = target.read(prompt)
    system = None
    if messages[0].type == "system":
        system, messages = messages[0], messages[1:]
        # The agent's own message keeps its blocks and cache marks, unless Turnlog has set the marks.
        if isinstance(system.content, str) and system.content == request.system_prompt:
            system = request.system_message
    return request.override(
        system_message=system, messages=messages, model_settings=settings_for(request, prompt)
    )
