"""Sizes past which an input is taken to be a mistake, and refused."""

MAX_TEXT_CHARACTERS = 5_000_000
# Room for the longest text with every character written as a JSON escape.
MAX_LINE_CHARACTERS = 8 * MAX_TEXT_CHARACTERS
MAX_LABELS = 1_000
