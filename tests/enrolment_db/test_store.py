import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from enrolment_db import DamagedError, Parts, RefusedError, SlotTakenError, StorageError, Store

PARTS = Parts(b"summary", b"template", b"source")
FORGERIES = {
    "cut": "substr(sealed, 1, length(sealed) - 1)",
    "beheaded": "substr(sealed, 2)",
    "stub": "substr(sealed, length(sealed) - 5)",
    "retyped": "'text'",
    "from another slot": "(SELECT sealed FROM {table} WHERE record_id = 2)",
    "from another user": "(SELECT sealed FROM {table} WHERE record_id = 3)",
}


def test_records_are_kept_by_user_and_slot(store):
    store.put("grace", "air", PARTS)
    store.put("ada", "air", PARTS)
    record_id = store.put("ada", "pad", Parts(b"a", b"b", b"c"))
    record = store.get("ada", "pad")
    assert (store.summaries("pad"), record.template, store.takes(record)[0]) == (
        {record_id: b"a"},
        b"b",
        b"c",
    )
    assert store.users() == ["ada", "grace"]
    assert store.get("grace", "pad") is None
    assert store.has("grace") and not store.has("Grace")


def test_any_text_is_a_name(store):
    names = ["\0", "'; DROP TABLE airsig_users; --", "%(x)s :x", "艾達 🖋" * 64]
    store.put_many((name, "air", PARTS) for name in names)
    assert [store.get(name, "air").user for name in names] == names


def test_a_taken_slot_is_overwritten_only_on_request(store):
    store.put("ada", "air", PARTS)
    new = PARTS._replace(template=b"new")
    with pytest.raises(SlotTakenError):
        store.put_many([("grace", "air", new), ("ada", "air", new)], audit=b"enrolled")
    assert (store.get("ada", "air").template, store.users(), store.audit()) == (b"template", ["ada"], [])
    store.put("ada", "air", new, replace=True)
    assert store.get("ada", "air").template == b"new"


def test_one_of_many_simultaneous_puts_wins(database, key):
    def put(n):
        with closing(Store(database, key)) as store:
            store.put("ada", "air", PARTS._replace(template=bytes([n])))

    with ThreadPoolExecutor(4) as pool:
        puts = [pool.submit(put, n) for n in range(4)]
    [winner] = [n for n, put in enumerate(puts) if not isinstance(put.exception(), SlotTakenError)]
    with closing(Store(database, key)) as store:
        assert store.get("ada", "air").template == bytes([winner])


def test_summaries_and_fetch_follow_changes(store, monkeypatch):
    monkeypatch.setattr("enrolment_db.store._FETCH_ROWS", 2)
    store.put("a", "air", PARTS)
    seen = store.changes().version
    record_ids = store.put_many((user, "air", PARTS) for user in "bcdef")
    store.delete("c")
    assert store.changes().version > record_ids[-1]
    assert [record.user for record in store.fetch(store.summaries("air", after=seen))] == list("bdef")
    assert [record.user for record in store.fetch(record_ids[::-1])] == list("fedb")
    assert store.record_ids("air") == set(store.summaries("air"))


def test_rewrite_never_undoes_a_later_change(store):
    store.put("ada", "air", PARTS)
    first = store.get("ada", "air")
    store.rewrite(first, b"new summary", b"new template", {})
    assert store.get("ada", "air").template == b"new template"
    assert (store.summaries("air"), store.takes(first)[0]) == ({first.id: b"new summary"}, b"source")
    store.delete("ada")
    store.put("ada", "air", PARTS)
    store.rewrite(first, b"stale", b"stale", {})
    assert store.get("ada", "air").template == b"template"
    assert store.takes(first) is None


def test_a_damaged_part_is_detected_and_spoils_no_other_user(store, sql):
    store.put_many([("ada", "air", PARTS), ("ada", "pad", PARTS), ("eve", "air", PARTS)])
    for forged in FORGERIES.values():
        record_id = store.put("ada", "air", PARTS, replace=True)
        record = store.get("ada", "air")
        for table in ("airsig_records", "airsig_templates", "airsig_sources"):
            sql(f"UPDATE {table} SET sealed = {forged.format(table=table)} WHERE record_id = {record_id}")
        with pytest.raises(DamagedError):
            store.get("ada", "air")
        with pytest.raises(DamagedError):
            store.takes(record)
        assert list(store.summaries("air")) == [3]
        assert [record.user for record in store.fetch([record_id, 3])] == ["eve"]


@pytest.mark.parametrize(
    "damage",
    [
        ["UPDATE airsig_templates SET sealed = (SELECT sealed FROM airsig_sources WHERE record_id = 2)"],
        ["DELETE FROM airsig_templates"],
        [
            "CREATE TABLE old AS SELECT * FROM airsig_records WHERE record_id = 1",
            "DELETE FROM airsig_records WHERE record_id = 2",
            "UPDATE airsig_records SET user_id = "
            "(SELECT user_id FROM airsig_users EXCEPT SELECT user_id FROM old)",
        ],
        [
            "CREATE TABLE old AS SELECT * FROM airsig_users",
            "DELETE FROM airsig_users WHERE user_id = "
            "(SELECT user_id FROM airsig_records WHERE record_id = 2)",
            "DELETE FROM old WHERE user_id IN (SELECT user_id FROM airsig_users)",
            "UPDATE airsig_users SET lookup = (SELECT lookup FROM old)",
        ],
    ],
    ids=["another part", "removed", "another's record", "another's row"],
)
def test_nothing_passes_for_a_users_template(store, sql, damage):
    store.put_many([("eve", "air", PARTS), ("ada", "air", PARTS)])
    for statement in damage:
        sql(statement)
    with pytest.raises(DamagedError):
        store.get("ada", "air")
    store.put("ada", "air", PARTS, replace=True)
    assert store.get("ada", "air").template == b"template"


def test_a_closed_store_refuses(store):
    store.close()
    with pytest.raises(StorageError, match="closed"):
        store.users()


def test_users_are_listed_by_page_and_since_a_time(store):
    store.put_many((name, "air", PARTS) for name in "edc")
    time.sleep(0.02)
    since = time.time()
    store.put_many((name, "air", PARTS) for name in "baf")
    assert (store.users(limit=2), store.users(after="b", limit=3)) == (list("ab"), list("cde"))
    assert (store.users(since=since), store.users(since=since, after="a")) == (list("abf"), list("bf"))


def test_a_renamed_user_keeps_everything_and_overwrites_nobody(store):
    store.put_many([("ada", "air", PARTS), ("eve", "air", PARTS)], audit=b"enrolled")
    with store.attempts("ada") as attempts:
        attempts.save(b"locked", remember=(0, b"spent"))
    before, pending = store.user_data("ada"), store.begin_enrolment("ada", b"")
    with pytest.raises(RefusedError, match="another user"):
        store.rename("ada", "eve")
    assert [store.rename("ada", "Ada King", audit=b"renamed") for _ in range(2)] == [True, False]
    after = store.user_data("Ada King")
    assert (after.records, after.state, after.history) == (before.records, b"locked", [(0, b"spent")])
    assert (store.users(), store.get("ada", "air")) == (["Ada King", "eve"], None)
    assert [entry.data for entry in store.audit("Ada King")] == [b"enrolled", b"renamed"]
    assert store.enrolment(pending.id) is None


def test_a_store_is_not_made_unless_asked_for(database, key, tmp_path):
    with pytest.raises(StorageError, match="no store"):
        Store(database, tmp_path / "key", create=False)
    assert not list(tmp_path.iterdir())
    Store(database, key).close()
    Store(database, key, create=False).close()
