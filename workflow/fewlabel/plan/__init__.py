"""From a config to the jobs of a run. Nothing here reads data."""
