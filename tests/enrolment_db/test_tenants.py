from contextlib import closing
from dataclasses import astuple

import pytest

from enrolment_db import DamagedError, Parts, RefusedError, Store, new_key


def views(store):
    return [store, store.tenant("north"), store.tenant("south")]


@pytest.fixture
def filled(store):
    for number, view in enumerate(views(store)):
        own = b"%d" % number
        view.put("ada", "air", Parts(own, own, own), audit=own)
        with view.attempts("ada") as attempts:
            attempts.save(own, remember=(0, own))
    store.tenant("empty").note(b"a stranger")
    return store


def contents(store):
    everyone = [store, *map(store.tenant, ["empty", *store.tenants()])]
    return store.tenants(), [
        ([astuple(one.user_data(name)) for name in one.users()], one.audit()) for one in everyone
    ]


def test_nothing_crosses_between_tenants(filled):
    for number, view in enumerate(views(filled)):
        own, record = b"%d" % number, view.get("ada", "air")
        assert (record.template, record.state, view.user_data("ada").history) == (own, own, [(0, own)])
        assert (view.users(), view.summaries("air"), view.changes()) == (["ada"], {record.id: own}, (1, 0))
        assert (view.fetch([1, 2, 3]), view.record_ids("air")) == ([record], {record.id})
        assert [entry.data for entry in view.audit()] == [own]
    _, north, south = views(filled)
    pending = north.begin_enrolment("eve", b"")
    assert (
        north.enrolment(pending.id) and not south.enrolment(pending.id) and not filled.enrolment(pending.id)
    )
    assert north.delete("ada")
    assert [(view.users(), view.changes()) for view in (north, south)] == [([], (2, 1)), (["ada"], (1, 0))]


def test_a_tenant_that_was_never_used_is_empty_and_one_without_a_name_is_refused(filled):
    west = filled.tenant("west")
    assert (west.users(), west.audit(), west.get("ada", "air"), west.changes()) == ([], [], None, (0, 0))
    assert filled.tenants() == ["north", "south"]
    for name in ("", None):
        with pytest.raises(RefusedError):
            filled.tenant(name)


def test_rows_that_are_moved_to_another_tenant_do_not_open(store, sql):
    store.tenant("north").put("eve", "air", Parts(b"", b"", b""), audit=b"enrolled")
    for table in ("users", "records", "audit"):
        sql(f"UPDATE airsig_{table} SET tenant = (SELECT tenant FROM airsig_tenants WHERE sealed IS NULL)")
    assert (store.users(), store.fetch([1]), store.audit(), store.get("eve", "air")) == ([], [], [], None)


def test_a_lookup_that_is_pointed_at_another_tenants_user_is_damage(filled, sql):
    sql("CREATE TABLE old AS SELECT * FROM airsig_users WHERE length(tenant) = 0")
    sql("DELETE FROM airsig_users WHERE user_id IN (SELECT user_id FROM airsig_records WHERE record_id <> 2)")
    sql("UPDATE airsig_users SET lookup = (SELECT lookup FROM old)")
    with pytest.raises(DamagedError):
        filled.get("ada", "air")


def test_backup_and_restore_cover_every_tenant(filled, key, tmp_path):
    assert filled.tenant("north").backup(tmp_path / "backup") == (3, 0)
    with closing(Store(tmp_path / "other.db", new_key())) as other:
        assert other.restore(tmp_path / "backup", key) == 3
        assert contents(other) == contents(filled)


def test_rotation_covers_every_tenant_its_enrolments_and_its_unknown_names(filled, database):
    new, pending = new_key(), filled.tenant("north").begin_enrolment("eve", b"takes")
    with filled.tenant("north").claim("nobody") as attempts:
        attempts.save(b"locked", audit=b"tried")
    before = contents(filled)
    assert filled.rotate_key(new)
    with closing(Store(database, new)) as reopened:
        assert contents(reopened) == before
        assert reopened.tenant("north").enrolment(pending.id) == pending
        with reopened.tenant("north").claim("nobody") as attempts:
            assert attempts.state == b"locked"
