"""The reader of a project."""

from fewlabel.ingest.reader import ProjectReader

__all__ = ["ProjectReader"]
