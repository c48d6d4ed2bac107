import numpy as np

from tanglebank.evaluate.calibration import calibration_table
from tanglebank.evaluate.curves import ranking_curves


def test_edges_are_pooled_and_binned():
    first = ranking_curves(np.array([0.0, 0.1, 0.9, 0.95]), np.array([False, True, False, True]))
    second = ranking_curves(np.array([0.05, 1.0]), np.array([False, True]))
    table = calibration_table([first, second])
    assert table.index.tolist() == [0, 4, 5]
    np.testing.assert_allclose(table, [[3, 0.05, 1 / 3], [1, 0.9, 0], [2, 0.975, 1]])
