"""GRNBoost2 as a plug-in: python grnboost2.py DATA PAIRS SEED EDGES [log]

It calls arboreto's own routine for each target, which needs no dask cluster.
"""

import sys

import numpy as np
import pandas as pd
from arboreto.core import SGBM_KWARGS, infer_partial_network

data_file, pairs_file, seed, edges_file, *options = sys.argv[1:]
pairs = pd.read_csv(pairs_file, sep="\t", dtype=str, keep_default_na=False)
levels = pd.read_csv(data_file, sep="\t", usecols={*pairs.regulator, *pairs.target})
levels = np.log2(levels) if "log" in options else levels

parts = [
    infer_partial_network(
        "GBM", SGBM_KWARGS, levels[own].to_numpy(), own, target, levels[target], seed=int(seed)
    )
    for target, own in pairs.groupby("target").regulator.agg(list).items()
]
edges = pd.concat(parts).set_axis(["regulator", "target", "score"], axis="columns")
edges.to_csv(edges_file, sep="\t", index=False)
