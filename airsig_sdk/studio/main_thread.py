"""Runs jobs on the main thread: on macOS, no other may ask the user for the camera."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Value = TypeVar("Value")
_WAKE_S = 0.2  # Windows notices Ctrl-C only between waits


class MainThread:
    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()

    def call(self, job: Callable[[], Value]) -> Value:
        """From another thread: wait until `serve` has run the job."""
        result: Future[Value] = Future()
        self._jobs.put((job, result))
        return result.result()

    def serve(self) -> None:
        """Run jobs until Ctrl-C. Call it on the main thread."""
        while True:
            with suppress(Empty):
                job, result = self._jobs.get(timeout=_WAKE_S)
                try:
                    result.set_result(job())
                except Exception as error:
                    result.set_exception(error)
