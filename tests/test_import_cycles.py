"""No files of the package import each other in a cycle, not inside a function or for annotations either."""

import graphlib

import grimp


def cycle_in(package):
    graph = grimp.build_graph(package, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


def test_the_package_has_no_cycle():
    assert " -> ".join(cycle_in("holdem_env")) == ""


def test_a_cycle_is_found_however_it_hides(tmp_path, monkeypatch):
    (package := tmp_path / "tangle").mkdir()
    (package / "__init__.py").write_text("from tangle.a import late")
    (package / "a.py").write_text("def late():\n    import tangle.b")
    (package / "b.py").write_text("if TYPE_CHECKING:\n    from tangle import late")
    monkeypatch.syspath_prepend(tmp_path)
    assert set(cycle_in("tangle")) == {"tangle", "tangle.a", "tangle.b"}
