"""A `gillespy2.Model` turned into the tables and the compiled propensities that an SSA needs."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import gillespy2
import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined
from tanglebank.simulate.clock.reactions import NAME

Propensities = Callable[[int, Floats], tuple[float, float]]


class Wiring(NamedTuple):
    """What each reaction does. Short rows are filled up with -1."""

    consumed: Integers
    """(reactions, slots): a species for each molecule that is used up."""
    made: Integers
    """(reactions, slots): a species for each molecule that is made."""
    dependents: Integers
    """(reactions, slots): the reactions whose propensity it changes."""


def wiring_of(model: gillespy2.Model, variables: list[str]) -> Wiring:
    """Species are numbered by their place in `variables`, and reactions in the model's order."""
    reactions = list(model.listOfReactions.values())
    reads = [set(NAME.findall(reaction.propensity_function)) for reaction in reactions]

    def molecules(side: Mapping[gillespy2.Species, int]) -> list[int]:
        return [variables.index(kind.name) for kind, count in side.items() for _ in range(count)]

    def dependents(reaction: gillespy2.Reaction) -> list[int]:
        changed = {kind.name for kind in [*reaction.reactants, *reaction.products]}
        return [index for index, names in enumerate(reads) if names & changed]

    return Wiring(
        _padded([molecules(reaction.reactants) for reaction in reactions]),
        _padded([molecules(reaction.products) for reaction in reactions]),
        _padded([dependents(reaction) for reaction in reactions]),
    )


def _padded(rows: list[list[int]]) -> Integers:
    width = max(map(len, rows))
    return np.array([row + [-1] * (width - len(row)) for row in rows])


def compile_propensities(model: gillespy2.Model, variables: list[str]) -> Propensities:
    """Compile `f(reaction, values)`, which gives a propensity in the dark and in full light.

    `values` holds the species and parameters named in `variables`. The others keep the model's
    value as a literal, which turns whole powers into multiplications.
    """
    terms = {name: f"{float(p.expression):.17g}" for name, p in model.listOfParameters.items()}
    terms |= {name: f"values[{index}]" for index, name in enumerate(variables)}

    def at_light(expression: str, light: str) -> str:
        known = terms | {"light": light}
        return NAME.sub(lambda name: known.get(name[0], name[0]), expression)

    body = "".join(
        f"    if reaction == {index}:\n"
        f"        return {at_light(reaction.propensity_function, '0.0')},"
        f" {at_light(reaction.propensity_function, '1.0')}\n"
        for index, reaction in enumerate(model.listOfReactions.values())
    )
    # numba caches only functions that come from a file, and tells those of one file apart by name
    # and bytecode, but not by their literals.
    name = f"propensities_{hashlib.sha256(body.encode()).hexdigest()[:16]}"
    source = f"def {name}(reaction, values):\n{body}    return 0.0, 0.0\n"
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, __file__, "exec"), namespace)
    return inlined(namespace[name])
