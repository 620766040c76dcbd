"""Which failures are tried again, and after how long."""

import random

from turnlog._errors import TurnlogConnectionError, TurnlogError

Failure = TurnlogError | TurnlogConnectionError

FIRST_DELAY_SECONDS = 0.2
MAX_DELAY_SECONDS = 5.0
# If the server asks for a longer wait, the call fails instead, so that the caller knows.
MAX_RETRY_AFTER_SECONDS = 60.0


def may_retry(error: Failure, *, repeatable: bool) -> bool:
    if _retry_after_seconds(error) > MAX_RETRY_AFTER_SECONDS:
        return False
    had_no_effect = error.code in ("unreachable", "rate_limited")
    is_temporary = error.code in ("timeout", "interrupted", "store_unavailable")
    return had_no_effect or (repeatable and is_temporary)


def delay_seconds(error: Failure, retries: int) -> float:
    """Before retry number `retries`, counted from 0. Jitter keeps clients from returning all at once."""
    doubled: float = FIRST_DELAY_SECONDS * 2 ** min(retries, 16)
    return _retry_after_seconds(error) + min(MAX_DELAY_SECONDS, doubled) * random.uniform(0.5, 1)


def _retry_after_seconds(error: Failure) -> float:
    return (error.retry_after_ms or 0) / 1000 if isinstance(error, TurnlogError) else 0
