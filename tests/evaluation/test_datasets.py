import numpy as np
import pytest

from airsig_sdk import AirSigError, Sample
from airsig_sdk.evaluation import Dataset
from airsig_sdk.evaluation.disturbance import resampled


def line(points, axes=3):
    """A take that is known by its length."""
    return Sample(np.arange(points * axes).reshape(points, axes), t=np.arange(points) / 50)


def lengths(folder):
    return {
        writer.name: ([*map(len, writer.genuine)], [*map(len, writer.forgeries)], writer.first_day)
        for writer in Dataset.read(folder).writers
    }


def test_a_users_folder_with_its_clutter(tmp_path, save):
    save("w10", map(line, range(20, 31)), "Take{}.CSV")
    save("w10/Forgeries", [line(40)])
    save("W2/day 2", [line(21), line(22)])
    save("W2/day 10", [line(23)])
    (tmp_path / "empty").mkdir()
    notes = ("README", "readme.txt", "notes 2.txt", "todo.txt", "settings.json", "Labels.csv")
    for name in (".DS_Store", "._1.csv", "~$1.csv", "Thumbs.db", "2024.tar.gz", *notes):
        for folder in (tmp_path, tmp_path / "w10", tmp_path / "w10/Forgeries"):
            (folder / name).write_text("nothing to see")
    assert [*lengths(tmp_path).items()] == [
        ("W2", ([21, 22, 23], [], 2)),
        ("w10", ([*range(20, 31)], [40], None)),
    ]


def test_svc_task_1_in_lower_case_and_with_gaps(tmp_path):
    for take in (1, 2, 10, 11, 21):
        rows = [f"{row} {row * row} {10 * row} 1" for row in range(20 + take)]
        (tmp_path / f"u3s{take}.txt").write_text("\n".join([str(len(rows)), *rows]))
    assert lengths(tmp_path) == {"U3": ([21, 22, 30, 31], [41], 3)}


def test_t3aas(tmp_path):
    for points, split in enumerate(["Train", "Validation", "Test", "SkilledForgeries"], 20):
        (tmp_path / split / "7").mkdir(parents=True)
        np.savetxt(tmp_path / split / "7/a.csv", np.arange(points * 6.0).reshape(-1, 6) + 0.5, delimiter=",")
    assert lengths(tmp_path) == {"7": ([20, 21, 22], [23], None)}


def test_augmented_copies_are_not_takes(tmp_path):
    files = {
        "Train/7/a-aug-0-1": 30,
        "Train/7/a-aug-2-2": 20,
        "Train/7/b": 21,
        "Train/7/b-aug-2-2": 31,
        "Test/7/c": 22,
    }
    for name, points in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(tmp_path / f"{name}.txt", np.arange(points * 6.0).reshape(-1, 6) + 0.5, delimiter=",")
    assert lengths(tmp_path) == {"7": ([20, 21, 22], [], None)}
    assert lengths(tmp_path / "Train") == {"7": ([20, 21], [], None)}
    (tmp_path / "Train/7/a-aug-2-2.txt").unlink()
    with pytest.raises(AirSigError, match=r"a-aug-0-1.*augmented copy"):
        lengths(tmp_path)


def test_the_same_digit_is_skilled_and_only_another_persons_other_digit_is_random(tmp_path, save):
    for points, hand in enumerate("abc", 20):
        for digit in range(10):
            save(hand, [line(points)], f"{digit}-{{}}.csv")
    assert lengths(tmp_path)["a/4"] == ([20], [21, 22], None)
    first, *others = Dataset.read(tmp_path).only("a,C").writers
    assert [*map(len, first.forgeries)] == [22]
    assert [one.name for one in others if one.is_stranger_to(first)] == [
        f"c/{digit}" for digit in range(1, 10)
    ]


@pytest.mark.parametrize(
    ("place", "text", "cause"),
    [
        ("ada/2.csv", "x,y\n1,2\n3,oops\n", r"2\.csv: line 3.*oops"),
        ("ada/2.txt", "", r"2\.txt.*empty"),
        ("ada/2.csv", "x,y\nnan,nan\nnan,nan\n", r"2\.csv.*no tracked point"),
        ("ada/fakes/1.csv", "", "forgeries belong in"),
        ("forgeries/1.csv", "", "folder of writers"),
        ("U1S1.TXT", "", "both SVC 2004 files and"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, save, place, text, cause):
    save("ada", [line(20)])
    (tmp_path / place).parent.mkdir(exist_ok=True)
    (tmp_path / place).write_text(text)
    with pytest.raises(AirSigError, match=cause):
        Dataset.read(tmp_path)


def test_air_and_pad_are_never_pooled(tmp_path, save):
    save("ada", [line(20), line(21, axes=2)])
    data = Dataset.read(tmp_path)
    with pytest.raises(AirSigError, match="--kind"):
        data.layout()
    assert str(data.of_kind("pad").layout()) == "pad+clock"


def test_resampling_keeps_pressure_and_pen_lifts():
    t = np.r_[0:20, 50:70] / 100
    faster = resampled(Sample(np.c_[t, t], t=t, pressure=t), 200)
    assert faster.layout.pressure and len(faster) > 70 and np.diff(faster.t).max() > 0.29


def test_real_symbols(real_data, tmp_path):
    for name in ("w01.csv.gz", "w02.csv.gz"):
        (tmp_path / name).symlink_to(real_data / "air-symbols" / name)
    writers = Dataset.read(tmp_path).writers
    assert (len(writers), writers[0].name, len(writers[0].genuine), len(writers[0].forgeries)) == (
        80,
        "w01/1-0",
        10,
        10,
    )
