"""The clock's reactions, and the regulatory network that their rate laws imply.

A gene's name stands for its mRNA. Every rate is linear in `light`, which the SSA relies on.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from tanglebank.simulate.clock.parameters import CONSTANTS, HILL_EXPONENTS, INITIAL, SPECIES

NAME = re.compile(r"[A-Za-z]\w*")
DARK = "(1 - light)"


class Reaction(NamedTuple):
    """The rate is in concentration per hour."""

    consumed: tuple[str, ...]
    made: tuple[str, ...]
    rate: str

    @property
    def propensity(self) -> str:
        """Ω · rate(count / Ω). The division also keeps GillesPy2's C++ from unsigned arithmetic."""
        scaled = NAME.sub(
            lambda name: f"({name[0]} / omega)" if name[0] in SPECIES else name[0], self.rate
        )
        return f"omega * ({scaled})"


def _activated(level: str, threshold: str, exponent: str) -> str:
    return f"({level})**{exponent} / (({level})**{exponent} + {threshold}**{exponent})"


def _repressed(level: str, threshold: str, exponent: str) -> str:
    return f"{threshold}**{exponent} / (({level})**{exponent} + {threshold}**{exponent})"


def _day_night(by_day: str, by_night: str) -> str:
    return f"({by_day} * light + {by_night} * {DARK})"


TRANSCRIPTION = {
    "GI": f"q4 * light * P + n12 * light * {_repressed('LHY_protein', 'g15', 'o')}"
    f" * {_repressed('TOC1_protein', 'g14', 'n')}",
    "LHY": f"(n0 * light + q1 * light * P + n1 * {_activated('TOC1_modified', 'g2', 'b')})"
    f" * {_repressed('PRR9_protein + PRR7_protein + NI_protein', 'g1', 'a')}",
    "NI": f"n10 * {_activated('LHY_modified', 'g12', 'l')}"
    f" + n11 * {_activated('PRR7_protein', 'g13', 'm')}",
    "PRR7": f"n8 * {_activated('LHY_protein + LHY_modified', 'g10', 'j')}"
    f" + n9 * {_activated('PRR9_protein', 'g11', 'k')}",
    "PRR9": f"q3 * light * P + (n4 * light + n7 * {_activated('LHY_protein', 'g9', 'i')})"
    f" * {_repressed('TOC1_protein', 'g8', 'h')}",
    "TOC1": f"(n2 * {_activated('Y_protein', 'g4', 'd')} + n3)"
    f" * {_repressed('LHY_protein', 'g5', 'e_')}",
    "Y": f"q2 * light * P + {_day_night('n5', 'n6')} * {_repressed('TOC1_protein', 'g7', 's')}"
    f" * {_repressed('LHY_protein', 'g16', 'g')}",
}
GENES = tuple(TRANSCRIPTION)

# Per molecule of mRNA.
TRANSLATION = {
    "GI": "p11",
    "LHY": _day_night("p1", "p2"),
    "NI": "p10",
    "PRR7": "p9",
    "PRR9": "p8",
    "TOC1": "p4",
    "Y": "p6",
}

# Per molecule.
DECAY = {
    "GI": "m18",
    "GI_protein": "m19",
    "GI_ZTL": "m21",
    "LHY": _day_night("m1", "m2"),
    "LHY_protein": "m3",
    "LHY_modified": "m4",
    "NI": "m16",
    "NI_protein": _day_night("m17", "m24"),
    "PRR7": "m14",
    "PRR7_protein": _day_night("m15", "m23"),
    "PRR9": "m12",
    "PRR9_protein": _day_night("m13", "m22"),
    "TOC1": "m5",
    "TOC1_protein": f"({_day_night('m6', 'm7')} * (p5 * ZTL + GI_ZTL) + m8)",
    "TOC1_modified": _day_night("m25", "m26"),
    "Y": "m9",
    "Y_protein": "m10",
    "P": "m11 * light",
    "ZTL": "m20",
}

REACTIONS = {
    **{
        f"{gene}_transcription": Reaction((), (gene,), f"{gene}_transcribed * ({rate})")
        for gene, rate in TRANSCRIPTION.items()
    },
    **{
        f"{gene}_translation": Reaction(
            (), (f"{gene}_protein",), f"{gene}_translated * {rate} * {gene}"
        )
        for gene, rate in TRANSLATION.items()
    },
    **{f"{name}_decay": Reaction((name,), (), f"{rate} * {name}") for name, rate in DECAY.items()},
    "LHY_modification": Reaction(
        ("LHY_protein",), ("LHY_modified",), f"p3 * {_activated('LHY_protein', 'g3', 'c')}"
    ),
    # Unlike LHY's, this modification uses up no protein in the published model.
    "TOC1_modification": Reaction(
        (), ("TOC1_modified",), f"p15 * {_activated('TOC1_protein', 'g6', 'f')}"
    ),
    "P_production": Reaction((), ("P",), f"p7 * {DARK} * (1 - P)"),
    "ZTL_production": Reaction((), ("ZTL",), "p14"),
    "binding": Reaction(("GI_protein", "ZTL"), ("GI_ZTL",), "p12 * light * ZTL * GI_protein"),
    "unbinding": Reaction(("GI_ZTL",), ("GI_protein", "ZTL"), f"p13 * {DARK} * GI_ZTL"),
}

PROTEINS = tuple(name for name in SPECIES if name.endswith(("_protein", "_modified")))


def gene_of(species: str) -> str:
    return species.partition("_")[0]


def regulations(untranslated: Collection[str]) -> list[tuple[str, str]]:
    """(species, gene) for each species that is made and enters the gene's transcription rate."""
    return [
        (name, gene)
        for gene, rate in TRANSCRIPTION.items()
        for name in SPECIES
        if name in NAME.findall(rate) and gene_of(name) not in untranslated
    ]


def model_values(
    omega: int, untranscribed: Collection[str] = (), untranslated: Collection[str] = ()
) -> dict[str, float]:
    """Each species' first count, and each parameter other than the light and the exponents."""
    return {
        **{name: round(omega * level) for name, level in INITIAL.items()},
        **CONSTANTS,
        **{f"{gene}_transcribed": float(gene not in untranscribed) for gene in GENES},
        **{f"{gene}_translated": float(gene not in untranslated) for gene in GENES},
        "omega": omega,
    }


def regulation_sign(species: str, gene: str) -> int:
    """Whether more of the species raises or lowers the gene's transcription in the light."""
    values = model_values(omega=1) | HILL_EXPONENTS | dict.fromkeys(SPECIES, 0.5) | {"light": 1}
    low, high = (eval(TRANSCRIPTION[gene], values | {species: level}) for level in (0, 1))
    return (high > low) - (high < low)
