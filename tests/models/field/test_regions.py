from collections import Counter

import numpy as np
import pytest

from tanglebank.models.field import regions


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
        drawn = regions.draw_regions(rng.random((300, 2)), rng.standard_normal((5, 300)), rng)
        assert not drawn.are_several
