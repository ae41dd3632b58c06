import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from airsig_sdk.extras import TRAINING, WEBCAM

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
OWN = {"airsig_sdk", "enrolment_db"}
EXTRA_OF_PACKAGE = {"training": "train", "hand": "webcam", "async_doors.py": "dev"}
NEVER_DECLARED = {"pyzed"}  # it comes with the ZED SDK


def names(requirements):
    return {re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-") for requirement in requirements}


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_import_is_a_declared_dependency():
    providers = packages_distributions()
    for file in (file for folder in (*OWN, "examples") for file in (ROOT / folder).rglob("*.py")):
        extra = [one for part in file.parts for one in EXTRAS.get(EXTRA_OF_PACKAGE.get(part), [])]
        declared = names(PROJECT["dependencies"] + extra)
        for module in set(imports(file)) - sys.stdlib_module_names - OWN - NEVER_DECLARED:
            assert declared & names(providers[module]), f"{file} imports {module}"


def test_the_advice_for_a_missing_extra_names_what_the_extra_holds():
    assert [f"{name}>={version}" for name, version in TRAINING.items()] == EXTRAS["train"]
    assert [f"{name}>={version}" for name, version in WEBCAM.items()] == EXTRAS["webcam"]
    assert f'pip install "{EXTRAS["postgres"][0]}"' in (ROOT / "enrolment_db/database.py").read_text()
