import numpy as np
import pytest

from airsig_sdk import AirSig, Matcher, UsageError
from airsig_sdk.evaluation import Dataset, Protocol, calibrate, evaluate
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.matching import Scorer


class Headings(Scorer):
    def encode(self, take):
        steps = np.diff(take.track[:2])
        return (steps / (np.linalg.norm(steps, axis=0) + 1e-12)).astype(np.float32)


@pytest.fixture(scope="module")
def recordings(signatures):
    takes = [signatures(seed) for seed in range(10)]
    return Dataset("x", tuple(Writer(str(n), tuple(takes[n]), tuple(takes[n - 1] * 2)) for n in range(10)))


def test_a_users_own_scorer_is_evaluated(recordings):
    result = evaluate(recordings, Protocol(references=[3], draws=1), model=Headings())
    assert (result.model, result.threshold) == ("Headings", None)
    assert result.figures[3].random.eer.value < 0.1


def test_a_users_own_scorer_guards_a_store_once_calibrated(recordings, signatures, tmp_path):
    with pytest.raises(UsageError, match="no threshold"):
        Matcher(model=Headings())
    calibrate(recordings, model=Headings()).calibration.write(tmp_path / "own.json")
    ada, stranger = signatures(21), signatures(22)
    with AirSig() as sdk:
        sdk.enrol("ada", ada[:4])
    with AirSig(model=Headings(), calibration=tmp_path / "own.json") as sdk:
        assert sdk.verify(ada[4], "ada") and sdk.identify(ada[5]).user == "ada"
        assert not sdk.verify(stranger[0], "ada")
