"""The figures of studies without a truth, on fits whose every number is given."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from tanglebank.errors import InputError
from tanglebank.evaluate.outcomes import Outcome
from tanglebank.fit import Diagnostics, Fit, Maps
from tanglebank.network import Network, TargetResult
from tanglebank.studies.figures.chapter import studies_page, study_chapter
from tanglebank.studies.results import Results
from tanglebank.studies.schema import Design, parse_figure

GAPS = 9
SPECIES = [f"west{number}" for number in range(6)] + [f"east{number}" for number in range(4)]


def meadow(species=SPECIES):
    """West and east change at different places. west0 raises the rest; east1 has not converged."""
    rng, results = np.random.default_rng(1), {}
    for name in sorted(species):
        regulators = tuple(other for other in species if other != name)
        scores = np.array([0.9 if other == "west0" else 0.1 for other in regulators])
        changes = rng.uniform(0, 0.02, (GAPS, 1))
        changes[1 if name.startswith("west") else 6] = 0.9
        uncut = np.r_[0, np.log1p(-changes[:, 0]).cumsum()]
        together = np.exp(-np.abs(uncut[:, None] - uncut))
        maps = Maps(np.arange(GAPS + 2.0), np.arange(2.0), None, changes, None, together, None)
        check = Diagnostics(100, 0, 0, 1, 1, converged=name != "east1")
        results[name] = TargetResult(regulators, Fit(scores, scores, (check,), maps=maps), 0.0)
    return Network("bram", tuple(species), results, {}, probabilities=True)


def chapter_of(network, hidden=None, **entry):
    outcome = Outcome({"replicate": 1}, "bram", network, None, True)
    store = SimpleNamespace(
        outcomes=lambda rows: [outcome], simulation=lambda row: SimpleNamespace(hidden=hidden or {})
    )
    row = {"replicate": "1", "method": "bram", "run": "1", "unconverged": True, "cpu_seconds": 1.0}
    design = Design("hebrides", {"method": ["bram"]})
    results = Results(pd.DataFrame([row]), ("method",), design, store)
    return study_chapter("study", "", "study", {"it": parse_figure("it", entry, "it")}, results)


def test_a_network_names_its_unconverged_targets_and_lists_every_edge():
    chapter = chapter_of(meadow(), kind="network")

    html = studies_page([chapter]).html()
    assert "9 edges with a probability of at least 0.5, 9 positive and 0 negative" in html
    assert "1 of 10 targets did not converge" in html
    assert "seed: east1." in html
    edges = chapter.details["edges"]
    assert len(edges) == 10 * 9
    assert set(edges.loc[~edges["converged"], "target"]) == {"east1"}


def test_a_network_is_compared_with_the_model_where_that_has_both_variables():
    edges = [("west0", "west1", 1), ("west0", "west2", -1), ("west3", "west0", 1)]
    model = pd.DataFrame(edges, columns=["regulator", "target", "sign"])

    page = studies_page([chapter_of(meadow(), {"model": model}, kind="network")])

    inferred, drawn_model = page.pictures()
    assert "Of the 3 between" in inferred.caption
    assert "2 are among its 3 edges, 1 with the same sign" in inferred.caption
    assert b">0.90<" in inferred.svg
    assert b">1.00<" not in drawn_model.svg


def test_a_threshold_that_no_edge_reaches_is_no_fault():
    page = studies_page([chapter_of(meadow(), kind="network", threshold=0.95)])

    assert "bram: 0 edges" in page.pictures()[0].caption


def test_change_points_star_the_unconverged_and_name_a_species_without_a_fit():
    page = studies_page([chapter_of(meadow(), kind="change_points", species="east1,north")])

    overview, matrices = page.pictures()
    assert overview.svg.count(b" *<") == 1
    assert b">east1 *<" in overview.svg
    assert b">east1 *<" in matrices.svg
    assert "no fit for" in page.html()


def test_species_that_change_in_one_place_share_a_cluster():
    table = chapter_of(meadow(), kind="clusters", max_clusters=3).details["clusters"]

    assert table["cluster"].tolist() == [1 + name.startswith("east") for name in table["species"]]
    assert table.groupby("cluster")["pc1"].mean().prod() < 0


def test_two_species_are_not_clustered():
    chapter = chapter_of(meadow(["west0", "east0"]), kind="clusters")

    assert "Left out, since clustering needs three species" in studies_page([chapter]).html()
    assert chapter.details["clusters"].empty


@pytest.mark.parametrize(
    "entry",
    [
        {"kind": "anova"},
        {"kind": "curves"},
        {"kind": "box", "scores": "cpu_seconds,auprec"},
        {"kind": "sweep", "over": "seed", "scores": "cpu_seconds", "against": "auroc"},
    ],
)
def test_areas_are_refused_without_a_truth(entry):
    design = Design("timet", {"method": ["hbr"], "seed": ["1", "2"]})
    parse_figure("it", {"kind": "box", "scores": "cpu_seconds"}, "it").check(design, "it")

    with pytest.raises(InputError, match="a true network, and timet has none"):
        parse_figure("it", entry, "it").check(design, "it")
