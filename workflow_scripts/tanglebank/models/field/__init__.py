"""The model behind `field`: links between species, beside all that they share. See docs/field.md.

The model is in priors.py, links.py, scales.py, curves.py, responses.py and likelihood.py.
pilots.py chooses its structure, and chain.py orders its moves.
"""
