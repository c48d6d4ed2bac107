"""The checks' answer, in one sentence, to whether there is a network."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tanglebank.errors import counted
from tanglebank.evidence import Checks, HeldOut, Surrogate
from tanglebank.network import Network
from tanglebank.ranking import LIKELY, among


def with_checks(network: Network, parts: Mapping[str, Any]) -> Network:
    """`parts` has the result of each check that ran."""
    return replace(network, checks=_judged(Checks(**parts, ran=tuple(parts)), network))


def _judged(checks: Checks, network: Network) -> Checks:
    """Evidence takes better predictions and, if a surrogate was fitted, more edges than it has."""
    counts = checks.surrogate and _counts(checks.surrogate, network)
    if checks.held_out is None:
        return replace(checks, verdict=_untested(checks, network, counts))
    better, comparison = checks.held_out.is_better, _comparison(checks.held_out, network)
    if better and counts and counts[0] <= counts[1]:
        verdict = f"Although the model predicts {comparison}, {_beside(counts, network)}"
        return replace(
            checks, evidence=False, verdict=f"{verdict}, so there is no evidence of a network."
        )
    verdict = (
        f"There is {'no ' * (not better)}evidence of a network: the model predicts {comparison}."
    )
    return replace(checks, evidence=better, verdict=verdict)


def _counts(surrogate: Surrogate, network: Network) -> tuple[int, int]:
    """Of likely edges in the data and in the surrogate, apart from those that both are given."""
    found = network.ranking.found
    given = found["regulator"].isin(surrogate.inputs) | among(found, surrogate.required)
    return int((~given).sum()), int((surrogate.scores >= LIKELY).sum())


def _comparison(held_out: HeldOut, network: Network) -> str:
    change, p_value = held_out.ratio - 1, held_out.p_value
    how = "better" if held_out.is_better else "no better"
    if change < 0 and not held_out.is_better:
        how = "not clearly better"
    return (
        f"held-out {held_out.units} {how} with its {network.ranking.noun}s than without them "
        f"({abs(change):.1%} {'less' if change < 0 else 'more'} squared error, "
        f"{'p < 0.001' if p_value < 0.001 else f'p = {p_value:.2g}'})"
    )


def _beside(counts: tuple[int, int], network: Network) -> str:
    return (
        f"it finds {counted(counts[0], f'likely {network.ranking.noun}')} in the data and "
        f"{counts[1]:,} in a surrogate that has none"
    )


def _untested(checks: Checks, network: Network, counts: tuple[int, int] | None) -> str:
    why = "that check was turned off" if network.predictor else f"{network.method} does not predict"
    why = "the data are too few to hold any out" if "held_out" in checks.ran else why
    rest = f"; {_beside(counts, network)}" if counts else ""
    return f"Whether the network predicts better than no network was not tested, as {why}{rest}."
