"""Recognises the input of a failed run when it is sent again, perhaps by another process."""

import re
from collections.abc import Sequence

from turnlog._adapters.shapes import (
    Message,
    attachments_of,
    calls_of,
    ends_turn,
    result_ids,
    role_of,
    text_of,
)
from turnlog.models import StoredMessage

END_OF_RUN = "turnlog:end-of-run"
"""The source id of a tool's result on which a run ended well. Any other may be that of a failed run."""

_REDACTION_MARK = re.compile(r"\[(?:redacted|[a-z]*[█-▟][a-z█-▟]*)\]|[█-▟]+")
"""A later redaction can take some of the usual mark's own letters."""


def count_already_stored(stored: Sequence[StoredMessage], sent: Sequence[Message]) -> int:
    """How many of `sent`, from its start, the unfinished turn holds. After a turn, the same words are new."""
    # System messages are passed over, because an opening one is stored outside the turns.
    stored = [found for found in stored if role_of(found.message) != "system"]
    places = [index for index, message in enumerate(sent) if role_of(message) != "system"]
    if not stored or stored[-1].source_id == END_OF_RUN or ends_turn([found.message for found in stored]):
        return 0
    for start in range(len(stored)):
        if count := _count_repeated(stored[start:], [sent[index] for index in places]):
            return places[count - 1] + 1
    return 0


def _count_repeated(stored: Sequence[StoredMessage], sent: Sequence[Message]) -> int:
    """A retry lacks the steps that the failed attempt got through, but none of its questions."""
    count = 0
    for found in stored:
        if count < len(sent) and is_copy(found, sent[count]):
            count += 1
        elif count == 0 or role_of(found.message) == "user":
            return 0
    return count


def unstored_system_messages(
    stored: Sequence[StoredMessage], instructions: str, sent: Sequence[Message]
) -> list[Message]:
    """A retry may bring a rule that the failed attempt did not have."""
    systems = [message for message in sent if role_of(message) == "system"]
    if _fits_mask(instructions, "".join(map(text_of, systems))):
        return []
    return [
        message
        for message in systems
        if f"\n\n{text_of(message)}\n\n" not in f"\n\n{instructions}\n\n"
        and not any(is_copy(found, message) for found in stored)
    ]


def is_copy(stored: StoredMessage, sent: Message) -> bool:
    """Whether `sent` is the stored message, or agrees with the words that a redaction has left of it."""
    message = stored.message
    if role_of(message) != role_of(sent):
        return False
    if any(ids := _ids_in(sent)) or any(_ids_in(message)):
        return ids == _ids_in(message)
    if stored.masked:
        return _fits_mask(text_of(message), text_of(sent))
    return text_of(message) == text_of(sent) and attachments_of(message) == attachments_of(sent)


def _ids_in(message: Message) -> tuple[set[str], set[str]]:
    return set(calls_of(message)), set(result_ids(message))


def _fits_mask(masked: str, original: str) -> bool:
    # White space is ignored, since masking may add some.
    pieces = _REDACTION_MARK.split("".join(masked.split()))
    rest = "".join(original.split())
    if len(pieces) == 1:
        return rest == pieces[0]
    # With no word left, it would match any new message.
    if not re.search(r"\w", "".join(pieces)) or not rest.startswith(pieces[0]):
        return False
    for piece in filter(None, pieces[:-1]):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(pieces[-1])
