import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import column, insert, table

from airsig_sdk import AirSig, Sample
from airsig_sdk.policy import Probe
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.registry.record import FINGERPRINT_VERSION
from enrolment_db import BadKeyError, Store, new_key
from enrolment_db.database import ConnectionPool, Mode
from enrolment_db.migrations import configuration
from enrolment_db.schema import SCHEMA_VERSION

STORES = Path(__file__).parent / "stores"
FORMATS = sorted(folder.name for folder in STORES.glob("[0-9]*"))


def assert_knows_its_users(sdk, folder):
    assert sdk.users() == ["ada", "zoë"]
    assert [entry.action for entry in sdk.audit("ada")] == ["enrol", "verify"]
    for user, kind in [("ada", "air"), ("zoë", "pad")]:
        assert sdk.identify(Sample.read(folder / f"{kind}-fresh.csv.gz")).user == user
        assert sdk.verify(Sample.read(folder / f"{kind}-spent.csv.gz"), user).reason == "replay"


@pytest.mark.parametrize("model", ["default", "simulated"])
@pytest.mark.parametrize("version", FORMATS)
def test_a_store_of_any_format_and_model_opens(version, model, tmp_path):
    folder = STORES / version
    with AirSig(shutil.copy(folder / f"{model}.db", tmp_path), folder / "key.txt") as sdk:
        assert_knows_its_users(sdk, folder)


@pytest.mark.parametrize("version", FORMATS)
def test_a_backup_of_any_format_restores(version, database, key):
    folder = STORES / version
    with AirSig(database, key) as sdk:
        sdk.restore(folder / "default.backup", folder / "key.txt")
        assert_knows_its_users(sdk, folder)


@pytest.mark.parametrize("version", FORMATS[1:])
def test_tenants_and_added_takes_open_and_restore(version, tmp_path):
    folder = STORES / version
    with (
        AirSig(shutil.copy(folder / "default.db", tmp_path), folder / "key.txt", tenant="north") as opened,
        AirSig(tmp_path / "restored.db", folder / "key.txt", tenant="north") as restored,
    ):
        restored.restore(folder / "default.backup")
        for sdk in (opened, restored):
            assert sdk.verify(Sample.read(folder / "pad-fresh.csv.gz"), "ada")
            origins = [take.origin for take in sdk.user("ada").templates[0].takes]
            assert origins == [*["enrolled"] * 3, "vouched", "accepted"]


def test_every_format_has_fixtures():
    assert [f"{number:04}" for number in range(1, int(SCHEMA_VERSION) + 1)] == FORMATS


def test_a_server_of_the_first_format_is_migrated(postgresql, tmp_path):
    folder, config = STORES / "0001", configuration()
    with (
        closing(sqlite3.connect(shutil.copy(folder / "default.db", tmp_path))) as released,
        closing(ConnectionPool(postgresql)) as pool,
        pool.transaction(Mode.SCHEMA) as connection,
    ):
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        connection.exec_driver_sql("DELETE FROM airsig_state")
        for name in ("keys", "state", "users", "records", "templates", "sources", "history", "audit"):
            rows = released.execute(f"SELECT * FROM airsig_{name}")
            columns = [column(about[0]) for about in rows.description]
            connection.execute(insert(table(f"airsig_{name}", *columns)).values(rows.fetchall()))
        connection.exec_driver_sql("SELECT setval('airsig_audit_id_seq', 100)")
    with AirSig(postgresql, folder / "key.txt") as sdk:
        assert_knows_its_users(sdk, folder)


def test_a_wrong_key_migrates_nothing(tmp_path):
    released = STORES / "0001" / "default.db"
    with pytest.raises(BadKeyError):
        Store(shutil.copy(released, tmp_path), new_key())
    assert (tmp_path / released.name).read_bytes() == released.read_bytes()


@pytest.mark.parametrize(("user", "kind"), [("ada", "air"), ("zoë", "pad")])
def test_fingerprints_of_this_version_are_those_that_the_newest_format_stored(user, kind, tmp_path):
    """If this fails, stored histories no longer fit new samples: undo the change, or raise the version."""
    folder = STORES / FORMATS[-1]
    database = shutil.copy(folder / "default.db", tmp_path)
    with closing(Store(database, folder / "key.txt")) as store, store.attempts(user) as attempts:
        stored = attempts.history(FINGERPRINT_VERSION)
    probe = Probe(preprocess(Sample.read(folder / f"{kind}-spent.csv.gz")))
    assert probe.distance_to([stored]) < 0.2, "an exact copy must lie well within the limit"
