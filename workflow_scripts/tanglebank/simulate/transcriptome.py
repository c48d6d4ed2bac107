"""Read counts of a small transcriptome, whose regulators act by more than their mRNA shows."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data import read_edges, read_series
from tanglebank.simulate.simulator import Simulation, Simulator, sign_table

Share = Annotated[float, Field(ge=0, le=1)]

HOURS = (1, 2, 4, 8, 24)
# Of an activity or a shared programme: its correlation from one time to the next, and the share
# of its variance in which replicates differ.
PERSISTENCE, BETWEEN_REPLICATES = 0.6, 0.3
MEAN_PARENTS, ACTIVATING, EFFECT_SIZES = 1.0, 0.7, (0.3, 0.9)
PROGRAMMES, PROGRAMME_SD, GENE_SD = 3, 0.3, 0.3
# The mean and s.d. of a gene's log count, and the s.d. of a sample's log depth.
LOG_COUNT, LOG_DEPTH_SD = (4.5, 1.3), 0.3
SILENT_SHARE, SILENT_COUNT = 0.1, 0.2


class Transcriptome(Simulator):
    """A gene's log level is its regulators' weighted activities, plus programmes that all genes
    share, plus noise. A regulator's own mRNA follows its activity closely, loosely or not at all.

    `hidden` has the `counts` and `samples` as a user would have them, a database's `priors`, the
    true `activities` and the `signs`.
    """

    genes: Annotated[int, Field(ge=10, le=50_000)] = 700
    regulators: Annotated[int, Field(ge=2, le=6000)] = 25
    treatments: Annotated[int, Field(ge=2, le=500)] = 12
    replicates_per_time: Annotated[int, Field(ge=1, le=10)] = 2
    known: Share = 0.4
    """The share of the true edges that the priors list."""
    wrong: Share = 0.25
    """For each of those, the chance of a random edge beside it."""

    @model_validator(mode="after")
    def _has_targets(self) -> Self:
        if self.regulators >= self.genes:
            raise ValueError(f"regulators={self.regulators} must be fewer than genes={self.genes}.")
        return self

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        rng, count = np.random.default_rng(seed), self.regulators
        names = [f"TF{n:0{len(str(count))}}" for n in range(1, count + 1)]
        names += [f"g{n:0{len(str(self.genes))}}" for n in range(1, self.genes - count + 1)]
        silent = (rng.random(self.genes) < SILENT_SHARE) & (np.arange(self.genes) >= count)
        weights, activities = self._weights(rng) * ~silent, self._courses(count, rng)
        counts = self._counts(weights, activities, silent, rng)

        design = [range(1, self.treatments + 1), HOURS, range(1, self.replicates_per_time + 1)]
        samples = pd.MultiIndex.from_product(design, names=["treatment", "time", "replicate"])
        samples = samples.to_frame(index=False)
        labels = pd.Index([f"S{row + 1:03}" for row in samples.index], name="sample")
        samples = samples.assign(treatment="T" + samples["treatment"].astype(str)).set_axis(labels)
        table = pd.DataFrame(counts.T, pd.Index(names, name="gene"), labels)

        edges = np.argwhere(weights)
        signs = {(names[i], names[j]): int(np.sign(weights[i, j])) for i, j in edges}
        priors = [(names[i], names[j]) for i, j in self._priors(edges, rng)]
        return Simulation(
            data=read_series(table, samples=samples, scale="counts"),
            truth=read_edges(list(signs)),
            hidden={
                "counts": table,
                "samples": samples,
                "priors": read_edges(priors),
                "activities": pd.DataFrame(activities, labels, names[:count]),
                "signs": sign_table(signs),
            },
        )

    def _weights(self, rng: np.random.Generator) -> Floats:
        """(regulators, genes). Some have many targets, and none regulates another regulator."""
        shape = (self.regulators, self.genes)
        chances = MEAN_PARENTS * rng.dirichlet(np.ones(self.regulators))
        linked = rng.random(shape) < chances[:, None]
        linked[:, : self.regulators] = False
        signs = np.where(rng.random(shape) < ACTIVATING, 1, -1)
        return linked * signs * rng.uniform(*EFFECT_SIZES, shape)

    def _courses(self, count: int, rng: np.random.Generator) -> Floats:
        """(samples, count), with variance 1, by treatment, then time, and then replicate."""
        courses = rng.standard_normal((self.treatments, len(HOURS), 1, count))
        for step in range(1, len(HOURS)):
            courses[:, step] = _mixed(courses[:, step - 1], courses[:, step], PERSISTENCE)
        own = rng.standard_normal((self.treatments, len(HOURS), self.replicates_per_time, count))
        return _mixed(own, courses, np.sqrt(BETWEEN_REPLICATES)).reshape(-1, count)

    def _counts(
        self, weights: Floats, activities: Floats, silent: Mask, rng: np.random.Generator
    ) -> Integers:
        """(samples, genes)"""
        logs, count = activities @ weights, self.regulators
        mrnas = _mixed(activities, self._courses(count, rng), rng.random(count))
        logs[:, :count] = np.mean(EFFECT_SIZES) * mrnas
        loadings = rng.normal(0, PROGRAMME_SD, (PROGRAMMES, self.genes))
        logs += self._courses(PROGRAMMES, rng) @ loadings + rng.normal(0, GENE_SD, logs.shape)
        logs += rng.normal(*LOG_COUNT, self.genes) + rng.normal(0, LOG_DEPTH_SD, (len(logs), 1))
        return rng.poisson(np.where(silent, SILENT_COUNT, np.exp(logs)))

    def _priors(self, edges: Integers, rng: np.random.Generator) -> Integers:
        """(priors, 2)"""
        known = edges[rng.random(len(edges)) < self.known]
        wrong = known[rng.random(len(known)) < self.wrong]
        wrong[:, 1] = rng.integers(self.regulators, self.genes, len(wrong))
        return np.vstack([known, wrong])


def _mixed(first: Floats, second: Floats, correlation: Floats | float) -> Floats:
    """Of two independent values with variance 1, one with that variance that follows the first."""
    return correlation * first + np.sqrt(1 - np.square(correlation)) * second
