"""The two errors that a call can raise."""

from typing import Any, Literal

ConnectionCode = Literal["unreachable", "timeout", "interrupted", "unexpected_answer"]


class TurnlogError(Exception):
    """A refusal: by the server, or by the client for a request that it cannot send.

    Attributes:
        code: The API's stable code, such as `not_found`.
        detail: The cause and the remedy.
        path: The bad field, as the API spells it.
        required_tokens: With `budget_too_small`, a budget that would do.
        retry_after_ms: With `rate_limited`, how long to wait.
    """

    def __init__(
        self,
        code: str,
        detail: str,
        path: str | None = None,
        required_tokens: int | None = None,
        retry_after_ms: int | None = None,
    ) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.path = path
        self.required_tokens = required_tokens
        self.retry_after_ms = retry_after_ms

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


class TurnlogConnectionError(ConnectionError):
    """No answer came from Turnlog. Unless `code` is `unreachable`, the call may have taken effect."""

    def __init__(self, code: ConnectionCode, detail: str) -> None:
        super().__init__(f"{code}: {detail}")
        self.code = code
        self.detail = detail

    def __reduce__(self) -> tuple[Any, ...]:
        # Process pools and task queues pickle errors, and the default would pass only the joined text.
        return type(self), (self.code, self.detail)


def invalid_field(path: str, problem: str) -> TurnlogError:
    return TurnlogError("invalid_request", f"{path}: {problem}", path)


def unexpected_answer(url: str, what: str) -> TurnlogConnectionError:
    return TurnlogConnectionError("unexpected_answer", f"{url} answered {what}, which Turnlog does not send.")
