import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from airsig_sdk.cli import app


def airsig(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def answer(*arguments):
    result = airsig(*arguments, "--json")
    return result.exit_code, json.loads(result.stdout)


@pytest.fixture(scope="module")
def files(tmp_path_factory, signatures):
    """Five takes to enrol, a sixth by the same signer, and a stranger's."""
    folder = tmp_path_factory.mktemp("takes")
    for number, take in enumerate([*signatures(1), signatures(2)[0]]):
        take.write(folder / f"{number}.csv")
    return sorted(folder.iterdir())


def test_a_users_life_in_json(files):
    *takes, genuine, stranger = files
    assert answer("enrol", "ada", *takes)[1]["takes"] == 5
    assert answer("users") == (0, {"users": ["ada"]})
    for command in (["verify", "ada"], ["identify"]):
        airsig("delete", "ada"), airsig("enrol", "ada", *takes)  # or the second use would be a replay
        code, said = answer(*command, genuine)
        assert (code, said["accepted"], said["user"]) == (0, True, "ada")
        code, said = answer(*command, stranger)
        assert (code, said["reason"], said["user"]) == (1, "no_match", None)
    assert airsig("enrol", "ada", *takes).exit_code == 2
    assert airsig("enrol", "ada", *takes, "--replace").exit_code == 0
    assert answer("delete", "ada") == (0, {"deleted": "ada"})
    assert answer("verify", "ada", genuine)[1]["reason"] == "unknown_user"


def test_a_file_is_not_taken_for_a_forgotten_name(files):
    for result in (airsig("enrol", *files[:5]), airsig("verify", files[5])):
        assert result.exit_code == 2 and "file" in result.stderr
    assert answer("users") == (0, {"users": []})


def test_a_refused_take_is_named(files):
    code, said = answer("enrol", "ada", *files[:3], files[0])
    assert (code, said["error"], said["take"], said["flaw"]) == (2, "EnrolmentError", 4, "duplicate")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["verify", "ada", "absent.csv"], "absent.csv"),
        (["delete", "ada"], "no user"),
        (["verify"], "Missing"),
    ],
)
def test_errors_exit_with_2(arguments, cause):
    result = airsig(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize("fault", [RuntimeError, BrokenPipeError, EOFError])
def test_a_crash_is_no_rejection_and_shows_no_locals(monkeypatch, fault):
    def crash(self):
        secret = "s3cret".upper()
        raise fault(len(secret))

    monkeypatch.setattr("airsig_sdk.sdk.AirSig.users", crash)
    result = airsig("users")
    assert result.exit_code == 2
    assert "S3CRET" not in result.output


def test_a_name_cannot_drive_the_terminal(files):
    airsig("enrol", "[red]Zoë\n\x1b[2J", *files[:5])
    assert airsig("users").stdout == "[red]Zoë\\n\\x1b[2J\n"


def test_another_store_can_be_named(files, tmp_path, home):
    store = ["--database", tmp_path / "door.db", "--key-file", tmp_path / "door.key"]
    airsig("enrol", "ada", *files[:5], *store)
    assert airsig("users", *store).stdout == "ada\n"
    assert not home.exists()


def test_the_demo_admits_only_the_genuine_and_leaves_the_store_alone(home):
    code, said = answer("demo")
    assert (code, [attempt["user"] for attempt in said["attempts"]]) == (
        0,
        ["Ada", None, None, "Grace", None],
    )
    assert not home.exists()


def test_the_demo_runs_without_torch():
    script = "import sys; sys.modules['torch'] = None; from airsig_sdk.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "demo"], capture_output=True, text=True, check=True)
    assert "accepted as Ada" in done.stdout
