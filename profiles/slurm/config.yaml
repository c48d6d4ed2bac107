# snakemake --profile profiles/slurm [--default-resources slurm_account=NAME slurm_partition=NAME]
# The rules set their own memory and time. docs/running.md has the details.

executor: slurm
jobs: 200

# Each job has one core, so the members of a group run in turn.
cores: 1

# Each retry doubles the memory and the time.
retries: 2

# Seconds for a node's files to show on a shared file system.
latency-wait: 60

# Up to this many quick fits of one method share an allocation.
group-components:
  quick: 8

# Otherwise the submitting shell expands any `$` in a file's name.
slurm-pass-command-as-script: true
