"""A project: its records, questions and decisions, what to read next, and what can be claimed."""
