from collections import Counter

import numpy as np
import pytest

from airsig_sdk.evaluation.gestures.streams import Mark, Stream
from airsig_sdk.gestures import GestureDetector
from airsig_sdk.gestures.default.perceptrons import (
    CLASSIFIER,
    CLASSIFIER_SIZE,
    SHIPPED,
    WORK,
    read_weights,
    run,
)
from airsig_sdk.gestures.motion import Clip
from airsig_sdk.simulation import draw_command
from airsig_sdk.simulation.idle_motion import chained, idle
from airsig_sdk.training.gestures.default import detector_validation
from airsig_sdk.training.gestures.default.real_motion import RealMotion, real_motion
from airsig_sdk.training.gestures.default.training_streams import random_stream
from airsig_sdk.training.gestures.default.window_labels import label_windows


def idling(seed, source=""):
    points = np.cumsum(idle(np.random.default_rng(seed), 12), axis=0)
    return Stream(np.arange(len(points)) / 100, points, source=source)


def marked(name, start=0.0, end=1.5):
    return Stream(*draw_command(name), (Mark(name, start, end),))


def test_a_stopped_run_goes_on_to_the_same_weights(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from airsig_sdk.training.gestures.default import window_classifier
    from airsig_sdk.training.gestures.default.detector_training import DetectorTraining

    for name, value in {"STREAMS": 20, "STEPS": 2, "CHECKPOINT_ROUNDS": 1}.items():
        monkeypatch.setattr(window_classifier, name, value)
    real = real_motion({"shrec21": [marked("v"), idling(0)], "air-signatures": [idling(1)]})
    begun = []

    def stop_in_the_second_round(done):
        begun.append(done)
        if sum(begun) == 2:
            raise KeyboardInterrupt

    whole = DetectorTraining(tmp_path / "whole", 3).train(real, "all", lambda done: None)
    broken = DetectorTraining(tmp_path / "broken", 3)
    with pytest.raises(KeyboardInterrupt):
        broken.train(real, "all", stop_in_the_second_round)
    begun.clear()
    assert broken.train(real, "all", begun.append).read_bytes() == whole.read_bytes()
    assert begun == [1, 1, 0, 1]
    GestureDetector(weights=whole)


def test_the_detector_computes_what_torch_does():
    torch = pytest.importorskip("torch")
    from airsig_sdk.training.gestures.default.window_classifier import perceptron

    weights, network = read_weights(SHIPPED), perceptron(CLASSIFIER)
    torch.nn.utils.vector_to_parameters(torch.from_numpy(weights[:CLASSIFIER_SIZE]), network.parameters())
    window, work = (
        np.random.default_rng(0).standard_normal(CLASSIFIER[0], np.float32),
        np.empty(WORK, np.float32),
    )
    outputs = work[run(weights, CLASSIFIER, window, work) :][: CLASSIFIER[-1]]
    assert outputs == pytest.approx(network(torch.from_numpy(window)).detach().numpy(), abs=1e-3)


def test_the_simulator_still_makes_the_examples_that_the_shipped_weights_were_trained_on():
    """After a change that is meant to alter them, retrain as docs/gestures.md says and update the sum."""
    rng = np.random.default_rng(0)
    windows = np.vstack([label_windows(rng, random_stream(rng, RealMotion())).windows for _ in range(100)])
    assert abs(windows).sum(dtype=float) == pytest.approx(647_982.0, rel=1e-5)


def test_a_negative_pause_overlaps_two_movements_and_loses_no_distance():
    right, up = np.tile([0.01, 0, 0], (40, 1)), np.tile([0, 0.01, 0], (30, 1))
    steps, begins = chained([right, up, right], [-0.1, 0.5])
    assert begins == [0, 30, 110]
    assert steps.sum(axis=0) == pytest.approx([0.8, 0.3, 0])


def test_a_mark_that_ends_early_is_extended_to_the_end_of_the_stroke():
    (figure,) = real_motion({"shrec21": [marked("v", end=1.1)]}).commands
    assert np.linalg.norm(figure.path[figure.last] - figure.path[-1]) < 0.06


def test_cross_validation_scores_each_stream_with_weights_that_never_saw_it(monkeypatch):
    names = ("shrec21", "everyday-motion", "air-signatures", "shrec19")
    sets = {name: [idling(n, f"{name} {n}") for n in range(2)] for name in names}
    clips = [Clip(name, *draw_command("v")) for name in ("v", "v", "zig-zag", "zig-zag")]
    trained, scored, detect = [], Counter(), detector_validation.detect

    def train(kept, name):
        trained.append({stream.source for streams in kept.values() for stream in streams})
        return SHIPPED

    def checked_detect(detector, streams):
        assert not trained[-1] & {stream.source for stream in streams}
        scored.update(stream.source for stream in streams if stream.source)
        return detect(detector, streams)

    monkeypatch.setattr(detector_validation, "real_motion", lambda kept: kept)
    monkeypatch.setattr(detector_validation, "detect", checked_detect)
    monkeypatch.setattr(detector_validation, "shrec19", lambda root, part: clips[:2])
    monkeypatch.setattr(detector_validation, "shapes", lambda root: clips)
    figures = detector_validation.cross_validate(None, sets, train, 0)
    assert set(scored) == {stream.source for name in names[:3] for stream in sets[name]}
    assert figures["shrec19"]["gestures"] == figures["shapes"]["commands"] == 2
