"""One recorded signature."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from operator import length_hint
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import FormatError, SampleError
from airsig_sdk.hand_joints import tip_and_tail
from airsig_sdk.layout import MIN_SEEN_SHARE, Layout, moves_by_itself, tracked, varies
from airsig_sdk.limits import MAX_MAGNITUDE, MAX_POINTS
from airsig_sdk.modality import Kind, Modality

# The readers are imported where they are used, so that importing the SDK stays quick.
if TYPE_CHECKING:
    from airsig_sdk.serialisation.channels import Channels
    from airsig_sdk.serialisation.file_text import PathOrFile
    from airsig_sdk.stereo.stereo_calibration import CalibrationLike


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Sample:
    """A pen's track: x to the signer's right, y up, z towards the signer, in any one unit.

    `tip` is (n, 3) in the air and (n, 2) on a pad, where pen lifts are gaps in `t`. `tail` is (n, 3) for
    both; a pad lies at z = 0. `t` is in seconds. NaN marks a lost point. `user` is who the signer
    claims to be. With `kind="air"`, an (n, 2) tip was written in the air before one camera.
    """

    tip: Floats
    tail: Floats | None
    t: Floats | None
    pressure: Floats | None
    user: str | None
    kind: Kind

    def __init__(
        self,
        tip: ArrayLike,
        tail: ArrayLike | None = None,
        t: ArrayLike | None = None,
        pressure: ArrayLike | None = None,
        user: str | None = None,
        kind: Kind | str | None = None,
    ) -> None:
        points = _numbers("tip", tip)
        if points.size == 0:
            raise SampleError("the sample is empty: tip has no points")
        if points.ndim != 2 or points.shape[1] not in (2, 3):
            raise SampleError(f"tip must have shape (n, 3), or (n, 2) for a pad, not {points.shape}")
        if user is not None and not isinstance(user, str):
            raise SampleError(f"user must be text, not {type(user).__name__}")
        rows = len(points)
        times = _channel("t", t, (rows,))
        if times is not None and np.isnan(times).any():
            raise SampleError("t holds a non-finite value (NaN): give every row a time, or pass t=None")
        vars(self).update(
            tip=points,
            tail=_channel("tail", tail, (rows, 3)),
            t=times,
            pressure=_channel("pressure", pressure, (rows,)),
            user=user,
            kind=_kind(kind, points.shape[1]),
        )

    @classmethod
    def read(
        cls, path: PathOrFile, user: str | None = None, *, calibration: CalibrationLike | None = None
    ) -> Sample:
        """Read a signature from a path or an open file. Only a raw CSV uses the `calibration`."""
        from airsig_sdk.serialisation.reading import read_one

        return read_one(path, partial(cls, user=user), calibration)

    @classmethod
    def from_json(cls, text: str | bytes, user: str | None = None) -> Sample:
        """The reverse of `to_json`. `user` replaces any claim that the text holds."""
        from airsig_sdk.serialisation.sample_json import parse_json, read_json

        channels = read_json(fields := parse_json(text))
        try:
            return cls(**channels, user=fields.get("user") if user is None else user)
        except SampleError as error:
            raise FormatError(str(error)) from None

    @classmethod
    def from_signature_pad(cls, data: str | bytes | Sequence[Any], user: str | None = None) -> Sample:
        """A pad sample from `toData()` of the JavaScript library signature_pad, parsed or as JSON text."""
        from airsig_sdk.serialisation.signature_pad import read_signature_pad

        return cls(**read_signature_pad(data), user=user)

    @classmethod
    def from_hand(
        cls,
        joints: ArrayLike | Sequence[Any],
        t: ArrayLike | None,
        layout: str,
        user: str | None = None,
        *,
        image_size: tuple[int, int] | None = None,
        mirrored: bool = False,
    ) -> Sample:
        """An in-air sample from (n, joints, 3) positions of a "mediapipe", "openxr" or "webxr" hand.

        MediaPipe measures x and y as shares of the picture, so give its `image_size` as (width, height).
        """
        tip, tail = tip_and_tail(joints, layout, image_size, mirrored)
        return cls(tip, tail, t, user=user, kind=Kind.AIR)

    def write(self, path: str | PathLike[str]) -> None:
        """Save as CSV. The claimed user is not saved."""
        from airsig_sdk.serialisation.writing import write_csv

        write_csv(self._channels(), path)

    def to_json(self) -> str:
        """Strict JSON that holds every value exactly, with `null` where lost, and the claimed user."""
        from airsig_sdk.serialisation.sample_json import write_json

        return write_json(self._channels(), self.user)

    def _channels(self) -> Channels:
        return {"tip": self.tip, "tail": self.tail, "t": self.t, "pressure": self.pressure, "kind": self.kind}

    @property
    def modality(self) -> Modality:
        return self.layout.modality

    @cached_property
    def seen(self) -> NDArray[np.bool_]:
        """The rows in which the tip was tracked."""
        return _frozen(tracked(self.tip))

    @cached_property
    def has_tail(self) -> bool:
        """Whether the tail was tracked for long enough to use, even if it never moves."""
        return self.tail is not None and bool(
            np.count_nonzero(self.seen & tracked(self.tail)) >= self._enough
        )

    @property
    def _enough(self) -> float:
        return max(1.0, MIN_SEEN_SHARE * np.count_nonzero(self.seen))

    @cached_property
    def layout(self) -> Layout:
        """A channel counts only if it informs: a constant tail or pressure, or a stopped clock, does not."""
        enough = self._enough
        flat = self.kind is Kind.AIR and self.tip.shape[1] == 2
        tail = not flat and self.tail is not None and moves_by_itself(self.tail, self.tip, enough)
        pressure = self.kind is Kind.PAD and varies(self.pressure, enough)
        return Layout(self.kind, tail, pressure, varies(self.t, enough), flat)

    def __len__(self) -> int:
        return len(self.tip)

    def __reduce__(self) -> tuple[type[Sample], tuple[object, ...]]:
        # NumPy's own copies come back writeable, so pickle and deepcopy go through the constructor.
        return type(self), (self.tip, self.tail, self.t, self.pressure, self.user, self.kind)

    def __repr__(self) -> str:
        # Neither the track nor the name: a repr ends up in logs.
        return f"<Sample {self.layout}, {len(self)} points>"


def require_sample(value: object) -> Sample:
    if not isinstance(value, Sample):
        raise SampleError(
            f"expected a Sample, not {type(value).__name__}: use Sample(tip) or Sample.read(path)"
        )
    return value


def _kind(kind: Kind | str | None, columns: int) -> Kind:
    if kind is None:
        return Kind.AIR if columns == 3 else Kind.PAD
    if not isinstance(kind, str) or kind not in list(Kind):
        raise SampleError('kind must be "air" or "pad"')
    if kind == Kind.PAD and columns == 3:
        raise SampleError("a pad's tip must have shape (n, 2), not (n, 3)")
    return Kind(kind)


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        _refuse_oversized(name, values)
        with np.errstate(over="ignore"):
            array = np.asarray(values).astype(np.float64, casting="same_kind")
    except SampleError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise SampleError(f"{name} must be a rectangular array of real numbers, NaN where lost") from None
    if hasattr(values, "mask") and np.ma.isMaskedArray(values):  # in this order, as np.ma is slow to import
        array[np.ma.getmaskarray(values)] = np.nan
    if (np.abs(array) > MAX_MAGNITUDE).any():
        if np.isinf(array).any():
            raise SampleError(f"{name} holds a non-finite value (infinity): mark a lost point with NaN")
        raise SampleError(f"{name} holds a value that is too large: the limit is {MAX_MAGNITUDE:g}")
    return _frozen(array)


def _refuse_oversized(name: str, values: Any) -> None:
    """Looks at lengths only: a range, a broadcast view or a repeated list is small until NumPy copies it."""
    if (rows := length_hint(values)) > MAX_POINTS:
        raise SampleError(f"{name} is too long: {rows:,} points, and the limit is {MAX_POINTS:,}")
    if isinstance(values, Sequence):
        if (width := max(map(length_hint, values), default=0)) > 3:
            raise SampleError(f"{name} must have a row for each point, not rows of {width:,} values")
        if width and any(map(length_hint, chain.from_iterable(values))):
            raise SampleError(f"{name} must be a rectangular array of real numbers, two levels deep at most")
    elif np.size(values) > 3 * MAX_POINTS:
        raise SampleError(f"{name} is too large: shape {np.shape(values)}, past {MAX_POINTS:,} points")


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A copy backed by bytes, whose writeable flag cannot be switched on again."""
    return np.ndarray(array.shape, array.dtype, array.tobytes())


def _channel(name: str, values: ArrayLike | None, shape: tuple[int, ...]) -> Floats | None:
    if values is None:
        return None
    array = _numbers(name, values)
    if array.shape != shape:
        raise SampleError(f"{name} must have shape {shape} to go with tip, not {array.shape}")
    return array
