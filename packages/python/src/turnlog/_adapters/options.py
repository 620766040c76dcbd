"""The options that both adapters take."""

import os
from collections.abc import Sequence
from typing import TypeVar, cast

from typing_extensions import TypedDict

from turnlog._client import AsyncTurnlog, Turnlog
from turnlog.params import Document, Strategy

Client = TypeVar("Client", Turnlog, AsyncTurnlog)

_default_clients: dict[object, Turnlog | AsyncTurnlog] = {}


class PromptOptions(TypedDict, total=False):
    """As for `build_context`."""

    budget: int | None
    strategy: Strategy | None
    keep_turns: int | None
    model: str | None
    query: str | None
    recall_tokens: int | None
    documents: Sequence[Document] | None
    record: bool | None
    cache_breakpoints: bool | None


def checked_options(options: PromptOptions) -> PromptOptions:
    """Fails at once for a misspelt option, and not in the middle of a run."""
    names = PromptOptions.__annotations__
    if unknown := options.keys() - names.keys():
        raise TypeError(f"{min(unknown)!r} is no option. Those for prompts are: {', '.join(names)}.")
    return options


def default_client(kind: type[Client]) -> Client:
    """Shared, since an app may make an adapter for each request and never closes one."""
    key = (kind, os.environ.get("TURNLOG_URL"), os.environ.get("TURNLOG_API_KEY"))
    if key not in _default_clients:
        _default_clients[key] = kind()
    return cast(Client, _default_clients[key])
