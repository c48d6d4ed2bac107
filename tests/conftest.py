import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of committed reference values."""
    return Path(__file__).parent / "reference"


@pytest.fixture(scope="session")
def published():
    """The folder of other people's data, which is not part of the repository."""
    if "TANGLEBANK_DATA" not in os.environ:
        pytest.skip("TANGLEBANK_DATA does not name a folder of published data")
    return Path(os.environ["TANGLEBANK_DATA"])
