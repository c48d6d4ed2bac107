"""The kinds of figure, as settings. They are checked before any job starts, so this module
imports nothing that draws or fits."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from tanglebank.errors import InputError, listed, require_known
from tanglebank.evaluate.outcomes import AREAS, SHARES
from tanglebank.settings import Names, Settings, split_names
from tanglebank.simulate.clock.parameters import SPECIES
from tanglebank.simulate.clock.reactions import GENES
from tanglebank.simulate.registry import simulator_class

Score = Literal[
    "auroc",
    "auprec",
    "auprec_unextrapolated",
    "true_found",
    "false_found",
    "mean_change_points",
    "cpu_seconds",
]
Scores = Annotated[tuple[Score, ...], BeforeValidator(split_names), Field(min_length=1)]
TableName = Literal["means", "paired", "anova", "effects"]
"""Tables of statistics, which every study has."""
DetailName = Literal["edges", "clusters"]
"""Tables that a study has only if it has a figure of networks, or of clusters."""
Level = Annotated[str, BeforeValidator(str)]
SomeLevels = Annotated[tuple[Level, ...], BeforeValidator(split_names), Field(min_length=1)]

SURVEYS = ("hebrides", "food_web", "synth_bram", "synth_bramp")


@dataclass(frozen=True)
class Design:
    """A study as its config has it, before any subset is taken."""

    simulator: str
    levels: Mapping[str, Collection[str]]
    """Of each factor, and of `method`."""


class FigureKind(Settings):
    drawn_by: ClassVar[str]
    """The function in this package that takes the settings and the Results."""
    simulators: ClassVar[tuple[str, ...]] = ()
    """The only ones whose data it can draw, if it cannot draw all."""
    roles: ClassVar[tuple[str, ...]] = ()
    """The settings that name factors."""
    shows_fits: ClassVar[bool] = True
    """Whether it depends on the methods, and not on the data alone."""
    detail: ClassVar[DetailName | None] = None
    """The table that it adds to the study's."""

    title: str = ""
    where: dict[str, SomeLevels] = Field(default_factory=dict)

    def needs_truth(self) -> bool:
        given = self.model_dump(include={"score", "scores", "against"}).values()
        return any(
            score in AREAS + SHARES for names in given if names for score in split_names(names)
        )

    def check(self, design: Design, owner: str) -> None:
        """Raise an InputError, starting with `owner`, if the study cannot have this figure."""
        if self.simulators and design.simulator not in self.simulators:
            raise InputError(
                f"{owner}: this `kind` needs the simulator {' or '.join(self.simulators)}, "
                f"not {design.simulator}."
            )
        if self.needs_truth() and not simulator_class(design.simulator).has_truth:
            raise InputError(
                f"{owner}: areas need a true network, and {design.simulator} has none."
            )
        require_known(self.where, design.levels, f"{owner}: `where` names no factor")
        for factor, levels in self.where.items():
            require_known(levels, design.levels[factor], f"{owner}: `where`: there is no {factor}")
        role_of: dict[str, str] = {}
        for role in self.roles:
            given = getattr(self, role) or ()
            factors = [given] if isinstance(given, str) else given
            require_known(factors, design.levels, f"{owner}: `{role}` names no factor")
            for factor in factors:
                if factor in role_of:
                    raise InputError(
                        f"{owner}: {factor!r} is in both `{role_of[factor]}` and `{role}`."
                    )
                role_of[factor] = role


class Anova(FigureKind):
    drawn_by = "anova:draw_anova"

    score: Score = "auroc"


class Box(FigureKind):
    drawn_by = "means:draw_box"
    roles = ("by", "colour", "panels")

    scores: Scores = ("auroc",)
    by: str = "method"
    colour: str | None = None
    panels: Names = ()


class Sweep(FigureKind):
    drawn_by = "means:draw_sweep"
    roles = ("over", "colour", "panels")

    scores: Scores = ("auroc",)
    over: str
    against: Score | None = None
    colour: str | None = "method"
    panels: Names = ()


class Comparison(FigureKind):
    """One level of a factor against each of the others, all else being the same."""

    compare: str = "method"
    focus: Level

    def check(self, design: Design, owner: str) -> None:
        super().check(design, owner)
        levels = self.where.get(self.compare, design.levels[self.compare])
        require_known([self.focus], levels, f"{owner}: `focus` names no {self.compare}")
        if len(set(levels)) < 2:
            raise InputError(
                f"{owner}: `compare` needs two levels of {self.compare}, not {listed(levels)}."
            )


class Paired(Comparison):
    drawn_by = "differences:draw_paired"
    roles = ("compare", "by", "panels")

    scores: Scores = ("auroc",)
    by: str | None = None
    panels: Names = ()


class BlandAltman(Comparison):
    drawn_by = "differences:draw_bland_altman"
    roles = ("compare", "panels")

    score: Score = "auroc"
    panels: Names = ()


class Robustness(Comparison):
    drawn_by = "differences:draw_robustness"
    roles = ("compare", "over")

    scores: Scores = ("auroc",)
    over: str


class Agreement(Comparison):
    drawn_by = "chains:draw_agreement"
    roles = ("compare",)


class Convergence(FigureKind):
    drawn_by = "chains:draw_convergence"


class Curves(FigureKind):
    drawn_by = "curves:draw_curves"
    roles = ("colour",)

    colour: str = "method"

    def needs_truth(self) -> bool:
        return True


class Calibration(FigureKind):
    drawn_by = "calibration:draw_calibration"

    def needs_truth(self) -> bool:
        return True


class Trajectories(FigureKind):
    drawn_by = "trajectories:draw_trajectories"
    simulators = ("clock",)
    shows_fits = False

    variables: Annotated[Names, Field(min_length=1)] = tuple(GENES)

    def check(self, design: Design, owner: str) -> None:
        super().check(design, owner)
        require_known(self.variables, SPECIES, f"{owner}: `variables` names no species")


class Fields(FigureKind):
    drawn_by = "landscapes:draw_fields"
    simulators = ("food_web",)
    shows_fits = False
    roles = ("panels",)

    panels: Names = ()


class Segments(FigureKind):
    drawn_by = "landscapes:draw_segments"
    simulators = ("synth_bram", "synth_bramp")

    examples: Annotated[int, Field(ge=1, le=12)] = 3


class Networks(FigureKind):
    drawn_by = "networks:draw_networks"
    detail = "edges"

    threshold: Annotated[float, Field(gt=0, le=1)] = 0.5


class Quantiles(FigureKind):
    drawn_by = "quantiles:draw_quantiles"
    simulators = ("timet",)
    shows_fits = False


class ChangePoints(FigureKind):
    drawn_by = "transects:draw_change_points"
    simulators = SURVEYS

    species: Names = ()


class SpeciesClusters(FigureKind):
    drawn_by = "transects:draw_clusters"
    detail = "clusters"
    simulators = SURVEYS

    max_clusters: Annotated[int, Field(ge=2, le=20)] = 7


KINDS: dict[str, type[FigureKind]] = {
    "agreement": Agreement,
    "anova": Anova,
    "bland_altman": BlandAltman,
    "box": Box,
    "calibration": Calibration,
    "change_points": ChangePoints,
    "clusters": SpeciesClusters,
    "convergence": Convergence,
    "curves": Curves,
    "fields": Fields,
    "network": Networks,
    "paired": Paired,
    "quantiles": Quantiles,
    "robustness": Robustness,
    "segments": Segments,
    "sweep": Sweep,
    "trajectories": Trajectories,
}


def detail_tables(entries: Mapping[str, Mapping[str, Any]]) -> list[DetailName]:
    """Those that a study with these figures has."""
    kinds = (KINDS.get(str(entry.get("kind", name)), FigureKind) for name, entry in entries.items())
    return sorted({kind.detail for kind in kinds if kind.detail})


def parse_figure(name: str, entry: Mapping[str, Any], owner: str) -> FigureKind:
    """An entry's `kind` defaults to its name."""
    settings = dict(entry)
    kind = str(settings.pop("kind", name))
    require_known([kind], KINDS, f"{owner}: there is no `kind`")
    return KINDS[kind].parse(settings, owner)
