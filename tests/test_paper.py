"""``playtrace figures --paper``: the papers' figures alone, at a journal's size."""

import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from notebook_runs import ROOT

from playtrace.cli import main

pytestmark = pytest.mark.slow
SMALL = ["--set", "GAMES=1", "--set", "WORLDS=2"]


def test_each_figure_is_drawn_at_the_width_with_the_numbers_of_the_whole_notebook(tmp_path, capsys):
    flags = ["--paper", "--width", "3.3", "--format", "svg", "--out", str(tmp_path)]
    assert main(["figures", *flags, *SMALL]) == 0
    assert re.search(r"igure 4 .*/vankesteren-fig4-angles\.svg", capsys.readouterr().out)
    drawn = {path.stem: path for path in tmp_path.glob("results/paper-*/*.svg")}
    numbers = sorted(re.findall(r"(\w+-fig\d)-[a-zA-Z]", " ".join(drawn)))
    assert numbers[:5] == [f"matsumoto-fig{n}" for n in "34567"]
    assert numbers[5:] == [f"vankesteren-fig{n}" for n in "234"]
    assert "vankesteren-significance" in drawn and not (tmp_path / "figures").exists()
    for path in drawn.values():
        text = path.read_text("utf-8")
        assert ElementTree.parse(path).getroot().get("width") == "237.6pt"
        sizes = re.findall(r"scale\(([\d.]+) -[\d.]+\)", text)
        assert 100 * min(map(float, sizes)) >= 7 - 1e-9, path.name
        assert not re.search(r"<!-- (Figure|Table) \d", text), path.name
    height = ElementTree.parse(drawn["vankesteren-distances"]).getroot().get("height")
    assert float(height.removesuffix("pt")) / 72 < 4.1
    assert "<!-- each player -->" in drawn["vankesteren-fig4-angles"].read_text("utf-8")

    assert len(tables := list(tmp_path.glob("results/paper-*/vankesteren-*.csv"))) >= 3
    for path in tables:
        committed = pd.read_csv(ROOT / "figures" / path.name)
        pd.testing.assert_frame_equal(pd.read_csv(path), committed, rtol=1e-4)
