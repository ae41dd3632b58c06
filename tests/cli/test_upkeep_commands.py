import json

import numpy as np
import pytest
from typer.testing import CliRunner

from airsig_sdk import AirSig, AirSigError, Sample
from airsig_sdk.cli import app
from airsig_sdk.errors import StoreKeyError


def answer(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"])
    return result.exit_code, json.loads(result.stdout)


@pytest.fixture
def ada(signatures):
    takes = signatures(1)
    with AirSig() as sdk:
        sdk.enrol("ada", takes[:5])
    return takes


def test_rotate_key_can_be_run_again(ada, home, tmp_path):
    new = tmp_path / "new.key"
    assert [answer("rotate-key", new) for _ in range(2)] == [(0, {"rotated": True}), (0, {"rotated": False})]
    assert answer("users")[1]["error"] == "StoreKeyError"
    new.replace(home / "airsig.key")
    with AirSig() as sdk:
        assert sdk.verify(ada[5], "ada")


def test_a_restored_store_knows_its_users_and_their_spent_signatures(ada, database, key, home, tmp_path):
    with AirSig() as sdk:
        assert sdk.verify(ada[5], "ada")
    assert answer("backup", tmp_path / "backup") == (0, {"users": 1})
    (tmp_path / "key").write_text(key.hex())
    restore = ["restore", tmp_path / "backup", "--database", database, "--key-file", tmp_path / "key"]
    assert answer(*restore)[1]["error"] == "StoreKeyError"
    assert answer(*restore, "--backup-key-file", home / "airsig.key") == (0, {"users": 1})
    with AirSig(database, key) as sdk:
        assert sdk.verify(ada[5], "ada").reason == "replay"


@pytest.mark.parametrize(
    "command",
    [
        *["users", "audit", "verify ada take.csv", "identify take.csv", "delete ada", "unlock ada"],
        *["backup file", "export ada folder", "rotate-key new.key"],
    ],
)
def test_a_mistyped_store_is_an_error_and_is_not_made(command, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, said = answer(*command.split(), "--database", "typo/typo.db")
    assert code == 2 and "no store at" in said["message"]
    assert not list(tmp_path.iterdir()) and not home.exists()


def test_a_failed_restore_leaves_nothing_in_the_way_of_the_next(ada, home, tmp_path, monkeypatch):
    backup, new_home = tmp_path / "backup", tmp_path / "new"
    answer("backup", backup)
    (tmp_path / "cut").write_bytes(backup.read_bytes()[:-9])
    monkeypatch.setenv("AIRSIG_HOME", str(new_home))
    assert answer("restore", backup)[1]["error"] == "StoreKeyError"
    for file in ("cut", "missing"):
        assert answer("restore", tmp_path / file, "--backup-key-file", home / "airsig.key")[0] == 2
    assert not new_home.exists()
    new_home.mkdir()
    (home / "airsig.key").rename(new_home / "airsig.key")
    assert answer("restore", backup) == (0, {"users": 1})


def test_an_export_holds_one_users_takes_and_history(ada, signatures, tmp_path):
    grace, folder = signatures(2), tmp_path / "ada"
    with AirSig() as sdk:
        sdk.enrol("grace", grace[:5])
        assert sdk.verify(ada[5], "ada") and not sdk.verify(grace[5], "ada")
    assert [answer("export", user, folder)[0] for user in ("nobody", "ada", "grace")] == [2, 0, 2]
    facts = json.loads((folder / "user.json").read_text())
    assert (facts["user"], facts["failures_in_a_row"], len(facts["replay_traces"])) == ("ada", 1, 1)
    assert [entry["reason"] for entry in facts["audit"]] == [None, "accepted", "no_match"]
    for name, take in zip(facts["takes"], ada, strict=True):
        np.testing.assert_array_equal(Sample.read(folder / name).tip, take.tip)


@pytest.mark.parametrize("path", [None, 7, "nul\0", "no/such/folder/file"])
def test_a_bad_path_is_the_sdks_error(ada, path):
    with AirSig() as sdk:
        for call in (sdk.backup, sdk.restore, lambda path: sdk.export("ada", path)):
            with pytest.raises(AirSigError):
                call(path)


def test_the_key_can_come_from_the_environment(database, key, home, monkeypatch):
    monkeypatch.setenv("AIRSIG_KEY", key.hex())
    AirSig(database).close()
    assert answer("users", "--database", database) == (0, {"users": []})
    monkeypatch.setenv("AIRSIG_KEY", "")
    AirSig(database, key).close()
    with pytest.raises(StoreKeyError, match="AIRSIG_KEY"):
        AirSig(database)
    assert not home.exists()


def test_a_server_never_takes_the_default_key_file(postgresql):
    AirSig().close()
    with pytest.raises(StoreKeyError, match="needs a key"):
        AirSig(postgresql)
