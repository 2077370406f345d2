"""Find classes, code every record, and estimate the shares of the classes."""

from fewlabel.project.opened import OpenProject


class Coding(OpenProject):
    """`question=` means the first by default."""
