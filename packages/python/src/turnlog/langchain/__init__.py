"""A middleware for LangChain's `create_agent`."""

from importlib.util import find_spec

if find_spec("langchain") is None:
    raise ImportError("turnlog.langchain needs LangChain. Run: pip install langchain")

from turnlog.langchain._middleware import TurnlogMiddleware

__all__ = ["TurnlogMiddleware"]
