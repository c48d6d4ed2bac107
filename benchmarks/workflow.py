"""What the workflow itself costs: planning, starting a job, refusing a run, and memory.

    python benchmarks/workflow.py [PART ...]

The parts are planning, jobs, large_files, memory, ten_genes, many_genes, transcriptome and
many_sites; the default is all. It fails if the paper's plan is over budget.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from large_surveys import large_surveys
from tanglebank.workflow.config import make_workload

ROOT = Path(__file__).parents[1]
MOST_PLANNING_SECONDS, MOST_JOBS = 15, 2000


@dataclass(frozen=True)
class Run:
    printed: str
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Of the largest single process."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU)"


def snakemake(*arguments: str, succeeds: bool = True) -> Run:
    command = [sys.executable, "-m", "snakemake", "-s", str(ROOT / "Snakefile"), "--cores", "1"]
    started = time.perf_counter()
    with Path("printed").open("w") as log:
        process = subprocess.Popen([*command, *arguments], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    printed = Path("printed").read_text()
    if (status == 0) != succeeds:
        sys.exit(printed)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(printed, time.perf_counter() - started, cpu_seconds, usage.ru_maxrss / 1000)


def series_file(genes: int, samples: int = 48) -> str:
    levels = np.random.default_rng(0).uniform(1, 9, (samples, genes))
    table = pd.DataFrame(levels, columns=[f"g{gene}" for gene in range(genes)])
    table.rename_axis("time").to_csv(path := f"genes_{genes}.csv")
    return path


def planning() -> None:
    run = snakemake("--dry-run", "--configfile", str(ROOT / "configs/paper.yaml"))
    jobs = int(re.findall(r"^total +(\d+)", run.printed, re.MULTILINE)[0])
    print(f"Dry run of paper.yaml: {run}, {jobs:,} jobs")
    # Planning is serial, so CPU time is what it takes on an idle machine.
    if run.cpu_seconds > MOST_PLANNING_SECONDS or jobs >= MOST_JOBS:
        sys.exit(f"The budget is {MOST_PLANNING_SECONDS} s and under {MOST_JOBS:,} jobs.")


def job_overhead(method: str, targets: int = 11) -> None:
    """The same fits in one job and in a job each, after a run that compiles."""
    config = ["--until", "gather", "--config", f"data={series_file(targets)}", f"methods={method}"]
    _, one, many = (
        snakemake(*config, f"outdir={method}_{index}", f"block_size={size}")
        for index, size in enumerate([targets, targets, 1])
    )
    print(f"Each {method} job: {(many.cpu_seconds - one.cpu_seconds) / (targets - 1):.2f} s of CPU")


def jobs() -> None:
    job_overhead("ggm")
    job_overhead("hbr")


def large_files() -> None:
    run = snakemake("--dry-run", "--config", f"data={series_file(2000)}")
    print(f"Checking 2,000 genes: {run}")
    run = snakemake("--config", f"data={series_file(20_000)}", "memory_gb=24", succeeds=False)
    print(f"Refusing 20,000 genes: {run}")


def memory(genes: int = 1000) -> None:
    config = {"data": series_file(genes), "methods": "ggm"}
    (analysis,) = make_workload(config, ROOT / "config.yaml").analyses.values()
    settings = ["--config", *(f"{key}={value}" for key, value in config.items())]
    job = analysis.fit_jobs()[0]
    for name, targets, needs in [
        ("a fit", [analysis.fit_file(job)], analysis.fit_needs(job)),
        ("the report", [], analysis.gathering_needs()),
    ]:
        run = snakemake(*targets, *settings)
        print(f"{genes:,} genes, {name}: {run.peak_mb:,.0f} MB of {needs.mem_mb:,} asked for")


def ten_genes() -> None:
    """From the command to the report with the default method, after a run that compiles."""
    data = f"data={series_file(10, samples=150)}"
    _, run = (snakemake("--config", data, f"outdir=ten_{index}") for index in range(2))
    print(f"10 genes × 150 samples: {run}")


def many_genes(genes: int = 2000) -> None:
    regulators = "regulators=" + ",".join(f"g{gene}" for gene in range(200))
    data = f"data={series_file(genes, samples=200)}"
    run = snakemake("--config", data, regulators, "methods=hbr", "outdir=many")
    print(f"{genes:,} genes × 200 regulators × 200 samples: {run}, {run.peak_mb:,.0f} MB")


def transcriptome(targets: int = 20_000, regulators: int = 1500, samples: int = 200) -> None:
    """Each gene follows one regulator, and a quarter are known to."""
    rng, names = np.random.default_rng(1), np.array([f"g{gene}" for gene in range(targets)])
    parents, logs = rng.integers(regulators, size=targets), rng.standard_normal((samples, targets))
    logs[:, regulators:] += logs[:, parents[regulators:]]
    pd.DataFrame(np.exp(logs).round(4), columns=names).rename_axis("time").to_csv("many.csv")
    known = pd.DataFrame({"regulator": names[parents], "target": names})[regulators::4]
    known.to_csv("known.csv", index=False)
    Path("factors.txt").write_text("\n".join(names[:regulators]))
    config = ["--config", "data=many.csv", "regulators=factors.txt", "priors=known.csv"]
    config.append("checks=false")
    for stage in ("share_stage", "infer_regulon", "gather", "regulator_tables", "all"):
        run = snakemake("--until", stage, *config)
        print(f"{targets:,} × {regulators:,} × {samples}, {stage}: {run}, {run.peak_mb:,.0f} MB")


def many_sites() -> None:
    for number, (label, table) in enumerate(large_surveys()[0].items()):
        table.to_csv(path := f"sites_{number}.csv", index=False)
        for method in ("bramp", "field"):
            run = snakemake(
                "--config", f"data={path}", f"methods={method}", f"outdir={method}{number}"
            )
            print(f"{label} × 50 species, {method}: {run}, {run.peak_mb:,.0f} MB")


PARTS = {
    part.__name__: part
    for part in (
        planning,
        jobs,
        large_files,
        memory,
        ten_genes,
        many_genes,
        transcriptome,
        many_sites,
    )
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()
