import numpy as np
import pytest

from airsig_sdk import Kind, Layout, Sample, SampleError
from airsig_sdk.matching.features import features
from airsig_sdk.preprocessing import preprocess, preprocessed


def scribble(kind, columns):
    """With a wait, a gap, a glitch and lost points, so that every step has work to do."""
    t = np.arange(400) / 90
    s = np.clip(t, 0.7, None)
    tip = np.column_stack([s + np.sin(9 * s), np.cos(13 * s) * np.sin(2 * s), 0.2 * np.sin(5 * s)])
    tail = tip + np.column_stack([np.sin(3 * s), np.cos(4 * s), 5 + 0 * s])
    tip[150] += 9
    tip[200:204] = np.nan
    return Sample(tip[:, :columns], tail, t + 0.3 * (t > 3), 2 + np.sin(7 * s), kind=kind)


@pytest.mark.parametrize(
    ("kind", "columns", "frames", "checksum"),
    [("air", 3, 214, -17.673), ("air", 2, 215, -6.534), ("pad", 2, 328, 0.69)],
)
def test_features_change_only_with_the_revision(kind, columns, frames, checksum):
    """Stored templates are made anew only when the revision rises. Raise it, then pin the new values."""
    found = features(preprocess(scribble(kind, columns)))
    weights = np.cos(np.arange(found.size)).reshape(found.shape)
    assert (preprocessed._REVISION, found.shape[1]) == (3, frames)
    assert (found * weights).sum() == pytest.approx(checksum, abs=0.01)


@pytest.mark.parametrize("layout", [Layout(Kind.PAD, clock=True), Layout(Kind.PAD, tail=True)])
def test_a_take_in_a_lesser_layout_is_as_if_preprocessed_in_it(layout):
    sample = scribble("pad", 2)
    np.testing.assert_array_equal(
        features(preprocess(sample).in_layout(layout)), features(preprocess(sample, layout))
    )


def test_two_columns_are_a_pad_unless_said_to_be_in_the_air():
    pad, flat = scribble(None, 2), scribble("air", 2)
    assert (pad.kind, flat.kind, str(flat.layout)) == ("pad", "air", "flat+clock")
    assert Layout.parse(str(flat.layout)) == flat.layout
    assert not flat.layout.covers(Layout(Kind.AIR)) and not scribble("air", 3).layout.covers(flat.layout)


@pytest.mark.parametrize(("kind", "columns"), [("pad", 3), ("webcam", 2), (3, 2)])
def test_an_impossible_kind_is_refused(kind, columns):
    with pytest.raises(SampleError, match="pad"):
        scribble(kind, columns)


@pytest.mark.parametrize(
    "tail",
    [np.zeros_like, lambda tip: tip * 0 + [0.1, -0.3, 0.4], lambda tip: (tip + 0.15).round(4), np.copy],
    ids=["zeros", "a fixed point", "a fixed direction", "the tip"],
)
def test_a_tail_that_says_nothing_is_no_tail(signatures, tail):
    take = signatures(1)[0]
    assert take.layout.tail and not Sample(take.tip, tail(take.tip), take.t).layout.tail
