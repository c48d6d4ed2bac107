"""The figures, statistics and report of studies. docs/studies.md describes them."""
