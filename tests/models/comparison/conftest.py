import pandas as pd
import pytest


@pytest.fixture(scope="session")
def from_r(reference):
    """Reads a table of tests/reference/r, whose README gives the call that made it."""
    return lambda name, **options: pd.read_csv(reference / "r" / f"{name}.tsv", sep="\t", **options)


@pytest.fixture(scope="session")
def r_input(from_r):
    """(143, 9): y, then x1 to x8."""
    return from_r("input").to_numpy()


@pytest.fixture(scope="session")
def r_scalars(from_r):
    return from_r("scalars", index_col="name")["value"]
