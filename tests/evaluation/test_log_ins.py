import pytest

from airsig_sdk.evaluation import Dataset, Protocol, evaluate
from airsig_sdk.evaluation.log_ins import within_tries
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.simulation import Signer


def takes(seed, count):
    signer = Signer(seed, variation=0.6)
    return tuple(signer.sign() for _ in range(count))


def test_log_ins_meet_the_real_rules():
    steady, changed = takes(1, 10), takes(2, 6)
    writers = (
        # A take that is sent again is a replay, and one of the six forgeries is the owner's own hand.
        Writer("steady", (*steady[:8], steady[6]), (*takes(3, 5), steady[9]), (7,)),
        Writer("changed", changed + takes(4, 5), (), (6,)),
        Writer("muddled", takes(5, 3) + takes(6, 3)),
    )
    found = evaluate(Dataset("x", writers), Protocol(references=[3], draws=1), log_ins=True).log_ins
    assert (found.writers, found.owner_attempts, found.forgeries) == (3, 10, 6)
    assert found.refused_at_enrolment.value == pytest.approx(1 / 3)
    assert found.owners_rejected.value == pytest.approx(6 / 10)
    assert [rate.value for rate in found.rejected_by_sitting.values()] == pytest.approx([0, 6 / 7])
    assert found.locked_out.value == 0.5
    assert found.forgeries_accepted.value == pytest.approx(1 / 6)
    assert found.forger_in_within_five_tries.value == pytest.approx(5 / 6)


def test_five_tries_of_twenty_find_one_good_forgery_a_quarter_of_the_time():
    assert within_tries([True] + [False] * 19) == pytest.approx(0.25)
