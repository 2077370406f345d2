"""All that knows of Snakemake: the config, the plan of a run, and what its jobs share."""
