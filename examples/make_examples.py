"""Makes the files of the walk-throughs from the simulators, saved as a user would have them.

Run it as `python examples/make_examples.py [FOLDER]`; by default they go beside this file.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from tanglebank.data import Series, Survey
from tanglebank.simulate.clock.simulator import Clock
from tanglebank.simulate.piecewise import SynthBramp
from tanglebank.simulate.transcriptome import Transcriptome

SEED = 1
PLANTS = ["Agrostis", "Bellis", "Carex", "Festuca", "Galium", "Lotus", "Plantago", "Trifolium"]
QUADRAT_SPACING_METRES = 5


def write_time_course(folder: Path) -> None:
    """A qPCR export: a row per sample, with Ct values."""
    simulation = Clock(rates="forward").simulate(np.random.SeedSequence(SEED))
    series, truth = simulation.data, simulation.truth
    assert isinstance(series, Series)
    assert truth is not None
    about = {
        "Experiment": series.samples["series"],
        "Time (h)": series.samples["time"].astype(int),
        "Light": series.samples["light"].map({0: "dark", 1: "light"}),
        "Knockout": series.samples["knockout"].map("+".join),
    }
    # A single molecule crosses the threshold at about cycle 35, and fewer are not detected.
    cycles = 35 - np.log2(series.levels[series.targets].clip(lower=1))
    pd.DataFrame(about).join(cycles.round(2)).to_csv(folder / "clock_ct.csv", index=False)
    # The simulator's P is a protein that acts in the light, which is all that a user would know.
    truth.replace("P", "light").to_csv(folder / "clock_known.csv", index=False)


def write_survey(folder: Path) -> None:
    """A table of species and one of quadrats. Soil moisture acts on every species."""
    simulation = SynthBramp(species=len(PLANTS)).simulate(np.random.SeedSequence(SEED))
    survey, truth = simulation.data, simulation.truth
    assert isinstance(survey, Survey)
    assert truth is not None
    names = dict(zip(survey.variables, PLANTS, strict=True))
    quadrats = pd.Index([f"Q{row + 1:03}" for row in survey.sites.index], name="Quadrat")

    rng = np.random.default_rng(SEED)
    wetness = survey.sites["x"] / survey.sites["x"].max() + rng.normal(0, 0.3, len(quadrats))
    scaled = (survey.levels - survey.levels.mean()) / survey.levels.std()
    log_counts = 3 + 0.7 * scaled + np.outer(wetness - 0.5, rng.uniform(-1, 1, len(PLANTS)))
    counts = np.expm1(log_counts).clip(lower=0).round().astype(int).rename(columns=names)
    counts.set_axis(quadrats).to_csv(folder / "meadow_counts.csv")

    places = survey.sites * QUADRAT_SPACING_METRES
    sites = places.set_axis(["Easting", "Northing"], axis=1).astype(int)
    sites["Moisture"] = (25 + 20 * wetness).round(1)
    sites.set_axis(quadrats).to_csv(folder / "meadow_quadrats.csv")
    truth.replace(names).to_csv(folder / "meadow_known.csv", index=False)


def write_transcriptome(folder: Path) -> None:
    """Read counts with their sample sheet, the transcription factors, and a database's edges."""
    simulation = Transcriptome().simulate(np.random.SeedSequence(SEED))
    hidden, truth = simulation.hidden, simulation.truth
    assert truth is not None
    hidden["counts"].to_csv(folder / "stress_counts.csv")
    hidden["samples"].to_csv(folder / "stress_samples.csv")
    pd.Series(hidden["activities"].columns, name="TF").to_csv(
        folder / "stress_tfs.csv", index=False
    )
    hidden["priors"].to_csv(folder / "stress_database.csv", index=False)
    truth.to_csv(folder / "stress_truth.csv", index=False)


if __name__ == "__main__":
    destination = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    write_time_course(destination)
    write_survey(destination)
    write_transcriptome(destination)
