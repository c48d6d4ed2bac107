"""Where species' dependencies change along a survey's x axis, and which species change alike."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from tanglebank.arrays import Floats
from tanglebank.drawing.style import GREY, INK
from tanglebank.errors import listed
from tanglebank.evaluate.clusters import Clusters, gap_clusters
from tanglebank.fit import Maps
from tanglebank.network import Network
from tanglebank.report.maps import BOUNDARY, CLEAR_BOUNDARY
from tanglebank.report.page import Block, Table
from tanglebank.report.pictures import Picture
from tanglebank.report.result import starred
from tanglebank.studies.figures.findings import (
    Findings,
)
from tanglebank.studies.figures.panels import grid, line_style
from tanglebank.studies.results import LeftOut, Results
from tanglebank.studies.schema import ChangePoints, SpeciesClusters

# In inches.
ROW_HEIGHT = 0.14
SPECIES_PER_PANEL = 55
STAR = "* marks a species whose chains did not converge."


def change_probabilities(maps: Maps) -> Floats:
    """(X - 1,): of a boundary between a cell and the next along x, averaged over y."""
    return maps.x_boundaries.mean(axis=1)


def draw_change_points(plot: ChangePoints, results: Results) -> Findings:
    blocks: list[Block] = []
    for number, (name, network) in enumerate(_mapped(results).items(), start=1):
        changes = {target: change_probabilities(maps) for target, maps in network.maps.items()}
        clearest = sorted(changes, key=lambda target: -changes[target].max())
        clear = sum(values.max() >= CLEAR_BOUNDARY for values in changes.values())
        caption = (
            f"{name}: the probability of a change-point along x. It reaches {CLEAR_BOUNDARY} "
            f"somewhere for {clear:,} of {len(changes):,} species. {STAR}"
        )
        blocks.append(Picture.of(_overview(network, changes), str(number), caption))
        chosen = [target for target in plot.species if target in changes] or clearest[:2]
        if absent := [target for target in plot.species if target not in changes]:
            blocks.append(f"{name} has no fit for {listed(absent)}.")
        caption = (
            f"{name}: change-points, and the co-occurrence matrix: the probability that two "
            f"places lie in one segment. {STAR}"
        )
        blocks.append(Picture.of(_matrices(network, chosen), f"{number}.co_occurrence", caption))
    return Findings(blocks)


def draw_clusters(plot: SpeciesClusters, results: Results) -> Findings:
    blocks: list[Block] = []
    tables = []
    for number, (name, network) in enumerate(_mapped(results).items(), start=1):
        matrices = np.array([maps.x_co_occurrence.ravel() for maps in network.maps.values()])
        most = min(plot.max_clusters, len(np.unique(matrices, axis=0)) - 1)
        if most < 2:
            raise LeftOut("clustering needs three species whose change-points differ")
        components = PCA(svd_solver="full")
        points = components.fit_transform(matrices)
        clusters = gap_clusters(points, most, np.random.default_rng(0))
        table = pd.DataFrame(
            {
                "fit": name,
                "species": list(network.maps),
                "cluster": clusters.labels,
                "pc1": points[:, 0],
                "pc2": points[:, 1],
                "converged": [network.results[target].converged for target in network.maps],
            }
        )
        count = clusters.labels.max()
        caption = (
            f"{name}: k-means on the species' co-occurrence matrices. The first k whose gap is "
            f"within a standard error of the next is {count}."
            if count < most
            else f"{name}: k-means on the species' co-occurrence matrices. The gap still rises at "
            f"k = {most}, the most that was tried, so these clusters are a convenience."
        )
        caption += " Crosses are the centres; open circles did not converge."
        figure = _clusters_figure(clusters, table, components.explained_variance_ratio_)
        blocks += [Picture.of(figure, str(number), caption), _members(network, table)]
        tables.append(table)
    return Findings(blocks, {"clusters": pd.concat(tables, ignore_index=True)})


def _mapped(results: Results) -> dict[str, Network]:
    networks = {name: fit.network for name, fit in results.first_fits().items() if fit.network.maps}
    if not networks:
        raise LeftOut("no method in this run maps boundaries")
    return networks


def _overview(network: Network, changes: dict[str, Floats]) -> Figure:
    """Species are in the order of their likeliest change-point, so shared ones line up."""
    borders = next(iter(network.maps.values())).x_borders
    centres = (borders[:-1] + borders[1:]) / 2
    targets = sorted(changes, key=lambda target: changes[target].argmax())
    parts = np.array_split(targets, 1 + (len(targets) > SPECIES_PER_PANEL))
    figure, panels = grid(len(parts), height=ROW_HEIGHT * len(parts[0]) + 1.4)
    for axes, part in zip(panels, parts, strict=True):
        rows = np.arange(len(part) + 1) - 0.5
        values = [changes[target] for target in part]
        mesh = axes.pcolormesh(
            centres, rows, values, cmap=BOUNDARY, vmin=0, vmax=1, rasterized=True
        )
        axes.set_yticks(range(len(part)), [starred(network, target) for target in part], size=7)
        axes.set(xlabel="x", ylim=(rows[-1], rows[0]))
    meaning = "Probability of a change-point"
    figure.colorbar(mesh, ax=panels, location="top", shrink=0.4, pad=0.01, label=meaning)
    return figure


def _matrices(network: Network, targets: list[str]) -> Figure:
    figure, panels = grid(2 * len(targets), height=3.2, columns=2)
    for target, left, right in zip(targets, panels[::2], panels[1::2], strict=True):
        maps = network.maps[target]
        borders, changes = maps.x_borders, change_probabilities(maps)
        left.vlines(borders[1:-1], 0, changes, linewidth=3)
        left.set(title=starred(network, target), xlim=borders[[0, -1]], ylim=(0, 1))
        left.set(xlabel="x", ylabel="Probability of a change-point")
        mesh = right.pcolormesh(
            borders, borders, maps.x_co_occurrence, cmap="gray", vmin=0, vmax=1, rasterized=True
        )
        right.set(xlabel="x", ylabel="x", aspect="equal")
        figure.colorbar(mesh, ax=right, label="Probability of one segment")
    return figure


def _clusters_figure(clusters: Clusters, table: pd.DataFrame, shares: Floats) -> Figure:
    figure, (left, right) = grid(2, height=3.8)
    gaps = clusters.gaps
    left.errorbar(gaps.index, gaps["gap"], gaps["error"], marker="o", markersize=3, capsize=2)
    left.axvline(int(clusters.labels.max()), color=GREY, linewidth=0.7)
    left.set(xlabel="Clusters, k", ylabel="Gap, with its standard error", xticks=gaps.index)
    for cluster, members in table.groupby("cluster"):
        colour, places = line_style(cluster - 1)["color"], members[["pc1", "pc2"]]
        fills = [colour if converged else "none" for converged in members["converged"]]
        right.scatter(places["pc1"], places["pc2"], s=22, facecolors=fills, edgecolors=colour)
        right.plot(*places.mean(), "+", color=INK, markersize=12)
        right.annotate(str(cluster), tuple(places.mean()), (4, 4), textcoords="offset points")
    right.set_xlabel(f"First principal component ({shares[0]:.0%} of the variance)")
    right.set_ylabel(f"Second ({shares[1]:.0%})")
    return figure


def _members(network: Network, table: pd.DataFrame) -> Table:
    rows = [
        (cluster, len(species), ", ".join(starred(network, name) for name in sorted(species)))
        for cluster, species in table.groupby("cluster")["species"]
    ]
    return Table(pd.DataFrame(rows, columns=["Cluster", "Size", "Species"]), STAR)
