from contextlib import contextmanager

import pytest
from pandas.testing import assert_frame_equal

from tanglebank import InputError


def assert_same(data, expected):
    """Equal to the last bit in all that inference sees."""
    rows = "samples" if expected.kind == "series" else "sites"
    assert_frame_equal(getattr(data, rows), getattr(expected, rows), check_exact=True)
    assert_frame_equal(data.levels, expected.levels, check_exact=True)
    assert (data.targets, data.set_aside) == (expected.targets, expected.set_aside)


def assert_noted(data, *words):
    assert any(all(word in note for word in words) for note in data.notes), data.notes


@contextmanager
def refused(*words):
    with pytest.raises(InputError) as caught:
        yield
    assert [word for word in words if word not in str(caught.value)] == [], str(caught.value)
