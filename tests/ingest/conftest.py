import pytest

from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import read_labelled, stream_texts


@pytest.fixture
def save(tmp_path):
    """Save text as UTF-8, or bytes as they are, and give the path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """Read content as a labelled file."""

    def read(content, name="data.csv", **options):
        return read_labelled(InputFile(save(content, name), Columns(**options)))

    return read


@pytest.fixture
def stream(save):
    """Read content as a file of texts."""

    def stream(content, name="data.csv", notes=None, strict=False, **options):
        return list(
            stream_texts(
                InputFile(
                    save(content, name), Columns(**options), [] if notes is None else notes, strict
                )
            )
        )

    return stream
