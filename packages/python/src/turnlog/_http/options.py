"""A client's options, checked."""

import math
import os
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

import httpx

from turnlog._errors import invalid_field
from turnlog._http.encode import header_value

DEFAULT_URL = "http://127.0.0.1:4780"


@dataclass(frozen=True)
class Options:
    url: str
    api_key: str | None = field(repr=False)
    timeout: float
    max_retries: int
    timeout_is_strict: bool = False
    """Whether the timeout also applies to uploads and to calls with `wait`."""

    def __post_init__(self) -> None:
        if not isinstance(self.timeout, int | float) or not self.timeout > 0:
            raise invalid_field("timeout", "must be a number of seconds above 0, or math.inf.")
        if not isinstance(self.max_retries, int) or self.max_retries < 0:
            raise invalid_field("max_retries", "must be a whole number, 0 or more.")

    @classmethod
    def of(cls, url: str | None, api_key: str | None, timeout: float, max_retries: int) -> "Options":
        """Takes from the environment what was not given."""
        if url is None:
            url = os.environ.get("TURNLOG_URL") or DEFAULT_URL
        if api_key is None:
            api_key = os.environ.get("TURNLOG_API_KEY", "")
        if isinstance(api_key, str):
            api_key = api_key.strip()
        return cls(
            _base_url(url), header_value("api_key", api_key) if api_key else None, timeout, max_retries
        )

    def changed(self, timeout: float | None, max_retries: int | None) -> "Options":
        options = self if timeout is None else replace(self, timeout=timeout, timeout_is_strict=True)
        return options if max_retries is None else replace(options, max_retries=max_retries)

    def timeout_for(self, *, is_long: bool) -> httpx.Timeout:
        limit = None if math.isinf(self.timeout) else self.timeout
        return httpx.Timeout(None if is_long and not self.timeout_is_strict else limit, connect=limit)


def _base_url(text: str) -> str:
    try:
        url = urlsplit(str(text))
        is_plain = url.hostname and url.port != 0 and "@" not in url.netloc and not url.query
        if url.scheme in ("http", "https") and is_plain:
            return str(httpx.URL(f"{url.scheme}://{url.netloc}{url.path}")).rstrip("/")
    except (ValueError, httpx.InvalidURL):
        pass
    # The text is not repeated, since it may hold a password.
    raise invalid_field("url", f"expected a URL with no password or query, such as {DEFAULT_URL}.")
