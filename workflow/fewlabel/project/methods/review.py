"""Duplicates, full texts and the flow diagram of a systematic review."""

from fewlabel.project.opened import OpenProject


class Review(OpenProject):
    """`question=` means the first by default."""
