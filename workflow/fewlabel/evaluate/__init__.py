"""Score held-out predictions, and build the result tables."""
