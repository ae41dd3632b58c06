"""Making `fork` safe: it waits for the work of other threads, and no connection is open across it.

A child that inherits an SQLite connection believes that it holds the parent's file locks, and so loses what
it writes once the parent closes. A lock that another thread holds at the fork stays locked in the child.
"""

from __future__ import annotations

import os
import threading
from typing import Protocol
from weakref import WeakSet


class Pool(Protocol):
    def close_idle(self) -> None: ...


_registering = threading.RLock()
_thread_locks: WeakSet[threading.RLock] = WeakSet()
_pools: WeakSet[Pool] = WeakSet()
_held_for_fork: list[threading.RLock] = []
_this_thread = threading.local()


def delaying_forks() -> threading.RLock:
    """This thread's lock. While the thread holds it, a fork by any other thread waits."""
    if not hasattr(_this_thread, "lock"):
        lock = threading.RLock()
        with _registering:
            _thread_locks.add(lock)
        _this_thread.lock = lock
    return _this_thread.lock


def close_before_forks(pool: Pool) -> None:
    with _registering:
        _pools.add(pool)


def _before_fork() -> None:
    _registering.acquire()
    _held_for_fork.append(_registering)
    for lock in list(_thread_locks):
        lock.acquire()
        _held_for_fork.append(lock)
    for pool in list(_pools):
        pool.close_idle()


def _after_fork() -> None:
    held = _held_for_fork[::-1]
    _held_for_fork.clear()
    for lock in held:
        lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
