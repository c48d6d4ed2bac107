"""The TiMet project's qRT-PCR time courses of the Arabidopsis clock (Flis et al. 2015)."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from tanglebank.data import read_series
from tanglebank.simulate.clock.protocol import DAY
from tanglebank.simulate.clock.reactions import gene_of, regulation_sign, regulations
from tanglebank.simulate.clock.simulator import Clock
from tanglebank.simulate.simulator import PublishedData, Simulation

GENES = ["LHY", "CCA1", "PRR5", "PRR7", "PRR9", "TOC1", "ELF3", "ELF4", "LUX", "GI"]
KNOCKOUTS = {"lhycca1": "LHY+CCA1", "prr79": "PRR7+PRR9", "toc1": "TOC1", "gi": "GI"}
CELLS_PER_GRAM = 25e6
# What the 2010 model's variables stand for. Its Y was not measured.
MEASURED_AS = {
    "GI": ["GI"],
    "LHY": ["LHY", "CCA1"],
    "NI": ["PRR5"],
    "PRR7": ["PRR7"],
    "PRR9": ["PRR9"],
    "TOC1": ["TOC1"],
    "P": ["light"],
}


class Timet(PublishedData):
    files = ("PhotoPeriodTiMetEdited.xlsx",)
    has_truth = False

    def table(self) -> pd.DataFrame:
        """A row per sample and replicate, in copies per cell."""
        # openpyxl warns of the workbook's formatting, which it drops.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            sheets = pd.read_excel(Path(self.folder, *self.files), sheet_name=None)
        return pd.concat(
            map(_series_table, sheets, sheets.values(), strict=True), ignore_index=True
        )

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        levels = Clock(rates="forward").simulate(seed).data.levels
        simulated = {gene: levels[name] for name in levels for gene in MEASURED_AS.get(name, ())}
        return Simulation(
            read_series(self.table(), inputs=["light"]),
            truth=None,
            hidden={"model": model_edges(), "simulated": pd.DataFrame(simulated)},
        )


def model_edges() -> pd.DataFrame:
    """The 2010 model's `regulator`, `target` and `sign`, among the measured variables."""
    edges = [
        (regulator, target, regulation_sign(species, gene))
        for species, gene in regulations(untranslated=())
        for regulator in MEASURED_AS.get(gene_of(species), ())
        for target in MEASURED_AS.get(gene, ())
    ]
    return pd.DataFrame(dict.fromkeys(edges).keys(), columns=["regulator", "target", "sign"])


def _series_table(name: str, sheet: pd.DataFrame) -> pd.DataFrame:
    """A sheet is named like `pp6-18`, for a 6 h day, or like `toc1_LL`, for a genotype that has
    one 12 h day and then constant light (LL) or darkness (DD)."""
    genotype, _, constant = name.rpartition("_")
    hours = sheet["ZT"]
    day_length = DAY // 2 if genotype else int(name.removeprefix("pp").partition("-")[0])
    about = {
        "series": name,
        "time": hours,
        "replicate": hours.groupby(hours).cumcount() + 1,
        "light": np.where(hours < DAY, hours < day_length, constant == "LL").astype(int),
        "knockout": KNOCKOUTS.get(genotype),
    }
    table = pd.DataFrame(about).join(sheet.rename(columns=str.upper)[GENES] / CELLS_PER_GRAM)
    # The first day of a DD sheet repeats that of the LL sheet.
    return table[hours >= DAY] if constant == "DD" else table
