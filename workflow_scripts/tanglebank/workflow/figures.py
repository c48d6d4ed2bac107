"""The figures of a run's studies: checked when the Snakefile is read, and drawn by its jobs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import get_args

import pandas as pd

from tanglebank.evaluate.outcomes import Outcome
from tanglebank.settings import split_names
from tanglebank.simulate.simulator import Simulation
from tanglebank.studies.schema import (
    Comparison,
    Design,
    DetailName,
    FigureKind,
    detail_tables,
    parse_figure,
)
from tanglebank.workflow.gathering import study_outcomes
from tanglebank.workflow.selection import level_spelling
from tanglebank.workflow.stamps import remove_if_ours
from tanglebank.workflow.study import Case, Study
from tanglebank.workflow.variants import require_folder_names
lazy from tanglebank.studies.figures.chapter import Chapter, study_chapter
lazy from tanglebank.studies.results import Results


def check_figures(study: Study) -> None:
    for name, figure in _figures(study).items():
        figure.check(_design(study), _owner(study, name))


def draw_study(study: Study, report_folder: str) -> Chapter:
    chapter = study_chapter(
        study.name,
        study.settings.description,
        Path(os.path.relpath(study.folder, report_folder)).as_posix(),
        _figures(study),
        study_results(study),
    )
    for name in set(get_args(DetailName)).difference(chapter.details):
        # One from an earlier run would no longer be that of these fits.
        remove_if_ours(Path(study.folder, f"{name}.tsv"))
    return chapter


def study_results(study: Study) -> Results:
    files, design = StudyFiles(study), _design(study)
    some_targets = any(method.targets is not None for method in study.variants.values())
    return Results(files.scores(), tuple(design.levels), design, files, some_targets)


@dataclass(frozen=True)
class StudyFiles:
    """A finished study's results, by their row in scores.tsv."""

    study: Study

    @cached_property
    def _fits(self) -> list[tuple[Case, str]]:
        return list(product(self.study.cases, self.study.variants))

    def scores(self) -> pd.DataFrame:
        """Levels come from the config, since a table forgets their types."""
        labels = pd.DataFrame(
            {key: _text(level) for key, level in {**case.labels, "method": variant}.items()}
            | {"run": case.run_name}
            for case, variant in self._fits
        )
        scores = pd.read_csv(f"{self.study.folder}/scores.tsv", sep="\t")
        return scores.assign(
            **labels,
            mean_change_points=scores["mean_segments"] - 1,
            unconverged=scores["unconverged_targets"] > 0,
        )

    def outcomes(self, rows: Sequence[int]) -> list[Outcome]:
        fits = [self._fits[row] for row in rows]
        part = replace(
            self.study,
            cases=list(dict.fromkeys(case for case, _ in fits)),
            variants={variant: self.study.variants[variant] for _, variant in fits},
        )
        found = {(*each.labels.values(), each.method): each for each in study_outcomes(part)}
        return [found[*case.labels.values(), variant] for case, variant in fits]

    def simulation(self, row: int) -> Simulation:
        case, _ = self._fits[row]
        return next(replace(self.study, cases=[case]).simulations(case.shard))[1]

    def table(self, name: DetailName) -> pd.DataFrame:
        if name not in detail_tables(self.study.settings.figures):
            return pd.DataFrame()
        return pd.read_csv(f"{self.study.folder}/{name}.tsv", sep="\t")


def _design(study: Study) -> Design:
    settings = study.settings
    levels = {factor: list(map(_text, given)) for factor, given in settings.factors.items()}
    return Design(settings.simulator, levels | {"method": list(map(_text, settings.methods))})


def _figures(study: Study) -> dict[str, FigureKind]:
    """With their levels spelt as in the scores."""
    require_folder_names(study.settings.figures, "figure")
    figures = {}
    for name, entry in study.settings.figures.items():
        figure = parse_figure(name, entry, _owner(study, name))
        where = {factor: tuple(map(_text, chosen)) for factor, chosen in figure.where.items()}
        focus = {"focus": _text(figure.focus)} if isinstance(figure, Comparison) else {}
        figures[name] = figure.model_copy(update={"where": where, **focus})
    return figures


def _owner(study: Study, figure: str) -> str:
    return f"study {study.name!r}, figure {figure!r}"


def _text(level: object) -> str:
    """One spelling for a level, or for a level that is a list, however it was written."""
    return "null" if level is None else ",".join(map(level_spelling, split_names(level)))
