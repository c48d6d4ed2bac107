"""Results do not depend on cores, on the size of jobs, or on what else runs."""

import os
import subprocess
import sys

import pytest

from dependability.running import (
    grid_study,
    rows,
    snakemake,
    study_edges,
    write_config,
    write_series,
)
from examples import survey_table

SAMPLED = ["data=genes.csv", "methods=hbr,lasso,nhdbn", "sampler=mcmc", "max_iterations=100"]


def test_an_analysis_is_the_same_in_blocks_and_in_parts(tmp_path):
    write_series(tmp_path / "genes.csv")
    snakemake(tmp_path, "whole/edges.tsv", "--config", *SAMPLED, "outdir=whole")
    whole = (tmp_path / "whole/edges.tsv").read_bytes()
    into_g1 = [row for row in rows(tmp_path / "whole/edges.tsv") if row[2] == "g1"]
    assert len(into_g1) == 6

    in_blocks = ["--config", *SAMPLED, "outdir=blocks", "block_size=2"]
    snakemake(tmp_path, "blocks/targets/g1.tsv", *in_blocks, cores=2)
    assert rows(tmp_path / "blocks/targets/g1.tsv") == into_g1
    assert {path.name for path in tmp_path.glob("blocks/fits/[hl]*/*.tsv")} == {"block_2.tsv"}
    snakemake(tmp_path, "blocks/edges.tsv", *in_blocks, cores=2)
    assert (tmp_path / "blocks/edges.tsv").read_bytes() == whole

    snakemake(tmp_path, "--until", "gather", "--config", *SAMPLED, "outdir=whole", "targets=g1")
    (part,) = tmp_path.glob("whole/subsets/*/edges.tsv")
    assert rows(part) == into_g1
    assert (tmp_path / "whole/edges.tsv").read_bytes() == whole


def test_a_study_is_the_same_in_shards_and_in_parts(tmp_path):
    studies = {"whole": grid_study(), "split": grid_study(split="noise_sd", blocks=2)}
    run = ["--until", "score_study", *write_config(tmp_path, studies=studies)]
    whole, split = tmp_path / "results/whole", tmp_path / "results/split"
    snakemake(tmp_path, *run, cores=2)
    scores = rows(whole / "scores.tsv")
    assert len(scores) == 8
    assert rows(split / "scores.tsv") == scores
    assert study_edges(split) == study_edges(whole) != []

    choice = ["only=whole", "methods=bramp", "noise_sd=2", "replicates=2"]
    snakemake(tmp_path, *run, "--config", *choice)
    (part,) = whole.glob("subsets/*/scores.tsv")
    assert rows(part) == [scores[6]]
    assert rows(whole / "scores.tsv") == scores


@pytest.mark.deployment
def test_the_run_that_compiles_rounds_as_those_that_load_the_cache(tmp_path):
    survey_table().to_csv(tmp_path / "plots.csv", index=False)
    code = (
        "import tanglebank as tb; "
        "print(tb.infer(tb.read_survey('plots.csv'), max_iterations=200).edges.to_csv())"
    )
    environment = os.environ | {"TANGLEBANK_CACHE": str(tmp_path / "kernels")}
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
        for _ in range(2)
    )
    assert first == second
