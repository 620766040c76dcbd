"""Runs coroutines with no event loop. It works for those that do all their I/O through `BlockingIo`."""

import sys
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from typing import Any, TypeVar, cast

Value = TypeVar("Value")


def run_blocking(coroutine: Coroutine[Any, Any, Value]) -> Value:
    return _run(lambda: coroutine)


def iterate_blocking(items: AsyncGenerator[Value, None]) -> Generator[Value, None, None]:
    try:
        while True:
            yield _run(items.__anext__)
    except StopAsyncIteration:
        return
    finally:
        _run(items.aclose)


def _run(start: Callable[[], Coroutine[Any, Any, Value]]) -> Value:
    # A loop that runs in this thread would adopt our async generators, and close them when it ends.
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=None)
    try:
        start().send(None)
    except StopIteration as finished:
        return cast(Value, finished.value)
    finally:
        sys.set_asyncgen_hooks(*hooks)
    raise RuntimeError("A blocking call tried to wait for an event loop.")
