"""Take in a language model's answers, or ask for them."""

from fewlabel.project.opened import OpenProject


class Suggestions(OpenProject):
    """`question=` means the first by default."""
