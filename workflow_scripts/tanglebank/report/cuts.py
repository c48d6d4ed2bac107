"""Where to cut: how many of the edges above each threshold are false, by up to three accounts."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tanglebank.arrays import Floats, Integers
from tanglebank.drawing.style import BLUE, GREY, INK, ORANGE, RED, styled
from tanglebank.errors import counted
from tanglebank.ranking import CONCEIVABLE, LIKELY
from tanglebank.report.page import Block, Notice, Section, Table
from tanglebank.report.result import Result

THRESHOLDS = (0.99, 0.95, 0.9, 0.75, LIKELY, 0.25)
TOLERATED_FALSE_SHARE = 0.1
# Above this prior level, passing 0.5 takes odds of less than 2 to 1 from the data.
HIGH_PRIOR = 1 / 3
KEPT, EXPECTED, SURROGATE, SHARE = "Kept", "Expected false", "In the surrogate", "Share false"
UNTRUE, PRECISION = "Not in the truth", "Observed precision"


def cut_section(result: Result) -> Section:
    if not result.probabilities:
        advice = (
            f"The scores of {result.name} are not probabilities, so the number of false "
            f"{result.noun}s cannot be estimated from them. Trust the top of the list most, and "
            "compare it with that of a method that gives probabilities, such as hbr."
        )
        return Section("Where to cut", [advice])
    blocks: list[Block] = [_advice(result)]
    if result.checks.evidence is False:
        blocks.append(Notice("The checks found no evidence of a network, so no cut is safe."))
    if (prior := result.prior_level) is not None:
        blocks.append(
            f"Before seeing the data, the model gives each {result.noun} a probability of "
            f"{prior:.2g} on average: the prior level. The data say nothing for one that stays "
            "near its prior, and speak against one that falls below it."
        )
        if prior > HIGH_PRIOR:
            blocks.append(
                Notice(f"The prior level is so high that {LIKELY} is weak evidence. Cut higher.")
            )
    formats = {"Threshold": ".2f", EXPECTED: ",.1f", SHARE: ".0%", PRECISION: ".0%"}
    caption = f"The {result.noun}s above each threshold, and how many of them may be false."
    blocks += [
        Table(cut_table(result), _explanation(result), formats),
        result.picture(_cut_figure(result), "thresholds", caption),
    ]
    return Section("Where to cut", blocks)


def cut_table(result: Result, thresholds: Floats | None = None) -> pd.DataFrame:
    thresholds = np.array(THRESHOLDS) if thresholds is None else thresholds
    scores = result.edges["score"].to_numpy(float)
    kept = _reaching(scores, thresholds)
    expected = np.r_[0, (1 - scores).cumsum()][kept]
    table = pd.DataFrame({"Threshold": thresholds, KEPT: kept, EXPECTED: expected})
    if surrogate := result.checks.surrogate:
        table[SURROGATE] = _reaching(surrogate.scores, thresholds)
    false = table.filter([EXPECTED, SURROGATE]).max(axis="columns")
    table[SHARE] = (false / table[KEPT].where(kept > 0)).clip(upper=1)
    if (pairs := result.scored_pairs) is not None:
        table[UNTRUE] = _reaching(pairs.scores[~pairs.is_true], thresholds)
        table[PRECISION] = 1 - table[UNTRUE] / _reaching(pairs.scores, thresholds)
    return table


def _reaching(scores: Floats, thresholds: Floats) -> Integers:
    return np.searchsorted(np.sort(-scores), -thresholds, side="right")


def _advice(result: Result) -> str:
    """Never to keep an edge that is more likely false, even if sure ones would make up for it."""
    table = cut_table(result, result.found["score"].to_numpy(float))
    safe = table[table[SHARE] <= TOLERATED_FALSE_SHARE]
    goal = f"the share of false {result.noun}s within {TOLERATED_FALSE_SHARE:.0%}"
    by = "the more cautious of the model and the surrogate" if SURROGATE in table else "the model"
    if safe.empty:
        return f"By {by}, no threshold keeps {goal}."
    cut = safe.iloc[-1]
    advice = (
        f"To keep {goal} by {by}, take the best {counted(int(cut[KEPT]), result.noun)}, down to a "
        f"probability of {cut['Threshold']:.2f}."
    )
    if (pairs := result.scored_pairs) is not None and pd.notna(cut[PRECISION]):
        judged = (pairs.scores >= cut["Threshold"]).sum()
        among = "them" if judged == cut[KEPT] else f"the {judged:,} that were not in the priors"
        advice += (
            f" The truth lacks {cut[UNTRUE]:,.0f} of {among}: a precision of {cut[PRECISION]:.0%}."
        )
    return advice


def _explanation(result: Result) -> str:
    text = (
        f"The model counts a probability of 0.8 as 0.2 of a false {result.noun}. That holds only "
        "as far as it fits the data, so it is a best case."
    )
    if surrogate := result.checks.surrogate:
        text += (
            " The surrogate is these data with every link broken, while each variable keeps its "
            "rhythm, trend and response to the inputs or the environment. All that the same "
            "analysis finds there is false. The share takes the larger of the two counts."
        )
        text += " The surrogate's count leaves out the inputs' edges." * bool(surrogate.inputs)
    if (pairs := result.scored_pairs) is not None:
        text += " If the truth is incomplete, the precision is a lower bound."
        text += " It leaves out the edges in the priors." * bool(pairs.true_in_priors)
    return text


@styled()
def _cut_figure(result: Result) -> Figure:
    # Near 0 every candidate is kept, which would flatten the part of the curves that matters.
    table = cut_table(result, np.linspace(CONCEIVABLE, 1, 181))
    figure = Figure((7.5, 2.8))
    axes = figure.add_axes((0.1, 0.17, 0.87, 0.72))
    for name, colour in {KEPT: BLUE, EXPECTED: RED, SURROGATE: ORANGE, UNTRUE: INK}.items():
        if name in table:
            axes.plot(table["Threshold"], table[name], color=colour, label=name.lower())
    if result.prior_level is not None:
        axes.axvline(result.prior_level, color=GREY, linestyle=":", label="prior level")
    axes.set(xlabel="Threshold", ylabel=f"{result.noun.capitalize()}s", xlim=(0, 1), ylim=(0, None))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.legend(loc=(0, 1.02), ncols=5, columnspacing=1.2, handlelength=1.4)
    return figure
