from dataclasses import replace

import numpy as np
import pytest
import torch

from airsig_sdk import Kind, Layout, Matcher, UsageError
from airsig_sdk.evaluation import Dataset
from airsig_sdk.evaluation.writers import simulated_writer
from airsig_sdk.matching.features import features
from airsig_sdk.matching.similarity import Tolerance
from airsig_sdk.matching.verifier import NETWORK_FILE, PROJECTION_FILE, TOLERANCE_FILE, Verifier
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.training.onnx_export import export
from airsig_sdk.training.verifier import fitting, pipeline
from airsig_sdk.training.verifier.corpus import Corpus, Group
from airsig_sdk.training.verifier.episodes import Source, draw_batch
from airsig_sdk.training.verifier.fine_tuning import fine_tune
from airsig_sdk.training.verifier.loss import verification_loss
from airsig_sdk.training.verifier.network import VerifierNetwork
from airsig_sdk.training.verifier.packing import Packed
from airsig_sdk.training.verifier.warping import WarpedParts


@pytest.fixture(scope="module")
def writers():
    return [simulated_writer(seed, Kind.PAD, takes_a_day=5, forgeries=6) for seed in range(8)]


def test_the_export_gives_what_torch_gave_in_a_packed_batch(tmp_path, signatures):
    network = VerifierNetwork().eval()
    samples = [signatures(seed, kind)[0] for seed in (1, 2) for kind in Kind]
    batch = Packed([features(preprocess(sample)) for sample in samples])
    export(network, batch.features.shape[1], tmp_path / NETWORK_FILE)
    (tmp_path / TOLERANCE_FILE).write_text("{}")
    np.save(tmp_path / PROJECTION_FILE, np.zeros(1))
    expected, encoder = network(batch.features, batch)[0].detach().numpy(), Verifier(tmp_path)
    for sample, (first, end) in zip(samples, batch.spans, strict=True):
        np.testing.assert_allclose(encoder.encode(preprocess(sample)), expected[:, first:end], atol=1e-4)
    assert b"site-packages" not in (tmp_path / NETWORK_FILE).read_bytes()


def test_the_gradient_along_the_path_matches_finite_differences():
    frames = torch.randn(8, 30, generator=torch.Generator().manual_seed(0), requires_grad=True)
    spans, pairs = np.array([[0, 12], [12, 30]]), np.array([[0, 1]])
    distances = WarpedParts.apply(frames, spans, pairs)[0]
    distances.sum().backward()
    nudged = WarpedParts.apply(frames + 0.01 * frames.grad, spans, pairs)[0] - distances
    assert nudged.sum().item() == pytest.approx(0.01 * frames.grad.square().sum().item(), rel=0.02)


def test_training_lowers_the_loss_and_resumes_to_the_same_weights(writers, tmp_path, monkeypatch):
    def stop_at_the_checkpoint(_):
        if (tmp_path / "broken.pt").exists():
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "CHECKPOINT_STEPS", 10)
    sources = [Source(writers, 1)]
    whole = fitting.fit(sources, 20, 0, tmp_path / "whole.pt", lambda _: None)
    with pytest.raises(KeyboardInterrupt):
        fitting.fit(sources, 20, 0, tmp_path / "broken.pt", stop_at_the_checkpoint)
    resumed = fitting.fit(sources, 20, 0, tmp_path / "broken.pt", lambda _: None)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())
    batch = Packed(draw_batch(np.random.default_rng([0, 19]), sources)[1])
    before, after = (
        verification_loss(net(batch.features, batch)[0], batch.spans, Tolerance())
        for net in (VerifierNetwork(), whole)
    )
    assert after < before


def test_the_pipeline_makes_a_model_that_a_matcher_runs(writers, tmp_path):
    pipeline.train(Corpus([Source(writers, 1)], [Group(writers)]), tmp_path, 8, 0, lambda _: None)
    matcher, (own, other) = Matcher(model=tmp_path / "model"), writers[:2]
    template = matcher.template(own.genuine[:4])
    assert (
        matcher.match(template, own.genuine[4]).score > 25 > matcher.match(template, other.genuine[0]).score
    )
    assert Matcher(model=tmp_path / "fold-1").version != matcher.version


def test_fine_tuning_starts_from_the_shipped_model_and_reports_writers_left_out(tmp_path):
    people = [replace(simulated_writer(seed, Kind.PAD, 4, 2), forgeries=()) for seed in range(30, 43)]
    data = Dataset("mine", tuple(one.reduced_to(Layout(Kind.PAD, clock=True)) for one in people))
    before, after = fine_tune(data, tmp_path, "default", 2, 0, lambda _: None)
    assert "Cross-validated: 13 writers" in " ".join(after.notes) and "simulated" in " ".join(after.notes)
    assert after.figures[5].skilled.fmr.value < 0.1
    take = preprocess(data.writers[0].genuine[0])
    shipped, tuned = (Matcher(model=model).scorer.encode(take) for model in ("default", tmp_path / "model"))
    assert 0 < np.abs(tuned - shipped).mean() < 0.01
    assert after.figures[5].skilled.eer.value == pytest.approx(before.figures[5].skilled.eer.value, abs=0.03)
    with pytest.raises(UsageError, match="13 people"):
        fine_tune(replace(data, writers=data.writers[:12]), tmp_path, "default", 2, 0, lambda _: None)
