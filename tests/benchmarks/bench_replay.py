"""How many disguised copies pass, and how many real repeats are taken for copies, on untuned writers."""

import os
import runpy
from pathlib import Path

import numpy as np

from airsig_sdk import Matcher
from airsig_sdk.evaluation.datasets import read_writers
from airsig_sdk.policy import Probe
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.simulation import Signer
from enrolment_db import HISTORY_ENTRIES

COPIES = runpy.run_path(str(Path(__file__).parents[1] / "replay" / "copies.py"))
GROUPS = {
    "one disguise": COPIES["DISGUISES"],
    "mixed": (COPIES["mixed"],) * 8,
    "one damage": COPIES["DAMAGES"],
    "mixed and damaged": (COPIES["damaged_and_mixed"],) * 4,
}
MEANS = {"mean by row": COPIES["mean_by_row"], "aligned mean": COPIES["mean_aligned"]}
TUNED_ON = {"air-signatures": 30, "svc2004-task2": 20, "mobisig": 40, "air-digits": 50}
matcher, (rng, pair_rng, depth_rng) = Matcher(), map(np.random.default_rng, range(3))


def probe_of(sample):
    return Probe(preprocess(sample))


def passes(copies, template, fingerprints):
    """For each copy that the matcher accepts, whether the replay check lets it in."""
    return [not probe_of(copy).is_copy_of(fingerprints) for copy in copies if matcher.match(template, copy)]


def measure(label, writers, rounds):
    """Each take meets all of its writer's earlier ones, and each copy that the matcher accepts meets all."""
    repeats, passed = [], {name: [] for name in GROUPS | MEANS}
    for takes in writers:
        template, probes = matcher.template(takes[:5]), [probe_of(take) for take in takes]
        fingerprints = [probe.fingerprint for probe in probes]
        repeats += [probes[number].is_copy_of(fingerprints[:number]) for number in range(1, len(takes))]
        for name, disguises in GROUPS.items():
            copies = [disguise(takes[rng.integers(len(takes))], rng) for disguise in disguises * rounds]
            passed[name] += passes(copies, template, fingerprints)
        pairs = [pair_rng.choice(len(takes), 2, replace=False) for _ in range(rounds)]
        for name, mean in MEANS.items():
            passed[name] += passes([mean(takes[a], takes[b]) for a, b in pairs], template, fingerprints)
        if takes[0].tip.shape[1] == 3:
            copies = [COPIES["other_depth"](take, depth_rng) for take in takes[: 2 * rounds]]
            passed.setdefault("other depth", []).extend(passes(copies, template, fingerprints))
    counts = {"repeats refused": repeats} | {f"{name} passed": found for name, found in passed.items()}
    print(f"{label:<16}", *(f"  {name}: {sum(each)} of {len(each)}" for name, each in counts.items()))


for kind in ("air", "pad"):
    signers = [Signer(seed, kind, variation=0.6) for seed in range(600, 606)]
    measure(f"simulated {kind}", ([one.sign() for _ in range(HISTORY_ENTRIES)] for one in signers), 6)
if "AIRSIG_DATA" in os.environ:
    for name, skipped in TUNED_ON.items():
        writers = read_writers(Path(os.environ["AIRSIG_DATA"], name))[skipped:]
        measure(name, [writer.genuine for writer in writers], 80 // len(writers) + 1)
    writers = read_writers(Path(os.environ["AIRSIG_DATA"], "air-signatures"))[TUNED_ON["air-signatures"] :]
    measure(
        "flat in the air", [COPIES["before_one_camera"](writer.genuine, rng) for writer in writers * 2], 3
    )
else:
    print("the real recordings are left out: set AIRSIG_DATA to their folder")
signers = [Signer(seed, variation=0.6) for seed in range(600, 606)]
takes = ([one.sign() for _ in range(HISTORY_ENTRIES)] for one in signers)
measure("simulated flat", (COPIES["before_one_camera"](own, rng) for own in takes), 6)
