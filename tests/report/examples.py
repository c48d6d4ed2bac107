"""Data and finished networks to report on, made without running a method."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.fit import Diagnostics, Fit, Maps, Regulons
from tanglebank.methods import Method, method_class
from tanglebank.network import Network, TargetResult
from tanglebank.report.analysis import analysis_page
from tanglebank.report.result import results_of

AWKWARD_NAMES = [
    "<img src=x onerror=f()>",
    "</td></script><b>&amp;",
    r"$\frac{a$ and $b$",
    "=SUM(A1)",
    "../a/b",
    '_"quoted"',
    "{{ 7 * 7 }}",
    "拟南芥",
    "Müller",
    "007",
]
AGREED = Diagnostics(400, 0.011, 0.03, 1.001, 1.0, converged=True)
DISAGREED = Diagnostics(900, 0.21, 0.9, 2.5, 1.4, converged=False)
KNOWN = [("a", "b", 0.7, 0.9), ("a", "d", 0.7, 0.75), ("c", "e", 0.7, 0.05)]
EDGES = {("a", "b"): 0.9, ("b", "a"): -0.3, ("c", "b"): -0.5}


def c_is_unconverged(target, regulators):
    return {"history": (DISAGREED,)} if target == "c" else {}


class Ranker(Method):
    """A method whose scores are not probabilities."""

    name = "ranker"


def hbr(**options):
    return method_class("hbr").parse(options, "hbr")


def series_table(names, count=2, times=10):
    levels = np.random.default_rng(1).uniform(1, 9, (count * times, len(names)))
    series, time = np.divmod(np.arange(count * times), times)
    return pd.DataFrame(levels, columns=list(names)).assign(series=series, time=2.0 * time)


def series_of(names, count=2, **settings):
    return tb.read_series(series_table(names, count), **settings)


def survey_table(names, width=6, height=4):
    levels = np.random.default_rng(1).uniform(1, 9, (width * height, len(names)))
    x, y = np.divmod(np.arange(width * height), height)
    return pd.DataFrame(levels, columns=list(names)).assign(x=x, y=y)


def survey_of(names, width=6, height=4):
    return tb.read_survey(survey_table(names, width, height))


def network_of(names, edges, rest=0.01, extras=lambda target, regulators: {}):
    """`edges` maps (regulator, target) to a score with the effect's sign; others score `rest`."""
    results = {}
    for target in sorted(names):
        regulators = tuple(name for name in sorted(names) if name != target)
        signed = np.array([edges.get((name, target), rest) for name in regulators], float)
        fit = Fit(np.abs(signed), signed, **extras(target, regulators))
        results[target] = TargetResult(regulators, fit, 0.0)
    return Network("hbr", tuple(sorted(names)), results, {}, probabilities=True)


def regulon_network(known):
    """Regulators a, b and c, of which the last two look alike, over two series and a steady state.

    `known` has each edge's regulator, target, prior and support.
    """
    samples = {
        "series": ["late", "late", "early", "early", ""],
        "time": [0, 1, 0, 1, np.nan],
        "knockout": [(), (), ("a", "b"), ("a", "b"), ()],
    }
    regulons = Regulons(
        pd.DataFrame(samples),
        pd.DataFrame(np.arange(15.0).reshape(5, 3) / 10, columns=list("abc")),
        (("b", "c"),),
        pd.DataFrame(known, columns=["regulator", "target", "prior", "support"]),
        trust=0.7 if known else None,
    )
    edges = {("b", "d"): 0.6, ("b", "e"): -0.8, ("a", "b"): 0.9}
    edges |= {(regulator, target): support for regulator, target, _, support in known}
    return replace(network_of("abcde", edges), regulons=regulons)


def ring(names, score=0.9):
    return dict.fromkeys(zip(names, [*names[1:], names[0]], strict=True), score)


def split_maps(regulators, width=6, height=4):
    """A sure boundary at x = 1.5. Regulator i has the coefficient i + 1 before it, -1 after."""
    x_boundaries = np.zeros((width - 1, height))
    x_boundaries[1] = 1
    coefficients = np.full((len(regulators), width, height), -1, np.float32)
    coefficients[:, :2] = np.arange(1, len(regulators) + 1)[:, None, None]
    return Maps(
        x_borders=np.arange(width + 1) - 0.5,
        y_borders=np.arange(height + 1) - 0.5,
        sites=np.ones((width, height), int),
        x_boundaries=x_boundaries,
        y_boundaries=np.zeros((width, height - 1)),
        x_co_occurrence=np.equal.outer(np.arange(width) < 2, np.arange(width) < 2) * 1.0,
        coefficients=coefficients,
    )


def result_of(data, network, method=None):
    return results_of(data, {"main": network}, {"main": method or hbr()})[0]


def page_of(data, **networks):
    return analysis_page("file.tsv", results_of(data, networks, dict.fromkeys(networks, hbr())))


def svg_texts(picture):
    return [node.text for node in ElementTree.fromstring(picture.svg).findall(".//{*}text")]
