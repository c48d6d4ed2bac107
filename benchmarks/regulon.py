"""`regulon` on real transcriptomes, on controls and at scale, beside the simplest baselines.

    TANGLEBANK_DATA=FOLDER python benchmarks/regulon.py [PART ...]

The parts are accuracy, controls, scale and grnboost2, which needs `pip install arboreto`.
"""

import sys
from functools import cache

import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.models.regulon.profiles import measurements
from timing import peak_mb, published_data, timed

ORGANISMS = ("bsubtilis", "ecoli")
PAIR = ["regulator", "target"]


@cache
def organism(name):
    """The series, its regulators, the truth and the priors."""
    folder = published_data() / "genes" / name
    truth, priors = (pd.read_csv(folder / f"{each}.tsv", sep="\t") for each in ("truth", "prior"))
    regulators = (folder / "regulators.txt").read_text().split()
    return tb.read_series(folder / "series.tsv.gz"), regulators, truth, priors


def show(label, edges, truth, seconds=None):
    """Only genes with a regulator in the `truth` are scored."""
    edges = edges[edges.target.isin(truth.target)]
    curves = tb.auc(edges, truth)
    line = f"{label:52} {curves.auroc:.3f} / {curves.auprec:.3f}"
    if seconds is not None:
        sure = edges[edges.score > 0.9]
        line += f", {len(sure.merge(truth))} of {len(sure)} above 0.9 known, {seconds:.1f} s"
    print(line, flush=True)


def infer(series, regulators, **options):
    return timed(lambda: tb.infer(series, "regulon", regulators=regulators, **options))


def accuracy():
    for name in ORGANISMS:
        series, regulators, truth, priors = organism(name)
        network, seconds = infer(series, regulators)
        show(f"{name}, no priors", network.edges, truth, seconds)
        logs = pd.DataFrame(np.log(measurements(series)[1]), columns=series.variables)
        scaled = (logs - logs.mean()) / logs.std()
        plain = (scaled[regulators].T @ scaled).abs().stack().rename_axis(PAIR)
        show("  |r|", network.edges[PAIR].join(plain.rename("score"), on=PAIR), truth)

        others = truth[~truth.target.isin(priors.target)]
        for label, known, scored in [("held out", priors, others), ("development", others, priors)]:
            network, seconds = infer(series, regulators, priors=known)
            show(f"{name}, priors, {label}", network.edges, scored, seconds)
            counts = network.edges.regulator.map(known.regulator.value_counts()).fillna(0)
            show("  each regulator's count of priors", network.edges.assign(score=counts), scored)


def controls():
    rng = np.random.default_rng(1)
    for name in ORGANISMS:
        series, regulators, truth, priors = organism(name)
        scored = truth[~truth.target.isin(priors.target)]
        network, seconds = infer(series, regulators)
        show(f"{name}, no priors", network.edges, scored, seconds)
        for share in (0, 0.5, 1):
            drawn = {
                "regulator": rng.choice(regulators, len(priors)),
                "target": rng.choice(sorted({*series.targets} - {*scored.target}), len(priors)),
            }
            wrong = rng.random(len(priors)) < share
            mixed = pd.concat([priors[~wrong], pd.DataFrame(drawn)[wrong]])
            network, seconds = infer(series, regulators, priors=mixed)
            known = network.regulons.known
            label = f"  {share:.0%} random: trust {network.regulons.trust:.2f}"
            show(
                f"{label}, {(known.support < 0.5).mean():.0%} rejected",
                network.edges,
                scored,
                seconds,
            )

        levels = pd.DataFrame(
            rng.permuted(measurements(series)[1], axis=0), columns=series.variables
        )
        shuffled = tb.read_series(
            levels.assign(time=range(len(levels))), time="time", scale="linear"
        )
        for label, known in [("no priors", None), ("priors", priors)]:
            scores = infer(shuffled, regulators, priors=known)[0].edges.score
            print(
                f"  each gene shuffled, {label}: {(scores >= 0.9).sum()} of {len(scores):,} at 0.9"
            )


def scale():
    """Each gene follows one of 1,500 regulators over 200 samples, and 500 edges or a quarter
    of them are known."""
    rng, regulators, samples = np.random.default_rng(1), 1500, 200
    for targets, known in [(2000, 500), (20_000, 500), (20_000, 5000)]:
        parents = rng.integers(regulators, size=targets)
        logs = rng.standard_normal((samples, targets))
        logs[:, regulators:] += logs[:, parents[regulators:]]
        names = np.array([f"g{index}" for index in range(targets)])
        table = pd.DataFrame(np.exp(logs), columns=names).assign(time=range(samples))
        priors = list(zip(names[parents], names, strict=True))[-known:]
        seconds = infer(tb.read_series(table), list(names[:regulators]), priors=priors)[1]
        size = f"{targets:,} × {regulators:,} × {samples}, {known:,} known"
        print(f"{size}: {seconds:.1f} s, {peak_mb():.0f} MB")


def grnboost2():
    """Its own routine for each target, without dask."""
    from arboreto.core import SGBM_KWARGS, infer_partial_network

    series, regulators, truth, _ = organism("bsubtilis")
    logs = pd.DataFrame(np.log(measurements(series)[1]), columns=series.variables)
    genes, matrix = sorted({*truth.target}), logs[regulators].to_numpy()
    parts, seconds = timed(
        lambda: [
            infer_partial_network("GBM", SGBM_KWARGS, matrix, regulators, gene, logs[gene], seed=1)
            for gene in genes
        ]
    )
    network, ours = infer(series, regulators, targets=genes)
    found = pd.concat(parts).set_axis([*PAIR, "score"], axis="columns")
    show("GRNBoost2", network.edges[PAIR].merge(found, "left").fillna(0), truth)
    print(f"{len(genes):,} targets: GRNBoost2 {seconds:.1f} s, regulon {ours:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, controls, scale, grnboost2)}
    for part in sys.argv[1:] or ["accuracy", "controls", "scale"]:
        parts[part]()
