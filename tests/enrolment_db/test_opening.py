import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from enrolment_db import BadKeyError, NewerStoreError, Parts, StorageError, Store, is_server, new_key
from enrolment_db.atomic_files import create_if_missing
from enrolment_db.database import ConnectionPool, Mode
from enrolment_db.schema import SCHEMA_VERSION, VERSION_TABLE, metadata

OPEN = "import sys, pathlib, enrolment_db; store = enrolment_db.Store(sys.argv[1], pathlib.Path(sys.argv[2]))"


@pytest.fixture
def made(tmp_path):
    """The database and key file of a store that holds one record."""
    database, key = tmp_path / "store.db", tmp_path / "store.key"
    with closing(Store(database, key)) as store:
        store.put("ada", "air", Parts(b"", b"data", b""))
    return database, key


def test_the_key_opens_as_file_digits_or_bytes(made):
    database, key = made
    for form in (key, key.read_text(), bytes.fromhex(key.read_text())):
        with closing(Store(f"sqlite:///{database}", form)) as store:
            assert store.get("ada", "air").template == b"data"


def test_a_missing_key_is_not_made_again(made):
    database, key = made
    key.unlink()
    with pytest.raises(BadKeyError, match="missing"):
        Store(database, key)
    assert not key.exists()


@pytest.mark.parametrize(
    ("key", "cause"),
    [(new_key(), "wrong key"), (b"short", "32 bytes"), ("hunter2", "32 bytes"), (7, "32 bytes")],
    ids=["wrong", "short", "password", "number"],
)
def test_a_bad_key_is_refused_and_not_repeated(made, key, cause):
    database, _ = made
    before = database.read_bytes()
    with pytest.raises(BadKeyError, match=cause) as refusal:
        Store(database, key)
    assert str(key) not in str(refusal.value)
    assert database.read_bytes() == before


def test_a_failed_first_start_leaves_no_half_made_store(database):
    with pytest.raises(BadKeyError):
        Store(database, b"short")
    with closing(Store(database, new_key())) as store:
        assert store.users() == []


def test_a_newer_store_is_refused(store, database, key, sql):
    sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(NewerStoreError):
        Store(database, key)
    with pytest.raises(NewerStoreError):
        store.note(b"from a process that was already running")
    assert sql(f"SELECT * FROM {VERSION_TABLE}") == [("9999",)]


def test_no_key_is_made_for_a_server(postgresql, tmp_path):
    with pytest.raises(BadKeyError, match="missing"):
        Store(postgresql, tmp_path / "key")
    assert not list(tmp_path.iterdir())


def test_a_newer_file_is_left_untouched(made):
    database, key = made
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    before = database.read_bytes()
    with pytest.raises(NewerStoreError):
        Store(database, key)
    assert database.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("not a database\n" * 100)
    with pytest.raises(StorageError, match="not a database"):
        Store(notes, tmp_path / "key")
    assert notes.read_text() == "not a database\n" * 100
    assert list(tmp_path.iterdir()) == [notes]


@pytest.mark.parametrize("database", ["", ":memory:", "sqlite://", "nonsense://", 7])
def test_what_cannot_hold_a_store_is_refused(database):
    with pytest.raises(StorageError):
        Store(database, new_key())


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_files_folders_and_journal_are_owner_only(tmp_path):
    home = tmp_path / "50% new?" / "home"
    umask = os.umask(0)
    try:
        Store(home / "store.db", home / "store.key").close()
        with closing(sqlite3.connect(home / "store.db")) as writer:
            writer.execute("DELETE FROM airsig_keys")
            modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}
    finally:
        os.umask(umask)
    files = dict.fromkeys(["store.db", "store.db-wal", "store.db-shm", "store.key"], 0o600)
    assert modes == {"50% new?": 0o700, "home": 0o700, **files}


def test_processes_that_start_together_share_one_key(database, tmp_path):
    paths = [database, tmp_path / "new" / "store.key"]
    if is_server(database):
        create_if_missing(paths[1], new_key().hex().encode())
    get_ready = "import enrolment_db.migrations; print(flush=True); input()"
    script = f"{get_ready}; {OPEN}; store.put(sys.argv[3], 'air', [b''] * 3)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    rivals = [subprocess.Popen([sys.executable, "-c", script, *paths, user], **pipes) for user in "abc"]
    for rival in rivals:
        rival.stdout.readline()
    with ThreadPoolExecutor(len(rivals)) as pool:
        list(pool.map(lambda rival: rival.communicate(b"\n"), rivals))
    with closing(Store(*paths)) as store:
        assert store.users() == list("abc")


def test_threads_can_make_separate_stores_with_one_key_file(tmp_path):
    databases = [tmp_path / f"{n}.db" for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda database: Store(database, tmp_path / "key").close(), databases))
    for database in databases:
        with closing(Store(database, tmp_path / "key")) as store:
            assert store.users() == []


def test_an_ordinary_open_imports_neither_alembic_nor_the_sdk(made):
    script = f"{OPEN}; assert not {{'alembic', 'airsig_sdk'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script, *made], check=True)


def test_the_migrations_arrive_at_the_schema(store, database):
    with closing(ConnectionPool(database)) as pool, pool.transaction(Mode.STATEMENT) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert context.get_current_revision() == SCHEMA_VERSION
        assert compare_metadata(context, metadata) == []
