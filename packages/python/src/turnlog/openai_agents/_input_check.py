"""Notices that a filter has changed a call's input, which a wrapped model would otherwise ignore."""

import json
from collections.abc import Sequence

from turnlog._adapters.shapes import Message, attachments_of, role_of, text_of
from turnlog._errors import invalid_field


class InputCheck:
    """Compares what the runner read and saved in one run with what it gives to the model."""

    def __init__(self, history: Sequence[Message] | None = None, *, is_limited: bool = False) -> None:
        """There is no history for a resumed run. The runner also reads one with a limit to resume a run."""
        self.has_steps = False
        """Whether the runner has saved more than the run's input."""
        self._unconfirmed_history = history if is_limited else None
        self._knows_whole_run = False
        self._known: set[str] = set()
        self._due: set[str] = set()
        self._result_ids: set[str] = set()
        if history is not None and not is_limited:
            self._begin_with(history)

    def note_saved(self, items: Sequence[Message], *, is_input: bool) -> None:
        if is_input and self._unconfirmed_history is not None:
            self._begin_with(self._unconfirmed_history)
        self._unconfirmed_history = None
        if not is_input:
            self.has_steps = True
            self._due.clear()
        self._note(items, is_due=is_input)

    def verify(self, call_input: Sequence[Message]) -> None:
        """A step may be missing, and a reply may be new, since a handoff drops or sums up steps."""
        is_missing = not self._due <= set(map(_key_of, call_input))
        # Some providers give each call the same id, so only the newest result of an id is compared.
        results = {item["call_id"]: item for item in call_input if _is_result(item)}
        compared = [item for call_id, item in results.items() if call_id in self._result_ids]
        if self._knows_whole_run:
            compared += [item for item in call_input if role_of(item) in ("system", "user")]
        if is_missing or not self._known.issuperset(map(_key_of, compared)):
            raise invalid_field(
                "session",
                "the input is not what the run stored, and a wrapped model sends only what is stored. "
                "Give the run this session. If a filter changes messages, change them before the run "
                "instead, or do not wrap the model.",
            )
        self._due.clear()

    def _begin_with(self, history: Sequence[Message]) -> None:
        self._knows_whole_run = True
        self._note(history, is_due=True)

    def _note(self, items: Sequence[Message], *, is_due: bool) -> None:
        self._known.update(map(_key_of, items))
        self._result_ids.update(item["call_id"] for item in items if _is_result(item))
        if is_due:
            self._due.update(_key_of(item) for item in items if "role" in item)


def _is_result(item: Message) -> bool:
    return "call_id" in item and "output" in item


def _key_of(item: Message) -> str:
    """Without the item's own id and status, which the runner may drop."""
    content = [text_of(item), attachments_of(item), item.get("output")]
    return json.dumps([role_of(item), item.get("call_id"), content], sort_keys=True)
