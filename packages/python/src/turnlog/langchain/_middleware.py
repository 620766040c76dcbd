"""The hooks that LangChain calls, each for a blocking and for an async agent."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, TypeVar, cast

from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage
from langgraph.runtime import Runtime
from langgraph.types import Command
from typing_extensions import Unpack

from turnlog._adapters.conversation import StoredConversation
from turnlog._adapters.options import PromptOptions, checked_options, default_client
from turnlog._client import AsyncTurnlog, Turnlog
from turnlog._errors import invalid_field
from turnlog._http.blocking import run_blocking
from turnlog.langchain._recorder import Recorder
from turnlog.langchain._reply import details_of, mark, source_id_of
from turnlog.langchain._request import definitions_of, instructions_of, with_prompt
from turnlog.langchain._state import LastReply, TurnlogState, input_of_run, turns_of
from turnlog.langchain._target_model import TargetModel, target_of
from turnlog.models import Prompt

Value = TypeVar("Value")
PerRun = str | Callable[[Runtime[Any]], str | None]

MAX_QUERY_LENGTH = 10_000

# If a step calls the model again, an outer middleware has discarded the reply that was stored for it. So the
# reply's id is noted under this key in the step's own copy of the state, which ends with the step.
STEP_REPLY_KEY = "turnlog_step_reply"


class TurnlogMiddleware(AgentMiddleware[Any, Any, Any]):
    """Records an agent's messages, and fits the prompt of each call to the model to the budget.

    Args:
        conversation_id: A text, or a function of the run's `Runtime`. Default: the run's `thread_id`.
        user_id: The conversation's owner: a text, or a function of the run's `Runtime`.
        user_memory: Whether to share memories with the user's other conversations.
        turnlog: A `Turnlog` serves any agent, and an `AsyncTurnlog` only async ones. Default: a client for
            `TURNLOG_URL` and `TURNLOG_API_KEY`.
        recall: Whether to bring back old messages that match the latest user message.
        resends_history: The state is the whole history, so that an edit of it or a replay from a
            checkpoint changes the stored turns too.
        options: `budget` and the other options of a prompt.
    """

    # The base class takes `Any` for it, or a type checker would refuse a list with other middleware.
    state_schema = TurnlogState

    def __init__(
        self,
        *,
        conversation_id: PerRun | None = None,
        user_id: PerRun | None = None,
        user_memory: bool | None = None,
        turnlog: Turnlog | AsyncTurnlog | None = None,
        recall: bool = False,
        resends_history: bool = False,
        **options: Unpack[PromptOptions],
    ) -> None:
        super().__init__()
        if turnlog is not None and not isinstance(turnlog, Turnlog | AsyncTurnlog):
            raise invalid_field("turnlog", "must be a Turnlog or an AsyncTurnlog.")
        self._conversation_id = conversation_id
        self._user_id = user_id
        self._user_memory = user_memory
        self._turnlog = turnlog
        self._recall = recall
        self._resends_history = resends_history
        self._options = checked_options(options)

    def before_agent(self, state: TurnlogState, runtime: Runtime[Any]) -> dict[str, Any]:
        return {"turnlog_input": input_of_run(state)}

    async def abefore_agent(self, state: TurnlogState, runtime: Runtime[Any]) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        client = self._blocking_client()
        recorder = self._recorder(
            client, request.state, request.runtime, request.messages, target_of(request)
        )
        prompt = run_blocking(self._prompt(recorder, request))
        response = handler(with_prompt(request, recorder.target, prompt))
        return run_blocking(self._record_reply(recorder, request, prompt, response))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        client = self._turnlog or default_client(AsyncTurnlog)
        recorder = self._recorder(
            client, request.state, request.runtime, request.messages, target_of(request)
        )
        prompt = await self._run(self._prompt(recorder, request))
        response = await handler(with_prompt(request, recorder.target, prompt))
        return await self._run(self._record_reply(recorder, request, prompt, response))

    def after_agent(self, state: TurnlogState, runtime: Runtime[Any]) -> None:
        """A run can end on a tool's result, or on a reply that no model wrote."""
        recorder = self._recorder(self._blocking_client(), state, runtime, state["messages"], TargetModel())
        run_blocking(recorder.record_state(ends_run=True))

    async def aafter_agent(self, state: TurnlogState, runtime: Runtime[Any]) -> None:
        client = self._turnlog or default_client(AsyncTurnlog)
        recorder = self._recorder(client, state, runtime, state["messages"], TargetModel())
        await self._run(recorder.record_state(ends_run=True))

    async def _prompt(self, recorder: Recorder, request: ModelRequest[Any]) -> Prompt:
        await recorder.record_state(discarded_source_id=_step_notes(request).pop(STEP_REPLY_KEY, None))
        question = next(
            (message.text for message in reversed(recorder.messages) if message.type == "human"), ""
        )
        return await recorder.conversation.prompt(
            recorder.target.format,
            instructions=instructions_of(request),
            tools=definitions_of(request) or None,
            model=recorder.target.name,
            store=recorder.target.store,
            query=question[:MAX_QUERY_LENGTH] if self._recall and question.strip() else None,
        )

    async def _record_reply(
        self, recorder: Recorder, request: ModelRequest[Any], prompt: Prompt, response: ModelResponse[Any]
    ) -> ExtendedModelResponse[Any]:
        """The result of a structured response is recorded with the next step."""
        reply = next((message for message in response.result if isinstance(message, AIMessage)), None)
        if reply is None:
            return ExtendedModelResponse(response)
        reply.id = reply.id or str(uuid.uuid4())
        receipt_id = prompt.receipt.receipt_id
        await recorder.record_reply(reply, details_of(reply, receipt_id, recorder.target.name))
        mark(reply, recorder.conversation.chat.conversation_id, receipt_id)
        _step_notes(request)[STEP_REPLY_KEY] = source_id_of(reply)
        previous_id = recorder.messages[-1].id if recorder.messages else None
        note = LastReply(source_id=source_id_of(reply), previous_id=previous_id)
        return ExtendedModelResponse(response, Command(update={"turnlog_reply": note}))

    def _recorder(
        self,
        client: Turnlog | AsyncTurnlog,
        state: Any,
        runtime: Runtime[Any],
        messages: Sequence[BaseMessage],
        target: TargetModel,
    ) -> Recorder:
        if self._conversation_id is None:
            conversation_id = runtime.execution_info and runtime.execution_info.thread_id
        else:
            conversation_id = _id_for(runtime, self._conversation_id)
        if not conversation_id:
            raise invalid_field("conversation_id", "is required, unless the run's config has a thread_id.")
        user_id = _id_for(runtime, self._user_id)
        return Recorder(
            StoredConversation(
                client._transport, str(conversation_id), user_id, self._user_memory, self._options
            ),
            target,
            turns_of(messages),
            earlier_input_id=state.get("turnlog_input", {}).get("earlier_id"),
            last_reply=state.get("turnlog_reply", {}),
            resends_history=self._resends_history,
        )

    def _blocking_client(self) -> Turnlog:
        if isinstance(self._turnlog, AsyncTurnlog):
            raise invalid_field("turnlog", "an AsyncTurnlog serves only ainvoke and astream. Give a Turnlog.")
        return self._turnlog or default_client(Turnlog)

    async def _run(self, work: Coroutine[Any, Any, Value]) -> Value:
        """A blocking client works in a thread, so that it does not hold up an async agent's loop."""
        return await (asyncio.to_thread(run_blocking, work) if isinstance(self._turnlog, Turnlog) else work)


def _step_notes(request: ModelRequest[Any]) -> dict[str, Any]:
    return cast(dict[str, Any], request.state)


def _id_for(runtime: Runtime[Any], given: PerRun | None) -> str | None:
    value = given(runtime) if callable(given) else given
    return None if value is None else str(value)
