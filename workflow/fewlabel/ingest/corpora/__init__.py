"""Readers for the public corpora of the studies."""
