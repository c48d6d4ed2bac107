"""`regulon`: latent activities of regulators, for whole transcriptomes. See docs/regulon.md."""

from typing import Any

from tanglebank.data import Series
from tanglebank.errors import InputError
from tanglebank.fit import Fit, Regulons
from tanglebank.methods.knowledge import EdgeBeliefs
from tanglebank.methods.method import StagedMethod
from tanglebank.problems import Question
lazy from tanglebank.models.regulon.stages import fit_targets, shared_stage

# With fewer genes, what they all share cannot be told from regulation.
MIN_GENES = 100
MIN_SAMPLES = 8
MAX_SAMPLES = 5000
MAX_REGULATORS = 6000
MAX_PAIRS = 60_000_000


class Regulon(StagedMethod[Series]):
    name = "regulon"
    kinds = ("series",)
    gives_probabilities = True
    uses_steady_states = True
    infers_activities = True

    priors: EdgeBeliefs = ()

    @property
    def edge_priors(self) -> tuple[tuple[str, str, float | None], ...]:
        return self.priors

    def notes(self, data: Any) -> tuple[str, ...]:
        return (
            "regulon compares genes across all samples, and does not use their order in time.",
            "An effect is the correlation between the target and the regulator's activity, once "
            "what all genes share is played down. The activity is taken to rise with the "
            "regulator's mRNA, so a repressor of its own gene looks like an activator. Where the "
            "two are unrelated, an effect has no sign, and is 0.",
        )

    def check(self, data: Series, question: Question) -> None:
        samples, regulators = _count_samples(data), len(question.regulators)
        if not has_enough_data(data):
            raise InputError(
                f"regulon needs at least {MIN_GENES} genes and {MIN_SAMPLES} samples, and the data "
                f"have {len(data.variables):,} and {samples:,}. Use `kinetic`."
            )
        if samples > MAX_SAMPLES:
            raise InputError(f"regulon takes at most {MAX_SAMPLES:,} samples, not {samples:,}.")
        if regulators > MAX_REGULATORS or regulators * len(question.targets) > MAX_PAIRS:
            raise InputError(
                f"regulon takes at most {MAX_REGULATORS:,} regulators and {MAX_PAIRS:,} pairs, and "
                f"there are {regulators:,} regulators for each of {len(question.targets):,} "
                "targets. Name the transcription factors in `regulators`."
            )

    def shared_stage(self, data: Series, question: Question) -> Any:
        return shared_stage(data, question)

    def fit_targets(self, shared: Any, question: Question) -> list[Fit]:
        return fit_targets(shared, question)

    def regulons(self, shared: Any) -> Regulons:
        return shared.regulons


def has_enough_data(series: Series) -> bool:
    return len(series.variables) >= MIN_GENES and _count_samples(series) >= MIN_SAMPLES


def _count_samples(series: Series) -> int:
    return sum(len(part.levels) for part in (series.replicates or series, series.steady) if part)
