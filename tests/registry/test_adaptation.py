"""Templates that follow their owner, through `AirSig` on a real store."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from typer.testing import CliRunner

from airsig_sdk import AirSig, EnrolmentError, Sample, StoreError, UsageError
from airsig_sdk.cli import app
from airsig_sdk.policy.adaptation import ADDED_TAKES, LEARNING_MARGIN
from airsig_sdk.registry import stored_template
from airsig_sdk.simulation import Signer
from enrolment_db import Attempts, StorageError, new_key


@pytest.fixture(scope="module")
def takes():
    signer = Signer(1, variation=0.6)
    return [signer.sign() for _ in range(16)]


@pytest.fixture
def sdk(takes):
    with AirSig() as sdk:
        sdk.enrol("ada", takes[:5])
        yield sdk


def held(sdk, takes):
    """Which of the takes are in the template."""
    tips = [take.tip.tobytes() for take in takes]
    return [tips.index(take.tip.tobytes()) for take in sdk.takes("ada")]


def origins(sdk):
    return [take.origin for take in sdk.user("ada").templates[0].takes]


def score(database, key, sample, **options):
    with AirSig(database, key, adapt=False, security=200, **options) as sdk:
        return sdk.verify(sample, "ada").score


def test_the_enrolled_takes_stay_with_the_newest_five_accepted(database, key, takes):
    with AirSig(database, key) as sdk:
        sdk.enrol("ada", takes[:5])
        assert all(sdk.verify(take, "ada") for take in takes[5:9]) and all(map(sdk.identify, takes[9:12]))
        assert held(sdk, takes) == [0, 1, 2, 3, 4, 7, 8, 9, 10, 11]
        assert origins(sdk) == ["enrolled"] * 5 + ["accepted"] * 5
        anew = sdk.matcher.template(sdk.takes("ada"))
        updated = sdk._gallery.get("ada", takes[0].modality).template
        np.testing.assert_allclose(updated.distances, anew.distances, rtol=1e-6)
        assert updated.tolerance == pytest.approx(anew.tolerance)
        assert sdk.verify(takes[5], "ada").reason == "replay"


def test_replays_ties_and_rejected_takes_teach_nothing(sdk, takes, grace):
    sdk.enrol("twin", takes[:5])
    results = [sdk.verify(takes[0], "ada"), sdk.verify(grace[0], "ada"), sdk.identify(takes[5])]
    assert [result.reason for result in results] == ["replay", "no_match", "no_match"]
    assert len(sdk.takes("ada")) == len(sdk.takes("twin")) == 5


@pytest.mark.parametrize(("margin", "joins"), [(LEARNING_MARGIN - 0.5, False), (LEARNING_MARGIN + 0.5, True)])
def test_a_take_that_only_just_passes_teaches_nothing(sdk, takes, margin, joins):
    reached = sdk.matcher.match(sdk.matcher.template(takes[:5]), takes[5]).score
    with AirSig(security=reached - margin) as strict:
        assert strict.verify(takes[5], "ada")
    assert (5 in held(sdk, takes)) is joins


def test_without_adapt_nothing_is_learnt_and_what_was_learnt_is_used(sdk, takes, grace):
    sdk.add_takes("ada", grace[:4])
    with AirSig(adapt=False) as fixed:
        assert fixed.verify(grace[4], "ada") and fixed.identify(takes[5])
    assert origins(sdk) == ["enrolled"] * 5 + ["vouched"] * 4


def test_an_attempt_whose_update_fails_is_not_accepted(sdk, takes, monkeypatch):
    def fail(*_, **__):
        raise StorageError("the disk is full")

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(Attempts, "update", fail)
        sdk.verify(takes[5], "ada")
    assert sdk.user("ada").last_success is None and sdk.verify(takes[5], "ada")


def test_parallel_attempts_each_teach(database, key, takes):
    with AirSig(database, key) as sdk, ThreadPoolExecutor(5) as pool:
        sdk.enrol("ada", takes[:5])
        assert all(pool.map(lambda take: sdk.verify(take, "ada"), takes[5:10]))
        assert sorted(held(sdk, takes)) == list(range(10))


def test_added_takes_survive_a_rebuild_a_backup_and_a_rotation(database, key, takes, tmp_path, monkeypatch):
    with AirSig(database, key) as sdk:
        sdk.enrol("ada", takes[:5])
        assert all(sdk.verify(take, "ada") for take in takes[5:12])
        learnt = score(database, key, takes[15])
        assert score(database, key, takes[15], model="simulated") != learnt
        monkeypatch.setattr(stored_template, "DERIVATION", 0)
        sdk.rotate_key(key := new_key())
        assert score(database, key, takes[15]) == pytest.approx(learnt, abs=0.01)
        sdk.backup(tmp_path / "backup")
    with AirSig(tmp_path / "copy.db", key) as copy:
        copy.restore(tmp_path / "backup")
        assert score(tmp_path / "copy.db", key, takes[15]) == pytest.approx(learnt, abs=0.01)
        assert copy.verify(takes[12], "ada") and held(copy, takes)[5:] == [8, 9, 10, 11, 12]
        copy.export("ada", tmp_path / "export")
    details = json.loads((tmp_path / "export" / "user.json").read_text())["take_details"]
    assert details["air-10.csv"]["origin"] == "accepted"
    np.testing.assert_allclose(Sample.read(tmp_path / "export" / "air-10.csv").tip, takes[12].tip)


def test_vouched_takes_may_be_far_and_are_spent_and_a_reset_undoes_them(sdk, takes, grace):
    before = score(None, None, takes[15])
    assert not sdk.verify(grace[0], "ada")
    sdk.add_takes("ada", grace[:4])
    assert sdk.verify(grace[0], "ada").reason == "replay"
    assert sdk.identify(grace[4]).user == "ada" and sdk.verify(takes[5], "ada")
    assert sdk.reset("ada") and not sdk.reset("nobody")
    assert held(sdk, takes) == [0, 1, 2, 3, 4] and score(None, None, takes[15]) == before
    assert [sdk.verify(take, "ada").reason for take in (grace[5], takes[5])] == ["no_match", "replay"]
    assert {"add_takes", "reset"} < {entry.action for entry in sdk.audit("ada")}


def test_one_accepted_take_adds_little_and_one_vouched_take_counts_in_full(takes, tmp_path, key):
    learnt, vouched = tmp_path / "learnt.db", tmp_path / "vouched.db"
    with AirSig(learnt, key) as one, AirSig(vouched, key) as other:
        one.enrol("ada", takes[:5]), other.enrol("ada", takes[:5])
        before = score(learnt, key, takes[5])
        assert one.verify(takes[5], "ada")
        other.add_takes("ada", [takes[5]])
    assert score(learnt, key, takes[5]) < before + 5 < score(vouched, key, takes[5])
    assert score(learnt, key, takes[5], model="simulated") < score(vouched, key, takes[5], model="simulated")


def test_far_takes_let_no_stranger_in(sdk, signatures):
    sdk.add_takes("ada", [signatures(seed)[0] for seed in range(12, 17)])
    for seed in range(20, 30):
        assert sdk.verify(signatures(seed)[0], "ada").score < 30 and sdk.unlock("ada")


def test_more_vouched_takes_than_a_template_keeps_are_refused_and_not_spent(sdk):
    signer = Signer(3, variation=0.6)
    given = [signer.sign() for _ in range(ADDED_TAKES + 1)]
    with pytest.raises(UsageError, match=f"1 to {ADDED_TAKES} takes"):
        sdk.add_takes("ada", given)
    sdk.add_takes("ada", given[1:])
    assert origins(sdk) == ["enrolled"] * 5 + ["vouched"] * ADDED_TAKES


def test_a_template_whose_added_take_was_removed_is_made_anew_from_the_rest(takes, tmp_path, key):
    with AirSig(tmp_path / "store.db", key) as sdk, closing(sqlite3.connect(tmp_path / "store.db")) as other:
        sdk.enrol("ada", takes[:5])
        sdk.add_takes("ada", takes[5:8])
        other.executescript("DELETE FROM airsig_added_takes WHERE number = 2")
        assert sdk.verify(takes[8], "ada") and held(sdk, takes)[5:] == [5, 7, 8]
        updated = sdk._gallery.get("ada", takes[0].modality).template
        np.testing.assert_allclose(updated.distances, sdk.matcher.template(sdk.takes("ada")).distances, 1e-6)


def test_one_unfit_vouched_take_stops_them_all(sdk, takes, signatures):
    assert sdk.verify(takes[5], "ada")
    line = Sample(np.linspace([0, 0, 0], [1, 1, 0], 100))
    unfit = [line, Sample(takes[7].tip), signatures(1, "pad")[0], takes[0], takes[5], takes[6]]
    for take, flaw in zip(unfit, ["line", *["other_layout"] * 2, *["duplicate"] * 3], strict=True):
        with pytest.raises(EnrolmentError) as refused:
            sdk.add_takes("ada", [takes[6], take])
        assert (refused.value.take, refused.value.flaw) == (2, flaw)
    for user, samples in [("ada", []), ("ada", takes[6]), ("nobody", [takes[6]])]:
        with pytest.raises(UsageError):
            sdk.add_takes(user, samples)
    assert len(sdk.takes("ada")) == 6 and sdk.verify(takes[6], "ada")


def test_an_operator_sees_and_resets_a_user_on_the_command_line(sdk, takes):
    def airsig(*arguments):
        return CliRunner().invoke(app, arguments)

    accepted = sdk.verify(takes[5], "ada")
    shown = airsig("user", "ada").stdout
    assert "5 enrolled, 1 accepted" in shown and f"first: {accepted.score:.0f}" in shown
    assert airsig("reset", "ada").exit_code == 0
    assert len(json.loads(airsig("user", "ada", "--json").stdout)["templates"][0]["takes"]) == 5
    assert airsig("user", "nobody").exit_code == airsig("reset", "nobody").exit_code == 2
