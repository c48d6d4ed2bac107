"""Maps of simulated surveys: growth fields, and true beside inferred segments."""

from itertools import islice

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data import Survey, read_edges
from tanglebank.evaluate.outcomes import Outcome
from tanglebank.report.atlas import Atlas, Tiles
from tanglebank.report.maps import ABUNDANCE, BOUNDARY, ENDS, FAINTEST_BOUNDARY, joined_lines
from tanglebank.report.page import Block
from tanglebank.report.pictures import Picture
from tanglebank.studies.results import Findings, LeftOut, Results
from tanglebank.studies.schema import Fields, Segments

PLACE = ["x", "y"]
SPECIES_SHOWN = 2


def draw_fields(plot: Fields, results: Results) -> Findings:
    blocks: list[Block] = []
    for number, (_, part) in enumerate(results.split(*plot.panels), start=1):
        simulation, which = part.example()
        survey, growth = simulation.data, simulation.hidden["growth"]
        assert isinstance(survey, Survey)
        tiles, titles, maps = Tiles(survey.sites[PLACE].to_numpy()), [], []
        growth = survey.sites[PLACE].merge(growth, on=PLACE)
        for species in survey.targets[:SPECIES_SHOWN]:
            titles += [f"{species}: growth rate", f"{species}: abundance"]
            maps += [growth[species].to_numpy(), survey.levels[species].to_numpy()]
        values = np.column_stack(maps)
        values = (values - values.min(axis=0)) / np.ptp(values, axis=0).clip(1e-300)
        atlas = Atlas(tiles, titles)
        atlas.fill(tiles.means(values), ABUNDANCE, (0, 1))
        atlas.add_key(ABUNDANCE, (0, 1), "From lowest to highest")
        caption = f"The hidden growth rate beside the surveyed abundance ({which})."
        blocks.append(Picture.of(atlas.figure, str(number), caption))
    return Findings(blocks)


def draw_segments(plot: Segments, results: Results) -> Findings:
    blocks: list[Block] = []
    for number, (_, part) in enumerate(islice(results.split("run"), plot.examples), start=1):
        simulation, which = part.example()
        segments = simulation.hidden["segments"]
        fits = part.scores[part.varying() or ["method"]].to_dict("records")
        inferred = {
            part.heading(levels): mean_boundaries(outcome, segments)
            for levels, outcome in zip(fits, part.outcomes(), strict=True)
            if shows_boundaries(outcome)
        }
        if not inferred:
            raise LeftOut("no method in this run maps boundaries")
        atlas = Atlas(Tiles(segments[PLACE].to_numpy(float)), ["Truth", *inferred])
        atlas.shade_sites()
        for panel, lines in enumerate([true_boundaries(segments), *inferred.values()]):
            runs = joined_lines(lines[lines["probability"] >= FAINTEST_BOUNDARY])
            ends = runs[ENDS].to_numpy(float).reshape(-1, 2, 2)
            atlas.trace(panel, ends, runs["probability"].to_numpy(), BOUNDARY)
        atlas.add_key(BOUNDARY, (0, 1), "Probability of a boundary")
        recovery = "; ".join(_recovery(name, lines) for name, lines in inferred.items())
        caption = (
            f"Boundaries, averaged over the species that have parents, since the others do not "
            f"change between segments ({which}). Their mean probability: {recovery}."
        )
        blocks.append(Picture.of(atlas.figure, str(number), caption))
    return Findings(blocks)


def true_boundaries(segments: pd.DataFrame) -> pd.DataFrame:
    """The piece of line between each two neighbouring sites of a grid, as `Network.boundaries`."""
    labels = segments.pivot(index="x", columns="y", values="segment")
    corners = np.stack(np.meshgrid(labels.index, labels.columns, indexing="ij"), axis=-1) - 0.5
    tables = []
    for axis, step in ((0, [0, 1]), (1, [1, 0])):
        starts = np.delete(corners, 0, axis).reshape(-1, 2)
        parted = np.diff(labels.to_numpy(), axis=axis).ravel() != 0
        tables.append(
            pd.DataFrame(np.hstack([starts, starts + step]), columns=ENDS).assign(
                probability=parted.astype(float)
            )
        )
    return pd.concat(tables, ignore_index=True)


def shows_boundaries(outcome: Outcome) -> bool:
    return not _children(outcome).isdisjoint(outcome.network.maps)


def mean_boundaries(outcome: Outcome, segments: pd.DataFrame) -> pd.DataFrame:
    """`true_boundaries` with the inferred `probability`, and the true one as `truth`."""
    lines = true_boundaries(segments)
    middles = (lines[ENDS[:2]].to_numpy() + lines[ENDS[2:]].to_numpy()) / 2
    upright = (lines["x_from"] == lines["x_to"]).to_numpy()
    children = _children(outcome)
    probabilities = [
        np.where(
            upright,
            _at(maps.x_boundaries, maps.x_borders, maps.y_borders, middles),
            _at(maps.y_boundaries.T, maps.y_borders, maps.x_borders, middles[:, ::-1]),
        )
        for target, maps in outcome.network.maps.items()
        if target in children
    ]
    return lines.assign(truth=lines["probability"], probability=np.mean(probabilities, axis=0))


def _children(outcome: Outcome) -> set[str]:
    assert outcome.truth is not None
    return set(read_edges(outcome.truth)["target"])


def _at(boundaries: Floats, across: Floats, along: Floats, places: Floats) -> Floats:
    """The probability at each place: 0 off the candidate cuts, of which a large grid has fewer."""
    cuts = np.isclose(places[:, :1], across[1:-1])
    return (cuts * boundaries[:, np.searchsorted(along[1:-1], places[:, 1])].T).sum(axis=1)


def _recovery(name: str, lines: pd.DataFrame) -> str:
    means = lines.groupby("truth")["probability"].mean()
    places = {1.0: "on true ones", 0.0: "elsewhere"}
    return f"{name} " + " and ".join(
        f"{means[truth]:.2f} {place}" for truth, place in places.items() if truth in means
    )
