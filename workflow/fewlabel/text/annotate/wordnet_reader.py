"""Open a copy of WordNet with NLTK, without installing it as NLTK data."""

import warnings
import zipfile
from pathlib import Path

import nltk
from nltk.corpus.reader import WordNetCorpusReader
from nltk.data import FileSystemPathPointer, ZipFilePathPointer

from fewlabel.core.errors import InputError


class _EnglishWordNet(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping that serves other languages: it needs NLTK's own installed copy."""


def open_wordnet(path: Path) -> WordNetCorpusReader:
    """The WordNet in a zip archive or a folder."""
    path = path.resolve()
    # NLTK reads only from the folders on its data path.
    nltk.data.path.append(str(path.parent))
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            if path.is_dir():
                return _EnglishWordNet(FileSystemPathPointer(str(path)), None)
            return _EnglishWordNet(ZipFilePathPointer(str(path), "wordnet/"), None)
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not WordNet ({error}). Give NLTK's wordnet.zip.") from error
