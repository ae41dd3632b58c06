"""Builds the package, installs it in a new environment outside the checkout, and runs it as a user would.

.venv/bin/python .ci/check_package.py                  # the wheel
.venv/bin/python .ci/check_package.py wheel sdist git  # each in turn, over one set of dependencies
.venv/bin/python .ci/check_package.py lowest           # the wheel, with each dependency at its lower bound
"""

import json
import os
import re
import subprocess
import sys
import tarfile
import tomllib
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from urllib.request import ProxyHandler, Request, build_opener
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PACKAGES = ("airsig_sdk", "enrolment_db")
BESIDE_THEM = {
    "docs",
    "examples",
    "CHANGELOG.md",
    "LICENSE",
    "PKG-INFO",
    "README.md",
    "pyproject.toml",
    ".gitignore",
}
# Code, weights, pages and pictures. Anything else may be someone's recording, store or key.
SHIPPED = {".py", ".typed", ".onnx", ".npy", ".html", ".css", ".js", ".svg", ".md", ".png"}
IMPORT_ALL = """
import importlib, importlib.util, pathlib, sys, airsig_sdk, enrolment_db
assert not importlib.util.find_spec("torch") and airsig_sdk.__file__.startswith(sys.prefix)
for package in airsig_sdk, enrolment_db:
    folder = pathlib.Path(package.__file__).parent
    for file in folder.rglob("[!_]*.py"):
        parts = file.relative_to(folder.parent).with_suffix("").parts
        if not {"training", "migrations"} & set(parts):
            importlib.import_module(".".join(parts))
"""
MAKE_FILES = """
import pathlib, typer
from airsig_sdk.capture import StereoCalibration
from airsig_sdk.cli import app
from airsig_sdk.simulation import Signer
from airsig_sdk.simulation.camera import SimulatedCamera
from airsig_sdk.simulation.scene import DEFAULT_RIG, pen_stream
for seed in 1, 2:
    signer = Signer(seed, variation=0.6)
    pathlib.Path(f"takes/{seed}").mkdir(parents=True, exist_ok=True)
    for number in range(7):
        signer.sign().write(f"takes/{seed}/{number}.csv")
SimulatedCamera(list(pen_stream(signer.sign(), fps=30))[:20]).write("pen.avi", fps=30)
StereoCalibration([DEFAULT_RIG]).write("rig.conf")
print(*typer.main.get_command(app).commands)
"""
NEED_AN_EXTRA = {
    "ai-edge-litert": ["setup webcam", "track pen.avi --hand --out hand"],
    "torch": ["train out --data .", "reproduce slit-cnn-2 .", "gestures default --retrain out --data ."],
    "psycopg": ["users --database postgresql:///none?host={here} --key-file key"],
}


def run(*command: str | Path, code: int = 0) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == code, f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stderr if code else done.stdout


def build() -> dict[str, list[str]]:
    """What to give pip for each form. The wheel is built from the source package, so it tests that too."""
    run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    (wheel,), (sdist,) = Path("dist").glob("*.whl"), Path("dist").glob("*.tar.gz")
    files = (path for name in PACKAGES for path in (ROOT / name).rglob("*") if path.is_file())
    expected = {path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts}
    with ZipFile(wheel) as archive:
        inside = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert inside == expected, f"the wheel and the checkout differ in {inside ^ expected}"
    with tarfile.open(sdist) as archive:
        paths = [Path(name.partition("/")[2]) for name in archive.getnames()]
    assert {path.parts[0] for path in paths} == {*PACKAGES, *BESIDE_THEM}
    strays = [path for path in paths if path.parts[1:] and path.suffix not in SHIPPED]
    assert {path.name for path in strays} == {"calibration.json", "tolerance.json"}, strays
    return {
        "wheel": [str(wheel)],
        "sdist": [str(sdist)],
        "git": [f"git+{ROOT.as_uri()}"],
        "lowest": [str(wheel), *lower_bounds(PROJECT["dependencies"])],
    }


def lower_bounds(dependencies: list[str]) -> list[str]:
    """Each dependency, pinned to the oldest release that pyproject.toml admits."""
    assert all(">=" in dependency for dependency in dependencies), "every dependency needs a lower bound"
    return [dependency.replace(">=", "==", 1) for dependency in dependencies]


def check_demo(airsig: Path) -> None:
    attempts = json.loads(run(airsig, "demo", "--json"))["attempts"]
    assert [attempt["accepted"] for attempt in attempts] == [True, False, False, True, False], attempts


def check_commands(python: Path, airsig: Path) -> None:
    """The help of every command, then a user's life in the store, an evaluation and a tracked video."""
    assert re.fullmatch(r"airsig \d+\.\d+\.\d+\n", run(airsig, "--version"))
    assert "Usage" in run(airsig, "--help")
    for command in run(python, "-c", MAKE_FILES).split():
        assert "Usage" in run(airsig, command, "--help")
    run(airsig, "enrol", "ada", *(f"takes/1/{number}.csv" for number in range(5)))
    assert json.loads(run(airsig, "verify", "ada", "takes/1/5.csv", "--json"))["accepted"]
    assert json.loads(run(airsig, "identify", "takes/1/6.csv", "--json"))["user"] == "ada"
    run(airsig, "verify", "ada", "takes/2/0.csv", code=1)
    run(airsig, "verify", "ada", "--no-such-option", code=2)
    assert "ada" in run(airsig, "users")
    run(airsig, "backup", Path(os.environ["AIRSIG_HOME"], "backup"))
    run(airsig, "delete", "ada")
    assert "genuine takes" in run(airsig, "evaluate", "takes", "--draws", "1", "--report", "report.html")
    run(airsig, "track", "pen.avi", "--calibration", "rig.conf", "--out", os.environ["AIRSIG_HOME"])


def check_studio(airsig: Path) -> None:
    with subprocess.Popen([airsig, "studio", "--no-browser"], stdout=subprocess.PIPE, text=True) as studio:
        (watchdog := Timer(120, studio.kill)).start()
        try:
            link = re.search(r"(http://127\.0\.0\.1:\d+)/#token=(\S+)", studio.stdout.readline())
            assert link, "the studio printed no link"
            fetch = build_opener(ProxyHandler({})).open
            page = fetch(link[1]).read().decode()
            assert (assets := re.findall(r'(?:src|href)="([\w.]+)"', page))
            assert all(fetch(f"{link[1]}/{asset}").read() for asset in assets)
            headers = {"Authorization": f"Bearer {link[2]}", "Content-Type": "application/json"}
            assert json.load(fetch(Request(f"{link[1]}/api/about", b"{}", headers)))
        finally:
            studio.terminate()
            studio.wait()
            watchdog.cancel()


def check_advice(airsig: Path) -> None:
    Path("key").write_text("ab" * 32)
    Path("key").chmod(0o600)
    for package, commands in NEED_AN_EXTRA.items():
        for command in commands:
            error = run(airsig, *(word.format(here=Path.cwd()) for word in command.split()), code=2)
            assert re.fullmatch(rf'error: .*{airsig.parent}.* -m pip install .*"{package}.*\n', error), error


def check_webcam(python: Path, airsig: Path, *, lowest: bool) -> None:
    """The extra is enough to fetch the hand model afresh, and to follow the real hand."""
    extra = PROJECT["optional-dependencies"]["webcam"]
    run(python, "-m", "pip", "install", "--no-compile", *(lower_bounds(extra) if lowest else extra))
    os.environ["XDG_CACHE_HOME"] = str(Path("cache").absolute())
    run(airsig, "setup", "webcam")
    assert len(list(Path("cache/airsig").rglob("*.tflite"))) == 2
    if data := os.environ.get("AIRSIG_DATA"):
        video = Path(data, "hand-video/cam1.mp4")
        tracked = json.loads(run(airsig, "track", video, "--out", os.environ["AIRSIG_HOME"], "--json"))
        assert tracked["tip"] > 0.97 * tracked["frames"], tracked


def main(forms: list[str]) -> None:
    os.environ.pop("PYTHONPATH", None)
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        sources = build()
        venv.create("env", with_pip=True)
        python, airsig = Path("env/bin/python").absolute(), Path("env/bin/airsig").absolute()
        for form in forms:
            os.environ["AIRSIG_HOME"] = str(Path(f"home-{form}").absolute())
            run(python, "-m", "pip", "install", "--no-compile", *sources[form])
            run(python, "-c", IMPORT_ALL)
            check_demo(airsig)
            check_commands(python, airsig)
            check_studio(airsig)
            check_advice(airsig)
            check_webcam(python, airsig, lowest=form == "lowest")
            run(python, "-m", "pip", "uninstall", "--yes", "airsig-sdk", "ai-edge-litert")
            print(
                f"{form}: installs without torch, and runs the demo, the commands and the studio", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:] or ["wheel"])
