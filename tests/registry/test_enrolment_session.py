from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from airsig_sdk import AirSig, AlreadyEnrolledError, EnrolmentError, Sample, SampleError, UsageError
from airsig_sdk.simulation import Signer


@pytest.fixture
def sdk():
    with AirSig() as sdk:
        yield sdk


def flat(take):
    return Sample(take.tip[:, :2], t=take.t, kind="air")


def test_each_take_may_reach_another_process(database, key, ada):
    with AirSig(database, key) as sdk:
        id_ = sdk.begin_enrolment("ada").id
    for number, take in enumerate(ada[:5], 1):
        with AirSig(database, key) as sdk:
            assert sdk.users() == [] and sdk.resume_enrolment(id_).takes == number - 1
            step = sdk.resume_enrolment(id_).add(take)
        assert (step.takes, step.needed, step.done, step.flaw) == (number, 5, number == 5, None)
    with AirSig(database, key) as sdk:
        assert sdk.resume_enrolment(id_).add(ada[4]) == step  # a retry of the last request
        assert sdk.verify(ada[5], "ada") and len(sdk.audit()) == 2


def test_a_poor_duplicate_or_unlike_take_is_refused_at_once(sdk, ada):
    session = sdk.begin_enrolment("ada")
    session.add(ada[0])
    line, tailless = Sample(np.linspace([0, 0, 0], [1, 1, 0], 100)), Sample(ada[1].tip, t=ada[1].t)
    steps = [session.add(take) for take in (line, ada[0], tailless)]
    assert [(step.flaw, step.takes) for step in steps] == [("line", 1), ("duplicate", 1), ("other_layout", 1)]
    assert "straight line" in steps[0].message
    with pytest.raises(SampleError):
        session.add(Sample(np.full((20, 3), np.nan)))
    assert [session.add(take).done for take in ada[2:]] == [False, False, False, True]


@pytest.mark.parametrize("kind", ["air", "pad"])
def test_someone_who_settles_on_another_signature_can_finish(sdk, ada, signatures, kind):
    session, other = sdk.begin_enrolment("ada"), signatures(2, kind)
    assert [session.add(take).done for take in (*ada[:3], *other[:5])] == [False] * 7 + [True]
    assert sdk.verify(other[5], "ada") and not sdk.verify(ada[5], "ada")


def test_takes_that_were_left_spare_cannot_be_replayed(sdk, signatures):
    signer, session = Signer(1, variation=0.6), sdk.begin_enrolment("ada")
    dropped, spare, other_input, *later = (signer.sign() for _ in range(9))
    strangers = [signatures(seed)[0] for seed in range(10, 17)]
    for take in (dropped, *strangers, spare, flat(other_input), *later[:5]):
        session.add(take)
    sdk.enrol("ada", later[:5], replace=True)
    assert [sdk.verify(take, "ada").reason for take in (dropped, spare, other_input)] == ["replay"] * 3
    assert sdk.verify(later[5], "ada")


def test_a_take_enrolled_for_one_input_cannot_be_replayed_as_another(sdk):
    signer = Signer(1, variation=0.6)
    takes = [signer.sign() for _ in range(11)]
    sdk.enrol("ada", takes[:5])
    sdk.enrol("ada", map(flat, takes[5:10]))
    attempts = sdk.verify(flat(takes[0]), "ada"), sdk.identify(flat(takes[1])), sdk.verify(takes[5], "ada")
    assert [attempt.reason for attempt in attempts] == ["replay"] * 3
    with pytest.raises(EnrolmentError, match="duplicate"):
        sdk.add_takes("ada", [flat(takes[2])])
    assert sdk.verify(flat(takes[10]), "ada")


def test_takes_that_arrive_together_are_all_kept(database, key, ada):
    with AirSig(database, key) as sdk, ThreadPoolExecutor(6) as pool:
        session = sdk.begin_enrolment("ada")
        assert sorted(step.takes for step in pool.map(session.add, ada)) == [1, 2, 3, 4, 5, 5]
        assert [entry.action for entry in sdk.audit()] == ["enrol"]


def test_a_template_is_overwritten_only_on_request(sdk, ada, grace, signatures):
    begun_first, pad = sdk.begin_enrolment("ada"), signatures(3, "pad")
    sdk.enrol("ada", ada[:5])
    for session, take in [(begun_first, pad[0]), (sdk.begin_enrolment("ada"), grace[0])]:
        with pytest.raises(AlreadyEnrolledError):
            session.add(take)
    assert sdk.begin_enrolment("ada").add(pad[0]).takes == 1
    session = sdk.begin_enrolment("ada", replace=True)
    assert [session.add(take).done for take in grace[:5]][-1] and sdk.verify(grace[5], "ada")


def test_an_enrolment_that_is_gone_or_never_was_is_an_error(sdk, ada):
    deleted, discarded = sdk.begin_enrolment("ada"), sdk.begin_enrolment("eve")
    sdk.delete("ada"), discarded.discard()
    for id_ in (deleted.id, discarded.id, "", "\ud800", None):
        with pytest.raises(UsageError, match="begin again"):
            sdk.resume_enrolment(id_)
    with pytest.raises(UsageError, match="begin again"):
        deleted.add(ada[0])


def test_of_two_sessions_that_finish_at_once_only_one_gets_a_new_name(signatures, monkeypatch):
    with AirSig() as sdk:
        sessions = {kind: sdk.begin_enrolment("sam") for kind in ("air", "pad")}
        for kind, session in sessions.items():
            for take in signatures(1, kind)[:4]:
                session.add(take)
        agreement = sdk.matcher.agreement

        def after_the_other_has_finished(template):
            monkeypatch.undo()
            assert sessions["pad"].add(signatures(1, "pad")[4]).done
            return agreement(template)

        monkeypatch.setattr(sdk.matcher, "agreement", after_the_other_has_finished)
        with pytest.raises(AlreadyEnrolledError):
            sessions["air"].add(signatures(1)[4])
        assert sdk.user("sam").kinds == ("pad",)
