"""Turn texts into the rows of a matrix."""
