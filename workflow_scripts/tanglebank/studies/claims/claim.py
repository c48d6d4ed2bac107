"""A published finding, as a quantity of one study and the range in which it should lie."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import product
from math import inf
from typing import Any, Literal, NamedTuple, Self

import yaml
from pydantic import Field, model_validator

from tanglebank.settings import Names, Settings
from tanglebank.studies.schema import SomeLevels

SOURCES = ("genes", "species", "coupling")
# Half of the smallest difference in an area that the thesis treats as an effect (4.6.5).
MARGIN = 0.01
# A size may miss the published one by this share of it.
TOLERANCE = 0.5

Relation = Literal["higher", "lower", "same", "not higher", "not lower"]
RELATIONS: dict[Relation, tuple[float, float]] = {
    "higher": (0, inf),
    "lower": (-inf, 0),
    "same": (-MARGIN, MARGIN),
    "not higher": (-inf, MARGIN),
    "not lower": (-MARGIN, inf),
}


class Part(NamedTuple):
    """One of the comparisons that must all hold."""

    measure: str
    levels: dict[str, str]
    contrast: dict[str, tuple[str, str]]
    """For each factor, a level and the one that is subtracted from it."""


class Claim(Settings):
    """docs/results.md describes each setting."""

    claim: str
    source: str
    published: str
    study: str
    simulator: str
    measure: Names = ("auroc",)
    given: dict[str, Any] = Field(default_factory=dict)
    where: dict[str, SomeLevels] = Field(default_factory=dict)
    each: dict[str, SomeLevels] = Field(default_factory=dict)
    compare: dict[str, tuple[SomeLevels, SomeLevels]] = Field(default_factory=dict)
    expect: Relation | None = None
    about: float | None = None
    within: tuple[float | None, float | None] | None = None

    @model_validator(mode="after")
    def _one_range(self) -> Self:
        if [self.expect, self.about, self.within].count(None) != 2:
            raise ValueError("give one of `expect`, `about` and `within`.")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        """The open range of values that agree with the claim."""
        if self.about is not None:
            slack = TOLERANCE * abs(self.about)
            return self.about - slack, self.about + slack
        if self.expect:
            return RELATIONS[self.expect]
        assert self.within
        low, high = self.within
        return -inf if low is None else low, inf if high is None else high

    @property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """All that it names, by factor."""
        compared = {factor: first + second for factor, (first, second) in self.compare.items()}
        return self.where | self.each | compared

    def parts(self) -> Iterator[Part]:
        pairs = [list(product(*sides)) for sides in self.compare.values()]
        for measure, levels, contrast in product(
            self.measure, product(*self.each.values()), product(*pairs)
        ):
            yield Part(
                measure,
                dict(zip(self.each, levels, strict=True)),
                dict(zip(self.compare, contrast, strict=True)),
            )


def published_claims() -> list[Claim]:
    """A file lists groups, whose settings go to each of their `claims` that lacks its own."""
    claims = []
    for name in SOURCES:
        text = (files("tanglebank.studies.claims") / "published" / f"{name}.yaml").read_text(
            "utf-8"
        )
        for group in yaml.safe_load(text):
            entries = group.pop("claims")
            claims += [Claim.parse(group | entry, f"{name}.yaml") for entry in entries]
    return claims
