"""Opens an `AirSig`'s source of points at its first use."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from os import PathLike
from typing import TypeGuard, cast

from numpy.typing import ArrayLike

from airsig_sdk.capture.frames import Camera
from airsig_sdk.errors import UsageError
from airsig_sdk.modality import AIR, FLAT, Modality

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

    @property
    def modality(self) -> Modality:
        """The modality of the samples to come. A source is flat if its own `modality` attribute says so."""
        from airsig_sdk.capture.configuration import Setup

        if self._source is None and self._points is None:
            return FLAT if (setup := Setup.saved()) and setup.is_webcam else AIR
        return (
            FLAT if FLAT in (getattr(one, "modality", None) for one in (self._source, self._points)) else AIR
        )

    def warm_up(self) -> None:
        """Load a webcam's hand model and compile its tracker. No camera is opened."""
        if self.modality is FLAT and hasattr(points := self.points(), "warm_up"):
            points.warm_up()

    def close(self) -> None:
        self._opened.close()

    def _start(self) -> Iterator[PenPoint]:
        from airsig_sdk.capture.configuration import Setup
        from airsig_sdk.capture.hand.webcam import Webcam

        source, colours = self._source, None
        if source is None:
            setup = Setup.load()
            source, colours = setup.webcam() if setup.is_webcam else setup.camera(), setup.colours
        if isinstance(source, Webcam):
            return self._opened.enter_context(source)
        if not _is_camera(source):
            return iter(cast("Iterable[PenPoint]", source))
        from airsig_sdk.capture.source import PenSource

        return self._opened.enter_context(PenSource(source, colours))


def _is_camera(source: Source) -> TypeGuard[Camera]:
    # By name only: a camera cannot give its rig before it is open.
    return {"rig", "__enter__"} <= set(dir(source))
