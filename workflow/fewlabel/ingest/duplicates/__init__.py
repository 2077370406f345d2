"""Tell when two records are the same publication."""
