"""One `AirSig` under forks and interrupts."""

import multiprocessing
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from airsig_sdk import AirSig, UsageError
from airsig_sdk.registry.storage import store_call
from enrolment_db import StorageError, Store

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and POSIX's signals"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning"),
]


def forked(work):
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    return child


def succeeded(child):
    child.join(30)
    child.kill()
    return child.exitcode == 0


def test_a_child_loses_nothing_and_misses_nothing_once_its_parent_has_closed(database, key, ada, grace):
    def work():
        sdk.users()
        barrier.wait(30), barrier.wait(30)
        assert sdk.verify(ada[5], "ada").reason == "unknown_user"
        sdk.enrol("grace", grace[:5])

    barrier = multiprocessing.get_context("fork").Barrier(2)
    with AirSig(database, key) as sdk:
        sdk.enrol("ada", ada[:5])
        child = forked(work)
        barrier.wait(30)
    with AirSig(database, key) as operator:
        operator.delete("ada")
    barrier.wait(30)
    assert succeeded(child)
    with AirSig(database, key) as sdk:
        assert sdk.users() == ["grace"]


def test_a_fork_beside_busy_threads_leaves_no_lock_held(database, key, ada, grace):
    def keep_busy():
        while not done.is_set():
            sdk.identify(grace[0])

    def work():
        assert sdk.identify(grace[1]).reason == "no_match" and sdk.unlock("ada")

    done = threading.Event()
    with AirSig(database, key) as sdk, ThreadPoolExecutor(2) as pool:
        sdk.enrol("ada", ada[:5])
        busy = [pool.submit(keep_busy) for _ in range(2)]
        try:
            assert all(succeeded(forked(work)) for _ in range(8))
        finally:
            done.set()
        assert [job.exception() for job in busy] == [None, None]


def test_a_child_forked_inside_a_transaction_is_refused(tmp_path, key):
    def work():
        with pytest.raises(StorageError, match="forked"):
            store.users()

    with closing(Store(tmp_path / "store.db", key)) as store, store.attempts("ada"):
        assert succeeded(forked(work))


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_interrupt_at_any_moment_is_itself_and_leaves_no_lock_held(database, key, ada, grace):
    def work():
        chance, kept = random.Random(0), []
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        began = time.perf_counter()
        sdk.verify(grace[0], "ada"), sdk.verify(grace[0], "ada")
        usual = (time.perf_counter() - began) / 2
        with ThreadPoolExecutor(1) as pool:
            while len(kept) < 60:
                try:
                    signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-5, usual))
                    sdk.verify(grace[0], "ada")
                    signal.setitimer(signal.ITIMER_REAL, 0)
                except KeyboardInterrupt as interrupt:
                    kept.append(interrupt)  # with its traceback, as a notebook keeps it
                    assert pool.submit(sdk.unlock, "ada").result(10)
        assert sdk.verify(ada[5], "ada")

    with AirSig(database, key) as sdk:
        sdk.enrol("ada", ada[:5])
        sdk.verify(grace[0], "ada")
        assert succeeded(forked(work))


@pytest.mark.parametrize("second_error", [AssertionError, SystemError, StorageError])
def test_an_interrupt_is_not_hidden_by_the_failed_clean_up_after_it(second_error):
    @store_call
    def interrupted():
        try:
            raise KeyboardInterrupt
        finally:
            raise second_error

    with pytest.raises(KeyboardInterrupt):
        interrupted()


def test_a_call_made_while_handling_an_interrupt_raises_its_own_error(tmp_path, key):
    with AirSig(tmp_path / "store.db", key) as sdk:
        try:
            raise KeyboardInterrupt
        except KeyboardInterrupt:
            with pytest.raises(UsageError):
                sdk.unlock("")
