"""Read users' files and public corpora into rows."""
