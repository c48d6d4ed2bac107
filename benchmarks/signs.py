"""Each method's signs against the simulators' true ones.

    python benchmarks/signs.py [METHOD ...]

The edges that count are the true ones with a probability above 0.9 or, where scores only rank,
the true ones among as many top edges as the truth has.
"""

import sys

import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.methods import METHODS, method_class
from tanglebank.simulate.clock.simulator import NETWORKS, Clock
from tanglebank.simulate.food_web.simulator import FoodWeb

# These give no signs, or none of their own, or need more genes than the simulators have.
LEFT_OUT = {"gp", "mbn", "banjo", "forest", "ensemble", "plugin", "regulon"}
SEED = 2027


def right_signs(simulation, method):
    network, true = tb.infer(simulation.data, method, threads=1), simulation.hidden["signs"]
    edges = network.edges.query("score > 0")
    found = (
        edges[edges.score > 0.9] if network.probabilities else edges.nlargest(len(true), "score")
    )
    both = found.merge(true, on=["regulator", "target"])
    return both.sign_x == both.sign_y


def main():
    seeds = iter(np.random.SeedSequence(SEED).spawn(100))
    simulations = {
        "series": [
            Clock(network=name, rates="forward").simulate(next(seeds)) for name in 2 * [*NETWORKS]
        ],
        "survey": [FoodWeb(beta=beta).simulate(next(seeds)) for beta in 2 * [-2, -4, -6, -8]],
    }
    for method in sys.argv[1:] or [name for name in METHODS if name not in LEFT_OUT]:
        for kind in method_class(method).kinds:
            right = pd.concat(right_signs(each, method) for each in simulations[kind])
            print(f"{method:16} {kind}: {right.sum():3} of {len(right):3} right", flush=True)


if __name__ == "__main__":
    main()
