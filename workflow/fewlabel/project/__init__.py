"""A labelling project: its store of decisions, what to read next, and when to stop."""
