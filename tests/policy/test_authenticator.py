"""Attempts as an app makes them: through `AirSig`, on a real store."""

import itertools
import json
import math
import multiprocessing
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from airsig_sdk import AirSig, Matcher, Sample, StoreError, UsageError
from airsig_sdk.cli import app
from airsig_sdk.policy.identification import MISS_SCORE, NEAR_SCORE
from airsig_sdk.registry import authenticator
from airsig_sdk.simulation import Signer
from enrolment_db import Attempts, StorageError

from ..replay.copies import changed, moved, trimmed

_GUESSES = itertools.count(1)
LINE = Sample(np.linspace([0, 0, 0], [1, 1, 0], 100))


@pytest.fixture(scope="module")
def takes():
    """Five to enrol, and more by the same signer."""
    signer = Signer(1, variation=0.6)
    return [signer.sign() for _ in range(14)]


@pytest.fixture(scope="module")
def stranger(signatures):
    return signatures(2)[0]


@pytest.fixture(scope="module")
def near_miss(takes):
    return scoring(takes, NEAR_SCORE, 40)


def scoring(takes, least, most):
    """The signer's last take, shaken until it scores in this range."""
    matcher, rng = Matcher(), np.random.default_rng(0)
    template, take = matcher.template(takes[:5]), takes[13]
    noise = rng.normal(size=take.tip.shape)
    shaky = (changed(take, tip=take.tip + noise * level) for level in np.geomspace(1e-3, 0.2, 200))
    return next(one for one in shaky if least < matcher.match(template, one).score < most)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1.8e9)
    monkeypatch.setattr(authenticator, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


@pytest.fixture
def sdk(database, key, takes):
    with AirSig(database, key) as sdk:
        sdk.enrol("ada", takes[:5])
        yield sdk


def anew(sample):
    """Another guess, which scores as the sample does."""
    return changed(sample, tip=sample.tip + 1e-9 * next(_GUESSES))


def lock(sdk, stranger, name="ada"):
    return [sdk.verify(anew(stranger), name) for _ in range(5)]


def test_copies_of_takes_and_of_accepted_attempts_are_refused(sdk, takes):
    rng = np.random.default_rng(0)
    assert sdk.verify(takes[5], "ada") and sdk.identify(takes[6])
    for used in (takes[0], takes[5], takes[6]):
        copy = moved(used, rng)
        for result in (sdk.verify(copy, "ada"), sdk.identify(copy)):
            assert (bool(result), result.reason, result.user) == (False, "replay", None)
        assert not sdk.verify(trimmed(used, rng), "ada")
        sdk.unlock("ada")


def test_replacing_keeps_old_takes_and_attempts_spent_and_the_user_locked(sdk, takes, stranger):
    assert sdk.verify(takes[5], "ada")
    lock(sdk, stranger)
    sdk.enrol("ada", takes[6:11], replace=True)
    assert sdk.verify(takes[11], "ada").reason == "locked"
    assert sdk.unlock("ada") and not sdk.unlock("nobody")
    assert [sdk.verify(takes[n], "ada").reason for n in (0, 5, 6, 11)] == ["replay"] * 3 + ["accepted"]


def test_five_failures_lock_and_each_further_one_doubles_the_wait(sdk, takes, stranger, clock):
    assert [result.retry_after for result in lock(sdk, stranger)] == [0, 0, 0, 0, 30]
    clock.now += 10
    locked = sdk.verify(takes[5], "ada")
    assert (locked.reason, locked.score, locked.retry_after) == ("locked", 0, 20)
    assert "wait" in locked.message
    clock.now += 20
    assert sdk.verify(anew(stranger), "ada").retry_after == 60
    clock.now += 60
    assert sdk.verify(takes[5], "ada")
    assert [result.retry_after for result in lock(sdk, stranger)] == [0, 0, 0, 0, 30]


def test_after_fifty_failures_only_an_operator_unlocks(takes, stranger, clock):
    def airsig(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--json"])
        return result.exit_code, json.loads(result.stdout)

    with AirSig() as sdk:
        sdk.enrol("ada", takes[:5])
        for _ in range(49):
            clock.now += sdk.verify(anew(stranger), "ada").retry_after + 1
        last = sdk.verify(anew(stranger), "ada")
        assert (last.reason, last.retry_after) == ("no_match", math.inf) and "unlocked" in last.message
        clock.now *= 100
        assert sdk.verify(takes[5], "ada").reason == "locked"
        assert airsig("unlock", "nobody")[0] == 2
        assert airsig("unlock", "ada") == (0, {"unlocked": "ada"})
        assert sdk.verify(takes[5], "ada")
    entries = airsig("audit", "ada", "--limit", "2")[1]["entries"]
    assert [(one["action"], one["reason"]) for one in entries] == [("unlock", None), ("verify", "accepted")]


def test_a_lock_survives_a_restart_and_a_clock_set_back(sdk, database, key, takes, stranger, clock):
    lock(sdk, stranger)
    clock.now -= 86_400
    with AirSig(database, key) as restarted:
        assert restarted.verify(takes[5], "ada").retry_after == 30
        clock.now += 30
        assert restarted.verify(takes[5], "ada")


def hiding_its_tail(sample):
    return changed(sample, tail=np.where(np.arange(len(sample))[:, None] < 5, sample.tail, np.nan))


def test_copies_count_and_what_was_never_compared_does_not(sdk, takes):
    for take in takes[5:11]:
        tries = [LINE, hiding_its_tail(take), Sample(take.tip), Sample(take.tip[:, :2])]
        assert [sdk.verify(one, "ada").reason for one in tries] == ["poor_sample"] * 2 + ["wrong_kind"] * 2
        assert sdk.identify(hiding_its_tail(take)).reason == "poor_sample"
    assert sdk.user("ada").failures == 0
    assert [sdk.verify(one, "ada").reason for one in takes[:6]] == ["replay"] * 5 + ["locked"]


def test_a_mouse_does_not_lock_out_a_stylus(signatures):
    stylus = signatures(1, "pad")
    with AirSig() as sdk:
        assert sdk.enrol("ada", stylus[:5]).layout.pressure
        assert {sdk.verify(Sample(take.tip, t=take.t), "ada").reason for take in stylus} == {"wrong_kind"}
        assert sdk.verify(stylus[5], "ada")


def test_the_same_sample_again_is_no_new_guess_and_no_second_acceptance(sdk, takes, stranger, near_miss):
    assert sdk.verify(takes[5], "ada")
    for _ in range(6):
        assert sdk.verify(takes[5], "ada").reason == sdk.identify(takes[5]).reason == "replay"
    assert sdk.user("ada").failures == 0
    for _ in range(6):
        assert sdk.verify(stranger, "ada").reason == "no_match"
        assert sdk.identify(near_miss).reason == sdk.verify(near_miss, "ada").reason == "no_match"
    assert sdk.user("ada").failures == 2


def test_an_unknown_name_answers_a_signer_as_a_user_does(sdk, takes, stranger, clock):
    uncounted = [LINE, hiding_its_tail(stranger), Sample(stranger.tip), Sample(stranger.tip[:, :2])]
    guesses = [anew(stranger) for _ in range(8)]
    waits = set()
    for sample in [*uncounted, *guesses[:3], *guesses[:3], *uncounted, *guesses[3:], *uncounted, *guesses]:
        user, nobody = sdk.verify(sample, "ada"), sdk.verify(sample, "nobody")
        assert (user.message, user.retry_after) == (nobody.message, nobody.retry_after)
        waits.add(user.retry_after)
        clock.now += 10
    assert {0, 30, 60} < waits
    sdk.enrol("nobody", takes[:5])
    assert sdk.verify(takes[5], "nobody")


def test_fingerprints_of_another_version_are_not_compared(sdk, takes, monkeypatch):
    assert sdk.verify(takes[5], "ada")
    sdk.reset("ada")  # or the template would know the take
    monkeypatch.setattr(authenticator, "FINGERPRINT_VERSION", 200)
    assert sdk.verify(takes[5], "ada").reason == "replay"
    assert [sdk.verify(anew(takes[5]), "ada").reason for _ in range(2)] == ["accepted", "replay"]


def test_an_operator_sees_how_a_user_fares(sdk, takes, stranger, signatures):
    sdk.enrol("ada", signatures(1, "pad")[:3])
    results = [sdk.verify(takes[5], "ada"), *lock(sdk, stranger)]
    user = sdk.user("ada")
    assert (user.kinds, user.failures, user.locked) == (("air", "pad"), 5, True)
    assert user.recent_scores == pytest.approx([result.score for result in results], abs=0.01)
    origins = [take.origin for template in user.templates for take in template.takes]
    assert origins == ["enrolled"] * 5 + ["accepted"] + ["enrolled"] * 3
    assert user.templates[0].takes[0].time <= user.last_success
    assert "ada" not in repr(user) and sdk.user("nobody") is None


def test_near_misses_lock_the_user_and_strangers_lock_nobody(sdk, takes, stranger, near_miss):
    assert {sdk.identify(stranger).reason for _ in range(8)} == {"no_match"}
    assert [sdk.identify(anew(near_miss)).retry_after > 0 for _ in range(5)] == [False] * 4 + [True]
    locked = sdk.identify(takes[5])
    assert (locked.reason, locked.user, locked.score, locked.candidates) == ("locked", None, 0, ())
    assert (sdk.identify(stranger).score, sdk.identify(stranger).candidates) == (0, ())
    assert sdk.verify(takes[5], "ada").reason == "locked"


def test_poor_guesses_make_a_search_stricter_and_lock_nobody(sdk, takes):
    poor, lucky = scoring(takes, MISS_SCORE, NEAR_SCORE), scoring(takes, 40, 44)
    for guess in [poor] * 20 + [lucky] * 6:
        refused = sdk.identify(anew(guess))
        assert (refused.reason, refused.retry_after) == ("no_match", 0)
    assert sdk.user("ada").failures == 0
    assert sdk.verify(takes[5], "ada") and sdk.identify(lucky)


def test_one_signer_under_two_names_locks_neither(sdk, takes, near_miss):
    sdk.enrol("twin", takes[:5])
    assert {sdk.identify(anew(take)).reason for take in [*takes[5:11], *[near_miss] * 6]} == {"no_match"}
    assert sdk.verify(takes[11], "ada") and sdk.verify(takes[12], "twin")


def test_parallel_threads_win_no_extra_guess_and_no_second_acceptance(sdk, takes, stranger):
    def reasons(samples):
        with ThreadPoolExecutor(len(samples)) as pool:
            return Counter(pool.map(lambda sample: sdk.verify(sample, "ada").reason, samples))

    assert reasons([takes[5]] * 8) == {"accepted": 1, "replay": 7}
    assert reasons([anew(stranger) for _ in range(12)]) == {"no_match": 5, "locked": 7}


def attempt_together(database, key, barrier, samples):
    with AirSig(database, key) as sdk:
        barrier.wait(60)
        return [sdk.verify(sample, "ada").reason for sample in samples]


def test_parallel_processes_win_neither(sdk, database, key, takes, stranger):
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(2, spawn) as pool:
        barrier = manager.Barrier(2)
        samples = ([takes[5], *(anew(stranger) for _ in range(6))] for _ in range(2))
        jobs = [pool.submit(attempt_together, database, key, barrier, own) for own in samples]
        reasons = Counter(reason for job in jobs for reason in job.result())
    assert (reasons["accepted"], reasons["no_match"], reasons["replay"] + reasons["locked"]) == (1, 5, 8)


def test_a_failed_write_is_an_error_and_spends_nothing(sdk, takes, monkeypatch):
    save = Attempts.save

    def save_then_fail(*arguments, **options):
        save(*arguments, **options)
        raise StorageError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Attempts, "save", save_then_fail)
        for attempt in (lambda: sdk.verify(takes[5], "ada"), lambda: sdk.identify(takes[5])):
            with pytest.raises(StoreError, match="disk is full"):
                attempt()
    assert sdk.verify(takes[5], "ada")


def test_the_audit_trail_has_every_decision_and_forgets_the_deleted(sdk, takes, stranger):
    def trail(*arguments, **options):
        return [(one.action, one.user, one.reason) for one in sdk.audit(*arguments, **options)]

    sdk.verify(takes[5], "ada"), sdk.verify(LINE, "ada"), sdk.verify(stranger, "eve"), sdk.identify(stranger)
    own = [("enrol", "ada", None), ("verify", "ada", "accepted"), ("verify", "ada", "poor_sample")]
    anonymous = [("verify", None, "unknown_user"), ("identify", None, "no_match")]
    assert (trail(), trail("ada"), trail(limit=2)) == (own + anonymous, own, anonymous)
    with pytest.raises(UsageError, match="limit"):
        sdk.audit(limit=-1)
    sdk.delete("ada")
    assert trail() == [*anonymous, ("delete", None, None)]


def test_a_locked_users_answer_does_not_tell_a_near_guess_from_a_poor_one(sdk, takes, stranger, near_miss):
    lock(sdk, stranger)
    poor = scoring(takes, MISS_SCORE, NEAR_SCORE)
    assert {sdk.identify(guess).reason for guess in (poor, near_miss, takes[5])} == {"locked"}
