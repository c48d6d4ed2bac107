"""The chains over one community."""

import numpy as np

from tanglebank.arrays import Integers
from tanglebank.mcmc.sampler import Means, Sampler
from tanglebank.mcmc.threads import for_each_chain
from tanglebank.models.field.chain import Chain
from tanglebank.models.field.community import Community, Observations
from tanglebank.models.field.priors import FORBIDDEN, REQUIRED

TUNING_ROUNDS = 5


class FieldSampler(Sampler):
    """An iteration is a sweep over all pairs. `targets` are rows, and every species is a column."""

    def __init__(
        self,
        community: Community,
        observations: Observations,
        targets: Integers,
        chains: int,
        rng: np.random.Generator,
    ) -> None:
        self._targets, self._rules = targets, community.rules[targets]
        self.chain_count, self.candidates = chains, self._rules != FORBIDDEN
        streams = rng.spawn(chains)
        self._chains = for_each_chain(
            lambda chain: Chain(community, observations, streams[chain]), chains
        )

    def warm_up(self, iterations: int) -> None:
        def tune(chain: int) -> None:
            for _ in range(TUNING_ROUNDS):
                self._chains[chain].warm_up(iterations // TUNING_ROUNDS)

        for_each_chain(tune, self.chain_count)

    def advance(self, chain: int, iterations: Integers) -> Means:
        edges, effects, evidence = self._chains[chain].run(int(iterations[0]))
        return Means(
            np.where(self._rules == REQUIRED, 1.0, edges[self._targets]),
            effects[self._targets],
            np.tile(evidence, (len(self._targets), 1)),
        )
