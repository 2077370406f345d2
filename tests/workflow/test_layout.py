"""The shape of the library, as docs/architecture.md gives it."""

import ast
import re
import sys
from graphlib import CycleError, TopologicalSorter

import pytest

from support.commands import run
from support.stages import ROOT

LIBRARY = ROOT / "workflow" / "fewlabel"


def imports(library=LIBRARY):
    """Each module's imports from the library, also those in functions and for type checking."""
    files = {
        ".".join(path.relative_to(library).with_suffix("").parts).removesuffix(".__init__"): path
        for path in library.glob("*/**/*.py")
    }
    graph = {}
    for name, path in files.items():
        imported = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{name} has a relative import"
                imported |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        graph[name] = {module for module in files if f"fewlabel.{module}" in imported}
    return graph


def test_a_cycle_through_an_import_for_type_checking_is_found(tmp_path):
    (tmp_path / "core").mkdir()
    (tmp_path / "core/a.py").write_text("def f():\n    from fewlabel.core import b\n")
    (tmp_path / "core/b.py").write_text("if TYPE_CHECKING:\n    from fewlabel.core.a import f\n")
    with pytest.raises(CycleError):
        TopologicalSorter(imports(tmp_path)).prepare()


def test_imports_form_no_cycle():
    TopologicalSorter(imports()).prepare()


def test_imports_point_up_the_documented_list():
    page = (ROOT / "docs/architecture.md").read_text()
    order = re.findall(r"`(\w+)/`", page.split("## The library")[1].split("##")[0])
    graph = imports()
    assert {name.split(".")[0] for name in graph} == set(order)
    for name, imported in graph.items():
        for other in imported:
            assert order.index(other.split(".")[0]) <= order.index(name.split(".")[0]), name
    assert {path.name for path in LIBRARY.glob("*.py")} == {"__init__.py", "__main__.py"}


def test_fitting_in_memory_loads_neither_snakemake_nor_torch():
    code = "import sys, fewlabel; m = fewlabel.TextClassifier('stack')"
    code += "; m.fit(['a b', 'c d', 'a e', 'c f'], [0, 1, 0, 1]); print(*sys.modules)"
    assert not {"torch", "snakemake"} & {*run(sys.executable, "-c", code).split()}
