# For PBS, SGE and LSF. Give your scheduler's command with --cluster-generic-submit-cmd;
# docs/clusters.md has one for each. This one is for PBS.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -l select=1:ncpus={threads}:ngpus={resources.gpu}:mem={resources.mem_mb}mb
  -l walltime=0:{resources.runtime}:0
default-resources: [gpu=0]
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
