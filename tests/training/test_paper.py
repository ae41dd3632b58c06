import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from typer.testing import CliRunner

from airsig_sdk import Matcher, Sample
from airsig_sdk.cli import app
from airsig_sdk.errors import FormatError, UsageError
from airsig_sdk.evaluation.selection import Dataset
from airsig_sdk.evaluation.writers import Writer, simulated_writer
from airsig_sdk.formats.renditions import POINTS
from airsig_sdk.modality import Kind
from airsig_sdk.training.paper.augmentation import TRANSFORMS, transformed
from airsig_sdk.training.paper.classifier_training import fit, log_probabilities
from airsig_sdk.training.paper.closed_set import ClosedSetScores, figures, split
from airsig_sdk.training.paper.experiment import Experiment
from airsig_sdk.training.paper.networks import network_builder
from airsig_sdk.training.paper.rows import PenEnd, Row
from airsig_sdk.training.paper.schedule import Schedule
from airsig_sdk.training.paper.template_scores import template_scores
from airsig_sdk.training.paper.vgg import Vgg16


@pytest.fixture(scope="module")
def writers():
    return [simulated_writer(seed, Kind.AIR, 3, 2) for seed in range(3)]


@pytest.fixture(scope="module")
def folder(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("writers")
    for writer in writers:
        (folder / writer.name).mkdir()
        for number, take in enumerate(writer.genuine):
            take.write(folder / writer.name / f"{number}.csv")
    return folder


def numbered(takes, first_day=None, kind=Kind.AIR):
    """A writer whose takes hold their own number."""
    shape = (2, 3 if kind is Kind.AIR else 2)
    return Writer(
        "w",
        tuple(Sample(np.full(shape, number)) for number in range(takes)),
        (),
        (first_day,) if first_day else (),
    )


def numbers(takes):
    return [int(take.tip[0, 0]) for take in takes.by(0)]


def reproduce(*arguments):
    return CliRunner().invoke(app, ["reproduce", *map(str, arguments)])


@pytest.mark.parametrize(
    ("row", "channels", "millions"),
    [
        (Row.SLIT_CNN_2, 6, 8.01),
        (Row.SLIT_CNN, 6, 4.04),
        (Row.SLIT_CNN, 3, 4.03),
        (Row.GRU, 6, 4.67),
        (Row.LSTM, 6, 5.2),
        (Row.GRU_2, 6, 14.5),
        (Row.GRU_2, 3, 8.1),
        (Row.VGG16, 3, 134.44),
    ],
)
def test_networks_have_the_papers_parameter_counts(row, channels, millions):
    with torch.device("meta"):
        network = network_builder(row)(45, channels)
    assert sum(weights.numel() for weights in network.parameters()) / 1e6 == pytest.approx(millions, 0.003)


@pytest.mark.parametrize("row", [Row.GRU, Row.LSTM_2])
def test_a_takes_scores_do_not_depend_on_its_batch(row):
    network, points = network_builder(row)(4, 3), torch.randn(2, POINTS, 3)
    together, alone = log_probabilities(network, points), log_probabilities(network, points[1:])
    assert together.shape == (2, 4)
    assert torch.allclose(together[1:], alone, atol=1e-5)


def test_vgg_starts_from_given_convolutions_at_any_size(tmp_path):
    with torch.device("meta"):
        shapes = {name: value.shape for name, value in Vgg16(1000).features.state_dict().items()}
    saved = {f"features.{name}": torch.full((), 1e-3).expand(shape) for name, shape in shapes.items()}
    torch.save(saved, tmp_path / "vgg.pth")
    network = Vgg16(4, 32, tmp_path / "vgg.pth")
    assert all((weights == 1e-3).all() for weights in network.features.parameters())
    assert log_probabilities(network, torch.randn(2, POINTS, 3)).shape == (2, 4)
    torch.save({}, tmp_path / "vgg.pth")
    with torch.device("meta"), pytest.raises(FormatError, match="VGG16's weights"):
        Vgg16(4, 32, tmp_path / "vgg.pth")


def test_augmentation_turns_and_scales_tip_and_tail_alike():
    copies = transformed(torch.tensor([1.0, 0, 1, 1, 0, 1]).expand(30, 1, 6), TRANSFORMS)[:, 0].numpy()
    np.testing.assert_allclose(copies[:, :3], copies[:, 3:])
    degrees = np.degrees(np.arctan2(copies[:, 1], copies[:, 0]))
    assert sorted(5 * np.round(degrees / 5)) == sorted([-10, -5, 0, 5, 10] * 6)
    np.testing.assert_allclose(sorted(copies[:, 2]), sorted([0.95, 1, 1.05] * 10), 1e-6)


@pytest.mark.parametrize(
    ("takes", "sizes"), [(25, (16, 4, 5)), (20, (10, 2, 8)), (14, (8, 2, 4)), (10, (6, 1, 3)), (4, (2, 1, 1))]
)
def test_splits_are_the_papers_and_share_no_take(takes, sizes):
    made = split([numbered(takes, first_day=2)] * 2, seed=0)
    parts = [numbers(part) for part in (made.training, made.validation, made.test)]
    assert tuple(map(len, parts)) == sizes
    assert sorted(np.concatenate(parts)) == list(range(takes))


def test_only_two_sittings_are_shuffled():
    assert numbers(split([numbered(25)] * 2, 0).test) == list(range(20, 25))
    assert min(numbers(split([numbered(20, 10)] * 2, 0).test)) < 10
    assert numbers(split([numbered(20, 10)] * 2, 0, in_order=True).test) == list(range(12, 20))


def test_figures_of_a_worked_case():
    takes = split([numbered(4)] * 2, 0)
    scores = ClosedSetScores(np.array([[0.9, 0.1], [0.6, 0.4]]), np.array([0.2, 0.3]))
    assert figures(takes, scores) == {"rank_1": 0.5, "random_eer": 0.5, "skilled_eer": 0}
    assert figures(takes, ClosedSetScores(np.zeros((2, 2)), np.zeros(0)))["rank_1"] == 0  # a tie names nobody


def test_training_keeps_the_weights_that_validate_best():
    network = nn.Sequential(nn.Flatten(), nn.Linear(3, 2))
    nn.init.zeros_(network[1].weight), nn.init.zeros_(network[1].bias)
    points, labels = torch.tensor([[[1.0, 0, 0]], [[-1.0, 0, 0]]]), torch.tensor([0, 1])
    schedule = Schedule(rate=0.01, augment=False)
    effort = fit(network, (points, labels), (points, 1 - labels), schedule, lambda *_: None)
    assert (effort["epochs"], effort["best_step"]) == (80, 1)
    assert network[1].weight.abs().max().item() == pytest.approx(0.01, 1e-3)


def test_patience_stops_training_only_once_validation_stops_improving():
    points, labels = torch.tensor([[[1.0, 0, 0]], [[-1.0, 0, 0]]]), torch.tensor([0, 1])

    def trained(validation_labels):
        network = nn.Sequential(nn.Flatten(), nn.Linear(3, 2))
        nn.init.zeros_(network[1].weight), nn.init.zeros_(network[1].bias)
        schedule = Schedule(steps=30, rate=0.01, augment=False, patience=8)
        summary = fit(network, (points, labels), (points, validation_labels), schedule, lambda *_: None)
        return summary["steps"], summary["stopped_early"]

    assert trained(1 - labels) == (9, True)
    assert trained(labels) == (30, False)


def test_slit_cnn_learns_the_writers(writers):
    result = Experiment(Row.SLIT_CNN_2, schedule=Schedule(8, 8, 1e-4)).run(Dataset("simulated", writers))
    assert (result["tests"], result["forgeries"], result["rank_1"]) == (6, 6, 1)


def test_a_seed_repeats_its_run(writers):
    experiment = Experiment(Row.CNN1D, PenEnd.TAIL, schedule=Schedule(4, 8))
    first, again, other = (
        replace(experiment, seed=seed).run(Dataset("simulated", writers)) | {"cpu_seconds": 0}
        for seed in (0, 0, 1)
    )
    assert first == again != other


def test_our_row_scores_as_the_matcher_does(writers):
    matcher, takes = Matcher(), split(writers, 0)
    scores = template_scores([matcher.scorer] * 3, takes, writers[0].genuine[0].layout, lambda *_: None)
    template = matcher.template(takes.training.by(2))
    expected = [matcher.match(template, take).score for take in (*takes.test.samples, *takes.forgeries.by(2))]
    assert [*scores.test[:, 2], *scores.forgeries[-2:]] == pytest.approx(expected, abs=1e-3)


def test_our_row_refuses_writers_that_the_model_trained_on(writers):
    seen = [replace(writer, name=name) for writer, name in zip(writers, ["w30", "w31", "w32"], strict=True)]
    with pytest.raises(UsageError, match="trained on 1 of these"):
        Experiment(Row.OURS).run(Dataset("air-signatures", seen))


@pytest.mark.parametrize("row", ["dtw", "ours"])
def test_aligning_rows_from_the_command_line(folder, row):
    result = json.loads(reproduce(row, folder, "--writers", "s1-s2", "--json").stdout)
    assert (result["writers"], result["tests"], result["rank_1"], result["skilled_eer"]) == (2, 4, 1, None)


def test_rows_that_train_nothing_need_no_torch(folder):
    program = f"""
import sys
sys.modules["torch"] = None
from typer.testing import CliRunner
from airsig_sdk.cli import app
for row in ("dtw", "ours", "cnn1d"):
    result = CliRunner().invoke(app, ["reproduce", row, {str(folder)!r}])
    print(result.exit_code, "train extra" in result.output)
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert printed.stdout.splitlines() == ["0 False", "0 False", "2 True"]


def test_a_short_recurrent_network_in_mixed_precision(folder):
    result = json.loads(reproduce("lstm", folder, "--points", 4, "--bfloat16", "--steps", 1, "--json").stdout)
    assert result["parameters"] < 2.3e6  # 2.46e6 at 512 points


def test_a_network_from_the_command_line(folder):
    assert (
        "3 steps (1 epochs)" in reproduce("cnn1d", folder, "--no-augment", "--batch", 3, "--steps", 3).stdout
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["dtw", "--writers", "s1-s9"], "from s0 to s2"),
        (["dtw", "--writers", "s1"], "two writers"),
        (["slit-cnn-2", "--pen", "tip"], "must be both"),
        (["cnn1d", "--rate", "nan"], "--rate"),
        (["cnn1d", "--rate", "1e30", "--steps", "2"], "diverged"),
    ],
)
def test_misuse_is_named(folder, arguments, cause):
    result = reproduce(*arguments, folder)
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("unfit", "cause"),
    [
        ([numbered(4)] * 2, "needs the tail"),
        ([numbered(3)] * 2, "3 genuine takes"),
        ([numbered(4), numbered(4, kind=Kind.PAD)], "one kind"),
    ],
)
def test_unfit_data_is_named(unfit, cause):
    with pytest.raises(UsageError, match=cause):
        Experiment(Row.SLIT_CNN_2).run(Dataset("unfit", unfit))
