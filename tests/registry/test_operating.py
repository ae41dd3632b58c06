"""What a service needs of `AirSig`: tenants, searches among some, pages, renaming, health and logs."""

import asyncio
import json
import logging
import pickle
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from fastapi import FastAPI
from httpx import ASGITransport, AsyncClient
from typer.testing import CliRunner

from airsig_sdk import AirSig, EnrolmentProgress, Identification, StoreError, UsageError, Verification
from airsig_sdk.cli import app
from airsig_sdk.registry.gallery import SHORTLIST
from enrolment_db import new_key


def test_nothing_crosses_between_tenants(database, key, ada, grace, signatures, tmp_path):
    with (
        AirSig(database, key, tenant="north") as north,
        AirSig(database, key, tenant="south") as south,
        AirSig(database, key) as unnamed,
    ):
        north.enrol("ada", ada[:5]), south.enrol("ada", grace[:4])
        assert (north.users(), unnamed.users(), unnamed.tenants()) == (["ada"], [], ["north", "south"])
        assert not unnamed.identify(ada[5]) and not south.identify(ada[5], among=["ada"])
        assert not any(south.verify(take, "ada") for take in ada)
        assert south.user("ada").locked and north.verify(ada[5], "ada")
        assert [entry.action for entry in north.audit()] == ["enrol", "verify"]
        with pytest.raises(UsageError, match="unknown"):
            south.resume_enrolment(north.begin_enrolment("bob").id)
        with pytest.raises(UsageError, match="no user"):
            unnamed.export("ada", tmp_path / "export")
        assert north.backup(tmp_path / "backup").users == 2
        assert north.delete("ada") and south.users() == ["ada"]
    with AirSig(tmp_path / "copy.db", key, tenant="south") as south:
        key = new_key()
        assert south.restore(tmp_path / "backup") == 2 and south.rotate_key(key)
    with AirSig(tmp_path / "copy.db", key, tenant="north") as north:
        assert len(north.takes("ada")) == 6


@pytest.mark.parametrize("tenant", ["", " ", 7, "x" * 257])
def test_a_tenant_needs_a_name(tenant, home):
    with pytest.raises(UsageError, match="tenant's name"):
        AirSig(tenant=tenant)
    assert not (home / "airsig.db").exists()


def test_tenants_share_a_model_and_a_pool_and_close_one_by_one(database, key, ada):
    north, south = (AirSig(database, key, tenant=name) for name in ("north", "south"))
    pool = north._store._database.pool
    assert south._store._database.pool is pool
    assert south.matcher.scorer._session is north.matcher.scorer._session
    with pytest.raises(StoreError, match="wrong key"):
        AirSig(database, new_key(), tenant="north")
    south.enrol("ada", ada[:5])
    north.close()
    assert not north.health() and pool.is_connected and south.verify(ada[5], "ada")
    south.close()
    assert not pool.is_connected


def test_a_search_among_some_names_only_them(database, key, ada, grace, signatures):
    with AirSig(database, key) as sdk:
        others = [f"user {seed}" for seed in range(10, 12 + SHORTLIST)]
        for seed, name in enumerate(others, 10):
            sdk.enrol(name, signatures(seed)[:3])
        sdk.enrol("ada", ada[:4]), sdk.enrol("twin", ada[:4])
        for among in ([], ["nobody"], others):
            found = sdk.identify(ada[5], among=among)
            assert not found and {one.user for one in found.candidates} <= set(among)
        assert sdk.identify(ada[5], among=iter([*others, *map(str, range(1200)), "ada"])).user == "ada"
        for among in ("ada", 1, [None]):
            with pytest.raises(UsageError):
                sdk.identify(ada[4], among=among)


def test_a_security_level_holds_for_one_call_and_a_lenient_one_teaches_nothing(ada):
    with AirSig() as sdk, AirSig(security=200) as strict:
        sdk.enrol("ada", ada[:3])
        assert not sdk.verify(ada[3], "ada", security=200) and not sdk.identify(ada[3], security=200)
        assert strict.verify(ada[3], "ada", security="standard") and strict.identify(ada[4], security=30)
        assert len(sdk.takes("ada")) == 3 and sdk.verify(ada[5], "ada")
        with pytest.raises(UsageError, match="security"):
            sdk.verify(ada[5], "ada", security="none")


def test_renaming_and_pages(database, key, ada):
    with AirSig(database, key) as sdk:
        sdk.enrol("c", ada[:5]), sdk.enrol("a", ada[:3])
        since = datetime.now(UTC)
        sdk.enrol("b", ada[:3])
        assert (sdk.users(limit=2), sdk.users(after="b"), sdk.users(since=since)) == (
            ["a", "b"],
            ["c"],
            ["b"],
        )
        with pytest.raises(UsageError, match="another user"):
            sdk.rename("c", "a")
        assert sdk.rename("c", "d") and not sdk.rename("c", "e")
        assert not sdk.verify(ada[5], "c") and sdk.verify(ada[5], "d")
        assert [entry.action for entry in sdk.audit("d")] == ["enrol", "rename", "verify"]
        last = sdk.audit(limit=4)
        assert sdk.audit(before=last[0].number, limit=4) + last == sdk.audit()
        assert sdk.audit(since=since) == last and not sdk.audit(since=since + timedelta(days=1))
        for options in ({"since": datetime(2020, 1, 1)}, {"since": 0}, {"limit": -1}):
            for call in (sdk.users, sdk.audit):
                with pytest.raises(UsageError):
                    call(**options)


def test_health_reports_a_fault_and_does_not_raise_it(home):
    with AirSig() as sdk:
        assert sdk.health()
        with closing(sqlite3.connect(home / "airsig.db")) as raw, raw:
            raw.execute("DELETE FROM airsig_keys")
        assert not sdk.health() and "damaged" in sdk.health().message


def test_decisions_are_logged_without_names(ada, caplog):
    with AirSig(tenant="north") as sdk, caplog.at_level(logging.INFO, "airsig_sdk"):
        sdk.enrol("ada", ada[:5])
        sdk.verify(ada[5], "ada"), sdk.identify(ada[5]), sdk.verify(ada[5], "eve")
    logged = [(record.action, record.reason) for record in caplog.records if record.levelname == "INFO"]
    assert logged == [("verify", "accepted"), ("identify", "replay"), ("verify", "unknown_user")]
    told = [(record.getMessage(), record.args) for record in caplog.records]
    assert not any(name in str(told) for name in ("ada", "eve", "north"))


@pytest.mark.parametrize("annotated", [False, True])
def test_fastapi_sends_a_result_as_its_to_dict(ada, annotated):
    with AirSig() as sdk:
        session = sdk.begin_enrolment("ada")
        *_, progress = map(session.add, ada[:5])
        results = [progress, progress.enrolment, sdk.check(ada[0]), sdk.verify(ada[5], "ada")]
        results += [sdk.identify(ada[5]), Verification(results[-1].reason.LOCKED, retry_after=float("inf"))]
    service = FastAPI()
    client = AsyncClient(transport=ASGITransport(service), base_url="http://localhost")
    for number, result in enumerate(results if annotated else [*results, session]):
        model = {"response_model": type(result)} if annotated else {}
        service.get(f"/{number}", **model)((lambda answer: lambda: answer)(result))
        sent = asyncio.run(client.get(f"/{number}")).json()
        assert sent == result.to_dict() == json.loads(json.dumps(sent, allow_nan=False))
        assert (sent["accepted"], sent["message"]) == (result.accepted, result.message)
        assert set(sent) <= {"accepted", "message", "flaw", "takes", "needed", "done", "id"}
    assert [type(result) for result in results[::4]] == [EnrolmentProgress, Identification]
    assert pickle.loads(pickle.dumps(results)) == results and "ada" not in repr(results)


def test_the_command_line_takes_a_tenant(ada, tmp_path):
    def airsig(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), "--json"])
        return json.loads(result.stdout) if result.exit_code == 0 else None

    files, north = [tmp_path / f"{number}.csv" for number in range(6)], ("--tenant", "north")
    for take, file in zip(ada, files, strict=True):
        take.write(file)
    assert airsig("enrol", "ada", *files[:4], *north) and airsig("health")["ok"]
    assert (airsig("tenants"), airsig("users")) == ({"tenants": ["north"]}, {"users": []})
    assert airsig("users", "--since", "2020-01-01", *north) == {"users": ["ada"]}
    assert not airsig("users", "--tenant", "") and not airsig("identify", files[5], "--among", "bob", *north)
    for command in [
        ("verify", "ada", files[4], "--no-adapt"),
        ("identify", files[5], "--among", "ada"),
        *((name, "ada") for name in ("user", "unlock", "reset")),
        ("export", "ada", tmp_path / "export"),
        ("rename", "ada", "bob"),
        ("delete", "bob"),
    ]:
        assert not airsig(*command) and airsig(*command, *north)
    assert airsig("audit", "--since", "2020-01-01T00:00:00Z", *north)["entries"][-1]["action"] == "delete"
