"""``playtrace figures --paper``: the papers' figures alone, at a journal's size."""

import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from notebook_runs import ROOT

from playtrace.cli import main

pytestmark = pytest.mark.slow
SMALL = ["--set", "GAMES=1", "--set", "WORLDS=2"]


def test_the_numbers_are_those_of_the_whole_notebooks_which_stay_as_they_are(tmp_path, capsys):
    assert main(["figures", "2", "4", "--paper", "--out", str(tmp_path)]) == 0
    assert re.search(r"igure 4 .*figures/vankesteren-fig4-angles\.png", capsys.readouterr().out)
    assert len(tables := list(tmp_path.glob("figures/*.csv"))) >= 2
    for path in tables:
        committed = pd.read_csv(ROOT / "figures" / path.name)
        pd.testing.assert_frame_equal(pd.read_csv(path), committed, rtol=1e-4)
    for path in tmp_path.glob("notebooks/*.ipynb"):
        assert path.read_bytes() == (ROOT / "notebooks" / path.name).read_bytes()


def test_each_figure_is_drawn_at_the_width_with_no_text_under_7_points(tmp_path):
    flags = ["--paper", "--width", "3.3", "--format", "svg", "--out", str(tmp_path)]
    assert main(["figures", *flags, *SMALL]) == 0
    drawn = list(tmp_path.glob("results/paper-*/*.svg"))
    numbers = sorted(re.findall(r"(\w+-fig\d)-[a-zA-Z]", " ".join(path.name for path in drawn)))
    assert numbers == [f"matsumoto-fig{n}" for n in "34567"] + [
        f"vankesteren-fig{n}" for n in "234"
    ]
    assert not (tmp_path / "figures").exists()
    for path in drawn:
        assert ElementTree.parse(path).getroot().get("width") == "237.6pt"
        sizes = re.findall(r"scale\(([\d.]+) -[\d.]+\)", path.read_text("utf-8"))
        assert 100 * min(map(float, sizes)) >= 7 - 1e-9, path.name
