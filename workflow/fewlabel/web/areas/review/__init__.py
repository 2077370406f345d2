"""A systematic review: its searches, duplicates and full texts, and what goes to the journal."""
