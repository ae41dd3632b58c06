from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from enrolment_db import HISTORY_ENTRIES, AddedTake, DamagedError, Parts, StorageError, Store

PARTS = Parts(b"summary", b"template", b"source")


@pytest.fixture
def ada(store):
    """The record of a user with two pages of history."""
    store.put("ada", "air", PARTS, audit=b"enrolled")
    with store.attempts("ada") as attempts:
        for n in range(40):
            attempts.save(b"locked", remember=(0, b"%d" % n))
    return store.get("ada", "air")


def test_the_lock_loses_no_update(store, database, key, ada):
    def count(_):
        with closing(Store(database, key)) as own:
            for _ in range(10):
                with own.attempts("ada") as attempts:
                    attempts.save(attempts.state + b"!", remember=(0, b""), audit=b"counted")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    with store.attempts("ada") as attempts:
        assert (attempts.state, len(attempts.whole_history())) == (b"locked" + b"!" * 40, 80)
    assert [entry.number for entry in store.audit("ada")] == list(range(1, 42))


def test_an_exception_saves_nothing(store, ada):
    with suppress(ZeroDivisionError), store.attempts("ada") as attempts:
        attempts.save(b"open", remember=(0, b"new"), audit=b"accepted")
        raise ZeroDivisionError
    with store.attempts("ada") as attempts:
        assert (attempts.state, attempts.history(0)[-4:]) == (b"locked", b"3839")
    assert [entry.data for entry in store.audit()] == [b"enrolled"]


def test_a_replacement_or_deletion_shows_under_the_lock(store, ada):
    store.put_many([("eve", "air", PARTS), ("ada", "air", PARTS)], replace=True)
    other, new = store.get("eve", "air"), store.get("ada", "air")
    with store.attempts("ada") as attempts:
        assert [attempts.holds(record) for record in (ada, other, new)] == [False, False, True]
        assert (attempts.state, len(attempts.whole_history())) == (b"locked", 40)
    store.delete("ada")
    with store.attempts("ada") as attempts:
        assert attempts is None


def test_the_history_keeps_the_latest_entries(store, sql, ada):
    entries = [b"x" * (n % 7) + b"%d" % n for n in range(HISTORY_ENTRIES + 40)]
    for part in (entries[:-33], *([entry] for entry in entries[-33:])):
        with store.attempts("ada") as attempts:
            for entry in part:
                attempts.save(remember=(0, entry))
    with store.attempts("ada") as attempts:
        assert attempts.history(0) == b"".join(entries[-HISTORY_ENTRIES:])
        assert attempts.whole_history() == [(0, entry) for entry in entries[-HISTORY_ENTRIES:]]
    assert sql("SELECT count(*) FROM airsig_history") == [(17,)]


@pytest.mark.parametrize(
    ("damage", "state"),
    [
        ("UPDATE airsig_users SET attempts = ''", b""),
        ("UPDATE airsig_users SET attempts = name", b""),
        ("DELETE FROM airsig_history WHERE page = 0", b"locked"),
        ("UPDATE airsig_history SET sealed = (SELECT sealed FROM old) WHERE page = 1", b"locked"),
    ],
    ids=["state emptied", "state swapped", "page removed", "page put back"],
)
def test_damaged_attempts_fail_closed_until_mended(store, sql, ada, damage, state):
    sql("CREATE TABLE old AS SELECT sealed FROM airsig_history WHERE page = 1")
    with store.attempts("ada") as attempts:
        attempts.save(remember=(0, b"one more"))
    sql(damage)
    with pytest.raises(DamagedError), store.attempts("ada") as attempts:
        attempts.history(0)
    with store.attempts("ada", mend=True):
        pass
    with store.attempts("ada") as attempts:
        assert (attempts.state, attempts.history(0)) == (state, b"")


def test_a_deleted_user_leaves_one_anonymous_entry(store, ada):
    store.put("eve", "air", PARTS, audit=b"enrolled too")
    assert [(entry.user, entry.data) for entry in store.audit(limit=1)] == [("eve", b"enrolled too")]
    assert [store.delete("ada", audit=b"deleted") for _ in range(2)] == [True, False]
    first, last = store.audit()
    assert (first.user, last.user, last.data) == ("eve", None, b"deleted")
    assert first.time <= last.time


def test_the_audit_trail_is_bounded_for_each_tenant(store, monkeypatch):
    monkeypatch.setattr("enrolment_db.audit_trail.AUDIT_ENTRIES", 10)
    monkeypatch.setattr("enrolment_db.audit_trail._PRUNE_EVERY", 1)
    store.tenant("quiet").note(b"mine")
    for n in range(31):
        store.note(b"%d" % n)
    assert [int(entry.data) for entry in store.audit()] == list(range(21, 31))
    assert [entry.data for entry in store.tenant("quiet").audit()] == [b"mine"]


def test_each_tenant_counts_its_own_entries_and_no_number_comes_again(store):
    north = store.tenant("north")
    for user in ("ada", "eve", "zoë"):
        store.put(user, "air", PARTS, audit=b"enrolled")
        north.note(b"elsewhere")
    store.put("zoë", "pad", PARTS, audit=b"enrolled")
    store.delete("zoë", audit=b"deleted")
    assert [entry.number for entry in store.audit()] == [1, 2, 5]
    assert [entry.number for entry in north.audit()] == [1, 2, 3]


def test_the_audit_trail_is_read_by_page_and_since_a_time(store, monkeypatch):
    monkeypatch.setattr("enrolment_db.audit_trail._ROWS_AT_ONCE", 3)
    for n in range(10):
        store.note(b"%d" % n)
    whole, last = store.audit(), store.audit(limit=4)
    assert store.audit(limit=4, before=last[0].number) + last == whole[2:]
    assert store.audit(since=whole[7].time) == [entry for entry in whole if entry.time >= whole[7].time]
    assert store.audit(since=whole[-1].time + 1) == []


def test_the_history_gives_only_entries_of_the_version_asked_for(store, ada):
    with store.attempts("ada") as attempts:
        attempts.save(remember=(1, b"new"))
    with store.attempts("ada") as attempts:
        assert (attempts.history(0)[-4:], attempts.history(1), attempts.history(2)) == (b"3839", b"new", b"")


def test_an_update_changes_a_record_but_not_its_id_or_enrolled_takes(store, sql, ada):
    takes = [AddedTake(n, 1e9 + n, "accepted", b"take %d" % n, b"features %d" % n) for n in range(3)]
    source, seen = sql("SELECT * FROM airsig_sources"), store.changes()
    for add, drop in [(takes[:2], []), (takes[2:], [0])]:
        record = store.get("ada", "air")
        with store.attempts("ada") as attempts:
            attempts.update(record, b"new summary", add=add, drop=drop)
    record = store.get("ada", "air")
    assert (record.id, record.template) == (ada.id, ada.template)
    assert record.added == {1: b"features 1", 2: b"features 2"} and store.fetch([ada.id]) == [record]
    assert store.takes(record) == (b"source", tuple(takes[1:]))
    assert sql("SELECT * FROM airsig_sources") == source
    assert store.changes() == (seen.version + 2, seen.removals)
    assert store.summaries("air", after=seen.version) == {ada.id: b"new summary"}


def test_an_update_is_undone_with_its_attempt_and_never_overwrites_a_newer_one(store, ada):
    with suppress(ZeroDivisionError), store.attempts("ada") as attempts:
        attempts.update(ada, b"lost", add=[AddedTake(0, 0, "accepted", b"")])
        raise ZeroDivisionError
    assert (store.get("ada", "air"), store.takes(ada)) == (ada, (b"source", ()))
    with store.attempts("ada") as attempts:
        attempts.update(ada, b"first")
    with pytest.raises(StorageError, match="changed"), store.attempts("ada") as attempts:
        attempts.update(ada, b"second")
    store.rewrite(ada, b"third", b"", {})
    assert (store.summaries("air"), store.takes(ada)) == ({ada.id: b"first"}, None)


def test_unknown_names_keep_a_state_in_bounded_space(store, sql, monkeypatch):
    def tried(name, view=store):
        with view.claim(name) as attempts:
            attempts.save(attempts.state + b"!", audit=b"tried")
            return len(attempts.state)

    monkeypatch.setattr("enrolment_db.unknown_names.UNKNOWN_NAMES", 5)
    monkeypatch.setattr("enrolment_db.unknown_names._PRUNE_EVERY", 1)
    assert tried("eve", store.tenant("north")) == 1
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(tried, ["eve"] * 8)) == list(range(1, 9))
    for n in range(20):
        tried(f"name {n}")
    assert sql("SELECT count(*) FROM airsig_unknown_names") == [(6,)]
    assert [tried("name 19"), tried("eve"), tried("eve", store.tenant("north"))] == [2, 1, 2]
    store.put("eve", "air", PARTS)
    assert tried("eve") == 1
    assert {entry.user for entry in store.audit()[:-1]} == {None}


def test_an_update_without_a_summary_is_seen_by_holds_and_by_no_index(database, key):
    with closing(Store(database, key)) as store:
        store.put("ada", "air", Parts(b"summary", b"old", b"takes"))
        record, changes = store.get("ada", "air"), store.changes()
        with pytest.raises(StorageError, match="newer take"), store.attempts("ada") as attempts:
            attempts.update(record, None)
        with store.attempts("ada") as attempts:
            attempts.update(record, None, add=[AddedTake(1, 0.0, "accepted", b"take", b"new")])
        with store.attempts("ada") as attempts:
            assert not attempts.holds(record)
        assert (store.get("ada", "air").added, store.changes()) == ({1: b"new"}, changes)
