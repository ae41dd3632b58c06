"""What a camera hands to the tracker."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.errors import CameraError
from airsig_sdk.stereo.rig import Rig

Image = NDArray[np.uint8]


class Picture(NamedTuple):
    """One camera's BGR image at `t` seconds."""

    t: float
    image: Image


@dataclass(frozen=True, eq=False, repr=False)
class StereoFrame:
    """Both eyes' BGR pictures at `t` seconds. `right_t` is the right one's time if they are not in step."""

    t: float
    left: Image
    right: Image
    right_t: float | None = None

    @classmethod
    def side_by_side(cls, t: float, picture: Image) -> Self:
        """Views of the two halves of one picture, the left eye first."""
        width = picture.shape[1]
        if width % 2:
            raise CameraError(f"a picture {width} pixels wide cannot hold two eyes side by side")
        return cls(t, picture[:, : width // 2], picture[:, width // 2 :])

    @property
    def size(self) -> tuple[int, int]:
        """One eye's width and height."""
        return self.left.shape[1], self.left.shape[0]


class Camera(Protocol):
    """A stereo camera or recording. Inside a `with` block it has a `rig`, and iterates timed frames."""

    @property
    def rig(self) -> Rig: ...

    def __enter__(self) -> Self: ...

    def __exit__(self, *_: object) -> None: ...

    def __iter__(self) -> Iterator[StereoFrame]: ...
