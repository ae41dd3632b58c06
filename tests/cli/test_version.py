from pathlib import Path

from typer.testing import CliRunner

from airsig_sdk import __version__
from airsig_sdk.cli import app


def test_the_command_gives_the_version_that_heads_the_changelog():
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.stdout) == (0, f"airsig {__version__}\n")
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text()
    assert changelog.split("\n## ")[1].startswith(f"{__version__}\n")
