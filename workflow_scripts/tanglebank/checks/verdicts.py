"""The checks' answer, in one sentence, to whether there is a network."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tanglebank.evidence import Checks, HeldOut
from tanglebank.network import Network


def with_checks(network: Network, parts: Mapping[str, Any]) -> Network:
    """`parts` has the result of each check that ran."""
    return replace(network, checks=_judged(Checks(**parts, ran=tuple(parts)), network))


def _judged(checks: Checks, network: Network) -> Checks:
    if checks.held_out is None:
        return replace(checks, verdict=_untested(checks, network))
    better, comparison = checks.held_out.is_better, _comparison(checks.held_out, network)
    verdict = f"There is {'' if better else 'no '}evidence of a network: the model predicts"
    return replace(checks, evidence=better, verdict=f"{verdict} {comparison}.")


def _comparison(held_out: HeldOut, network: Network) -> str:
    change, p_value = held_out.ratio - 1, held_out.p_value
    how = "better" if held_out.is_better else "no better"
    if change < 0 and not held_out.is_better:
        how = "not clearly better"
    return (
        f"held-out {held_out.units} {how} with its {network.ranking.noun}s than without them "
        f"({abs(change):.1%} {'less' if change < 0 else 'more'} squared error, "
        f"{'p < 0.001' if p_value < 0.001 else f'p = {p_value:#.2g}'})"
    )


def _untested(checks: Checks, network: Network) -> str:
    why = "that check was turned off" if network.predictor else f"{network.method} does not predict"
    return untested("the data are too few to hold any out" if "held_out" in checks.ran else why)


def untested(why: str) -> str:
    return f"Whether the network predicts better than no network was not tested, as {why}."
