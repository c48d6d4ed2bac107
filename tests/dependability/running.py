"""Runs the workflow as a user would, on data small enough for a test."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[2]
SOURCES = ["Snakefile", "config.yaml", "pyproject.toml", "README.md", "LICENSE"]
SOURCE_FOLDERS = ["configs", "envs", "profiles", "rules", "workflow_scripts"]
# Against a hang. No test measures time.
TIMEOUT = 1800
# Root ignores permissions until it gives up this capability.
OBEYING_PERMISSIONS = (
    ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if os.geteuid() == 0
    else []
)


def command(*arguments, tree=ROOT, cores=1):
    start = [sys.executable, "-m", "snakemake", "--snakefile", tree / "Snakefile"]
    return [*start, *(["--cores", str(cores)] if cores else []), *arguments]


def execute(arguments, folder, succeeds=True, **options):
    """What the command printed."""
    run = subprocess.run(
        arguments,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT,
        **options,
    )
    assert (run.returncode == 0) == succeeds, run.stdout
    return run.stdout


def snakemake(folder, *arguments, tree=ROOT, cores=1, **options):
    return execute(command(*arguments, tree=tree, cores=cores), folder, **options)


def planned(folder, *arguments, tree=ROOT):
    """How many jobs of each rule would run."""
    printed = snakemake(folder, "--dry-run", *arguments, tree=tree)
    rules = re.findall(r"^ *(?:local)?rule (\w+):", printed, re.MULTILINE)
    return Counter(rule for rule in rules if rule != "all")


def copy_tree(destination):
    ignore = shutil.ignore_patterns("*.egg-info")
    for name in SOURCE_FOLDERS:
        shutil.copytree(ROOT / name, destination / name, ignore=ignore)
    for name in SOURCES:
        shutil.copy2(ROOT / name, destination)
    return destination


def write_series(path, genes=3, seed=0):
    levels = np.random.default_rng(seed).uniform(1, 9, (20, genes))
    table = pd.DataFrame(levels, columns=[f"g{gene}" for gene in range(genes)])
    table.assign(time=range(len(table))).to_csv(path, index=False)


def write_config(folder, **config):
    """The arguments that name the file."""
    (folder / "run.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return ["--configfile", "run.yaml"]


def grid_study(**changes):
    return {
        "simulator": "synth_bram",
        "settings": {"species": 4, "size": 8, "cuts": [4]},
        "factors": {"noise_sd": [0.5, 2]},
        "replicates": 2,
        "methods": {"bramp": {"max_iterations": 100}, "ggm": {}},
        **changes,
    }


def rows(path):
    """A table's cells as they were written, without timings."""
    table = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    return table.drop(columns="cpu_seconds", errors="ignore").to_numpy().tolist()


def study_edges(folder):
    return sorted(
        [path.parent.name, *row] for path in folder.glob("fits/*/*.tsv") for row in rows(path)
    )
