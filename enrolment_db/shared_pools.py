"""One pool of connections for all the stores that a process opens on the same database."""

import os
from weakref import WeakValueDictionary

from enrolment_db.database import ConnectionPool, Database, identity_of

_pools: WeakValueDictionary[object, ConnectionPool] = WeakValueDictionary()


def shared_pool(database: Database, *, create: bool) -> ConnectionPool:
    """The pool lives for as long as any store keeps it. With `create`, a missing SQLite file is made."""
    key = os.getpid(), identity_of(database, create=create)
    return _pools.get(key) or _pools.setdefault(key, ConnectionPool(database, create=False))
