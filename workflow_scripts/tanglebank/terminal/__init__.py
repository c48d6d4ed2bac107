"""What the `tanglebank` command shows of a run, in place of Snakemake's log."""
