"""The Python entrance: what `fewlabel` exports. It never imports Snakemake."""
