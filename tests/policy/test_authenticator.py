"""Attempts as an app makes them: through `AirSig`, on a real store."""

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
from airsig_sdk.policy.identification import NEAR_SCORE
from airsig_sdk.registry import authenticator
from airsig_sdk.simulation import Signer
from enrolment_db import Attempts
from enrolment_db import StoreError as DatabaseError

from .copies import changed, moved, trimmed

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
    matcher, rng = Matcher(), np.random.default_rng(0)
    template, take = matcher.template(takes[:5]), takes[13]
    noise = rng.normal(size=take.tip.shape)
    shaky = (changed(take, tip=take.tip + noise * level) for level in np.geomspace(1e-3, 0.05, 60))
    return next(one for one in shaky if NEAR_SCORE < matcher.match(template, one).score < matcher.threshold)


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


def lock(sdk, stranger):
    return [sdk.verify(stranger, "ada") for _ in range(5)]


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
    assert locked.message == sdk.verify(takes[5], "nobody").message
    clock.now += 20
    assert sdk.verify(stranger, "ada").retry_after == 60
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
            clock.now += sdk.verify(stranger, "ada").retry_after + 1
        last = sdk.verify(stranger, "ada")
        assert (last.reason, last.retry_after) == ("no_match", math.inf)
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


def test_replays_and_wrong_kinds_count_and_poor_samples_do_not(sdk, takes):
    assert {sdk.verify(LINE, "ada").reason for _ in range(6)} == {"poor_sample"}
    tries = [takes[0], takes[1], Sample(takes[5].tip), Sample(takes[5].tip[:, :2]), takes[2], takes[5]]
    reasons = [sdk.verify(one, "ada").reason for one in tries]
    assert reasons == ["replay", "replay", "wrong_kind", "wrong_kind", "replay", "locked"]


def test_near_misses_lock_the_user_and_strangers_lock_nobody(sdk, takes, stranger, near_miss):
    assert {sdk.identify(stranger).reason for _ in range(8)} == {"no_match"}
    assert [sdk.identify(near_miss).retry_after > 0 for _ in range(5)] == [False] * 4 + [True]
    locked = sdk.identify(takes[5])
    assert (locked.reason, locked.user, locked.score, locked.candidates) == ("locked", None, 0, ())
    assert (sdk.identify(stranger).score, sdk.identify(stranger).candidates) == (0, ())
    assert sdk.verify(takes[5], "ada").reason == "locked"


def test_parallel_threads_win_no_extra_guess_and_no_second_acceptance(sdk, takes, stranger):
    def reasons(sample, count):
        with ThreadPoolExecutor(count) as pool:
            return Counter(pool.map(lambda _: sdk.verify(sample, "ada").reason, range(count)))

    assert reasons(takes[5], 4) == {"accepted": 1, "replay": 3}
    sdk.unlock("ada")
    assert reasons(stranger, 12) == {"no_match": 5, "locked": 7}


def attempt_together(database, key, barrier, samples):
    with AirSig(database, key) as sdk:
        barrier.wait(60)
        return [sdk.verify(sample, "ada").reason for sample in samples]


def test_parallel_processes_win_neither(sdk, database, key, takes, stranger):
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(2, spawn) as pool:
        arguments = database, key, manager.Barrier(2), [takes[5], *[stranger] * 6]
        jobs = [pool.submit(attempt_together, *arguments) for _ in range(2)]
        reasons = Counter(reason for job in jobs for reason in job.result())
    assert (reasons["accepted"], reasons["replay"] + reasons["no_match"], reasons["locked"]) == (1, 5, 8)


def test_a_failed_write_is_an_error_and_spends_nothing(sdk, takes, monkeypatch):
    save = Attempts.save

    def save_then_fail(*arguments, **options):
        save(*arguments, **options)
        raise DatabaseError("the disk is full")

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
