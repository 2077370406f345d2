# Snakemake uses this profile by itself. For each job that has finished, it looks at all waiting
# jobs again once a timespan. With its default of one second, that soon takes a core of its own.
max-jobs-per-timespan: 60000/10m
