"""New processes: the command line, the import, and the memory of one that verifies."""

import sys
from functools import partial
from tempfile import TemporaryDirectory

from processes import AIRSIG, run, take_files
from timing import check, race

# From a small parent, as a child's peak starts at its parent's.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""

with TemporaryDirectory() as home:
    files = take_files(home, 30)
    fresh = iter(files[5:])
    airsig, python = partial(run, AIRSIG, home=home), partial(run, sys.executable, "-c", home=home)
    airsig("enrol", "ada", *files[:5])
    torch = partial(python, "import torch")
    for label, work, target, rounds in (
        ("verify USER FILE", lambda: airsig("verify", "ada", next(fresh)), 0.8, 9),
        ("enrol, five files", lambda: airsig("enrol", "grace", *files[:5], "--replace"), None, 3),
    ):
        race(f"airsig {label} / import torch", work, torch, target, rounds, 1)
    ours, numpy = partial(python, "import airsig_sdk"), partial(python, "import numpy")
    race("import airsig_sdk / import numpy", ours, numpy, 2, 11, 1)
    peak_mb = int(python(PEAK, AIRSIG, "verify", "ada", next(fresh))) / 1e6
    check("peak memory of airsig verify, target 300 MB", f"{peak_mb:.0f} MB", peak_mb <= 300)
