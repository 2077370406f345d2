"""The labelling page: a thin layer over a project."""
