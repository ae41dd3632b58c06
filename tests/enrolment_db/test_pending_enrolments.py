import time
from types import SimpleNamespace

import pytest

from enrolment_db import Parts, RefusedError, SlotTakenError, pending_enrolments

PARTS = Parts(b"summary", b"template", b"source")


def test_only_the_first_of_two_rival_saves_is_kept(store):
    pending = store.begin_enrolment("ada", b"none")
    assert [store.save_enrolment(pending, data) for data in (b"first", b"second")] == [True, False]
    assert not store.finish_enrolment(pending, b"done", "air", PARTS, replace=False, audit=b"")
    assert (store.enrolment(pending.id).data, store.users()) == (b"first", [])


def test_finishing_stores_the_record_or_changes_nothing(store):
    store.put("ada", "air", PARTS)
    pending = store.begin_enrolment("ada", b"takes")
    with pytest.raises(SlotTakenError):
        store.finish_enrolment(pending, b"done", "air", PARTS, replace=False, audit=b"")
    assert store.enrolment(pending.id) == pending
    assert store.finish_enrolment(pending, b"done", "pad", PARTS, replace=False, audit=b"")
    assert store.enrolment(pending.id).data == b"done" and store.get("ada", "pad")


def test_it_expires_and_is_then_removed_by_any_tenant(store, sql, monkeypatch):
    pending, later = store.begin_enrolment("ada", b""), time.time() + pending_enrolments.LIFETIME_S + 1
    monkeypatch.setattr(pending_enrolments, "time", SimpleNamespace(time=lambda: later))
    assert store.enrolment(pending.id) is None
    store.tenant("north").begin_enrolment("eve", b"")
    assert sql("SELECT count(*) FROM airsig_pending_enrolments") == [(1,)]


def test_it_goes_with_its_user_even_one_who_never_finished(store):
    ada, eve = store.begin_enrolment("ada", b""), store.begin_enrolment("eve", b"")
    store.delete("ada")
    assert (store.enrolment(ada.id), store.save_enrolment(ada, b""), store.enrolment(eve.id)) == (
        None,
        False,
        eve,
    )


def test_their_number_is_limited_for_a_name_and_for_a_tenant(store, monkeypatch):
    monkeypatch.setattr(pending_enrolments, "MAX_PER_TENANT", 6)
    ids = [store.begin_enrolment("ada", b"").id for _ in range(7)]
    assert sum(store.enrolment(id_) is not None for id_ in ids) == 5 and store.enrolment(ids[-1])
    store.begin_enrolment("eve", b"")
    with pytest.raises(RefusedError, match="limit is 6"):
        store.begin_enrolment("grace", b"")
    store.tenant("north").begin_enrolment("grace", b"")
