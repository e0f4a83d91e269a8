"""The one way to subscribe to events."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Listeners(Generic[T]):
    """Functions that are called with each event, in the order in which they were added.

    They run inside the reader of Chrome's pipe, so they must be quick. One that fails is logged, and keeps
    neither the others nor the reader from going on.
    """

    def __init__(self) -> None:
        self._listeners: tuple[Callable[[T], object], ...] = ()  # replaced whole, so `notify` needs no copy

    def __bool__(self) -> bool:
        return bool(self._listeners)

    def add(self, *listeners: Callable[[T], object]) -> None:
        self._listeners += listeners

    @contextmanager
    def listening(self, listener: Callable[[T], object]) -> Iterator[None]:
        """Add a listener for the length of the block."""
        self.add(listener)
        try:
            yield
        finally:
            index = self._listeners.index(listener)
            self._listeners = self._listeners[:index] + self._listeners[index + 1 :]

    def notify(self, event: T) -> None:
        for listener in self._listeners:
            try:
                listener(event)
            except Exception:
                _log.exception("the listener %r failed", listener)
