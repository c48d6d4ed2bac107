"""The importances of a random forest, grown from scikit-learn's trees."""

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from tanglebank.arrays import Floats


def forest_importances(
    features: Floats, response: Floats, trees: int, rng: np.random.Generator
) -> Floats:
    """Each feature's share of the variance that the splits remove, over all trees.

    RandomForestRegressor spends most of its time on small data in cloning and checking each
    tree, so one tree is refitted to each bootstrap sample instead.
    """
    rows, count = features.shape
    features, removed = np.asfortranarray(features, np.float32), np.zeros(count)
    tree = DecisionTreeRegressor(
        max_features="sqrt", random_state=np.random.RandomState(rng.integers(1 << 32))
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for _ in range(trees):
            drawn = np.bincount(rng.integers(rows, size=rows), minlength=rows).astype(float)
            tree.fit(features, response, sample_weight=drawn, check_input=False)
            removed += tree.tree_.compute_feature_importances(normalize=False)
    return removed.clip(min=0) / (removed.sum() or 1)
