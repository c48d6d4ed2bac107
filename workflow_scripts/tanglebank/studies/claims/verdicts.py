"""The one rule that judges every claim: where its interval lies against its range."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import inf, isnan
from typing import Literal

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.errors import counted, listed
from tanglebank.evaluate.paired import CONFIDENCE, DECIMALS, Interval, sum_interval
from tanglebank.simulate.registry import simulator_class
from tanglebank.studies.claims.claim import Claim, Part
from tanglebank.studies.claims.measures import measured
from tanglebank.studies.results import LeftOut, Results, described, matching

Verdict = Literal["reproduced", "not reproduced", "undecided"]
# The columns that hold the interval and the tested range as numbers.
ENDS = ["low", "high", "tested_low", "tested_high"]


@dataclass(frozen=True, eq=False)
class Estimate:
    part: Part
    samples: list[Floats]
    """Independent of each other, with a value per run. The estimate is the sum of their means."""
    unconverged: int
    exact: bool
    """Whether it is a property of one real data set, which no simulation could vary."""

    @property
    def runs(self) -> int:
        return sum(map(len, self.samples))

    def interval(self, confidence: float = CONFIDENCE) -> Interval:
        interval = sum_interval(self.samples, confidence)
        # Runs that all give one value bound their median, as in the sign test, if they are enough.
        unanimous = 2 * 0.5 ** min(map(len, self.samples)) < 1 - confidence
        if isnan(interval.low) and (unanimous or (self.exact and not self.unconverged)):
            return Interval(*[round(interval.mean, DECIMALS)] * 3)
        return interval


def claims_table(claims: Iterable[Claim], studies: Mapping[str, Results]) -> pd.DataFrame:
    """docs/outputs.md describes the columns."""
    return pd.DataFrame(_row(claim, studies) for claim in claims)


def judge(
    estimates: list[Estimate], bounds: tuple[float, float]
) -> tuple[Verdict, Estimate, float]:
    """The verdict, the part that is least favourable to the claim, and its interval's confidence.

    Requiring every part to hold needs no adjustment (an intersection-union test). Letting any one
    refute the claim does, and gets Bonferroni's.
    """
    lowest, highest = bounds
    widened = 1 - (1 - CONFIDENCE) / len(estimates)

    def gap(estimate: Estimate) -> float:
        """From the range to an interval that is outside it."""
        _, low, high = estimate.interval(widened)
        return -inf if isnan(low) else max(lowest - high, low - highest)

    def room(estimate: Estimate) -> float:
        """From an interval that is inside the range to the nearer bound."""
        _, low, high = estimate.interval()
        return -inf if isnan(low) else min(low - lowest, highest - high)

    if gap(furthest := max(estimates, key=gap)) >= 0:
        return "not reproduced", furthest, widened
    weakest = min(estimates, key=room)
    return "reproduced" if room(weakest) > 0 else "undecided", weakest, CONFIDENCE


def _row(claim: Claim, studies: Mapping[str, Results]) -> dict[str, str]:
    row = {
        "claim": claim.claim,
        "source": claim.source,
        "published": f"{claim.published} (tested: {_range_text(*claim.bounds)})",
    }
    try:
        results = _chosen(claim, studies)
        values = {name: measured(results, name, claim.given) for name in claim.measure}
        exact = not simulator_class(claim.simulator).has_truth
        estimates = [_estimate(part, values[part.measure], exact) for part in claim.parts()]
    except LeftOut as reason:
        row |= {"measured": f"Not measured: {reason}", "interval": "", "verdict": "undecided"}
        return row | dict.fromkeys(ENDS, "")
    verdict, deciding, confidence = judge(estimates, claim.bounds)
    notes = [_interval_text(deciding, confidence)]
    if len(estimates) > 1:
        notes.append(f"least favourable of {len(estimates)}: {_part_text(claim, deciding.part)}")
    if deciding.unconverged:
        notes.append(f"{counted(deciding.unconverged, 'fit')} not converged")
    mean, low, high = deciding.interval(confidence)
    ends = zip(ENDS, (low, high, *claim.bounds), strict=True)
    row |= {"measured": _number(mean), "interval": "; ".join(notes), "verdict": verdict}
    return row | {name: "" if isnan(end) else _number(end) for name, end in ends}


def _chosen(claim: Claim, studies: Mapping[str, Results]) -> Results:
    """The fits that the claim is about. It pools the factors that it does not name, so a subset
    that drops some of their levels would answer another question."""
    if claim.study not in studies:
        raise LeftOut(f"this run has no study {claim.study}")
    results = studies[claim.study]
    if results.design.simulator != claim.simulator:
        raise LeftOut(f"this run's study {claim.study} does not use {claim.simulator}")
    if results.some_targets:
        raise LeftOut("this run fits only some targets")
    for factor, levels in {**results.design.levels, **claim.levels}.items():
        if factor not in results.factors:
            raise LeftOut(f"this run's study {claim.study} has no factor {factor}")
        if lacking := [level for level in levels if level not in results.levels(factor)]:
            raise LeftOut(f"this run has no {factor} {listed(lacking)}")
    return results.where(claim.levels)


def _estimate(part: Part, rows: pd.DataFrame, exact: bool) -> Estimate:
    """Fits are averaged within a run first, since only runs are independent. Levels that share
    their runs are thereby paired; those with runs of their own give separate samples."""
    rows = matching(rows, part.levels).assign(sign=1, cell=0)
    for factor, (first, second) in part.contrast.items():
        rows = rows[rows[factor].isin([first, second])]
        subtracted = rows[factor] == second
        rows = rows.assign(
            sign=rows["sign"] * np.where(subtracted, -1, 1), cell=2 * rows["cell"] + subtracted
        )
    if rows["value"].isna().any():
        raise LeftOut(f"some fits have no {part.measure.replace('_', ' ')}")
    signed = (rows["value"] * rows["sign"]).groupby([rows["run"], rows["cell"]]).mean().unstack()
    cells_held = [signed[cell].notna() for cell in signed]
    samples = [runs.to_numpy() for _, runs in signed.sum(axis=1).groupby(cells_held)]
    return Estimate(part, samples, int(rows["unconverged"].sum()), exact)


def _interval_text(estimate: Estimate, confidence: float) -> str:
    _, low, high = estimate.interval(confidence)
    if estimate.exact and estimate.runs == 1:
        return "none, from one real data set"
    if isnan(low):
        return f"none, from {counted(estimate.runs, 'run')}"
    return f"[{_number(low)}, {_number(high)}] at {100 * confidence:.3g}%, {estimate.runs:,} runs"


def _part_text(claim: Claim, part: Part) -> str:
    words = [
        part.measure.upper() * (len(claim.measure) > 1),
        *(
            f"{described({name: first})} − {other}"
            for name, (first, other) in part.contrast.items()
        ),
        described(part.levels),
    ]
    return ", ".join(filter(None, words))


def _range_text(low: float, high: float) -> str:
    if high == inf:
        return f"above {low:g}"
    return f"below {high:g}" if low == -inf else f"{low:g} to {high:g}"


def _number(value: float) -> str:
    return f"{round(value, 4) + 0:g}"
