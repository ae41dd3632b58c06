import csv
import json
import re

import pytest
from typer.testing import CliRunner

from airsig_sdk.cli import app
from airsig_sdk.evaluation.metrics import eer

NAMES = ["=1+1", "<img src=x>", "007"]


@pytest.fixture
def airsig(tmp_path, save, writers):
    for name, writer in zip(NAMES, writers, strict=False):
        save(name, writer.genuine)
        save(f"{name}/forgeries", writer.forgeries)
    return lambda *options: CliRunner().invoke(app, ["evaluate", str(tmp_path), *map(str, options)])


def test_figures_scores_and_report_agree_and_names_stay_text(airsig, tmp_path):
    result = airsig(
        "--references", 3, "--json", "--scores", tmp_path / "s.csv", "--report", tmp_path / "r.html"
    )
    (figures,) = json.loads(result.stdout)["figures"]
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines()))
    genuine, skilled = (
        [float(r["score"]) for r in rows if r["kind"] == kind] for kind in ("genuine", "skilled")
    )
    assert figures["skilled"]["eer"]["value"] == eer(genuine, skilled)
    assert len(rows) == figures["genuine_attempts"] + len(skilled) + figures["random"]["attempts"]
    assert {row["claimed"] for row in rows} == {f"'{name}" for name in NAMES}
    page = (tmp_path / "r.html").read_text()
    assert "&lt;img src=x&gt;" in page and re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * 3


def test_one_writer_with_forgeries_in_text_and_json_scores(airsig, tmp_path):
    result = airsig("--writers", "007", "--scores", tmp_path / "s.json")
    assert "Skilled forgeries" in result.stdout and "Random" not in result.stdout
    assert json.loads((tmp_path / "s.json").read_text())["data"][0][2] == "007"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--references five", "numbers with commas"),
        ("--references 0", "at least 1"),
        ("--references 6", "enough takes"),
        ("--writers w1-w3", "no writer or range"),
        ("--without tilt", "no channel"),
        ("--later-day", "no sittings"),
        ("--model nowhere:Mine", "cannot be imported"),
        ("--model json:loads", "not a subclass"),
        ("--moved", "in the air"),
        ("--report nowhere/r.html", "no folder"),
        ("--save-calibration own.json", "at least 10 people"),
    ],
)
def test_misuse_names_its_cause(airsig, options, cause):
    result = airsig(*options.split())
    assert result.exit_code == 2 and cause in result.stderr


def test_a_scorer_of_the_users_own_is_found_by_name(airsig):
    result = airsig("--model", "airsig_sdk.matching:TunedDtw", "--references", 3, "--json")
    assert json.loads(result.stdout)["model"] == "TunedDtw"
