"""Notebook 13, with filters of the reader's own."""

import pandas as pd
import pytest
from notebook_runs import ROOT, run

import playtrace as pt
from playtrace import datasets
from playtrace.settings import published

public = pytest.mark.skipif(not datasets.public_data_cached(), reason="needs the public data")


@public
@pytest.mark.slow
def test_ones_own_filter_gets_intervals_a_figure_and_a_sentence(tmp_path):
    result = run(
        "13", tmp_path, {"STRETCHES": [None], "MINE": {"paper": {"counts": "angle pairs"}}}
    )
    mine, ours = (pd.read_csv(result.files / f"filters-{n}.csv") for n in ("mine", "benchmark"))
    assert mine["filter"].unique().tolist() == ["paper", "mine: paper"]
    assert mine.accuracy[::2].tolist() == ours.accuracy[::3].tolist()
    assert mine.lead_low[1::2].notna().all() and (result.files / "filters-mine.png").exists()
    assert f"“mine: paper” gets {mine.accuracy.iloc[-1]:.2f}, a lead of" in result.finding


def test_the_notebook_recommends_the_librarys_filter(monkeypatch):
    monkeypatch.chdir(ROOT)
    settings, recommended = published("13"), pt.RECOMMENDED_FILTER
    assert (settings["FLOOR"], settings["MARGIN"]) == (recommended["floor"], recommended["margin"])
