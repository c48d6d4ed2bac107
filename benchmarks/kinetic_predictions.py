"""How well `kinetic` predicts experiments that it has not seen, and chooses the next ones.

    TANGLEBANK_DATA=FOLDER python benchmarks/kinetic_predictions.py [PART ...] [OPTION=NUMBER ...]

The parts are `clock`, `knockouts` and `choice`; the default is all. A gene that is knocked out is
not scored, since its level is no prediction.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import tanglebank as tb
from kinetic import DEFAULTS, run
from timing import least_seconds, published_data

LEFT_OUT = ("LL", "ko_TOC1", "ko_PRR7_PRR9", "ko_LHY")
DESIGN = ["series", "time", "light", "knockout", "knockdown", "P"]
CHOSEN, RANDOM_CHOICES = 10, 2


def read(path: str) -> pd.DataFrame:
    return pd.read_csv(published_data() / path, sep="\t")


def fit(*tables: pd.DataFrame) -> tb.Network:
    table = pd.concat(tables, ignore_index=True)
    return tb.infer(tb.read_series(table, inputs=["P"] * ("P" in table)), "kinetic", **DEFAULTS)


def score(label: str, network: tb.Network, true: pd.DataFrame, naive: pd.DataFrame) -> None:
    """Predict the `true` table from its design and any samples at time 0, beside `naive` levels."""
    table = true.where(np.logical_or.outer(true.time.to_numpy() == 0, true.columns.isin(DESIGN)))
    found = network.predict(table)
    absent = true.knockout.fillna("").str.findall(r"\w+").to_numpy()[found.row]
    found = found[[gene not in genes for gene, genes in zip(found.variable, absent, strict=True)]]
    cells = list(zip(found.row, found.variable, strict=True))
    seen, guessed = (
        np.array([each[gene].iloc[row] for row, gene in cells]) for each in (true, naive)
    )
    ours, its = (((levels - seen) ** 2).sum() for levels in (found["mean"], guessed))
    print(
        f"{label}: squared error {ours:.2f} against {its:.2f}, ratio {ours / its:.2f};",
        f"covered {((found.low <= seen) & (seen <= found.high)).mean():.2f};",
        f"{least_seconds(partial(network.predict, table), 0.1):.2f} s",
        flush=True,
    )


def clock() -> None:
    """Each experiment from its first sample, beside the mean course of the others."""
    for number, name in product((1, 2), LEFT_OUT):
        table = read(f"clock/wildtype/mrna_{number}.tsv")
        true, others = table[table.series == name], table[table.series != name]
        usual = others.groupby("time").mean(numeric_only=True)
        score(f"run {number}, {name}", fit(others), true, usual)


def dream(size: int) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    for name in (f"dream4/size{size}_1", f"dream4/size{size}_2"):
        yield name, read(f"{name}/series.tsv"), read(f"{name}/steady.tsv")


def score_knockouts(name: str, network: tb.Network, steady: pd.DataFrame) -> None:
    true = steady[steady.knockout.notna()]
    wild = steady[steady.series == "wild type"]
    score(name, network, true, wild.loc[wild.index.repeat(len(true))])


def knockouts() -> None:
    """Their steady states from the series alone, beside the wild type's."""
    for name, series, steady in dream(10):
        score_knockouts(name, fit(series), steady)


def choice() -> None:
    """The average precision from the series alone, and with the best or random knock-outs."""
    for name, series, steady in dream(100):
        network, rng = fit(series), np.random.default_rng(0)
        genes = network.knockouts.knockout
        choices = [
            genes[:CHOSEN],
            *(rng.choice(genes.sort_values(), CHOSEN, False) for _ in range(RANDOM_CHOICES)),
        ]
        networks = [network, *(fit(series, steady[steady.knockout.isin(own)]) for own in choices)]
        truth = published_data() / name / "truth.tsv"
        alone, best, *others = (round(tb.auc(own.edges, truth).auprec, 3) for own in networks)
        print(f"{name}: alone {alone}, with the best {best}, with random ones {others}", flush=True)
        score_knockouts(name, network, steady)


if __name__ == "__main__":
    run({part.__name__: part for part in (clock, knockouts, choice)}, __doc__)
