"""The multi-level embedding of Baker et al. (2016)."""
