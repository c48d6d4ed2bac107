"""The result of inference: each target's Fit, and the tables that users read."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure
lazy from networkx import DiGraph

from tanglebank.arrays import Integers
from tanglebank.data import Source
from tanglebank.errors import InputError, require_known
from tanglebank.evidence import Checks
from tanglebank.fit import Diagnostics, Fit, Maps, Regulons
from tanglebank.predicting import Predictor, cannot_predict
from tanglebank.ranking import CONCEIVABLE, Ranking
from tanglebank.regulons import activity_table, known_table, regulator_table, statuses
lazy from tanglebank.drawing.graph import network_figure

DIAGNOSTICS = [each.name for each in fields(Diagnostics)]
MOST_EDGES, FEWEST_PER_TARGET = 1_000_000, 10
EFFECT_COLUMNS = ["effect", "effect_low", "effect_high"]
LINE_ENDS = ["x_from", "y_from", "x_to", "y_to"]
BOUNDARY_COLUMNS = ["target", *LINE_ENDS, "probability"]


class _Uncopied(tuple[object, ...]):
    """pandas copies a table's `attrs` item by item in every operation."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class TargetResult:
    regulators: tuple[str, ...]
    fit: Fit
    cpu_seconds: float

    @property
    def converged(self) -> bool:
        return not self.fit.history or self.fit.history[-1].converged

    def among(self, places: Integers) -> Self:
        """The edges of the regulators at these places."""
        fit, intervals = self.fit, self.fit.effect_intervals
        intervals = None if intervals is None else intervals[places]
        fit = Fit(fit.scores[places], fit.effects[places], fit.history, effect_intervals=intervals)
        return replace(self, regulators=tuple(self.regulators[at] for at in places), fit=fit)


@dataclass(frozen=True, eq=False)
class Network:
    """What `infer` found. Start with `edges` and `plot()`.

    `method` is the method's name.
    `variables` are all that the data hold, whether or not they took part.
    `results` are the raw fits by target, in sorted order.
    `set_aside` has each variable that was left out, or not fitted as a target, with the reason.
    `probabilities` says whether the scores are probabilities. Other scores only rank the edges.
    `notes` are sentences from the method, such as which samples it could not use.
    `identifiers` has the name that `labels` gave to each of the file's identifiers.
    `priors` are the (regulator, target) pairs that the method was told are likely edges.
    `regulons` holds what `regulon` finds out about the regulators, such as their activities.
    `paired` says whether the two edges of a pair count as one link, as in a survey.
    `predictor` is the fitted model behind `predict`, from `kinetic` and `field`.
    `checks` say whether to believe the network, if they were asked for.
    """

    method: str
    variables: tuple[str, ...]
    results: dict[str, TargetResult] = field(repr=False)
    set_aside: dict[str, str]
    probabilities: bool = False
    notes: tuple[str, ...] = ()
    regulons: Regulons | None = field(default=None, repr=False)
    identifiers: dict[str, str] = field(default_factory=dict, repr=False)
    priors: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    paired: bool = False
    predictor: Predictor | None = field(default=None, repr=False)
    checks: Checks | None = field(default=None, repr=False)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """One network from those of separate blocks of targets."""
        parts = list(parts)
        results = {target: result for part in parts for target, result in part.results.items()}
        set_aside = {name: reason for part in parts for name, reason in part.set_aside.items()}
        return replace(
            parts[0],
            results=dict(sorted(results.items())),
            set_aside=dict(sorted(set_aside.items())),
            notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        )

    @cached_property
    def edges(self) -> pd.DataFrame:
        """`regulator`, `target`, `score`, `sign` and `converged`, for every candidate pair.

        A method that estimates effects adds `effect`, the size of the effect if the edge exists,
        and its 90% interval from `effect_low` to `effect_high`. With priors, `regulon` adds each
        edge's `status`: that in `known_edges`, or "new" for any other edge that is likely.
        """
        return self._table_of(self.results)

    @property
    def candidate_count(self) -> int:
        return sum(len(result.regulators) for result in self.results.values())

    def best_edges(self, per_target: int | None = None) -> pd.DataFrame:
        """The rows of `edges` for each target's best regulators, without making the others.

        By default it has all of up to a million candidates, and else about a million. It always
        has the edges with a probability of at least 0.1.
        """
        if per_target is None:
            if self.candidate_count <= MOST_EDGES:
                return self.edges
            per_target = max(MOST_EDGES // len(self.results), FEWEST_PER_TARGET)
        chosen = {}
        for target, result in self.results.items():
            scores = result.fit.scores
            kept = (scores >= CONCEIVABLE) & self.probabilities
            kept[np.argsort(-scores, kind="stable")[:per_target]] = True
            chosen[target] = result.among(np.flatnonzero(kept))
        return self._table_of(chosen)

    def _at_least(self, threshold: float) -> pd.DataFrame:
        return self._table_of(
            {
                target: result.among(np.flatnonzero(result.fit.scores >= threshold))
                for target, result in self.results.items()
            }
        )

    def _table_of(self, results: Mapping[str, TargetResult]) -> pd.DataFrame:
        parts = results.values()
        counts = [len(part.regulators) for part in parts]
        effects = np.concatenate([part.fit.effects for part in parts])
        edges = pd.DataFrame(
            {
                "regulator": [name for part in parts for name in part.regulators],
                "target": np.repeat(np.array(list(results), object), counts),
                "score": np.concatenate([part.fit.scores for part in parts]),
                "sign": np.sign(effects).astype(int),
                "converged": np.repeat([part.converged for part in parts], counts),
            }
        )
        intervals = [part.fit.effect_intervals for part in parts]
        if given := [each for each in intervals if each is not None]:
            estimated = np.repeat([each is not None for each in intervals], counts)
            sizes = np.full((len(edges), len(EFFECT_COLUMNS)), np.nan, effects.dtype)
            sizes[estimated] = np.column_stack([effects[estimated], np.concatenate(given)])
            edges[EFFECT_COLUMNS] = sizes
        if self.regulons and not self.regulons.known.empty:
            edges["status"] = statuses(edges, self.regulons)
        edges.attrs["variables"] = _Uncopied(self.variables)
        edges.attrs["identifiers"] = self.identifiers
        edges.attrs["priors"] = _Uncopied(self.priors)
        return edges

    @cached_property
    def ranking(self) -> Ranking:
        """The `best_edges` in order, and those that count as found."""
        return Ranking(self.best_edges(), self.probabilities, paired=self.paired)

    def predict(self, table: Source) -> pd.DataFrame:
        """Fill in what is missing from a table with the data's own headings, or from its file.

        For a series it has `time`, any `series`, inputs, `light` and perturbations, and optionally
        the levels in each series' first row. A time of "steady" asks for the equilibrium. For a
        survey it has a row per site, with its coordinates, its environment and any known species.

        The result has a `row` (from 0), `variable` and `mean` for each missing value, in the
        file's units. `low` and `high` bound a new measurement with probability 0.9.
        """
        if self.predictor is None:
            raise cannot_predict(self.method)
        return self.predictor.predict(table)

    @property
    def knockouts(self) -> pd.DataFrame:
        """From `kinetic`: the knock-outs that would tell most about the uncertain edges."""
        return self._model_table("knockouts", "kinetic")

    @property
    def responses(self) -> pd.DataFrame:
        """From `field`: each species' response to each environment column, with its interval."""
        return self._model_table("responses", "field")

    @property
    def variation(self) -> pd.DataFrame:
        """From `field`: the shares of each species' variation that each cause accounts for."""
        return self._model_table("variation", "field")

    def _model_table(self, name: str, method: str) -> pd.DataFrame:
        if self.predictor is None or name not in self.predictor.tables:
            raise InputError(f"{self.method} gives no {name}; {method} does.")
        return self.predictor.tables[name]

    @property
    def regulators(self) -> pd.DataFrame:
        """From `regulon`: the regulators ranked, with counts of their targets and their groups."""
        return regulator_table(self.ranking.found, self._regulons)

    @property
    def activities(self) -> pd.DataFrame:
        """From `regulon`: a row for each sample, which says what it is and has each activity."""
        return activity_table(self._regulons)

    @property
    def known_edges(self) -> pd.DataFrame:
        """From `regulon`: whether the data confirm or contradict each edge in the priors."""
        return known_table(self._regulons)

    @property
    def _regulons(self) -> Regulons:
        if self.regulons is None:
            raise InputError(
                f"{self.method} does not model the regulators' activities; regulon does."
            )
        return self.regulons

    @cached_property
    def history(self) -> pd.DataFrame:
        """The diagnostics of each sampled target at each check."""
        rows = [
            {"target": target, **asdict(check)}
            for target, result in self.results.items()
            for check in result.fit.history
        ]
        return pd.DataFrame(rows, columns=["target", *DIAGNOSTICS])

    @property
    def convergence(self) -> pd.DataFrame:
        """The final diagnostics of each sampled target, and any probability of `unregulated`."""
        last = self.history.drop_duplicates("target", keep="last", ignore_index=True)
        return last if self.unregulated.empty else last.join(self.unregulated, on="target")

    @property
    def unregulated(self) -> pd.Series:
        """By target, from `kinetic`: the probability that no measured regulator is needed."""
        chances = {target: result.fit.unregulated for target, result in self.results.items()}
        return pd.Series(chances, dtype=float, name="unregulated").dropna()

    @property
    def maps(self) -> dict[str, Maps]:
        """By target, from the methods that cut a survey into segments."""
        return {name: result.fit.maps for name, result in self.results.items() if result.fit.maps}

    @cached_property
    def boundaries(self) -> pd.DataFrame:
        """The probability that each piece of line between two cells parts a target's segments."""
        tables = [pd.DataFrame(columns=BOUNDARY_COLUMNS)] if not self.maps else []
        for target, maps in self.maps.items():
            x, y = maps.x_borders[:, None], maps.y_borders[None, :]
            for values in (
                (x[1:-1], y[:, :-1], x[1:-1], y[:, 1:], maps.x_boundaries),
                (x[:-1], y[:, 1:-1], x[1:], y[:, 1:-1], maps.y_boundaries),
            ):
                columns = [target, *(column.ravel() for column in np.broadcast_arrays(*values))]
                tables.append(pd.DataFrame(dict(zip(BOUNDARY_COLUMNS, columns, strict=True))))
        return pd.concat(tables, ignore_index=True)

    def plot(self, threshold: float | None = None) -> Figure:
        """Draw the edges that score at least `threshold`; by default, the likely or best ones."""
        return network_figure(self.ranking, threshold)

    def to_networkx(self, threshold: float | None = None) -> DiGraph:
        """A directed graph of the edges that score at least `threshold`; by default, of all."""
        graph = DiGraph(method=self.method)
        names = set(self.results).union(*(result.regulators for result in self.results.values()))
        graph.add_nodes_from(sorted(names))
        kept = self.edges if threshold is None else self._at_least(threshold)
        graph.add_edges_from(
            (edge.pop("regulator"), edge.pop("target"), edge) for edge in kept.to_dict("records")
        )
        return graph

    def coefficients(self, regulator: str, target: str) -> pd.DataFrame:
        """An edge's posterior mean `coefficient` at the centre `x`, `y` of each surveyed cell."""
        require_known([target], self.results, "The network has no target")
        result = self.results[target]
        require_known([regulator], result.regulators, f"{target!r} has no candidate")
        if (maps := result.fit.maps) is None:
            raise InputError(f"{self.method} gives no maps of coefficients; bram and bramp do.")
        x_cell, y_cell = np.nonzero(maps.sites)
        return pd.DataFrame(
            {
                "x": (maps.x_borders[x_cell] + maps.x_borders[x_cell + 1]) / 2,
                "y": (maps.y_borders[y_cell] + maps.y_borders[y_cell + 1]) / 2,
                "coefficient": maps.coefficients[
                    result.regulators.index(regulator), x_cell, y_cell
                ],
            }
        )
