"""The SDK's items are those of the Responses API, so they are stored in that format, almost as they are."""

from collections.abc import Iterable, Sequence
from typing import Final

from agents.models.fake_id import FAKE_RESPONSES_ID

from turnlog._adapters.shapes import Message, is_memory_note, last_reply, role_of, text_of
from turnlog._json import read_json, write_json
from turnlog.models import Prompt
from turnlog.params import Finish

FORMAT: Final = "openai-responses"


def plain_items(items: Iterable[object]) -> list[Message]:
    copies: list[Message] = read_json(write_json(list(items), "items").decode())
    return copies


def stored_items(items: Iterable[object]) -> list[Message]:
    """Plain copies, without the notes that a prompt had of the user's other conversations."""
    copies = plain_items(items)
    for item in copies:
        # Over Chat Completions every item has this id, which the Responses API would refuse. Reasoning keeps
        # it, since Turnlog leaves reasoning with no id out of prompts, and DeepSeek needs it back.
        if item.get("id") == FAKE_RESPONSES_ID and item.get("type") != "reasoning":
            del item["id"]
    return [item for item in copies if not (role_of(item) == "user" and is_memory_note(text_of(item)))]


def is_compaction(item: Message) -> bool:
    return item.get("type") == "compaction"


def with_compaction_first(items: Sequence[Message]) -> list[Message]:
    """OpenAI ignores what stands before a compaction item, which would be the pins and summaries too."""
    compactions = [item for item in items if is_compaction(item)]
    return compactions[-1:] + [item for item in items if not is_compaction(item)]


def history_of(prompt: Prompt) -> list[Message]:
    """Without the placeholder that makes a prompt a valid request. The runner adds the real input there."""
    kinds = {adjustment.kind for adjustment in prompt.receipt.adjustments}
    has_only_instructions = all(part.kind == "instructions" for part in prompt.receipt.parts)
    ends_in_placeholder = "closing_added" in kinds or ("opening_added" in kinds and has_only_instructions)
    return with_compaction_first(prompt.messages[:-1] if ends_in_placeholder else prompt.messages)


def finish_of(items: Sequence[Message]) -> Finish:
    return "stopped" if any(item.get("status") == "incomplete" for item in last_reply(items)) else "complete"
