import pytest

from airsig_sdk import Kind, Layout, Matcher
from airsig_sdk.policy import SearchOutcome, classify_best, threshold_offset


@pytest.mark.parametrize(
    ("scores", "extra", "expected"),
    [
        ([19], 0, SearchOutcome.FAR),
        ([31], 0, SearchOutcome.MISS),
        ([39], 0, SearchOutcome.NEAR),
        ([39, 20], 0, SearchOutcome.NEAR),
        ([39, 35], 0, SearchOutcome.MISS),
        ([41], 0, SearchOutcome.CLEAR),
        ([41, 39], 0, SearchOutcome.CLEAR),
        ([52, 51], 0, SearchOutcome.TIE),
        ([60, 45], 0, SearchOutcome.CLEAR),
        ([23], 4, SearchOutcome.FAR),
        ([35], 4, SearchOutcome.MISS),
        ([39.5], 4, SearchOutcome.NEAR),
        ([43], 4, SearchOutcome.MISS),
        ([45, 43], 4, SearchOutcome.TIE),
        ([45], 4, SearchOutcome.CLEAR),
    ],
)
def test_only_a_clear_and_accepted_best_is_named(scores, extra, expected):
    assert classify_best(scores, 40, extra) is expected


@pytest.mark.parametrize("kind", list(Kind))
def test_the_threshold_holds_the_false_alarm_rate_as_the_gallery_grows(kind):
    impostors = Matcher().calibration.impostors(Layout(kind, clock=True), 5)
    assert threshold_offset(40, impostors, 100) == 0
    for size in (1000, 100_000, 1_000_000):
        needed = 40 + threshold_offset(40, impostors, size)
        least = next(step / 1000 for step in range(-2000, 9000) if impostors.score(step / 1000) >= needed)
        false_alarms = size * 10 ** (-impostors.random.rarity(least) / 10)
        assert false_alarms <= 0.0101
        assert needed == 40 or false_alarms > 0.009
