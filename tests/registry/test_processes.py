"""One `AirSig` under forks and interrupts."""

import gc
import itertools
import multiprocessing
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import patch

import pytest

from airsig_sdk import AirSig, UsageError
from airsig_sdk.registry.search_index import SearchIndex
from airsig_sdk.registry.storage import store_call
from enrolment_db import StorageError, Store

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning"),
]
PATIENCE_S = 600  # only a hang takes this long, even where a child has to compile


def forked(work):
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    return child


def succeeded(child):
    child.join(PATIENCE_S)
    child.kill()
    return child.exitcode == 0


def test_a_child_loses_nothing_and_misses_nothing_once_its_parent_has_closed(database, key, ada, grace):
    def work():
        sdk.users()
        barrier.wait(PATIENCE_S), barrier.wait(PATIENCE_S)
        assert sdk.verify(ada[5], "ada").reason == "unknown_user"
        sdk.enrol("grace", grace[:5])

    barrier = multiprocessing.get_context("fork").Barrier(2)
    with AirSig(database, key) as sdk:
        sdk.enrol("ada", ada[:5])
        child = forked(work)
        barrier.wait(PATIENCE_S)
    with AirSig(database, key) as operator:
        operator.delete("ada")
    barrier.wait(PATIENCE_S)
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


def interrupted(work, moment):
    """Interrupts `work` where a signal can: as a function begins or a built-in returns, counted from 0.

    Gives the interrupt, or None if the work ends before that moment.
    """
    moments = itertools.count()

    def watch(_frame, event, _argument):
        if event in ("call", "c_return") and next(moments) == moment:
            raise KeyboardInterrupt

    try:
        sys.setprofile(watch)
        work()
    except KeyboardInterrupt as interrupt:
        return interrupt
    finally:
        sys.setprofile(None)
    assert next(moments) <= moment, "the interrupt was swallowed"
    return None


def test_an_interrupt_at_any_moment_is_itself_and_leaves_no_lock_held(database, key, ada, grace):
    def work():
        gc.disable()  # it would tidy up by chance, and run other tests' finalisers
        with ThreadPoolExecutor(1) as pool:
            for moment in itertools.count(0, 13):
                # The interrupt is kept with its traceback, as a notebook keeps it.
                if (_kept := interrupted(lambda: sdk.verify(grace[0], "ada"), moment)) is None:
                    break
                assert pool.submit(sdk.unlock, "ada").result()
        assert moment > 500 and sdk.verify(ada[5], "ada")

    with AirSig(database, key) as sdk:
        sdk.enrol("ada", ada[:5])
        sdk.verify(grace[0], "ada")
        assert succeeded(forked(work))


def test_an_interrupted_search_spoils_no_later_one(tmp_path, key, ada, grace):
    with AirSig(tmp_path / "store.db", key) as sdk:
        sdk.enrol("ada", ada[:5])
        sdk.identify(grace[0])
        sdk.enrol("grace", grace[:5])
        with patch.object(SearchIndex, "put", autospec=True) as put, pytest.raises(KeyboardInterrupt):
            put.side_effect = spoil
            sdk.identify(grace[0])
        assert sdk.identify(ada[5]).user == "ada"


def spoil(index, *_):
    index.retain([])
    raise KeyboardInterrupt


@pytest.mark.parametrize("second_error", [AssertionError, SystemError, StorageError])
def test_an_interrupt_is_not_hidden_by_the_failed_clean_up_after_it(second_error):
    @store_call
    def call():
        try:
            raise KeyboardInterrupt
        finally:
            raise second_error

    with pytest.raises(KeyboardInterrupt):
        call()


def test_a_call_made_while_handling_an_interrupt_raises_its_own_error(tmp_path, key):
    with AirSig(tmp_path / "store.db", key) as sdk:
        try:
            raise KeyboardInterrupt
        except KeyboardInterrupt:
            with pytest.raises(UsageError):
                sdk.unlock("")
