"""What jobs ask for, and what they are given."""

import os
import subprocess
import sys

import pytest

from dependability.running import ROOT, TIMEOUT, write_series
from tanglebank.errors import InputError
from tanglebank.workflow.config import make_plan
from tanglebank.workflow.resources import requests

KERNEL = """
from tanglebank.compiled.jit import kernel

def double(x):
    return 2 * x

double.__module__ = "tanglebank.models.regression"
import tanglebank.models.regression
compiled = kernel(double)
compiled(1)
print(compiled.stats.cache_misses.total())
"""


def analysis_of(folder, genes, **config):
    write_series(folder / "genes.csv", genes)
    given = {"data": str(folder / "genes.csv"), "outdir": str(folder / "out"), "methods": "lasso"}
    (analysis,) = make_plan(given | config, ROOT / "config.yaml").analyses.values()
    return analysis


def test_requests_grow_with_the_problem_and_double_on_retry(tmp_path):
    small, large = (analysis_of(tmp_path, genes, block_size=1000) for genes in (3, 200))
    asked = requests(lambda analysis: analysis.fit_needs(analysis.fit_jobs()[0]))
    assert set(asked) == {"mem_mb", "runtime"}
    for request in asked.values():
        assert request(small, 1) < request(large, 1)
        assert request(large, 3) == 4 * request(large, 1)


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
