import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or a data frame to a file, and gives its path."""

    def write(content, name="data.csv", **options):
        path = tmp_path / name
        if isinstance(content, pd.DataFrame):
            writer = content.to_excel if name.endswith(".xlsx") else content.to_csv
            writer(path, **{"index": False} | options)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def course():
    """A clean series: three genes at seven uneven times."""
    levels = np.random.default_rng(1).uniform(1, 9, (7, 3)).round(2)
    frame = pd.DataFrame(levels, columns=["GI", "LHY", "Müller"])
    frame.insert(0, "time", [0, 1.5, 4, 8, 12, 18, 24])
    return frame


@pytest.fixture
def quadrats():
    """A clean survey: three species, none of them rare, on a grid of 4 × 3 sites."""
    counts = np.random.default_rng(2).poisson(2, (12, 3))
    frame = pd.DataFrame(counts, columns=["Carex", "Juncus", "Poa annua"])
    frame.insert(0, "x", np.arange(12) // 3 * 2.5)
    frame.insert(1, "y", np.arange(12) % 3 * 2.5)
    return frame
