"""The Inferelator as a plug-in: python inferelator_bbsr.py DATA PAIRS PRIORS SEED EDGES

It fits Bayesian best subsets to log levels, whose times it takes for minutes. The regulators'
activities come from the priors, if there are any.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from inferelator import MPControl, inferelator_workflow

BOOTSTRAPS = 10

# Its default takes every core, and a job has one.
MPControl.set_multiprocess_engine("local")

data_file, pairs_file, priors_file, seed, edges_file = sys.argv[1:]
data = pd.read_csv(data_file, sep="\t").rename("sample_{}".format)
pairs, priors = (
    pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False)
    for file in (pairs_file, priors_file)
)
genes = sorted({*pairs.regulator, *pairs.target, *priors.target})
courses = data.assign(name=data.index).dropna(subset="time").groupby("series", dropna=False)
samples = {
    "isTs": data.time.notna(),
    "prevCol": courses.name.shift(),
    "del.t": courses.time.diff(),
    "condName": data.index.to_series(),
}

with TemporaryDirectory() as folder:
    np.log2(data[genes]).T.to_csv(Path(folder, "expression.tsv"), sep="\t")
    pd.DataFrame(samples).to_csv(Path(folder, "meta_data.tsv"), sep="\t", index=False, na_rep="NA")
    Path(folder, "regulators.tsv").write_text("\n".join(pairs.regulator.unique()))
    pd.crosstab(priors.target, priors.regulator).to_csv(Path(folder, "priors.tsv"), sep="\t")

    workflow = inferelator_workflow(regression="bbsr", workflow="tfa")
    workflow.set_file_paths(
        input_dir=folder,
        output_dir=folder,
        expression_matrix_file="expression.tsv",
        meta_data_file="meta_data.tsv",
        tf_names_file="regulators.tsv",
        priors_file=None if priors.empty else "priors.tsv",
    )
    workflow.set_file_properties(expression_matrix_columns_are_genes=False)
    workflow.set_network_data_flags(use_no_prior=priors.empty, use_no_gold_standard=True)
    workflow.set_tfa(tfa_driver=not priors.empty)
    workflow.set_run_parameters(num_bootstraps=BOOTSTRAPS, random_seed=int(seed))
    network = workflow.run().network

edges = network[["regulator", "target", "combined_confidences"]]
edges.to_csv(edges_file, sep="\t", index=False, header=["regulator", "target", "score"])
