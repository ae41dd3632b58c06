"""Kills a process at random moments of each kind of write, then checks the store: `bench_crashes.py [KILLS]`.

KILLS is for each database. PostgreSQL takes part if AIRSIG_TEST_POSTGRES names a server. The records are
random bytes of a real enrolment's size. Only the client dies: this is no test of a power cut.
"""

import os
import random
import secrets
import select
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import inspect

from enrolment_db import BadKeyError, Parts, Store, migrations, new_key
from enrolment_db.database import ConnectionPool, Mode
from enrolment_db.schema import SCHEMA_VERSION, VERSION_TABLE, metadata

USERS = 20  # more than a rotation seals in one transaction
chance = random.Random(0)


def random_parts():
    return Parts(*map(chance.randbytes, (120, 90_000, 130_000)))


def killed(prepare, delay):
    """Fork, and kill the child `delay` into the work that `prepare` gives. Returns its time, if it ended."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            work = prepare()
            os.write(writer, b"<")
            work()
            os.write(writer, b">")
            signal.pause()
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    os.close(writer)
    assert os.read(reader, 1) == b"<"
    began = time.perf_counter()
    select.select([reader], [], [], delay)
    os.kill(child, signal.SIGKILL)
    seconds = time.perf_counter() - began
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), "the work failed by itself"
    with os.fdopen(reader, "rb") as pipe:
        return seconds if pipe.read() else None


@contextmanager
def settled(database):
    """A connection, once the server has ended the dead client's transaction."""
    with closing(ConnectionPool(database)) as pool:
        with pool.transaction(Mode.SCHEMA) as connection:
            if not pool.is_sqlite and inspect(connection).has_table("airsig_keys"):
                connection.exec_driver_sql("LOCK airsig_keys")
        with pool.transaction(Mode.STATEMENT) as connection:
            yield connection


class Trials:
    """Each kills one write, checks that the store is as before or as after it, and says which."""

    def __init__(self, fresh):
        self.fresh, self.database, self.key = fresh, fresh(), new_key()
        self.users = {f"user {n}": random_parts() for n in range(USERS)}
        self.trail = [(user, b"put") for user in self.users]
        with closing(Store(self.database, self.key)) as store:
            store.put_many(((user, "air", parts) for user, parts in self.users.items()), audit=b"put")

    def enrol(self, delay):
        return self._put(secrets.token_hex(8), delay)

    def replace(self, delay):
        return self._put(chance.choice(list(self.users)), delay)

    def delete(self, delay):
        user = chance.choice(list(self.users))
        users = {name: parts for name, parts in self.users.items() if name != user}
        trail = [*(entry for entry in self.trail if entry[0] != user), (None, b"deleted")]
        return self._change(lambda store: store.delete(user, audit=b"deleted"), users, trail, delay)

    def rotation(self, delay):
        key = new_key()
        seconds = self._killed(lambda store: store.rotate_key(key), delay)
        try:
            Store(self.database, self.key).close()
            outcome = "not done"
        except BadKeyError:
            self.key = key
            outcome = "done" if self._key_count() == 1 else "resumed"
        assert self._contents() == (self.users, self.trail)
        if outcome == "resumed":
            with closing(Store(self.database, key)) as store:
                store.rotate_key(key)
            assert self._key_count() == 1 and self._contents() == (self.users, self.trail)
        return seconds, outcome

    def first_start(self, delay):
        database = self.fresh()
        seconds = killed(lambda: lambda: Store(database, self.key), delay)
        with settled(database) as connection:
            tables = set(inspect(connection).get_table_names())
        assert tables in (set(), {*metadata.tables, VERSION_TABLE})
        with closing(Store(database, self.key)) as store:
            store.put("ada", "air", Parts(b"", b"", b""))
        return seconds, "done" if tables else "not done"

    def migration(self, delay):
        """To a made-up next format, by way of a state in which the templates are not in their table."""

        def upgrade(connection):
            connection.exec_driver_sql("CREATE TABLE moved AS SELECT * FROM airsig_templates")
            connection.exec_driver_sql("DELETE FROM airsig_templates")
            connection.exec_driver_sql("INSERT INTO airsig_templates SELECT * FROM moved")
            connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")

        def prepare():
            patch("enrolment_db.encrypted_database.SCHEMA_VERSION", "9999").start()
            patch.object(migrations, "upgrade", upgrade).start()
            return lambda: Store(self.database, self.key)

        seconds = killed(prepare, delay)
        with settled(self.database) as connection:
            done = connection.exec_driver_sql(f"SELECT * FROM {VERSION_TABLE}").scalar() == "9999"
            assert inspect(connection).has_table("moved") == done
            connection.exec_driver_sql("DROP TABLE IF EXISTS moved")
            connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '{SCHEMA_VERSION}'")
        assert self._contents() == (self.users, self.trail)
        return seconds, "done" if done else "not done"

    def _put(self, user, delay):
        parts = random_parts()
        after = self.users | {user: parts}, [*self.trail, (user, b"put")]
        return self._change(lambda s: s.put(user, "air", parts, replace=True, audit=b"put"), *after, delay)

    def _change(self, work, users, trail, delay):
        seconds = self._killed(work, delay)
        found = self._contents()
        assert found in ((self.users, self.trail), (users, trail)), "a half-written change"
        self.users, self.trail = found
        return seconds, "done" if found == (users, trail) else "not done"

    def _killed(self, work, delay):
        def prepare():
            store = Store(self.database, self.key)
            return lambda: work(store)

        seconds = killed(prepare, delay)
        with settled(self.database):
            return seconds

    def _key_count(self):
        with settled(self.database) as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM airsig_keys WHERE id > 0").scalar()

    def _contents(self):
        with closing(Store(self.database, self.key)) as store:
            users = {user: store.user_data(user).records["air"].parts for user in store.users()}
            return users, [(entry.user, entry.data) for entry in store.audit()]


def run(label, fresh, kills):
    trials = Trials(fresh)
    kinds = ["enrol", "replace", "delete", "first_start", "migration", "rotation"]
    for number, kind in enumerate(kinds):
        trial, outcomes = getattr(trials, kind), Counter()
        usual, _ = trial(None)
        for _ in range(number, kills, len(kinds)):
            seconds, outcome = trial(chance.uniform(0, 1.2 * usual))
            assert seconds is None or outcome == "done", "an acknowledged write was lost"
            outcomes["acknowledged" if seconds else outcome] += 1
        print(f"{label:<12}{kind:<13}{outcomes.total():>4} kills, all sound: {dict(outcomes)}", flush=True)


@contextmanager
def schemas(server):
    import psycopg

    def execute(statement):
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(statement)

    def fresh():
        made.append(f"airsig_test_{secrets.token_hex(8)}")
        execute(f"CREATE SCHEMA {made[-1]}")
        return f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{made[-1]}"

    made = []
    try:
        yield fresh
    finally:
        execute(f"DROP SCHEMA {', '.join(made)} CASCADE")


if __name__ == "__main__":
    kills = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as folder:
        run("SQLite", lambda: Path(folder, secrets.token_hex(8)), kills)
    if server := os.environ.get("AIRSIG_TEST_POSTGRES"):
        with schemas(server) as fresh:
            run("PostgreSQL", fresh, kills)
    else:
        print("PostgreSQL skipped: set AIRSIG_TEST_POSTGRES, or run this through .ci/postgres")
