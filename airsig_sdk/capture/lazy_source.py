"""Opens an `AirSig`'s source of points at its first use."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from os import PathLike
from typing import TypeGuard, cast

from numpy.typing import ArrayLike

from airsig_sdk.capture.frames import Camera
from airsig_sdk.errors import UsageError

PenPoint = tuple[float, ArrayLike, ArrayLike | None]
Source = Camera | Iterable[PenPoint]


class LazySource:
    """Opens nothing until asked for points, and closes only what it opened. For one thread at a time."""

    def __init__(self, source: Source | None) -> None:
        if isinstance(source, str | bytes | PathLike) or not isinstance(source, Iterable | None):
            raise UsageError(
                "source must be a camera from airsig_sdk.capture or an iterable of (t, tip, tail), "
                f"not {type(source).__name__}"
            )
        self._source = source
        self._points: Iterator[PenPoint] | None = None
        self._opened = ExitStack()

    def points(self) -> Iterator[PenPoint]:
        """The same iterator at every call, so that each capture reads on from the last."""
        if self._points is None:
            self._points = self._start()
        return self._points

    def close(self) -> None:
        self._opened.close()

    def _start(self) -> Iterator[PenPoint]:
        from airsig_sdk.capture.configuration import Setup

        source, colours = self._source, None
        if source is None:
            setup = Setup.load()
            source, colours = setup.camera(), setup.colours
        if not _is_camera(source):
            return iter(cast("Iterable[PenPoint]", source))
        from airsig_sdk.capture.source import PenSource

        return self._opened.enter_context(PenSource(source, colours))


def _is_camera(source: Source) -> TypeGuard[Camera]:
    # By name only: a camera cannot give its rig before it is open.
    return {"rig", "__enter__"} <= set(dir(source))
