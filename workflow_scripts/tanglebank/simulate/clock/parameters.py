"""The values of Pokhilko et al. (2010), Mol Syst Biol 6:416, from BioModels BIOMD0000000273.

Time is in hours. Concentrations are relative: an mRNA peaks near 1 in days of 12 hours.
"""

# fmt: off
INITIAL = {
    "GI": 0.119, "GI_protein": 0.0238, "GI_ZTL": 0.0774,
    "LHY": 1.0, "LHY_protein": 0.416, "LHY_modified": 0.054,
    "NI": 0.0065, "NI_protein": 0.044,
    "PRR7": 0.075, "PRR7_protein": 0.019,
    "PRR9": 0.35, "PRR9_protein": 0.056,
    "TOC1": 0.25, "TOC1_protein": 0.393, "TOC1_modified": 0.24,
    "Y": 0.093, "Y_protein": 0.1,
    "P": 0.825, "ZTL": 0.323,
}

CONSTANTS = {
    # Transcription
    "n0": 0.4, "n1": 1.8, "n2": 0.7, "n3": 0.06, "n4": 0, "n5": 3.4, "n6": 1.25, "n7": 0.2,
    "n8": 0.42, "n9": 0.26, "n10": 0.18, "n11": 0.71, "n12": 2.3,
    # Thresholds
    "g1": 0.1, "g2": 0.28, "g3": 0.4, "g4": 0.91, "g5": 0.3, "g6": 0.3, "g7": 0.18, "g8": 0.14,
    "g9": 0.3, "g10": 0.7, "g11": 0.7, "g12": 0.5, "g13": 0.6, "g14": 0.17, "g15": 0.4, "g16": 0.2,
    # Decay
    "m1": 0.54, "m2": 0.24, "m3": 0.2, "m4": 0.2, "m5": 0.3, "m6": 0.25, "m7": 0.5, "m8": 0.1,
    "m9": 1, "m10": 0.3, "m11": 1, "m12": 1, "m13": 0.32, "m14": 0.28, "m15": 0.31, "m16": 0.5,
    "m17": 0.3, "m18": 1, "m19": 0.2, "m20": 1.2, "m21": 0.2, "m22": 2, "m23": 1, "m24": 0.405,
    "m25": 0.28, "m26": 0.14,
    # Translation, modification and binding
    "p1": 0.4, "p2": 0.27, "p3": 0.1, "p4": 0.268, "p5": 1, "p6": 0.44, "p7": 0.3, "p8": 0.7,
    "p9": 0.4, "p10": 0.36, "p11": 0.23, "p12": 30, "p13": 0.4, "p14": 0.45, "p15": 0.05,
    # The pulse at dawn
    "q1": 0.8, "q2": 0.5, "q3": 2.9, "q4": 0.6,
}

# The published `e` is `e_` here, since GillesPy2 reads `e` in a propensity as 2.718...
HILL_EXPONENTS = {
    "a": 2, "b": 3, "c": 3, "d": 2.5, "e_": 2, "f": 3, "g": 2, "h": 2,
    "i": 3, "j": 3, "k": 3, "l": 2, "m": 2, "n": 1, "o": 2, "s": 3,
}
# fmt: on

SPECIES = tuple(INITIAL)
