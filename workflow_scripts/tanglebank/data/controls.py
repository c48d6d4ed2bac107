"""A control at time 0 that was measured once, and from which several series start."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tanglebank.data.reader_settings import SeriesSettings
from tanglebank.data.samples import Samples
from tanglebank.errors import listed, require_known


def with_shared_start(samples: Samples, settings: SeriesSettings) -> tuple[Samples, list[str]]:
    """With the control's rows copied to each series that starts later; and those series."""
    series, at_zero = samples.series, samples.time == 0
    begun = set(series[at_zero])
    lone = sorted(begun.difference(series[~at_zero]))
    require_known(settings.control, begun, "`control` names no series with a time 0")
    # Beside series that have their own time 0, one that ends there has just been cut short.
    controls = settings.control or [label for label in lone if not label or len(lone) == len(begun)]
    late = _late_series(samples, settings) if lone or controls else {}
    if lone and late and not controls:
        samples.table.note(
            f"{listed(lone)} end at time 0, and {listed(late)} begin later. If one is the others' "
            "start, name it in `control`."
        )
    starts = _controls_of(samples, late, list(controls))
    spent = [label for label in lone if label in starts.values()]
    if any(series) and not all(series) and "" not in spent:
        raise samples.fault("the label of the series is missing.", int((series == "").argmax()))
    if not starts:
        return samples, []

    for control in dict.fromkeys(starts.values()):
        started = listed(label for label in starts if starts[label] == control)
        shown = repr(control) if control else "the samples without a label"
        samples.table.note(f"Time 0 of {shown} is also the start of {started}.")
    own = np.flatnonzero(~np.isin(series, spent))
    copies = [np.flatnonzero(at_zero & (series == control)) for control in starts.values()]
    firsts = np.repeat([late[label] for label in starts], [len(rows) for rows in copies])
    # A copy has the control's values, under the series' own label and perturbations.
    shared, named = samples.take(np.concatenate([own, *copies])), samples.take(np.r_[own, firsts])
    return replace(shared, series=named.series, perturbations=named.perturbations), list(starts)


def _late_series(samples: Samples, settings: SeriesSettings) -> dict[str, int]:
    """Those that begin after time 0, each with its first row."""
    times = pd.Series(samples.time).groupby(samples.series).agg(["min", "max", "idxmin"])
    # Many series of one sample each are more often a wrong column of labels than a design.
    longer = (times["max"] > times["min"]) | bool(settings.control)
    return dict(times["idxmin"][(times["min"] > 0) & longer])


def _controls_of(samples: Samples, late: dict[str, int], controls: list[str]) -> dict[str, str]:
    """For each series, given with its first row, the control with its knock-outs and its words.

    So 'WT_mock' starts 'WT_heat' and not 'mut_heat', while 'untreated' starts them all.
    """
    knockouts = samples.perturbations["knockout"]
    words = {label: set(re.findall(r"[^\W_]+", label)) for label in (*late, *controls)}
    in_labels = set().union(*(words[label] for label in late))
    starts: dict[str, str] = {}
    for label, row in late.items():
        fits = {
            control: len(words[control] & words[label])
            for control in controls
            if knockouts[(samples.series == control).argmax()] == knockouts[row]
            and (words[control] & words[label] or words[control].isdisjoint(in_labels))
        }
        best = [control for control in fits if fits[control] == max(fits.values())]
        if best[1:]:
            raise samples.fault(
                f"the series {label!r} has no time 0, and could start from any of {listed(best)}. "
                "Name one in `control`, or repeat its rows under each series that it starts.",
                row,
            )
        starts |= {label: best[0]} if best else {}
    return starts
