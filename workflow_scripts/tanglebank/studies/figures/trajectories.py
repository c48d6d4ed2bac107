"""The molecule counts behind one data set of the clock."""

from tanglebank.drawing.style import PALE
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    Findings,
)
from tanglebank.studies.figures.panels import add_legend, grid, line_style
from tanglebank.studies.results import Results
from tanglebank.studies.schema import Trajectories


def draw_trajectories(plot: Trajectories, results: Results) -> Findings:
    simulation, which = results.example()
    experiments = simulation.hidden["trajectories"].groupby("series", sort=False)
    figure, panels = grid(len(experiments), height=1.7, columns=4, sharey=True)
    for axes, (name, counts) in zip(panels, experiments, strict=True):
        hours = counts["time"]
        for index, variable in enumerate(plot.variables):
            axes.plot(hours, counts[variable], linewidth=1, **line_style(index))
        whole_height = axes.get_xaxis_transform()
        axes.fill_between(hours, 0, 1, counts["light"] < 0.5, color=PALE, transform=whole_height)
        axes.set(title=name, xlim=(hours.min(), hours.max()), xticks=hours.quantile([0, 0.5, 1]))
    figure.supxlabel("Hours after dawn", size="medium")
    figure.supylabel("Molecules", size="medium")
    add_legend(figure, "", plot.variables)
    caption = f"The observed day of each experiment, with darkness in grey ({which})."
    return Findings([Picture.of(figure, "", caption)])
