from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import astuple

import pytest

from enrolment_db import AddedTake, BadKeyError, DamagedError, Parts, StorageError, Store, new_key, rotation

PARTS = Parts(b"summary", b"a secret flourish", b"source")
USERS = ["Ada Lovelace", "Eve", "Grace"]


@pytest.fixture
def filled(store):
    store.put_many([*((user, "air", PARTS) for user in USERS), ("Eve", "pad", PARTS)], audit=b"enrolled")
    with store.attempts("Eve") as attempts:
        for n in range(40):
            attempts.save(b"locked", remember=(0, b"%d" % n))
    record = store.get("Grace", "air")
    with store.attempts("Grace") as attempts:
        attempts.save(remember=(7, b"of another version"))
        attempts.update(
            record, PARTS.summary, add=[AddedTake(3, 1e9, "vouched", b"a later flourish", b"its features")]
        )
    store.note(b"a stranger")
    return store


def contents(store):
    return [astuple(store.user_data(user)) for user in store.users()], store.audit()


def test_rotation_keeps_all_and_retires_the_old_key(filled, database, key, sql):
    before, new = contents(filled), new_key()
    sql("CREATE TABLE old AS SELECT * FROM airsig_keys")
    lookups = set(sql("SELECT lookup FROM airsig_users"))
    assert [filled.rotate_key(new) for _ in range(2)] == [True, False]
    with closing(Store(database, new)) as reopened:
        assert contents(reopened) == contents(filled) == before
    with pytest.raises(BadKeyError):
        Store(database, key)
    assert not lookups & set(sql("SELECT lookup FROM airsig_users"))
    sql("DELETE FROM airsig_keys")
    sql("INSERT INTO airsig_keys SELECT * FROM old")
    with closing(Store(database, key)) as thief:
        assert (thief.users(), thief.summaries("air"), thief.audit(), thief.has("Eve")) == ([], {}, [], False)


def test_a_store_works_midway_through_a_rotation_which_then_resumes(filled, database, sql, monkeypatch):
    def cut_off(_):
        raise InterruptedError

    before, new = contents(filled), new_key()
    with monkeypatch.context() as patched, pytest.raises(InterruptedError):
        patched.setattr(rotation, "_USERS_AT_ONCE", 1)
        patched.setattr(rotation.time, "sleep", cut_off)
        filled.rotate_key(new)
    with closing(Store(database, new)) as store:
        assert contents(store) == before
        for user in USERS:
            store.put(user, "air", PARTS, replace=True)
            assert store.get(user, "air").template == PARTS.template
        before = contents(store)
        assert store.rotate_key(new)
        assert contents(store) == before
    assert sql("SELECT id FROM airsig_keys ORDER BY id") == [(0,), (2,)]


def test_a_running_process_stops_until_its_key_file_is_renewed(filled, database, key, tmp_path):
    file, new = tmp_path / "door.key", new_key()
    file.write_text(key.hex())
    with closing(Store(database, file)) as door:
        filled.rotate_key(new)
        for call in (lambda: door.get("Eve", "air"), lambda: door.fetch([1]), lambda: door.note(b"")):
            with pytest.raises(BadKeyError, match="rotated"):
                call()
        file.write_text(new.hex())
        assert door.get("Eve", "air").state == b"locked"


def test_writes_beside_a_rotation_are_kept(filled, monkeypatch):
    monkeypatch.setattr(rotation, "_USERS_AT_ONCE", 1)
    count = 0
    with ThreadPoolExecutor(1) as pool:
        rotating = pool.submit(lambda: [filled.rotate_key(new_key()) for _ in range(3)])
        while not rotating.done():
            with filled.attempts("Grace") as attempts:
                attempts.save(attempts.state + b"!", audit=b"tried")
            count += 1
        rotating.result()
    assert filled.get("Grace", "air").state == b"!" * count
    assert len(filled.audit("Grace")) == 1 + count


def test_damage_stops_neither_rotation_nor_backup(filled, sql, tmp_path):
    sql(
        "UPDATE airsig_users SET attempts = '' "
        "WHERE user_id IN (SELECT user_id FROM airsig_history WHERE page = 1)"
    )
    assert filled.backup(tmp_path / "backup") == (2, 1)
    filled.rotate_key(new_key())
    assert filled.get("Grace", "air").template == PARTS.template
    with pytest.raises(DamagedError):
        filled.get("Eve", "air")


def test_a_backup_goes_to_sqlite_and_back_under_other_keys(filled, key, tmp_path):
    before = contents(filled)
    assert filled.backup(tmp_path / "out") == (3, 0)
    assert not any(secret in (tmp_path / "out").read_bytes() for secret in (b"Lovelace", b"flourish"))
    with closing(Store(tmp_path / "other.db", new_key())) as other:
        with pytest.raises(BadKeyError):
            other.restore(tmp_path / "out")
        assert other.restore(tmp_path / "out", key) == 3
        assert contents(other) == before
        other.backup(tmp_path / "back", key)
    with pytest.raises(StorageError, match="has users"):
        filled.restore(tmp_path / "back")
    for user in USERS:
        filled.delete(user)
    filled.restore(tmp_path / "back")
    assert contents(filled) == (before[0], before[1][-1:] + before[1])


def test_a_backup_overwrites_nothing(filled, tmp_path):
    (tmp_path / "precious").write_text("mine")
    with pytest.raises(StorageError, match="exists"):
        filled.backup(tmp_path / "precious")
    assert (tmp_path / "precious").read_text() == "mine"


def test_a_damaged_backup_restores_nothing(filled, key, tmp_path):
    path = tmp_path / "backup"
    filled.backup(path)
    whole = path.read_bytes()
    cuts = [whole[:end] for end in [*range(0, len(whole), 23), len(whole) - 43]]
    flips = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 17)]
    with closing(Store(tmp_path / "other.db", key)) as other:
        for damaged in [*cuts, *flips, whole + whole]:
            path.write_bytes(damaged)
            with pytest.raises(StorageError):
                other.restore(path)
        assert contents(other) == ([], [])
