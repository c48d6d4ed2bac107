"""The clock as a `gillespy2.Model`."""

import re

import gillespy2

from tanglebank.simulate.clock.parameters import HILL_EXPONENTS, SPECIES
from tanglebank.simulate.clock.reactions import REACTIONS, model_values


def clock_model(omega: int = 100) -> gillespy2.Model:
    """The wild type in full light. Knock-outs, pruning and darkness are changes of parameters."""
    values = model_values(omega) | HILL_EXPONENTS | {"light": 1.0, "one": 1.0}
    model = gillespy2.Model(name="clock")
    model.add_species([gillespy2.Species(name, values.pop(name)) for name in SPECIES])
    model.add_parameter([gillespy2.Parameter(name, value) for name, value in values.items()])
    for name, reaction in REACTIONS.items():
        model.add_reaction(
            gillespy2.Reaction(
                name=name,
                reactants=dict.fromkeys(reaction.consumed, 1),
                products=dict.fromkeys(reaction.made, 1),
                # GillesPy2 drops every number that a propensity spells out.
                propensity_function=re.sub(r"\b1\b", "one", reaction.propensity),
            )
        )
    return model
