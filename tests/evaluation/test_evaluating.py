from dataclasses import replace

import numpy as np
import pytest

from airsig_sdk import AirSigError, Matcher, Sample
from airsig_sdk.evaluation import Dataset, Protocol, calibrate, evaluate, scorers
from airsig_sdk.matching.verifier import model_folder


def as_svc(writers, numbers):
    def with_tail(take):
        return Sample(take.tip, np.c_[take.tip, np.ones(len(take))], take.t)

    named = zip(writers, numbers, strict=False)
    return Dataset(
        "x", tuple(replace(w, name=f"U{n}", genuine=tuple(map(with_tail, w.genuine))) for w, n in named)
    )


@pytest.mark.parametrize("options", [{}, {"rate_hz": 200, "later_day": True}, {"without": ["clock"]}])
def test_scores_are_the_matchers(writers, options):
    protocol, matcher = Protocol(references=(1, 3), draws=2, **options), Matcher()
    scores = evaluate(Dataset("x", writers[:3]), protocol).scores

    def stripped(take):
        return Sample(take.tip, take.tail, None, take.pressure) if protocol.without else take

    for trials in (scores.trials[1][0], scores.trials[3][2]):
        writer = trials.writer
        strangers = [take for other in writers[:3] if other is not writer for take in other.genuine]
        for draw, (references, tests) in enumerate(zip(*trials.draws, strict=True)):
            assert not {*references} & {*tests}
            assert not protocol.later_day or references.max() < 3 <= tests.min()
            template = matcher.template(stripped(writer.genuine[number]) for number in references)
            probes = [*(writer.genuine[number] for number in tests), *writer.forgeries, *strangers]
            expected = [matcher.match(template, stripped(protocol.probe(take))).score for take in probes]
            found = [*trials.genuine[draw], *trials.skilled[draw], *trials.random[draw]]
            assert found == pytest.approx(expected, rel=1e-9)


def test_what_limits_the_figures_is_said(writers):
    short = replace(writers[0], name="short", genuine=(Sample(writers[0].genuine[0].tip),) * 2)
    result = evaluate(Dataset("x", (short, *writers[1:3])), Protocol(references=(3, 9), max_pairs=80))
    assert list(result.figures) == [3] and len(result.figures[3].writers) == 2
    for said in ("only impostors at that size: short", "have no clock", "copies", "6 of the 14 genuine"):
        assert said in " ".join(result.notes)


def test_tuned_dtw_has_error_rates_but_no_threshold(writers):
    figures = evaluate(Dataset("x", writers[:3]), Protocol(references=[3], tests=2), model="dtw").figures[3]
    assert figures.random.eer.value < 0.1 and figures.fnmr is None and figures.genuine_attempts == 3 * 10 * 2


def test_a_run_scores_each_writer_with_the_fold_that_lacks_them(writers, tmp_path, monkeypatch):
    for name in ("fold-1", "fold-2", "fold-4", "model"):
        (tmp_path / name).symlink_to(model_folder("default"))
    data = as_svc(writers, [10, 11, 40, 41])
    assert "calibrated on 3 of these writers" in evaluate(data).notes[0]
    assert "Cross-validated" in evaluate(data, model=tmp_path).notes[0]
    monkeypatch.setattr(scorers, "load_scorer", lambda model, _: model.name)
    chosen = scorers.scorers(data, tmp_path)
    assert chosen == ["fold-1", "fold-2", "fold-4", "model"]


def test_calibration_keeps_the_shipped_curves_where_the_recordings_say_too_little(writers, tmp_path):
    fitted = calibrate(Dataset("x", writers))
    fitted.calibration.write(tmp_path / "own.json")
    own, shipped = Matcher(calibration=tmp_path / "own.json").calibration, Matcher().calibration
    assert (fitted.random, fitted.skilled) == (6, 0)
    assert own.impostors(fitted.layout, 5).random != shipped.impostors(fitted.layout, 5).random
    assert own.impostors(fitted.layout, 5).skilled == shipped.impostors(fitted.layout, 5).skilled
    assert own.impostors(fitted.layout, 7).skilled == shipped.impostors(fitted.layout, 7).skilled
    assert "record 100 forgeries" in str(replace(fitted, pass_mark=40.0))
    assert fitted.pass_mark >= 40, "strangers alone can only make the threshold stricter"


def test_calibrating_to_perfect_forgers_keeps_them_out(writers, tmp_path):
    data = Dataset(
        "x", tuple(replace(w, genuine=w.genuine[:2], forgeries=w.genuine[2:] * 3) for w in writers)
    )
    (fitted := calibrate(data)).calibration.write(tmp_path / "own.json")
    assert fitted.pass_mark > 45 and "pass mark is now" in str(fitted)
    own = Matcher(calibration=tmp_path / "own.json").calibration
    needed = [own.impostors(fitted.layout, count).reaching(40) for count in range(2, 11)]
    assert needed == sorted(needed), "a template that grows must not fall back to laxer curves"
    before, after = (
        evaluate(data, Protocol(references=[1]), calibration=file).figures[1].skilled.fmr.value
        for file in (None, tmp_path / "own.json")
    )
    assert after <= 0.05 < before


def test_calibration_refuses_too_few_people_and_those_of_training(writers):
    with pytest.raises(AirSigError, match="at least 10 people"):
        calibrate(Dataset("x", writers[:9]))
    with pytest.raises(AirSigError, match="trained on 10"):
        calibrate(as_svc(writers, range(1, 11)))
