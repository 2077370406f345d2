# snakemake --profile workflow/profiles/slurm. docs/clusters.md says what to add for your site.
executor: slurm
jobs: 100
max-threads: 1   # raise it to give long neural and encoder fits more cores
retries: 2   # each with twice the memory and time
latency-wait: 60
rerun-incomplete: true

# Jobs of a few seconds share a submission.
groups:
  - ingest=prepare
  - preprocess=prepare
  - split=split
  - evaluate=evaluate
  - score_curves=evaluate
group-components:
  - split=10
  - evaluate=10
