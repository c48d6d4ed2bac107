"""A control at time 0 that was measured once, and from which several series start."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tanglebank.data.design import Design
from tanglebank.data.samples import Samples
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.errors import listed, require_known


def with_shared_start(samples: Samples, settings: SeriesSettings) -> tuple[Samples, list[str]]:
    """With the control's rows copied to each series that starts later; and those series."""
    design = samples.design
    at_zero = design.time == 0
    lone = sorted(set(design.series[at_zero]).difference(design.series[~at_zero]))
    begun = set(design.series[at_zero])
    require_known(settings.control, begun, "`control` names no series with a time 0")
    # Beside series that have their own time 0, one that ends there has just been cut short.
    controls = list(settings.control) or [
        label for label in lone if not label or len(lone) == len(begun)
    ]
    late = _late_series(design, settings) if lone or controls else {}
    starts = _controls_of(samples, late, controls)
    if lone and late and not controls:
        samples.table.reading.note(
            f"{listed(lone)} end at time 0, and {listed(late)} begin later. If one is the others' "
            "start, name it in `control`."
        )
    if any(design.series) and "" not in set(lone).intersection(starts.values()):
        for row in np.flatnonzero(design.series == "")[:1]:
            raise samples.table.fault("the label of the series is missing.", design.row[row])
    if not starts:
        return samples, []

    own = np.flatnonzero(~np.isin(design.series, list(set(lone).intersection(starts.values()))))
    copies = [np.flatnonzero(at_zero & (design.series == control)) for control in starts.values()]
    firsts = np.repeat([late[label] for label in starts], [len(rows) for rows in copies])
    # A copy has the control's values, under the series' own label and perturbations.
    shared, labelled = samples.take(np.concatenate([own, *copies])), design.take(np.r_[own, firsts])
    relabelled = replace(
        shared.design, series=labelled.series, perturbations=labelled.perturbations
    )
    for control in dict.fromkeys(starts.values()):
        samples.table.reading.note(
            f"Time 0 of {repr(control) if control else 'the samples without a label'} is also the "
            f"start of {listed(label for label in starts if starts[label] == control)}."
        )
    return replace(shared, design=relabelled), list(starts)


def _late_series(design: Design, settings: SeriesSettings) -> dict[str, int]:
    """Those that begin after time 0, each with its first row."""
    times = pd.Series(design.time).groupby(design.series).agg(["min", "max", "idxmin"])
    # Many series of one sample each are more often a wrong column of labels than a design.
    longer = (times["max"] > times["min"]) | bool(settings.control)
    return dict(times["idxmin"][(times["min"] > 0) & longer])


def _controls_of(samples: Samples, late: dict[str, int], controls: list[str]) -> dict[str, str]:
    """For each series, given with its first row, the control with its knock-outs and its words.

    So 'WT_mock' starts 'WT_heat' and not 'mut_heat', while 'untreated' starts them all.
    """
    design = samples.design
    knockouts = design.perturbations["knockout"]
    words = {label: set(re.findall(r"[^\W_]+", label)) for label in (*late, *controls)}
    own = {control: knockouts[(design.series == control).argmax()] for control in controls}
    in_labels = set().union(*(words[label] for label in late))
    starts: dict[str, str] = {}
    for label, row in late.items():
        fits = {
            control: len(words[control] & words[label])
            for control in controls
            if own[control] == knockouts[row]
            and (words[control] & words[label] or words[control].isdisjoint(in_labels))
        }
        most = max(fits.values(), default=0)
        best = [control for control in fits if fits[control] == most]
        if best[1:]:
            raise samples.table.fault(
                f"the series {label!r} has no time 0, and could start from any of {listed(best)}. "
                "Name one in `control`, or repeat its rows under each series that it starts.",
                design.row[row],
            )
        starts |= {label: best[0]} if best else {}
    return starts
