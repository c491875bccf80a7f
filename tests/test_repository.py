"""The README, the conda environment, the committed notebooks and the layers of the library."""

import re
import tomllib
from pathlib import Path

import nbformat
import pytest
import readme_tables
import yaml

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


def test_the_readme_shows_the_notebooks_results():
    text = (ROOT / "README.md").read_text("utf-8")
    assert text == readme_tables.refreshed(text), "The results changed: run `make readme`."


def test_the_conda_environment_has_the_packages_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    found = {entry.replace("matplotlib-base", "matplotlib") for entry in conda}
    assert found == {*project["dependencies"], "python" + project["requires-python"], "pip"}
    assert pip == {"pip": ["--editable .[heroes]"]}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_committed_notebook_is_one_clean_run(path):
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert any("image/png" in o.get("data", {}) for o in outputs)
    assert "widgets" not in notebook.metadata and code[1].metadata.tags == ["parameters"]


@pytest.mark.parametrize(
    "path",
    [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md")), *NOTEBOOKS],
    ids=lambda path: path.name,
)
def test_links_lead_somewhere(path):
    links = re.findall(r"\]\((?!https?:|#)([\w./-]+)[)#]", path.read_text("utf-8"))
    assert [link for link in links if not (path.parent / link).exists()] == []


@pytest.mark.parametrize(("layer", "other"), [("movement", "actions"), ("actions", "movement")])
def test_the_methods_know_nothing_of_where_tables_come_from(layer, other):
    source = "".join(path.read_text("utf-8") for path in ROOT.glob(f"lib/playtrace/{layer}/*.py"))
    imported = set(re.findall(r"^\s*from playtrace\.(\w+)", source, re.MULTILINE))
    assert layer in imported and not imported & {"read", "simulate", "plots", "screening", other}
