"""Joins the jobs' results into the tables that users keep."""

import json
import platform
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path

import pandas as pd

from tanglebank import __version__
from tanglebank.archive import read_archive
from tanglebank.errors import InputError
from tanglebank.evaluate.outcomes import Outcome, score_table
from tanglebank.loading import RESULTS_FORMAT
from tanglebank.network import Network
from tanglebank.workflow.analysis import Analysis
from tanglebank.workflow.investigation import Investigation
from tanglebank.workflow.stamps import remove_if_ours
from tanglebank.workflow.storage import write_text
from tanglebank.workflow.study import Study
from tanglebank.workflow.survey_tables import likely_coefficients

LIBRARIES = ("gillespy2", "numba", "numpy", "pandas", "scikit-learn", "scipy", "snakemake")
PARTIAL_TABLES = ("edges.partial.tsv", "scores.partial.tsv")
OPTIONAL_TABLES: dict[str, Callable[[Network], pd.DataFrame]] = {
    name: attrgetter(name)
    for name in ("convergence", "boundaries", "known_edges", "knockouts", "responses", "variation")
} | {"coefficients": likely_coefficients}


def remove_former_tables(analysis: Analysis) -> None:
    """Those of an earlier run that this one does not have would pass for its own."""
    folder = Path(analysis.folder)
    own = [*analysis.results(), *analysis.other_results(), *analysis.target_tables()]
    own += [*analysis.optional_tables(), *analysis.findings()]
    former = {path for kind in ("*.tsv", "*.npz", "targets/*.tsv") for path in folder.glob(kind)}
    remove_if_ours(*former.difference(map(Path, own)))


def optional_table(networks: Mapping[str, Network], name: str) -> pd.DataFrame:
    """Of those networks that have it."""

    def table_of(network: Network) -> pd.DataFrame:
        with suppress(InputError):
            return OPTIONAL_TABLES[name](network)
        return pd.DataFrame()

    return stacked(networks, table_of)


def held_out_errors(network: Network) -> pd.DataFrame:
    held_out = network.checks and network.checks.held_out
    return held_out.errors if held_out else pd.DataFrame()


def predictions(analysis: Analysis) -> pd.DataFrame:
    """Their warnings are printed as the command shows them to users."""
    if (table := analysis.settings.predict) is None:
        raise InputError("Name the table to predict in `predict`.")
    networks = {name: each for name, each in analysis.networks().items() if each.predictor}
    with warnings.catch_warnings(record=True) as caught:
        predicted = stacked(networks, lambda network: network.predict(table))
    for warning in caught:
        print(f"tanglebank: {warning.message}", file=sys.stderr)
    return predicted


def target_edges(analysis: Analysis, stem: str) -> pd.DataFrame:
    target, networks = analysis.target_named(stem), {}
    for job in analysis.jobs_of(stem):
        block = read_archive(analysis.fit_file(job))
        networks[job.variant] = replace(block, results={target: block.results[target]})
    return stacked(networks)


def analysis_scores(analysis: Analysis) -> pd.DataFrame:
    truth, directed = analysis.settings.truth, analysis.settings.directed
    assert truth
    networks = analysis.networks()
    # A method that takes no priors is scored on the same pairs as one that does.
    priors = tuple({edge for network in networks.values() for edge in network.priors})
    return score_table(
        Outcome({}, name, replace(network, priors=priors), truth, directed)
        for name, network in networks.items()
    )


def study_outcomes(study: Study) -> Iterator[Outcome]:
    """Every method on every case, holding one shard in memory at a time."""
    jobs = study.fit_jobs()
    for shard in study.shards:
        blocks = defaultdict(list)
        for job in jobs:
            if job.shard == shard:
                blocks[job.variant].append(read_archive(study.fit_file(job)))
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


def write_provenance(path: str, investigation: Investigation) -> None:
    methods = {
        name: {"method": method.name, **method.model_dump()}
        for name, method in investigation.variants.items()
    }
    record = {
        "format": RESULTS_FORMAT,
        **investigation.provenance(),
        "methods": methods,
        "versions": {"tanglebank": __version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
        "code": investigation.method_codes,
    }
    write_text(path, json.dumps(record, indent=2, default=str) + "\n")


def stacked(
    networks: Mapping[str, Network],
    table_of: Callable[[Network], pd.DataFrame] = Network.best_edges,
) -> pd.DataFrame:
    tables = {name: table_of(network) for name, network in networks.items()}
    # One without rows would make floats of the others' whole numbers.
    tables = {name: table for name, table in tables.items() if len(table)} or tables
    return pd.concat(tables, names=["method"]).reset_index("method")
