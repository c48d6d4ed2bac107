"""The clock as a `gillespy2.Model`, which both engines run."""

import warnings

import gillespy2

from tanglebank.simulate.clock.parameters import HILL_EXPONENTS, SPECIES
from tanglebank.simulate.clock.reactions import NAME, REACTIONS, model_values


def clock_model(omega: int = 100) -> gillespy2.Model:
    """The wild type in full light. Knock-outs, pruning and darkness are changes of parameters."""
    values = model_values(omega) | HILL_EXPONENTS | {"light": 1.0}
    model = gillespy2.Model(name="clock")
    model.add_species([gillespy2.Species(name, values.pop(name)) for name in SPECIES])
    model.add_parameter([gillespy2.Parameter(name, value) for name, value in values.items()])
    # GillesPy2 parses propensities with a part of `ast` that Python has deprecated.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        for name, (consumed, made, rate) in REACTIONS.items():
            reaction = gillespy2.Reaction(
                name=name,
                reactants=dict.fromkeys(consumed, 1),
                products=dict.fromkeys(made, 1),
                propensity_function=_propensity(rate),
            )
            model.add_reaction(reaction)
    return model


def _propensity(rate: str) -> str:
    """Ω · rate(count / Ω). The division also keeps GillesPy2's C++ from unsigned arithmetic."""
    scaled = NAME.sub(lambda name: f"({name[0]} / omega)" if name[0] in SPECIES else name[0], rate)
    return f"omega * ({scaled})"
