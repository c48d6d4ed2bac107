"""The numerics of each method: its priors, its likelihood and its moves or its solver."""
