from contextlib import closing

import pytest

from enrolment_db import Store
from enrolment_db.database import ConnectionPool, Mode


@pytest.fixture
def store(database, key):
    with closing(Store(database, key)) as store:
        yield store


@pytest.fixture
def sql(database):
    """Runs a statement behind the store's back."""

    def run(statement):
        with closing(ConnectionPool(database)) as pool, pool.transaction(Mode.STATEMENT) as connection:
            result = connection.exec_driver_sql(statement)
            return [tuple(row) for row in result] if result.returns_rows else None

    return run
