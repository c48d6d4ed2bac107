"""What claims measure. Each function gives the rows of the scores, or fewer, with a `value`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tanglebank.data.edges import PAIR
from tanglebank.evaluate.outcomes import AREAS
from tanglebank.evaluate.paired import DECIMALS
from tanglebank.network import Network
from tanglebank.studies.results import LeftOut, Results
from tanglebank.studies.statistics import (
    mean_boundaries,
    percentiles,
    shows_boundaries,
    standardised_levels,
)


def measured(results: Results, measure: str, given: Mapping[str, Any]) -> pd.DataFrame:
    if measure in AREAS:
        return results.scores.assign(value=results.scores[measure])
    return MEASURES[measure](results, **given)


def auroc_rank(results: Results, over: str) -> pd.DataFrame:
    """Among the fits that differ only in `over`. For two levels, the mean difference in rank is
    the share of pairs that the first wins less the share that it loses."""
    scores = results.scores.round({"auroc": DECIMALS})
    return scores.assign(value=scores.groupby(results.all_but(over))["auroc"].rank())


def auroc_range(results: Results, over: str) -> pd.DataFrame:
    return measured(results.ranges(over, ["auroc"]), "auroc", {})


def edge_correlation(results: Results, over: str) -> pd.DataFrame:
    """Between the edges' scores in the two fits that differ only in `over`."""
    rows = []
    for _, pair in results.split(*results.all_but(over)):
        first, second = (fit.network.edges["score"] for fit in pair.outcomes())
        rows.append(pair.scores.head(1).assign(value=_correlation(first, second)))
    return pd.concat(rows)


def boundary_probability(results: Results, on_true: bool) -> pd.DataFrame:
    """The mean over the lines between sites that are true boundaries, or over the others."""
    values = []
    for row, fit in zip(results.scores.index, results.outcomes(), strict=True):
        if not shows_boundaries(fit):
            raise LeftOut(f"{fit.method} maps no boundaries")
        lines = mean_boundaries(fit, results.store.simulation(row).hidden["segments"])
        values.append(lines.loc[lines["truth"] == on_true, "probability"].mean())
    return results.scores.assign(value=values)


def quantile_correlation(results: Results) -> pd.DataFrame:
    """Between the percentiles of the simulated levels and those of the real ones."""
    simulations = map(results.store.simulation, results.scores.index)
    values = [_correlation(*map(percentiles, standardised_levels(each))) for each in simulations]
    return results.scores.assign(value=values)


def cluster_count(results: Results) -> pd.DataFrame:
    """From the study's figure of clusters, which shows a method's first fit."""
    first = results.scores.head(1)
    table = results.store.table("clusters")
    if table.empty or table["fit"].iloc[0] != first["method"].item():
        raise LeftOut(f"this run has no clusters from {first['method'].item()}")
    return first.assign(value=table.loc[table["fit"] == first["method"].item(), "cluster"].max())


def psrf(network: Network, iterations: int) -> float:
    """The largest of any edge, at each target's last check within so many iterations."""
    checks = network.history[network.history["iterations"] <= iterations]
    return checks.groupby("target")["psrf"].last().max()


def edge_probability(
    network: Network, regulators: Sequence[str], targets: Sequence[str], sign: int | None = None
) -> float:
    """The highest from a regulator to a target. An edge of the other sign counts as 0."""
    edges = network.edges
    edges = edges[edges["regulator"].isin(regulators) & edges["target"].isin(targets)]
    return (edges["score"] if sign is None else edges["score"] * (edges["sign"] == sign)).max()


def linked_species(network: Network, threshold: float) -> float:
    return len(set(_links(network, threshold)[PAIR].to_numpy().ravel()))


def partners(network: Network, threshold: float, species: str) -> float:
    pairs = _links(network, threshold)[PAIR]
    return len(set(pairs[pairs.eq(species).any(axis=1)].to_numpy().ravel()) - {species})


def positive_share(network: Network, threshold: float) -> float:
    return (_links(network, threshold)["sign"] > 0).mean()


def _links(network: Network, threshold: float) -> pd.DataFrame:
    """Between species, and so not from the environment."""
    edges = network.edges
    return edges[(edges["score"] > threshold) & edges["regulator"].isin(list(network.results))]


def _correlation(first: Any, second: Any) -> float:
    """NaN if either is constant."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.corrcoef(first, second)[0, 1]


def _of_networks(measure: Callable[..., float], results: Results, **given: Any) -> pd.DataFrame:
    values = [measure(fit.network, **given) for fit in results.outcomes()]
    return results.scores.assign(value=np.array(values, float))


MEASURES: dict[str, Callable[..., pd.DataFrame]] = {
    measure.__name__: measure
    for measure in (
        auroc_rank,
        auroc_range,
        edge_correlation,
        boundary_probability,
        quantile_correlation,
        cluster_count,
    )
} | {
    measure.__name__: partial(_of_networks, measure)
    for measure in (psrf, edge_probability, linked_species, partners, positive_share)
}
