"""The model format and its migrations, Parquet tables, and files on disk."""
