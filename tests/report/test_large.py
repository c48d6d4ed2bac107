"""A network too large for its report to hold every candidate."""

import pytest

from report.examples import network_of, page_of, ring, series_of

NAMES = [f"g{number:02}" for number in range(60)]
EDGES = ring(NAMES) | dict.fromkeys(((name, "g00") for name in NAMES[1:30]), 0.3)


@pytest.fixture(scope="module")
def series():
    return series_of(NAMES)


def test_the_report_is_that_of_the_whole_network_and_never_builds_it(series, monkeypatch):
    whole = page_of(series, main=network_of(NAMES, EDGES))
    monkeypatch.setattr("tanglebank.network.MOST_EDGES", 600)
    network = network_of(NAMES, EDGES)
    cut = page_of(series, main=network, other=network)

    assert "edges" not in vars(network)
    assert "60 of 3,540 candidate edges" in cut.html()
    assert "edges.tsv has each target" in cut.html()
    drawn = {picture.name: picture.svg for picture in cut.pictures()}
    assert [each.name for each in whole.pictures() if each.svg != drawn[each.name]] == []
