import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from airsig_sdk import AirSig, Matcher, Sample
from airsig_sdk.modality import AIR
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.registry import search_index as module
from airsig_sdk.registry.gallery import FIRST_LOOK, SHORTLIST, Gallery
from airsig_sdk.registry.record import encode_takes
from airsig_sdk.registry.storage import open_store
from airsig_sdk.registry.stored_template import StoredTemplate, parts
from enrolment_db import DamagedError, Parts, StorageError

CROWD = SHORTLIST + 4


@pytest.fixture(scope="module")
def matcher():
    return Matcher()


@pytest.fixture(scope="module")
def people(matcher, signatures):
    """Each one's template and a further take."""
    takes = {f"user {seed}": signatures(seed) for seed in range(CROWD)}
    return {name: (matcher.template(own[:3]), own[5]) for name, own in takes.items()}


@pytest.fixture
def store():
    with closing(open_store(None, None)) as store:
        yield store


@pytest.fixture
def gallery(store, matcher, people):
    store.put_many((name, "air", parts(matcher, template)) for name, (template, _) in people.items())
    return Gallery(store, matcher)


def first(gallery, sample):
    return gallery.search(preprocess(sample)).hits[0].user


def unused(*_, **__):
    raise AssertionError("this was not to be read")


def test_changes_made_elsewhere_are_seen_on_the_next_call(database, key, signatures):
    ada, grace = signatures(1), signatures(2)
    with AirSig(database, key) as office, closing(open_store(database, key)) as store:
        door = Gallery(store, Matcher())
        assert door.search(preprocess(ada[5])).size == 0
        office.enrol("ada", ada[:5])
        assert door.search(preprocess(ada[5])).hits[0].match
        office.enrol("ada", grace[:5], replace=True)
        [hit] = door.search(preprocess(ada[5])).hits
        assert not hit.match and hit.enrolled.record.id == door.get("ada", AIR).record.id
        office.enrol("grace", ada[:5])
        assert [first(door, takes[5]) for takes in (grace, ada)] == ["ada", "grace"]
        office.delete("ada")
        found = door.search(preprocess(grace[5]))
        assert ([hit.user for hit in found.hits], found.size) == (["grace"], 1)


def test_a_search_ranks_by_the_matchers_own_scores_and_reads_no_takes(gallery, store, matcher, people):
    store.takes = unused
    for name, (_, probe) in people.items():
        found = gallery.search(preprocess(probe))
        scores = [hit.match.score for hit in found.hits]
        assert (found.hits[0].user, found.size) == (name, CROWD)
        assert scores == sorted(scores, reverse=True)
        assert all(hit.match == matcher.match(people[hit.user][0], probe) for hit in found.hits)
        assert matcher.match(gallery.get(name, AIR).template, probe) == found.hits[0].match


def test_the_shortlist_is_cut_short_only_for_a_clear_leader(gallery, people, signatures):
    template, _ = people["user 0"]
    assert len(gallery.search(preprocess(template.takes[0].sample)).hits) == FIRST_LOOK
    assert len(gallery.search(preprocess(signatures(CROWD)[0])).hits) == SHORTLIST
    gallery.add("twin", template)
    assert len(gallery.search(preprocess(template.takes[0].sample)).hits) == SHORTLIST


def test_the_departed_are_passed_over_before_any_sweep(gallery, store, people, monkeypatch):
    monkeypatch.setattr(module, "_STALE_SHARE", 10)
    template, probe = people["user 0"]
    store.record_ids = unused
    for _ in range(SHORTLIST + 1):
        gallery.search(preprocess(probe))
        record_id = gallery.add("user 0", template, replace=True)
    hits = gallery.search(preprocess(probe)).hits
    assert (
        hits[0].enrolled.record.id == record_id and len({hit.user for hit in hits}) == len(hits) >= FIRST_LOOK
    )
    store.delete("user 0")
    assert "user 0" not in {hit.user for hit in gallery.search(preprocess(probe)).hits}


def test_a_sample_meets_every_template_whose_channels_it_has(gallery, matcher, people):
    template, probe = people["user 0"]
    gallery.add(
        "tip only", matcher.template(Sample(take.sample.tip, t=take.sample.t) for take in template.takes)
    )
    assert {hit.user for hit in gallery.search(preprocess(probe)).hits[:2]} == {"user 0", "tip only"}
    found = gallery.search(preprocess(Sample(probe.tip, t=probe.t)))
    assert ([hit.user for hit in found.hits], found.size) == (["tip only"], 1)


def test_threads_search_while_others_enrol_and_delete(gallery, store, people):
    def visit(name):
        template, probe = people[name]
        gallery.add(f"twin of {name}", template)
        twins = {hit.user for hit in gallery.search(preprocess(probe)).hits[:2]}
        store.delete(name)
        return twins == {name, f"twin of {name}"} and first(gallery, probe) == f"twin of {name}"

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(visit, people))


def put_by_another_model(store, name, takes):
    store.put(name, "air", Parts(b"other/1 air\n?", b"other/1 air\n?", encode_takes(takes)), replace=True)


def test_templates_of_another_model_are_rebuilt_and_saved(gallery, store, matcher, people):
    for name in ("user 0", "user 1"):
        put_by_another_model(store, name, [take.sample for take in people[name][0].takes])
    template, probe = people["user 0"]
    assert matcher.match(gallery.get("user 0", AIR).template, probe) == matcher.match(template, probe)
    assert first(gallery, people["user 1"][1]) == "user 1"
    assert StoredTemplate.from_bytes(matcher, store.get("user 1", "air").template, {})
    store.takes = unused
    assert first(Gallery(store, matcher), people["user 1"][1]) == "user 1"


def test_a_store_that_cannot_be_written_still_answers_for_another_model(gallery, store, people):
    def refuse(*_):
        raise StorageError("read-only")

    put_by_another_model(store, "user 0", [take.sample for take in people["user 0"][0].takes])
    store.rewrite = refuse
    assert first(gallery, people["user 0"][1]) == "user 0"


def test_takes_that_cannot_be_rebuilt_spoil_only_their_user(gallery, store, people):
    put_by_another_model(store, "user 0", [Sample([[float("nan")] * 3])])
    found = gallery.search(preprocess(people["user 1"][1]))
    assert (found.hits[0].user, found.size) == ("user 1", CROWD - 1)
    with pytest.raises(DamagedError, match="enrol them again"):
        gallery.get("user 0", AIR)


@pytest.mark.parametrize("table", ["airsig_records", "airsig_templates"])
def test_a_damaged_summary_or_template_spoils_only_its_user(gallery, store, people, home, table):
    record_id = store.get("user 0", "air").id
    with closing(sqlite3.connect(home / "airsig.db")) as raw, raw:
        raw.execute(f"UPDATE {table} SET sealed = substr(sealed, 2) WHERE record_id = ?", [record_id])
    users = [hit.user for hit in gallery.search(preprocess(people["user 0"][1])).hits]
    assert "user 0" not in users and len(users) == SHORTLIST
    assert first(gallery, people["user 1"][1]) == "user 1"


def test_a_database_that_is_put_back_is_read_afresh(gallery, store, people, home):
    probe = people["user 0"][1]
    with closing(sqlite3.connect(home / "airsig.db")) as live, closing(sqlite3.connect(":memory:")) as copy:
        live.backup(copy)
        store.delete("user 0")
        assert first(gallery, probe) != "user 0"
        copy.backup(live)
    assert first(gallery, probe) == "user 0"


@pytest.mark.parametrize("stale_share", [0, 10])
def test_a_search_follows_updates_without_listing_the_store(
    gallery, store, matcher, people, monkeypatch, stale_share
):
    monkeypatch.setattr(module, "_STALE_SHARE", stale_share)
    store.delete("user 1"), store.delete("user 2")
    gallery.load()
    store.record_ids = unused
    for name in ("user 1", "user 2", "user 1"):
        (template, probe), record = people[name], store.get("user 0", "air")
        summary, new, _ = parts(matcher, template)
        store.rewrite(record, summary, new, {})
        with store.attempts("user 0") as attempts:
            attempts.update(record, summary)
        found = gallery.search(preprocess(probe))
        users = [hit.user for hit in found.hits]
        assert found.hits[0].match and users[0] == "user 0" and len(set(users)) == len(users)
    assert found.size == CROWD - 2 + (3 if stale_share else 0)
