"""Finds the way around an agent's state.

It holds the run's input and steps, and with a checkpointer all earlier turns too.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from langchain.agents.middleware import AgentState
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from typing_extensions import NotRequired, TypedDict

from turnlog._adapters.shapes import is_memory_note


class RunInput(TypedDict, total=False):
    """The ids of the messages with which the input of this run ends, and that of the run before."""

    last_id: str | None
    earlier_id: str | None


class LastReply(TypedDict, total=False):
    """The ids of the model's latest reply and of the message that it followed."""

    source_id: str | None
    previous_id: str | None


class TurnlogState(AgentState[Any]):
    turnlog_input: NotRequired[Annotated[RunInput, PrivateStateAttr]]
    turnlog_reply: NotRequired[Annotated[LastReply, PrivateStateAttr]]


def input_of_run(state: TurnlogState) -> RunInput:
    """As a run begins. One with no input takes up the run before it."""
    before = state.get("turnlog_input", {})
    last_id = state["messages"][-1].id if state["messages"] else None
    return (
        before
        if last_id == before.get("last_id")
        else {"last_id": last_id, "earlier_id": before.get("last_id")}
    )


def opening_of(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    return list(itertools.takewhile(lambda message: message.type == "system", messages))


def turns_of(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Without the opening system messages, and without the notes that stand for other messages."""

    def is_note(message: BaseMessage) -> bool:
        is_summary = message.additional_kwargs.get("lc_source") == "summarization"
        return message.type == "human" and (is_summary or is_memory_note(message.text))

    return [message for message in messages[len(opening_of(messages)) :] if not is_note(message)]


def is_output(message: BaseMessage) -> bool:
    return isinstance(message, AIMessage | ToolMessage)


def last_index(messages: Sequence[BaseMessage], matches: Callable[[BaseMessage], bool]) -> int:
    """-1 if none matches."""
    return next((index for index in reversed(range(len(messages))) if matches(messages[index])), -1)


def start_of_turn(messages: Sequence[BaseMessage]) -> int:
    """Where the input begins that the latest steps answer."""
    question = last_index(messages, lambda message: message.type == "human")
    return last_index(messages[: max(0, question)], is_output) + 1


def call_ids(reply: BaseMessage) -> set[str | None]:
    if not isinstance(reply, AIMessage):
        return set()
    return {call["id"] for call in reply.tool_calls} | {call["id"] for call in reply.invalid_tool_calls}


def without_settled_results(messages: Sequence[BaseMessage], open_calls: set[str]) -> list[BaseMessage]:
    """Keeps a result only if its call is open in Turnlog, or comes with it."""
    awaited = open_calls.union(*map(call_ids, messages))
    return [
        message
        for message in messages
        if not isinstance(message, ToolMessage) or message.tool_call_id in awaited
    ]
