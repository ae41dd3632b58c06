import os
import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from enrolment_db import AddedTake, Parts, StorageError, Store, new_key
from enrolment_db.database import ConnectionPool, Mode
from enrolment_db.schema import metadata

PARTS = Parts(b"summary", b"template", b"source")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX's signals and limits")


@posix
def test_a_killed_writer_loses_nothing_acknowledged_and_leaves_nothing_half_written():
    script = Path(__file__).parents[1] / "benchmarks" / "bench_crashes.py"
    report = subprocess.run([sys.executable, script, "6"], check=True, stdout=subprocess.PIPE, text=True)
    assert report.stdout.count("all sound") == (12 if os.environ.get("AIRSIG_TEST_POSTGRES") else 6)


@contextmanager
def no_file_beyond(size):
    """The system refuses the write, as on a full disk."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix
def test_a_full_disk_is_an_error_and_changes_nothing(tmp_path, key):
    with closing(Store(tmp_path / "store.db", key)) as store:
        store.put("ada", "air", PARTS)
        with no_file_beyond(100):
            with pytest.raises(StorageError, match="disk"):
                store.put("ada", "air", PARTS._replace(template=b"new"), replace=True)
            with pytest.raises(StorageError, match="disk"), store.attempts("ada") as attempts:
                attempts.save(b"accepted")
            with pytest.raises(StorageError, match="disk"):
                store.rotate_key(new_key())
            with pytest.raises(StorageError, match="too large"):
                store.backup(tmp_path / "backup")
        record = store.get("ada", "air")
        assert (record.template, record.state) == (b"template", b"")
        store.put("grace", "air", PARTS)
    assert [path.name for path in tmp_path.iterdir()] == ["store.db"]


def test_a_restarted_server_fails_only_the_write_under_way_and_costs_no_traceback(
    postgresql, key, caplog, capfd
):
    import psycopg

    name = new_key().hex()[:16]

    def end_every_connection():
        query = "SELECT pg_terminate_backend(pid, 600000) FROM pg_stat_activity WHERE application_name = %s"
        # One that was just closed may still be listed, so only some are sure to be there.
        with psycopg.connect(postgresql) as operator:
            assert (True,) in operator.execute(query, [name]).fetchall()

    with closing(Store(f"{postgresql}&application_name={name}", key)) as store:
        store.put("ada", "air", PARTS)
        with pytest.raises(StorageError, match="connection"), store.attempts("ada") as attempts:
            store.users()  # on a second connection, which is then idle
            attempts.save(b"accepted")
            end_every_connection()
        assert store.get("ada", "air").state == b""
        end_every_connection()
        assert store.users() == ["ada"]
    assert (caplog.text, capfd.readouterr().err) == ("", "")


def test_many_threads_share_few_connections_to_a_server(postgresql, key, monkeypatch):
    monkeypatch.setattr("enrolment_db.database._SERVER_CONNECTIONS", 1)
    with closing(Store(postgresql, key)) as store, ThreadPoolExecutor(1) as pool:
        with store.attempts("ada"):
            waiting = pool.submit(store.users)
            assert not wait([waiting], timeout=0.05).done
        assert waiting.result() == []


def test_sqlite_is_asked_for_a_full_sync(tmp_path):
    with (
        closing(ConnectionPool(tmp_path / "store.db")) as pool,
        pool.transaction(Mode.STATEMENT) as connection,
    ):
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1


def test_a_server_that_is_down_is_reported_without_its_password(tmp_path, key):
    with pytest.raises(StorageError, match="connection") as refusal:
        Store(f"postgresql://door:hunter2@/door?host={tmp_path}", key)
    assert "hunter2" not in str(refusal.value)


def test_sqlites_files_keep_nothing_in_the_clear_deleted_or_under_a_retired_key(tmp_path, key):
    """With this many rows SQLite moves some between pages, and `secure_delete` misses the copies."""
    path, chance = tmp_path / "store.db", random.Random(0)
    names = [f"Lovelace {n}" for n in range(150)]

    def values():
        with closing(sqlite3.connect(path)) as reader:
            rows = [row for table in metadata.tables for row in reader.execute(f"SELECT * FROM {table}")]
        return {value[-20:] for row in rows for value in row if isinstance(value, bytes) and len(value) > 20}

    def in_files(traces):
        # Through another process: closing a file in this one would drop SQLite's locks on it.
        data = subprocess.check_output(["cat", *tmp_path.iterdir()])
        return [trace for trace in traces if trace in data]

    with closing(Store(path, key)) as store:
        store.put_many((name, "air", Parts(b"flourish" * 15, b"x" * 5000, b"y" * 5000)) for name in names)
        with store.attempts(names[0]) as attempts:
            attempts.save(remember=(0, b"flourish"))
        for name in chance.choices(names, k=100):
            with store.attempts(name) as attempts:
                attempts.save(bytes(chance.randrange(30)), remember=(0, bytes(250)), audit=b"flourish")
        for name in names:
            record = store.get(name, "air")
            with store.attempts(name) as attempts:
                attempts.update(
                    record, b"s" * 120, add=[AddedTake(0, 0, "accepted", b"flourish", b"flourish")]
                )
            store.begin_enrolment(name, b"flourish")
        before = values()
        assert len(in_files(before)) > 0.95 * len(before) and not in_files([b"Lovelace", b"flourish"])
        for name in chance.sample(names, 60):
            store.delete(name)
        kept = values()
        assert not in_files(before - kept)
        store.rotate_key(new_key())
        assert not in_files(kept)
