"""The model behind `field`: links between species, beside all that they share. See docs/field.md.

The model is in priors.py, links.py, scales.py, curves.py, responses.py and likelihood.py.
fitting.py fits it, schedule.py orders its moves, and forward.py runs it forwards.
"""
