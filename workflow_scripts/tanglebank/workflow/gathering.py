"""Joins the jobs' results into the tables that users keep."""

import json
import platform
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from tanglebank import __version__
from tanglebank.evaluate.outcomes import Outcome, score_table
from tanglebank.network import Network
from tanglebank.workflow.analysis import Analysis
from tanglebank.workflow.storage import load, write_table, write_text
from tanglebank.workflow.study import Study
from tanglebank.workflow.unit import Unit, method_code

FORMAT_VERSION = 1
LIBRARIES = ("gillespy2", "numba", "numpy", "pandas", "scikit-learn", "scipy", "snakemake")
# Coefficients are mapped for edges that are at least this probable.
MAPPED_SCORE = 0.5


def gather_analysis(analysis: Analysis) -> None:
    folder, networks = Path(analysis.folder), analysis.networks()
    tables = {
        "convergence": {name: network.convergence for name, network in networks.items()},
        "edges": {name: network.edges for name, network in networks.items()},
    }
    if analysis.kind == "survey":
        tables["boundaries"] = {name: network.boundaries for name, network in networks.items()}
        tables["coefficients"] = {
            name: _coefficients(network) for name, network in networks.items()
        }
    for stem, by_method in tables.items():
        write_table(folder / f"{stem}.tsv", stacked(by_method))
    write_provenance(analysis)
    if not analysis.settings.truth:
        # Scores from a run with a truth would no longer be those of these edges.
        (folder / "scores.tsv").unlink(missing_ok=True)


def target_edges(analysis: Analysis, target: str) -> pd.DataFrame:
    jobs = analysis.jobs_of(target)
    edges = stacked({job.variant: load(analysis.fit_file(job)).edges for job in jobs})
    return edges[edges["target"] == target]


def analysis_scores(analysis: Analysis) -> pd.DataFrame:
    truth, directed = analysis.settings.truth, analysis.settings.directed
    assert truth
    networks = analysis.networks().items()
    return score_table(Outcome({}, name, network, truth, directed) for name, network in networks)


def study_outcomes(study: Study) -> Iterator[Outcome]:
    """Every method on every case, holding one shard in memory at a time."""
    jobs = study.fit_jobs()
    for shard in study.shards:
        blocks = defaultdict(list)
        for job in jobs:
            if job.shard == shard:
                blocks[job.variant].append(load(study.fit_file(job)))
        for case, simulation in study.simulations(shard):
            for variant, parts in blocks.items():
                network = Network.joined(part[case.key] for part in parts)
                yield Outcome(case.labels, variant, network, simulation.truth, simulation.directed)


def study_scores(study: Study) -> pd.DataFrame:
    """In the order of the config's levels and methods, however the jobs were split."""
    position = {case.key: index for index, case in enumerate(study.cases)}
    order = [position[case.key] for cases in study.shards.values() for case in cases]
    scores = score_table(study_outcomes(study))
    scores.index = pd.Index(order).repeat(len(study.variants))
    return scores.sort_index(kind="stable", ignore_index=True)


def write_provenance(unit: Unit) -> None:
    methods = {
        name: {"method": method.name, **method.model_dump()}
        for name, method in unit.variants.items()
    }
    record = {
        "format": FORMAT_VERSION,
        **unit.provenance(),
        "methods": methods,
        "versions": {"tanglebank": __version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
        "code": {name: method_code(method) for name, method in unit.variants.items()},
    }
    write_text(f"{unit.folder}/provenance.json", json.dumps(record, indent=2, default=str) + "\n")


def stacked(by_method: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(by_method, names=["method"]).reset_index("method")


def _coefficients(network: Network) -> pd.DataFrame:
    edges = network.edges
    likely = edges[(edges["score"] >= MAPPED_SCORE) & edges["target"].isin(list(network.maps))]
    maps = {
        pair: network.coefficients(*pair)
        for pair in zip(likely["regulator"], likely["target"], strict=True)
    }
    if not maps:
        return pd.DataFrame(columns=["regulator", "target", "x", "y", "coefficient"])
    return pd.concat(maps, names=["regulator", "target"]).reset_index(["regulator", "target"])
