"""DREAM4 and B. subtilis, in the files that come with the Inferelator.

DREAM4's first network of 100 genes is simulated (Marbach et al. 2010). The arrays of B. subtilis
are real (Nicolas et al. 2012), and its known edges are those of Arrieta-Ortiz et al. (2015).
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tanglebank.data import read_series
from tanglebank.data.edges import PAIR
from tanglebank.simulate.simulator import PublishedData, Simulation

# B. subtilis's genes are numbered in tens along the genome. Targets that are further apart than
# this are taken to lie in different operons.
OPERON_GAP = 20


class _Expression(PublishedData):
    """Its files are the levels with a row per gene, the sample sheet and the true network."""

    def table(self) -> pd.DataFrame:
        """A row for each of the sheet's, by its sample's name. A row with no earlier sample starts
        a series, and each other row gives its step in time."""
        levels, sheet, _ = (Path(self.folder, name) for name in self.files)
        samples = pd.read_csv(sheet, sep="\t", index_col="condName")
        series = samples["prevCol"].isna().cumsum()
        times = samples["del.t"].fillna(0).groupby(series.to_numpy()).cumsum()
        table = pd.read_csv(levels, sep="\t", index_col=0).T.loc[samples.index]
        return table.assign(series=series.to_numpy(), time=times.to_numpy())

    def truth(self) -> pd.DataFrame:
        by_target = pd.read_csv(Path(self.folder, self.files[-1]), sep="\t", index_col=0).stack()
        edges = by_target[by_target != 0].index.to_frame(index=False, name=PAIR[::-1])
        return edges.loc[edges["regulator"] != edges["target"], PAIR]


class Dream4(_Expression):
    files = ("dream4_expression.tsv", "dream4_meta_data.tsv", "dream4_gold_standard.tsv")

    steady_states: bool = True

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        table = self.table()
        # The sheet cuts each course in two where its perturbation ends, and repeats that sample.
        halves = table.index.to_series().str.extract(r"TS_(\d+)delt_(\d+)").astype(float)
        table = table.assign(series=((halves[0] + 1) // 2).fillna(0).astype(int), time=halves[1])
        table = table[table["time"].isna() | ~table.duplicated(["series", "time"])]
        steady = table["time"].isna()
        if not self.steady_states:
            return Simulation(read_series(table[~steady].reset_index(drop=True)), self.truth())
        names = table.index.to_series()
        table = table.assign(
            time=table["time"].astype(object).mask(steady, "steady"),
            knockout=names.str.extract(r"(.+)\(-/-\)", expand=False),
            knockdown=names.str.extract(r"(.+)\(\+/-\)", expand=False),
        )
        return Simulation(read_series(table.reset_index(drop=True)), self.truth())


class Bsubtilis(_Expression):
    """The operons with a known regulator are split in two at random, and one half is scored. With
    `priors`, methods are told the edges into the other half."""

    files = (
        "bsubtilis_expression.tsv.gz",
        "bsubtilis_meta_data.tsv",
        "bsubtilis_gold_standard.tsv.gz",
    )
    observation_settings = ("priors",)

    priors: bool = True

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        table = self.table()
        chains = table.index.to_series().groupby(table["series"].to_numpy())
        # These chains are a control beside separate treatments, and no courses in time.
        steady = (chains.transform("size") <= 2) | chains.transform("first").str.startswith("BMM")
        table = table.assign(time=table["time"].astype(object).mask(steady, "steady"))
        series = read_series(table.reset_index(drop=True), scale="log2")
        truth = self.truth()
        truth = truth[truth.isin(series.variables).all(axis="columns")]

        targets = pd.Series(sorted({*truth["target"]}))
        numbers = pd.to_numeric(targets.str.extract(r"^BSU(\d+)", expand=False))
        operons = (~(numbers.diff() <= OPERON_GAP)).cumsum()
        scored = targets[
            np.random.default_rng(seed).permutation(operons.max() + 1)[operons] % 2 == 0
        ]
        options = {"regulators": sorted({*truth["regulator"]}), "targets": scored.tolist()}
        is_scored = truth["target"].isin(scored)
        return Simulation(
            series, truth[is_scored], options=options, hidden={"known": truth[~is_scored]}
        )

    def observe(self, run: Simulation) -> Simulation:
        known = run.hidden["known"].to_numpy().tolist()
        return replace(run, options=run.options | {"priors": known}) if self.priors else run
