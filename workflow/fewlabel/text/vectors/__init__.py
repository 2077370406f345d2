"""Word vectors, read from a file or trained."""
