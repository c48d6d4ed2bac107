"""What the Snakemake rules know and do, as plain Python that needs no Snakemake to test."""
