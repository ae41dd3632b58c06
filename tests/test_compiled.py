import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from airsig_sdk import compiled

CALLEE = """
from airsig_sdk.compiled import compiled
from airsig_sdk import constants
@compiled
def answer(): return constants.ANSWER
"""
CALLER = """
from airsig_sdk.compiled import compiled
from airsig_sdk.loops import (
    answer,
)
@compiled
def ask(): return answer()
"""
SCRIPT = "from airsig_sdk.caller import ask; print(ask())"
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); "


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "airsig_sdk"
    (package / "loops").mkdir(parents=True)
    shutil.copy(compiled.__file__, package)
    for name, text in {
        "__init__": "",
        "constants": "ANSWER = 1",
        "loops/__init__": "from airsig_sdk.loops.callee import answer",
        "loops/callee": CALLEE,
        "caller": CALLER,
    }.items():
        (package / f"{name}.py").write_text(text)
    return package


def run(package, home, before=""):
    """The answer, and whether the process said that it was compiling."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    env |= {"HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", before + SCRIPT]
    done = subprocess.run(command, cwd=package.parent, env=env, text=True, capture_output=True)
    assert done.stderr in ("", compiled.COMPILING + "\n")
    return int(done.stdout), bool(done.stderr)


def test_an_unwritable_package_keeps_its_code_with_the_user_until_an_import_changes(package, tmp_path):
    (package / "__pycache__").touch()  # a file in its place stops root too
    home = tmp_path / "home"
    assert run(package, home) == (1, True)
    assert run(package, home) == (1, False)
    assert list(home.rglob("*.nbc"))
    (package / "constants.py").write_text("ANSWER = 2")
    assert run(package, home) == (2, True)


def test_it_works_with_nowhere_to_write(package):
    (package / "__pycache__").touch()
    assert run(package, package / "__pycache__") == (1, True)


def test_it_works_on_a_full_disk(package, tmp_path):
    assert run(package, tmp_path, FULL_DISK) == (1, True)
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_made_anew(package, tmp_path, suffix):
    run(package, tmp_path)
    (file,) = package.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:40])
    assert run(package, tmp_path) == (1, True)
    assert not file.exists()


def count_and_fail(counts):
    counts[0] += 1
    raise ValueError("from the loop")


def test_a_loop_that_raises_runs_once():
    counts = np.zeros(1)
    with pytest.raises(ValueError, match="from the loop"):
        compiled.compiled(count_and_fail)(counts)
    assert counts[0] == 1 and not compiled.is_compiling()
