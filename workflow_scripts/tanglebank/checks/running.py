"""The checks by name. Each is worked out on its own, from a random stream of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator
lazy from threadpoolctl import threadpool_limits

from tanglebank.candidates import Candidates
from tanglebank.checks.held_out import held_out, measured_inputs
from tanglebank.checks.surrogates import surrogate_of
from tanglebank.data import Survey
from tanglebank.data.edges import PAIR
from tanglebank.data.parts import descriptions, measurements, own_perturbations
from tanglebank.errors import require_known
from tanglebank.evaluate.curves import ranking_curves
from tanglebank.evidence import CHECKS, HiddenEdges, Surrogate
from tanglebank.fitting import TARGETS_AT_A_TIME, Fitting, GenerativeFitting
from tanglebank.methods import GenerativeMethod, Method, StagedMethod
from tanglebank.network import Network
from tanglebank.predicting import floors_of, in_file_units
from tanglebank.ranking import CONCEIVABLE, LIKELY, Ranking, among, leading
from tanglebank.settings import split_names

SURROGATE_EFFORT = 0.4
# Larger data keep the fitted values of the targets with the best edges.
MOST_FITTED_VALUES = 250_000
# The known edges of one target in so many are hidden, up to a number of targets.
HIDDEN_ONE_IN, MOST_HIDDEN_TARGETS, FEWEST_HIDDEN_TARGETS = 5, 500, 4


def chosen_checks(value: Any) -> tuple[str, ...]:
    if (word := str(value).casefold()) in ("true", "false"):
        return CHECKS if word == "true" else ()
    names = list(map(str, split_names(value)))
    require_known(names, CHECKS, "`checks` is true, false or a list, and there is no check")
    return tuple(name for name in CHECKS if name in names)


Chosen = Annotated[tuple[str, ...], BeforeValidator(chosen_checks)]


def checks_for(method: Method, chosen: Sequence[str]) -> list[str]:
    """Those of the chosen that the method has."""
    own = []
    if isinstance(method, GenerativeMethod):
        own = ["fitted", "held_out", "surrogate"]
    elif isinstance(method, StagedMethod):
        own = ["surrogate", *["hidden_edges"] * bool(method.edge_priors)]
    return [name for name in own if name in chosen]


def run_check(name: str, fitting: Fitting[Any], targets: list[str], network: Network | None) -> Any:
    # Sums round differently on another number of BLAS threads.
    with threadpool_limits(1):
        match name, fitting:
            case "fitted", GenerativeFitting() if network:
                return fitted(fitting, network)
            case "held_out", GenerativeFitting():
                return held_out(fitting, targets)
            case "hidden_edges", _:
                return hidden_edges(fitting, targets)
        return surrogate(fitting, targets)


def fitted(fitting: GenerativeFitting, network: Network) -> pd.DataFrame:
    assert network.predictor
    data, model = fitting.data, network.predictor.model
    rows, measured = measurements(data)
    names = leading(network.ranking.directed, max(MOST_FITTED_VALUES // len(rows), 1), "target")
    bounds = np.array(model.fitted(data, fitting.rng("fitted"))[:3])
    bounds = bounds[:, rows][..., pd.Index(model.targets).get_indexer(names)]
    bounds[:, own_perturbations(data, names)[rows]] = np.nan
    levels = np.array([measured[names], *bounds])
    values, mean, low, high = in_file_units(levels, data, floors_of(data, names))
    about = descriptions(data).filter(["series", "time", "x", "y"]).iloc[np.tile(rows, len(names))]
    columns = {"measured": values, "mean": mean, "low": low, "high": high}
    return about.reset_index(drop=True).assign(
        variable=np.repeat(np.array(names, object), len(rows)),
        **{name: column.T.ravel() for name, column in columns.items()},
    )


def surrogate(fitting: Fitting[Any], targets: list[str]) -> Surrogate:
    data = surrogate_of(fitting.data, fitting.rng("surrogate"))
    scrambled = replace(fitting, data=data, stream=(*fitting.stream, "surrogate"), unusable={})
    if isinstance(scrambled, GenerativeFitting):
        scrambled = replace(scrambled, effort=SURROGATE_EFFORT)
    edges = pd.concat(each[each["score"] >= CONCEIVABLE] for each in _edges(scrambled, targets))
    inputs, required = tuple(measured_inputs(data)), fitting.method.required
    required += tuple(edge[::-1] for edge in required if isinstance(data, Survey))
    edges = edges[~(edges["regulator"].isin(inputs) | among(edges, required))]
    ranking = Ranking(edges, probabilities=True, paired=isinstance(data, Survey))
    return Surrogate(ranking.edges["score"].to_numpy(float), inputs, required)


def hidden_edges(fitting: Fitting[Any], targets: list[str]) -> HiddenEdges | None:
    """None if too few targets have known edges."""
    method, known = fitting.method, pd.DataFrame(list(fitting.candidates.favoured), columns=PAIR)
    eligible = sorted(set(known["target"]).intersection(targets))
    count = min(len(eligible) // HIDDEN_ONE_IN, MOST_HIDDEN_TARGETS)
    if count < FEWEST_HIDDEN_TARGETS:
        return None
    hidden = set(fitting.rng("hidden edges").choice(eligible, count, replace=False).tolist())
    priors = tuple(edge for edge in method.edge_priors if edge[1] not in hidden)
    method = method.model_copy(update={"priors": priors})
    untold = replace(fitting, method=method, candidates=Candidates(fitting.data, method))
    edges = pd.concat(_edges(untold, sorted(hidden)))
    edges = edges[~among(edges, method.required)]
    scores, is_known = edges["score"].to_numpy(float), among(edges, fitting.candidates.favoured)
    if is_known.all() or not is_known.any():
        return None
    counts = known.loc[~known["target"].isin(hidden), "regulator"].value_counts()
    popularity = edges["regulator"].map(counts).fillna(0).to_numpy(float)
    found = scores >= LIKELY
    areas = (ranking_curves(each, is_known).auprec for each in (scores, popularity))
    return HiddenEdges(count, *map(int, map(np.sum, (is_known, found, found & is_known))), *areas)


def _edges(fitting: Fitting[Any], targets: list[str]) -> Iterator[pd.DataFrame]:
    """A block of targets at a time, where the method allows it, to spare memory."""
    shared, size = fitting.shared_stage(), len(targets)
    size = size if shared is None else TARGETS_AT_A_TIME
    for start in range(0, len(targets), size):
        block = targets[start : start + size]
        results = fitting.results(block, shared).targets
        results = {target: results[target] for target in block if target in results}
        yield Network(fitting.method.name, (), results, {}).edges
