"""Generators of Series and Surveys whose true network is known."""
