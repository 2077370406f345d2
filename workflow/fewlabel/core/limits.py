"""Sizes past which an input is refused as a mistake, or gets a warning."""

MAX_TEXT_CHARACTERS = 5_000_000
# Room for the longest text with every character written as a JSON escape.
MAX_LINE_CHARACTERS = 8 * MAX_TEXT_CHARACTERS
MAX_LABELS = 1_000
# Different values in a column of sites or subgroups.
MAX_SUBGROUPS = 200

# With fewer positive documents a score says little, and comes with a warning.
FEW_POSITIVES = 15
