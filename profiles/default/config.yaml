# Snakemake reads this for every run of the Snakefile beside `profiles/`.

# One method's failure leaves the others to finish.
keep-going: true

# A killed run finishes on a plain restart.
rerun-incomplete: true

# Snakemake's lock outlives a killed run, and covers one working directory. The workflow instead
# locks the folders of its results, with locks that end when its process does.
nolock: true

# Jobs take one core each, so there is nothing for the default's solver process to optimise.
scheduler: greedy
