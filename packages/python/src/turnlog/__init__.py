"""The client of Turnlog, an event-sourced conversation memory."""

from pkgutil import extend_path

from turnlog._client import AsyncConversationHandle, AsyncTurnlog, ConversationHandle, Turnlog
from turnlog._errors import TurnlogConnectionError, TurnlogError
from turnlog._types import OMIT, Omit

__all__ = [
    "OMIT",
    "AsyncConversationHandle",
    "AsyncTurnlog",
    "ConversationHandle",
    "Omit",
    "Turnlog",
    "TurnlogConnectionError",
    "TurnlogError",
]

# protoc writes the gRPC client as `turnlog.v1`, in a folder of the app's. This package would hide it.
__path__ = extend_path(__path__, __name__)
