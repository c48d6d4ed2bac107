"""Maps of simulated surveys: growth fields, and true beside inferred segments."""

from itertools import islice

import numpy as np
import pandas as pd

from tanglebank.data import Survey
from tanglebank.network import LINE_ENDS
from tanglebank.report.atlas import Atlas, Tiles
from tanglebank.report.maps import ABUNDANCE, BOUNDARY, FAINTEST_BOUNDARY, joined_lines
from tanglebank.report.page import Block
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    Findings,
    heading,
)
from tanglebank.studies.results import LeftOut, Results
from tanglebank.studies.schema import Fields, Segments
from tanglebank.studies.statistics import mean_boundaries, shows_boundaries, true_boundaries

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
            heading(part, levels): mean_boundaries(outcome, segments)
            for levels, outcome in zip(fits, part.outcomes(), strict=True)
            if shows_boundaries(outcome)
        }
        if not inferred:
            raise LeftOut("no method in this run maps boundaries")
        atlas = Atlas(Tiles(segments[PLACE].to_numpy(float)), ["Truth", *inferred])
        atlas.shade_sites()
        for panel, lines in enumerate([true_boundaries(segments), *inferred.values()]):
            runs = joined_lines(lines[lines["probability"] >= FAINTEST_BOUNDARY])
            ends = runs[LINE_ENDS].to_numpy(float).reshape(-1, 2, 2)
            atlas.trace(panel, ends, runs["probability"].to_numpy(), BOUNDARY)
        atlas.add_key(BOUNDARY, (0, 1), "Probability of a boundary")
        recovery = "; ".join(_recovery(name, lines) for name, lines in inferred.items())
        caption = (
            f"Boundaries, averaged over the species that have parents, since the others do not "
            f"change between segments ({which}). Their mean probability: {recovery}."
        )
        blocks.append(Picture.of(atlas.figure, str(number), caption))
    return Findings(blocks)


def _recovery(name: str, lines: pd.DataFrame) -> str:
    means = lines.groupby("truth")["probability"].mean()
    places = {1.0: "on true ones", 0.0: "elsewhere"}
    return f"{name} " + " and ".join(
        f"{means[truth]:.2f} {place}" for truth, place in places.items() if truth in means
    )
