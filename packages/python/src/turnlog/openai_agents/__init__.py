"""A session for the OpenAI Agents SDK."""

from importlib.util import find_spec

if find_spec("agents") is None:
    raise ImportError("turnlog.openai_agents needs the Agents SDK. Run: pip install openai-agents")

from turnlog.openai_agents._session import TurnlogSession

__all__ = ["TurnlogSession"]
