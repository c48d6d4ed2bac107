from collections import Counter

import numpy as np
import pytest
from scipy.stats import multivariate_t

from tanglebank.models.field import regions
from tanglebank.models.field.priors import REGION_VARIANCE


def ways_to_cut(evidence, cost, left, right, bottom, top):
    """Each as its rectangles and its log weight."""
    yield frozenset([(left, right, bottom, top)]), evidence[left, right, bottom, top]
    halves = [((left, x, bottom, top), (x, right, bottom, top)) for x in range(left + 1, right)]
    halves += [((left, right, bottom, y), (left, right, y, top)) for y in range(bottom + 1, top)]
    for first, second in halves:
        for some, weight in ways_to_cut(evidence, cost, *first):
            for others, more in ways_to_cut(evidence, cost, *second):
                yield some | others, weight + more - cost


def rectangles_of(labels):
    cells = (np.nonzero(labels == label) for label in np.unique(labels))
    return frozenset((x.min(), x.max() + 1, y.min(), y.max() + 1) for x, y in cells)


def test_the_draws_follow_the_exact_distribution(monkeypatch):
    monkeypatch.setattr(regions, "DRAWS", 3000)
    rng, exact = np.random.default_rng(1), Counter()
    evidence = rng.standard_normal((3, 4, 2, 3))
    for rectangles, log_weight in ways_to_cut(evidence, 1.0, 0, 3, 0, 2):
        exact[rectangles] += np.exp(log_weight)
    found = Counter(map(rectangles_of, regions.draw_labels(evidence, 1.0, rng)))
    assert set(found) <= set(exact)
    assert [found[each] / found.total() for each in exact] == pytest.approx(
        [weight / exact.total() for weight in exact.values()], abs=0.02
    )


def test_noise_has_one_region():
    rng = np.random.default_rng(7)
    for _ in range(3):
        drawn = regions.draw_regions(rng.random((300, 2)), rng.standard_normal((5, 300)), None, rng)
        assert not drawn.are_several


def test_a_regression_s_evidence_is_that_of_student_s_distribution():
    rng, (shape, scale) = np.random.default_rng(2), REGION_VARIANCE
    columns = np.vstack([rng.standard_normal((2, 15)), np.ones(15), rng.standard_normal(15)])
    totals, evidence = np.zeros((2, 2, 4, 4)), np.full((1, 2, 1, 2), -np.inf)
    totals[1, 1], evidence[0, 1, 0, 1] = columns @ columns.T, 0
    regions._weigh_regression(totals, np.empty((4, 4)), evidence)
    spread = scale / shape * (np.eye(15) + columns[:3].T @ columns[:3])
    exact = multivariate_t(shape=spread, df=2 * shape).logpdf(columns[3])
    assert evidence[0, 1, 0, 1] - 15 / 2 * np.log(np.pi) == pytest.approx(exact)


def test_known_regulators_show_where_an_effect_changes():
    rng = np.random.default_rng(3)
    places, levels = np.argwhere(np.ones((12, 12))).astype(float), rng.standard_normal((3, 144))
    levels[1] += np.where(places[:, 0] < 4, 1.5, -1.5) * levels[0]
    drawn = regions.draw_regions(places, levels, np.eye(3, k=-1, dtype=bool), rng)
    assert rectangles_of(drawn.commonest) == {(0, 4, 0, 12), (4, 12, 0, 12)}
