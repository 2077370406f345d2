"""Sizes past which an input is refused as a mistake, or gets a warning."""

MAX_TEXT_CHARACTERS = 5_000_000
# Room for the longest text with every character written as a JSON escape.
MAX_LINE_CHARACTERS = 8 * MAX_TEXT_CHARACTERS
# A record of several lines or elements, with all its other fields.
MAX_RECORD_CHARACTERS = 4 * MAX_TEXT_CHARACTERS
MAX_COLUMNS = 20_000
# Twice the rows of a spreadsheet, which may all be empty.
MAX_EMPTY_LINES = 2_100_000
# A file that is held in memory, as labelled ones are, once it is unpacked.
MAX_FILE_BYTES, MAX_LINES, MAX_RECORDS = 1 << 30, 50_000_000, 1_100_000
MAX_LABELS = 1_000
# Different values in a column of sites or subgroups.
MAX_SUBGROUPS = 200
# One PDF: its size, its pages, and the time and memory that reading its text may take.
MAX_PDF_BYTES, MAX_PDF_PAGES = 200 << 20, 2_000
MAX_PDF_SECONDS, MAX_PDF_MEMORY = 60, 1 << 30

# With fewer positive documents a score says little, and comes with a warning.
FEW_POSITIVES = 15
