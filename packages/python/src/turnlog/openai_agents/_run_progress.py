"""What a session remembers of the run that is under way."""

from collections import Counter
from collections.abc import Sequence

from turnlog._adapters.shapes import (
    Message,
    calls_of,
    ends_turn,
    last_reply,
    open_call_ids,
    result_ids,
    role_of,
    text_of,
)


class RunProgress:
    """The runner saves a step after its tools have run. A wrapped model stores the step's reply before."""

    def __init__(self) -> None:
        self.has_ended = False
        self._open_calls: dict[str, Message] = {}
        self._stored_early: Counter[tuple[object, ...]] = Counter()
        self._question_at_handoff: Message | None = None

    @classmethod
    def resumed(cls, stored_turn: Sequence[Message]) -> "RunProgress":
        """For a run that another session began, and that waited for an approval."""
        progress = cls()
        end = len(stored_turn)
        while end > 0 and role_of(stored_turn[end - 1]) == "tool":
            end -= 1
        step = [*last_reply(stored_turn[:end]), *stored_turn[end:]]
        if open_call_ids(step):
            progress.note_stored_early(step)
        progress.has_ended = not stored_turn or ends_turn(stored_turn)
        return progress

    def note_stored_early(self, items: Sequence[Message]) -> None:
        self._stored_early = Counter(map(_key_of, items))
        self._note(items)

    def note_handoff(self, other_calls: Sequence[Message], call_input: Sequence[Message]) -> None:
        """A handoff's filter may remove the whole step, which is then neither saved nor in the next input."""
        self._note(other_calls)
        self._question_at_handoff = next(
            (item for item in reversed(call_input) if role_of(item) == "user"), None
        )

    def note_own_call(self) -> None:
        """The tools of the step before have ended, whether or not their results were saved."""
        self._open_calls.clear()
        self._question_at_handoff = None

    def unstored(self, items: Sequence[Message]) -> list[Message]:
        """Those of the items that the runner saves which were not stored early."""
        early = self._stored_early.copy()
        added = []
        for item in items:
            if early[_key_of(item)] > 0:
                early[_key_of(item)] -= 1
            else:
                added.append(item)
        return added

    def note_saved(self, items: Sequence[Message]) -> None:
        self._stored_early -= Counter(map(_key_of, items))
        self._note(items)
        if not self._open_calls:
            self._stored_early.clear()

    def is_inside_tool(self, call_input: Sequence[Message]) -> bool:
        """Whether a model call comes from an agent that runs as a tool, which shares the run's provider."""
        has_open_call = any(
            self._open_calls[call_id].get("name") == call.get("name")
            for item in call_input
            for call_id, call in calls_of(item).items()
            if call_id in self._open_calls
        )
        return bool(self._open_calls) and not has_open_call and self._question_at_handoff not in call_input

    def _note(self, items: Sequence[Message]) -> None:
        for item in items:
            self._open_calls |= calls_of(item)
            for call_id in result_ids(item):
                self._open_calls.pop(call_id, None)
        self.has_ended = ends_turn(items)


def _key_of(item: Message) -> tuple[object, ...]:
    """Equal in each copy of an item, although the runner may drop its id."""
    return role_of(item), item.get("type", "message"), item.get("call_id") or text_of(item)
