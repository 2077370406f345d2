"""`labels.sqlite`: its tables, the connection to it, its backups and its earlier version."""
