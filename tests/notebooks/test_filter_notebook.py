"""Notebook 13, with filters of the reader's own."""

import nbformat
import pandas as pd
import pytest
from notebook_runs import ROOT, own_style

import playtrace as pt
from playtrace import datasets
from playtrace.settings import published

public = pytest.mark.skipif(not datasets.public_data_cached(), reason="needs the public data")


@public
@pytest.mark.slow
@pytest.mark.usefixtures("rough_intervals")
def test_ones_own_filter_gets_intervals_a_figure_and_a_sentence(tmp_path, monkeypatch, capsys):
    """The published run has all the rest, so we run only the cells that read `MINE`."""
    monkeypatch.chdir(tmp_path)
    cells = nbformat.read(ROOT / "notebooks/13-better-filters.ipynb", 4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    names = {}

    def run(words):
        exec(next(source for source in code if words in source), names)

    with own_style():
        run("import"), run("STRETCHES = ")
        names |= {"STRETCHES": [None], "COLUMNS": ["accuracy"]}
        names["MINE"] = {"paper": {"counts": "angle pairs"}}
        run("def benchmark")
        finalists = {"paper": {}, "recommended": pt.RECOMMENDED_FILTER}
        names["contest"] = names["benchmark"](finalists, intervals=True)
        run("MINE.items()"), run("finding(")
    mine = pd.read_csv(tmp_path / "results/filters-mine.csv")
    assert mine["filter"].unique().tolist() == ["paper", "mine: paper"]
    assert mine.lead_low[1::2].notna().all() and (tmp_path / "results/filters-mine.png").exists()
    assert f"“mine: paper” gets {mine.accuracy.iloc[-1]:.2f}, a lead of" in capsys.readouterr().out


def test_the_notebook_recommends_the_librarys_filter(monkeypatch):
    monkeypatch.chdir(ROOT)
    ours, recommended = published("13"), pt.RECOMMENDED_FILTER
    assert (ours["FLOOR"], ours["MARGIN"]) == (recommended["floor"], recommended["margin"])
