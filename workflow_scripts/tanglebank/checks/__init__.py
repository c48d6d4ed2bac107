"""Checks of whether to believe a network. docs/checks.md describes them."""
