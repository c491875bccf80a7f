"""The README, the conda environment, the committed notebooks and the layers of the library."""

import ast
import inspect
import json
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

import claims_tables
import grimp
import nbformat
import pandas as pd
import pytest
import yaml
from notebook_runs import blank_cells

import playtrace as pt
from playtrace.cli import cells

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


def test_the_claims_are_the_notebooks_results():
    text = (ROOT / "docs/claims.md").read_text("utf-8")
    assert text == claims_tables.refreshed(text), "The results changed: run `make claims`."


def test_the_readmes_figures_are_among_the_claims():
    findings = (
        (ROOT / "README.md").read_text("utf-8").split("## What we found")[1].split("\n## ")[0]
    )
    figures = re.findall(r"\d[\d,]* of \d+(?:,\d+)*|\d+\.\d+%", findings)
    claims = (ROOT / "docs/claims.md").read_text("utf-8")
    assert figures and [figure for figure in figures if figure not in claims] == []


def test_each_claim_has_one_of_the_verdicts():
    verdicts = {v for path in ROOT.glob("figures/claims-*.csv") for v in pd.read_csv(path).verdict}
    ours = {f"ours: {outcome}" for outcome in ("agrees", "differs")}
    assert "agrees" in verdicts and verdicts <= {
        "agrees",
        "differs",
        "cannot be tested",
        "ours",
        *ours,
    }


def test_every_notebook_is_listed_for_a_whole_run():
    listed = (ROOT / "notebooks/published/notebooks.txt").read_text("utf-8").split()
    assert len(listed) >= 13 and sorted(listed) == [path.name for path in NOTEBOOKS]


def test_the_gallery_has_every_figure():
    gallery = (ROOT / "figures/README.md").read_text("utf-8")
    assert [path.name for path in ROOT.glob("figures/*.png") if path.name not in gallery] == []


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize("works", ["python3.12", None])
def test_make_picks_a_python_or_says_what_to_do(works, tmp_path):
    for name in ("python3", "python3.13", "python3.12", "python3.11", "python"):
        (tmp_path / name).write_text(f"#!/bin/sh\nexit {int(name != works)}\n")
        (tmp_path / name).chmod(0o755)
    command = [shutil.which("make"), "-f", ROOT / "Makefile", ".venv/pyvenv.cfg"]
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}
    done = subprocess.run(command, cwd=tmp_path, env=path, capture_output=True, text=True)
    if works:
        assert "python3.12 -m venv" in done.stdout
    else:
        assert done.returncode and "conda env create" in done.stderr


def test_the_conda_environment_has_the_packages_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    found = {entry.replace("matplotlib-base", "matplotlib") for entry in conda}
    assert found == {*project["dependencies"], "python" + project["requires-python"], "pip"}
    assert pip == {"pip": ["--editable .[heroes,starcraft]"]}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_committed_notebook_is_one_clean_run(path):
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert blank_cells(notebook) == [] and any("image/png" in o.get("data", {}) for o in outputs)
    assert "widgets" not in notebook.metadata
    parameters = cells.tagged(notebook, "parameters")
    check = next(cell for cell in code[code.index(parameters[0]) :] if cell not in parameters)
    assert check.source.startswith(f'check_settings("{path.name[:2]}"') and not check.outputs
    published = json.loads((path.parent / f"published/{path.name[:2]}.json").read_text("utf-8"))
    assert cells.settings_of(path) == published, "To change the defaults, run `make publish`."
    assert cells.assigned(code).items() >= published.items(), "A later cell changes a setting."


def targets(page):
    links = re.findall(r"\]\((?!https?:|#)([\w./-]+)[)#]", page.read_text("utf-8"))
    return [(page.parent / link).resolve() for link in links]


@pytest.mark.parametrize("name", ["README.md", "figures/README.md"])
def test_links_lead_somewhere(name):
    assert [path for path in targets(ROOT / name) if not path.exists()] == []


@pytest.mark.parametrize(
    "page",
    [ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md")), *NOTEBOOKS],
    ids=lambda path: path.name,
)
def test_links_stay_within_what_a_copy_gets(page):
    copied = {ROOT.resolve() / part for part in ("notebooks", "data", "docs")}
    assert [p for p in targets(page) if not p.exists() or not copied & set(p.parents)] == []


def test_no_module_imports_a_package_that_imports_it():
    """``make lint`` finds the circles among siblings. This finds those through an ``__init__``."""
    graph = grimp.build_graph("playtrace", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 100  # or it names the circle


def test_every_package_that_the_library_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = sum(project["optional-dependencies"].values(), project["dependencies"])
    declared = {re.split(r"[>\[]", entry)[0].replace("_", "-") for entry in listed}
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("lib/**/*.py"))
    imported = {
        name.partition(".")[0]
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
        for name in [getattr(node, "module", None) or node.names[0].name]
    }
    packages = packages_distributions()
    needed = {packages[name][0] for name in imported - sys.stdlib_module_names - {"playtrace"}}
    assert {name.lower().replace("_", "-") for name in needed} - declared == set()


@pytest.mark.parametrize(
    "name", [name for name in pt.__all__ if not name.isupper() and name != "datasets"]
)
def test_every_name_in_pt_has_its_parameters_and_an_example(name):
    text = getattr(pt, name).__doc__
    parameters = inspect.signature(getattr(pt, name)).parameters.values()
    missing = [p.name for p in parameters if p.kind != p.VAR_KEYWORD and p.name not in text]
    assert "Parameters\n" in text and ">>>" in text and missing == []


def test_the_table_of_equations_leads_to_code():
    names = re.findall(r"  `([\w.]+)`|, `([\w.]+)`", pt.__doc__)
    assert len(names) > 20 and all(
        pkgutil.resolve_name(f"playtrace.{a or b}") is not None for a, b in names
    )
