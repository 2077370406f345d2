"""Put rows together as a dataset: its documents, groups, unlabelled text and files."""
