"""The genes that each sample has knocked out, knocked down or overexpressed."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from tanglebank.data.numbers import ANSWERS, MISSING, is_number
from tanglebank.data.samples import Samples
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.table import Labels, first_rows, group_codes
from tanglebank.errors import listed, require_known, setting, suggestion

WILD_TYPE = MISSING | {"wt", "wildtype", "wild type", "wild-type", "control", "-"}


def with_genes(samples: Samples, known: Mapping[str, str], settings: SeriesSettings) -> Samples:
    """With a tuple of names for each label of a perturbation, and always with knock-outs.

    `known` has the variable that each name or identifier stands for.
    """
    design = samples.design
    genes = {kind: genes_of(each, known) for kind, each in design.perturbations.items()}
    _check_names(samples, genes, known, settings)
    for (kind, first), (other, second) in combinations(genes.items(), 2):
        for row in first_rows(group_codes(first, second)):
            if both := set(first[row]).intersection(second[row]):
                message = f"{min(both)!r} is under both {kind!r} and {other!r}. It cannot be both."
                raise samples.table.fault(message, design.row[row])
    for kind, each in design.perturbations.items():
        _check_course(samples, kind, each, genes[kind])
    none = np.empty(len(design.time), object)
    none.fill(())
    return replace(samples, design=replace(design, perturbations={"knockout": none} | genes))


def genes_of(labels: Labels, known: Mapping[str, str]) -> Labels:
    def split(label: str) -> tuple[str, ...]:
        if label in known:
            return (known[label],)
        if label.casefold() in WILD_TYPE:
            return ()
        return tuple(sorted({known.get(gene, gene) for gene in map(str.strip, label.split("+"))}))

    codes, distinct = pd.factorize(labels)
    return np.fromiter(map(split, distinct), object, len(distinct))[codes]


def _check_names(
    samples: Samples, genes: dict[str, Labels], known: Collection[str], settings: SeriesSettings
) -> None:
    """A name that is no variable's is that of an unmeasured gene, unless it may be a slip."""
    table = samples.table
    first = {
        name: (kind, row)
        for kind, column in genes.items()
        for row in first_rows(group_codes(column))[::-1]
        for name in column[row]
    }
    require_known(settings.unmeasured, first, "`unmeasured` names no perturbed gene")
    strange = sorted(set(first).difference(known))
    for name in sorted(set(strange).difference(settings.unmeasured)):
        # As in 'toc1-2', or 'PRR7, PRR9'.
        within = any(len(gene) > 1 and gene.casefold() in name.casefold() for gene in known)
        nearest = suggestion(name, known)
        no_name = is_number(name) or name.casefold() in ("", *ANSWERS) or "," in name
        if nearest or within or no_name:
            kind, row = first[name]
            advice = f" For genes that were not measured, set {setting('unmeasured', *strange)}."
            raise table.fault(
                f"{kind!r} holds genes joined by '+' and is empty for the wild type, but there is "
                f"no variable {name!r}{nearest}. Known: {listed(sorted(known), 30)}."
                + advice
                * (not no_name),
                samples.design.row[row],
            )
    if strange:
        table.reading.note(f"These were perturbed but not measured: {listed(strange, 40)}.")


def _check_course(samples: Samples, kind: str, labels: Labels, genes: Labels) -> None:
    design, points = samples.design, samples.design.averaged()
    for row in np.flatnonzero(genes != genes[first_rows(points)][points])[:1]:
        raise samples.table.fault(
            f"an earlier sample of the same series and time has another {kind!r}. Fill in every "
            "row, and give each experiment its own label in a column 'series'.",
            design.row[row],
        )
    # What a merged cell leaves when the sheet is saved as text.
    timed = np.flatnonzero(~design.steady)
    series, time = group_codes(design.series[timed]), pd.Series(design.time[timed])
    later = (time > time.groupby(series).transform("min")).to_numpy()
    named, filled = series[genes[timed].astype(bool)], series[later & (labels[timed] != "")]
    for row in timed[later & np.isin(series, np.setdiff1d(named, filled))][:1]:
        raise samples.table.fault(
            f"{kind!r} is filled in only at the series' first time. Fill in every row, with 'WT' "
            "where there is none.",
            design.row[row],
        )
