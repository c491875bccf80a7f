import base64
import io
import re
import warnings
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure

from playtrace.plots import fonts, movement, style


@pytest.fixture(autouse=True)
def styled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with matplotlib.rc_context():
        style.use_style()
        yield


def figure(title="a < b & $c$"):
    (made := Figure()).subplots().set_title(title)
    return made


def test_the_name_chooses_the_format(tmp_path):
    for name in ("a", "b.pdf", "c.svg", "d.png", "alpha-0.05"):
        style.save_figure(figure(), name, "simulated")
    written = {path.name: path.read_bytes() for path in tmp_path.glob("figures/*")}
    assert written.keys() == {"a.png", "b.pdf", "c.svg", "d.png", "alpha-0.05.png"}
    assert b"/FontFile2" in written["b.pdf"] and b"/Type3" not in written["b.pdf"]


@pytest.mark.parametrize("name", ["a.pdf", "a.svg"])
def test_an_unchanged_figure_is_an_unchanged_file(tmp_path, name):
    style.save_figure(figure(), name, "simulated")
    first = (tmp_path / "figures" / name).read_bytes()
    style.save_figure(figure(), name, "simulated")
    assert (tmp_path / "figures" / name).read_bytes() == first


def test_an_svg_keeps_its_text_and_carries_its_font(tmp_path):
    style.save_figure(figure(), "a.svg", "simulated")
    text = "".join(ElementTree.parse(tmp_path / "figures/a.svg").getroot().itertext())
    assert "a < b & $c$" in text and "Data: simulated" in text
    font = TTFont(io.BytesIO(base64.b64decode(re.search(r"ttf;base64,([^)]+)", text)[1])))
    assert "glyf" in font and ord("$") in font.getBestCmap()


def test_korean_and_japanese_names_are_drawn_or_warned_of_once(caplog):
    fonts._warn_once.cache_clear()
    with warnings.catch_warnings(record=True, action="always") as caught:
        (drawn := figure()).suptitle("김철수 やまだ")
        style.save_figure(drawn, "a", "simulated")
    assert len(caught) == (0 if fonts._fallbacks() else 1) and not caplog.records


def test_a_label_with_an_underscore_is_in_the_legend_and_names_do_not_overprint():
    result = pd.DataFrame(
        {"label": ["_a", "_a", "b"], "predicted": "b", "to _a": [1, 1.01, 0], "to b": 0.1}
    )
    ax = movement.plot_distances(result, Figure().subplots(), {0: "x", 1: "y", 2: "z"})
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_a", "b"]
    assert [text.get_text() for text in ax.texts] == ["x", "z"]
