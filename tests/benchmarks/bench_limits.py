"""How soon input past each stated limit is refused."""

from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np
from inputs import joined, takes
from timing import check

from airsig_sdk import AirSig, AirSigError, Sample
from airsig_sdk.capture import track_video
from airsig_sdk.limits import MAX_BYTES
from airsig_sdk.sample import MAX_POINTS
from airsig_sdk.simulation import Signer
from airsig_sdk.simulation.scene import DEFAULT_RIG
from enrolment_db import new_key

IMMEDIATE_MS = 100


def refusal(label, work, *arguments):
    start = perf_counter()
    try:
        work(*arguments)
    except AirSigError as error:
        ms = 1e3 * (perf_counter() - start)
        check(label, f"{ms:6.1f} ms, {str(error).split(': ')[-1]!r}", ms < IMMEDIATE_MS)
    else:
        check(label, "not refused", False)


def overlong_video(path):
    """One frame, under headers that list too many: a real one would take minutes to write."""
    width, height = DEFAULT_RIG.size
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 100, (2 * width, height))
    video.write(np.zeros((height, 2 * width, 3), np.uint8))
    video.release()
    data = bytearray(path.read_bytes())
    for header, offset in ((b"avih", 24), (b"strh", 40)):
        at = data.index(header) + offset
        data[at : at + 4] = (MAX_POINTS + 1).to_bytes(4, "little")
    path.write_bytes(data)
    return path


with TemporaryDirectory() as folder, AirSig(Path(folder, "db"), new_key()) as sdk:
    signer, file = Signer(500), Path(folder, "take.csv")
    sdk.enrol("ada", takes(signer, 5))
    signer.sign().write(file)
    sdk.verify(Sample.read(file), "ada")
    refusal("a sample of a million points", Sample, np.zeros((10**6, 3)))
    refusal("verify, a hundred signatures in one", sdk.verify, joined(takes(signer, 100)), "ada")
    refusal("enrol, endless takes", sdk.enrol, "grace", repeat(signer.sign()))
    for label, rows in (
        ("one row too many", MAX_POINTS + 1),
        ("a million rows", 10**6),
        ("64 MB", MAX_BYTES // 4),
    ):
        file.write_text("x,y,z\n" + "0.12,0.345,0.67\n" * rows)
        refusal(f"a file of {label}", Sample.read, file)
    refusal(
        "a video of one frame too many", track_video, overlong_video(Path(folder, "long.avi")), DEFAULT_RIG
    )
