"""Lets one test serve both clients."""

import inspect

from turnlog import AsyncConversationHandle, AsyncTurnlog


class BlockingView:
    """An async client or handle, whose calls run to their end on a real event loop."""

    def __init__(self, target, loop):
        self._target = target
        self._loop = loop

    def __getattr__(self, name):
        value = getattr(self._target, name)
        return (lambda *args, **kwargs: self._settle(value(*args, **kwargs))) if callable(value) else value

    def __repr__(self):
        return repr(self._target)

    def _settle(self, result):
        if isinstance(result, AsyncTurnlog | AsyncConversationHandle):
            return BlockingView(result, self._loop)
        return self._iterate(result) if inspect.isasyncgen(result) else self._loop.run_until_complete(result)

    def _iterate(self, items):
        try:
            while True:
                yield self._loop.run_until_complete(anext(items))
        except StopAsyncIteration:
            return
        finally:
            if not self._loop.is_closed():
                self._loop.run_until_complete(items.aclose())
