"""The report on an analysis, and the pages and pictures that the studies share with it."""
