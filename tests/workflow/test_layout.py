"""The shape of the library, as docs/architecture.md gives it."""

import re
import sys
from graphlib import TopologicalSorter

from support.commands import run
from support.stages import ROOT

LIBRARY = ROOT / "workflow" / "fewlabel"


def imports():
    """Each module's imports from the library, wherever they stand, except those for types alone."""
    files = {
        ".".join(path.relative_to(LIBRARY).with_suffix("").parts): path
        for path in LIBRARY.glob("*/**/*.py")
    }
    graph = {}
    for name, path in files.items():
        source = re.sub(r"if TYPE_CHECKING:\n(    .*\n)+", "", path.read_text())
        found = re.findall(r"from fewlabel\.([\w.]+) import (\([^)]*\)|.*)", source)
        named = {
            f"{module}.{item}" for module, items in found for item in re.findall(r"\w+", items)
        }
        graph[name] = ({module for module, _ in found} | named) & files.keys()
    return graph


def test_imports_point_up_the_documented_list_and_form_no_cycle():
    page = (ROOT / "docs/architecture.md").read_text()
    order = re.findall(r"`(\w+)/`", page.split("## The library")[1].split("##")[0])
    graph = imports()
    assert {name.split(".")[0] for name in graph} == set(order)
    for name, imported in graph.items():
        for other in imported:
            assert order.index(other.split(".")[0]) <= order.index(name.split(".")[0]), name
    TopologicalSorter(graph).prepare()
    assert {path.name for path in LIBRARY.glob("*.py")} == {"__init__.py", "__main__.py"}


def test_fitting_in_memory_loads_neither_snakemake_nor_torch():
    code = "import sys, fewlabel; m = fewlabel.TextClassifier('stack')"
    code += "; m.fit(['a b', 'c d', 'a e', 'c f'], [0, 1, 0, 1]); print(*sys.modules)"
    assert not {"torch", "snakemake"} & {*run(sys.executable, "-c", code).split()}
