import pytest

from fewlabel.core.errors import InputError
from fewlabel.ingest.reviewed import Audit, read_reviewed
from fewlabel.ingest.rows import Columns, ParsedRows, Row

HEADER = "fewlabel_label,fewlabel_draw,fewlabel_pool,fewlabel_found,fewlabel_record\n"


@pytest.fixture
def returned(save):
    rows = [Row("1", "one", ("include",)), Row("2", "two", ("exclude",))]
    return lambda text: read_reviewed([save(text)], ParsedRows(rows, Columns(positive="include")))


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "yes,1,50,3,a\nno,2,50,3,b\n",
        HEADER.title().replace("_", " ") + "Y,1.0,50.0,3.0,a\nN,2.0,50.0,3.0,b\n",
    ],
)
def test_an_audit_comes_back_as_a_spreadsheet_saves_it(returned, text):
    found = returned(text)
    labels = {key: decision.labels for key, decision in found.by_key.items()}
    assert (labels, found.audit) == ({"a": ("include",), "b": ("exclude",)}, Audit(50, 3, 2, 1))


def test_a_spoiled_count_is_refused_with_its_line(returned):
    with pytest.raises(InputError, match="line 3: 'fewlabel_draw' holds '#REF!'"):
        returned(HEADER + "yes,1,50,3,a\nno,#REF!,50,3,b\n")
