"""What jobs ask for, and what they are given."""

import os
import re
import subprocess
import sys

import pytest

from dependability.running import (
    ROOT,
    TIMEOUT,
    execute,
    grid_study,
    snakemake,
    write_config,
    write_series,
)
from tanglebank.errors import InputError
from tanglebank.workflow.config import make_workload
from tanglebank.workflow.resources import Needs, requests

KERNEL = """
from tanglebank.compiled.jit import kernel

def double(x):
    return 2 * x

double.__module__ = "tanglebank.models.regression.moments"
import tanglebank.models.regression.moments
compiled = kernel(double)
compiled(1)
print(compiled.stats.cache_misses.total())
"""
BLAS_THREADS = """
from unittest.mock import Mock
from threadpoolctl import threadpool_info
from tanglebank.workflow.job import running

with running(Mock(threads=2, log=["log"], output=["out"], params=Mock(key="key"))):
    import scipy.linalg
    print({pool["num_threads"] for pool in threadpool_info()})
"""


def analysis_of(folder, genes, **config):
    write_series(folder / "genes.csv", genes)
    given = {"data": str(folder / "genes.csv"), "outdir": str(folder / "out"), "methods": "lasso"}
    (analysis,) = make_workload(given | config, ROOT / "config.yaml").analyses.values()
    return analysis


def test_requests_grow_with_the_problem_and_double_on_retry(tmp_path):
    small, large = (analysis_of(tmp_path, genes, block_size=1000) for genes in (3, 200))
    asked = requests(lambda analysis: analysis.fit_needs(analysis.fit_jobs()[0]), None)
    assert set(asked) == {"mem_mb", "runtime"}
    for request in asked.values():
        assert request(small, 1) < request(large, 1)
        assert request(large, 3) == 4 * request(large, 1)


def test_retries_stay_within_the_limits_of_time_and_memory():
    needs = Needs(memory_bytes=2e9, seconds=10 * 3600)
    asked = requests(lambda _: needs, memory_gb=8)
    assert [asked["mem_mb"](None, attempt) for attempt in (1, 2, 3)] == [3000, 6000, 8000]
    assert [asked["runtime"](None, attempt) for attempt in (1, 2, 3)] == [610, 1220, 1440]
    assert requests(lambda _: needs, None, in_turn=2)["runtime"](None, 3) == 720


def test_an_analysis_gives_its_chains_threads_and_a_study_does_not(tmp_path):
    write_series(tmp_path / "genes.csv")
    config = write_config(
        tmp_path,
        analyses={"genes": {"data": "genes.csv", "methods": ["kinetic", "hbr"]}},
        studies={"grid": grid_study(methods=["field"])},
    )
    printed = snakemake(tmp_path, "--dry-run", *config, cores=2)
    threaded = [job for job in re.split(r"\n *\[", printed) if " threads: 2\n" in job]
    rules = sorted(re.findall(r"rule (\w+):", "".join(threaded)))
    assert rules == ["check_held_out", "check_surrogate", "infer_kinetic"]


def test_quick_fits_are_grouped_by_method(tmp_path):
    config = write_config(
        tmp_path, studies={"grid": grid_study(methods=["ggm", "aracne"], split="noise_sd")}
    )
    printed = snakemake(tmp_path, "--dry-run", "--group-components", "quick=8", *config)
    assert sorted(re.findall(r"Group job (quick\w*)", printed)) == ["quick_aracne", "quick_ggm"]


def test_a_job_with_threads_keeps_blas_to_one(tmp_path):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    assert execute([sys.executable, "-c", BLAS_THREADS], tmp_path, env=environment) == "{1}\n"


def test_the_refusal_comes_at_the_memory_that_a_job_would_ask_for(tmp_path):
    asked_gb = analysis_of(tmp_path, 200).gathering_needs().mem_mb / 1000
    analysis_of(tmp_path, 200, memory_gb=asked_gb)
    with pytest.raises(InputError, match="Narrow the run with `regulators`"):
        analysis_of(tmp_path, 200, memory_gb=asked_gb - 0.001)


def test_a_kernel_is_compiled_once_for_each_kind_of_cpu(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNEL)

    def start(**cpu):
        environment = os.environ | cpu | {"TANGLEBANK_CACHE": str(tmp_path)}
        arguments = [sys.executable, tmp_path / "kernels.py"]
        return subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE)

    jobs = [start(), start(), start(NUMBA_CPU_NAME="generic")]
    compiled = [int(job.communicate(timeout=TIMEOUT)[0]) for job in jobs]
    assert sorted(compiled[:2]) == [0, 1]
    assert compiled[2] == 1
    assert len(list(tmp_path.glob("models.regression-*"))) == 2
