"""A paragraph of methods that a paper can take, with its references."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from tanglebank import __version__
from tanglebank.checks.folds import FOLDS
from tanglebank.ranking import LIKELY
from tanglebank.report.page import Section
from tanglebank.report.reading import extent
from tanglebank.report.result import Result

MODELS = {
    "kinetic": (
        "a Bayesian model of each variable's production and decay, in which measured regulators "
        "compete with unmeasured causes"
    ),
    "field": (
        "a Bayesian model of the whole community, which allows for the species' responses to the "
        "environment, for space and for unmeasured gradients"
    ),
    "regulon": "a Bayesian model of the regulators' latent activities, given any known edges",
    "forest": "a random forest for each target",
    "ensemble": "the mean of the other methods' ranks",
    "plugin": "a method from outside tanglebank",
}
THESIS = "as described by Aderhold (2015)"
POSTER = "after Grzegorczyk and Husmeier (2012)"
REFERENCES = {
    "Aderhold (2015)": (
        "Aderhold A (2015). Machine Learning in Systems Biology at Different Scales: from "
        "Molecular Biology to Ecology. PhD thesis, University of St Andrews. "
        "http://hdl.handle.net/10023/7030"
    ),
    "Grzegorczyk and Husmeier (2012)": (
        "Grzegorczyk M, Husmeier D (2012). Bayesian regularization of non-homogeneous dynamic "
        "Bayesian networks by globally coupling interaction parameters. JMLR Workshop and "
        "Conference Proceedings 22: 467-476."
    ),
}
# As each library's own description gives it.
LIBRARIES = {
    "NumPy": "10.1038/s41586-020-2649-2",
    "SciPy": "10.1038/s41592-019-0686-2",
    "Numba": "10.5281/zenodo.4343230",
}
MOST_NAMED = 8


def methods_section(results: Sequence[Result]) -> Section:
    data = results[0].data
    read = f" They were read with {given}." if (given := _settings(data.form.settings)) else ""
    libraries = ", ".join(f"{name} {version(name)}" for name in (*LIBRARIES, "Snakemake"))
    sentences = [
        f"The data were {extent(data)[0].lower()}{extent(data)[1:]}{read}",
        f"They were analysed with tanglebank {__version__}, which builds on Aderhold (2015), under "
        f"Python {platform.python_version()} with {libraries}.",
        *(sentence for result in results for sentence in _account(result)),
    ]
    paragraph = " ".join(sentences)
    references = [entry for key, entry in REFERENCES.items() if key in paragraph]
    references += [f"{name}. https://doi.org/{doi}" for name, doi in LIBRARIES.items()]
    return Section("Methods, for a paper", [paragraph, references])


def _account(result: Result) -> list[str]:
    name, noun, checks = result.method.name, result.noun, result.checks
    model = MODELS.get(name, POSTER if name.startswith("nhdbn") else THESIS)
    options = _settings(
        result.method.model_dump(exclude=set() if result.paired else {"autocorrelation"})
    )
    sentences = [f"The network was inferred by the method {name}, {model} ({options})."]
    if len(diagnostics := result.network.convergence):
        sentences.append(
            f"Its Markov chains ran for up to {diagnostics['iterations'].max():,} iterations, and "
            f"converged for {diagnostics['converged'].sum():,} of {len(diagnostics):,} targets."
        )
    if result.probabilities:
        sentences.append(
            f"We report the {noun}s with a posterior probability of at least {LIKELY}."
        )
    if checks.held_out:
        sentences.append(
            f"Predictions were compared with those of the same model without {noun}s by "
            f"{FOLDS}-fold cross-validation over {checks.held_out.units}, with a one-sided t-test "
            f"on the squared errors of {checks.held_out.blocks} blocks."
        )
    if checks.surrogate:
        sentences.append(
            f"False {noun}s were counted by repeating the analysis on a surrogate in which each "
            "variable was scrambled on its own, about its trend, rhythm and response to the "
            f"{'environment' if result.paired else 'inputs'}."
        )
    return sentences


def _settings(settings: Mapping[str, Any]) -> str:
    """Those that have a value. A long list is counted."""
    words = []
    for name, value in settings.items():
        if isinstance(value, tuple | list):
            named = len(value) <= MOST_NAMED and all(isinstance(each, str) for each in value)
            value = ",".join(value) if named else f"a list of {len(value):,}"
        if isinstance(value, str | int | float) and value != "":
            words.append(f"{name}={str(value).lower() if isinstance(value, bool) else value}")
    return "; ".join(words)
