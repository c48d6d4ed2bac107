"""The genes that each sample has knocked out, knocked down or overexpressed."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from tanglebank.data.cells import ANSWERS, MISSING, is_number
from tanglebank.data.groups import Labels, first_rows, group_codes
from tanglebank.data.reader_settings import SeriesSettings
from tanglebank.data.samples import Samples
from tanglebank.errors import listed, require_known, setting, suggestion

WILD_TYPE = MISSING | {"wt", "wildtype", "wild type", "wild-type", "control", "-"}


def with_genes(samples: Samples, known: Mapping[str, str], settings: SeriesSettings) -> Samples:
    """With a tuple of names for each label of a perturbation, and always with knock-outs.

    `known` has the variable that each name or identifier stands for.
    """
    genes = {kind: genes_of(labels, known) for kind, labels in samples.perturbations.items()}
    _check_names(samples, genes, known, settings)
    for (kind, first), (other, second) in combinations(genes.items(), 2):
        for row in first_rows(group_codes(first, second)):
            if both := set(first[row]).intersection(second[row]):
                raise samples.fault(f"{min(both)!r} cannot be both {kind!r} and {other!r}.", row)
    for kind in genes:
        _check_course(samples, kind, genes[kind])
    none = genes_of(np.full(len(samples.time), "", object), {})
    return replace(samples, perturbations={"knockout": none} | genes)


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
        no_name = is_number(name) or name.casefold() in ("", *ANSWERS) or "," in name
        if (nearest := suggestion(name, known)) or within or no_name:
            kind, row = first[name]
            advice = f" For genes that were not measured, set {setting('unmeasured', *strange)}."
            raise samples.fault(
                f"{kind!r} holds genes joined by '+' and is empty for the wild type, but there is "
                f"no variable {name!r}{nearest}. Known: {listed(sorted(known), 30)}."
                f"{'' if no_name else advice}",
                row,
            )
    if strange:
        samples.table.note(f"These were perturbed but not measured: {listed(strange, 40)}.")


def _check_course(samples: Samples, kind: str, genes: Labels) -> None:
    advice = "Fill in every row, with 'WT' for none, and give each series its own label."
    points = samples.points()
    for row in np.flatnonzero(genes != genes[first_rows(points)][points])[:1]:
        raise samples.fault(f"a sample of its series and time has another {kind!r}. {advice}", row)
    # What a merged cell leaves when the sheet is saved as text.
    series, timed = group_codes(samples.series), ~samples.steady
    later = timed & (samples.time > pd.Series(samples.time).groupby(series).transform("min"))
    filled = series[later & (samples.perturbations[kind] != "")]
    emptied = np.setdiff1d(series[timed & genes.astype(bool)], filled)
    for row in np.flatnonzero(later & np.isin(series, emptied))[:1]:
        raise samples.fault(f"{kind!r} is filled in only at the series' first time. {advice}", row)
