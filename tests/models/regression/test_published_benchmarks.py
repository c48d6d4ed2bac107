"""The authors' own benchmark data. These guard the accuracy; other tests prove the samplers."""

import numpy as np
import pytest

import tanglebank as tb


@pytest.mark.parametrize(
    ("supplied", "auroc", "within"), [(True, 0.825, 0.005), (False, 0.90, 0.01)]
)
def test_hbr_on_the_clock(published, supplied, auroc, within):
    scores = []
    for path in published.glob("clock/*/mrna_?.tsv"):
        rates = path.with_name(path.name.replace("mrna", "rates_gp")) if supplied else "forward"
        network = tb.infer(tb.read_series(path, inputs=["P"], rates=rates), "hbr")
        scores.append(tb.auc(network.edges, path.with_name("truth.tsv")).auroc)
    assert len(scores) == 12
    assert np.mean(scores) == pytest.approx(auroc, abs=within)


@pytest.mark.parametrize("method", ["bram", "bramp"])
def test_the_synthetic_grid(published, method):
    folder = published / "synthetic_grid"
    network = tb.infer(tb.read_survey(folder / "survey.tsv"), method, autocorrelation=False)
    assert tb.auc(network.edges, folder / "truth.tsv").auroc >= 0.88
    assert network.edges.converged.all()
    if method == "bram":
        for axis in ("x_boundaries", "y_boundaries"):
            along = [
                getattr(maps, axis).mean(axis=int(axis[0] == "x")) for maps in network.maps.values()
            ]
            segment_starts = np.flatnonzero(np.mean(along, axis=0) > 0.25) + 2
            assert segment_starts.tolist() == [5, 10]


@pytest.mark.parametrize("method", ["bram", "bramp"])
def test_two_seeds_agree_on_the_food_web(published, method):
    survey = tb.read_survey(published / "food_web/survey.tsv")
    first, second = (tb.infer(survey, method, seed=seed).edges.score for seed in (1, 2))
    assert 0 < (first - second).abs().max() <= 0.1
    assert (first - second).abs().mean() <= 0.01
