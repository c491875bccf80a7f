import warnings
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.ft2font import FT2Font

from playtrace.plots import movement, style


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


def test_an_svg_needs_no_font_and_its_text_stays_text(tmp_path):
    style.save_figure(figure(), "a.svg", "simulated")
    root = ElementTree.parse(tmp_path / "figures/a.svg").getroot()
    assert not root.findall(".//{*}text")
    assert f"DejaVuSans-{ord('$') - 29:x}" in {
        path.get("id") for path in root.findall(".//{*}path")
    }


@pytest.mark.parametrize("name", ["김철수 やまだ", "\U00013000"])
def test_a_name_is_drawn_or_warned_of_once_whatever_the_fonts(name, caplog, tmp_path):
    files = [findfont(family) for family in matplotlib.rcParams["font.family"]]
    drawn = all(any(FT2Font(file).get_char_index(ord(c)) for file in files) for c in name)
    with warnings.catch_warnings(record=True, action="always") as caught:
        style.use_style()
        style.save_figure(figure(name), "a.pdf", "simulated")
    assert len(caught) == (0 if drawn else 1) and not caplog.records
    assert b"/Type3" in (tmp_path / "figures/a.pdf").read_bytes()


def test_a_label_with_an_underscore_is_in_the_legend_and_names_do_not_overprint():
    result = pd.DataFrame(
        {"label": ["_a", "_a", "b"], "predicted": "b", "to _a": [1, 1.01, 0], "to b": 0.1}
    )
    ax = movement.plot_distances(result, Figure().subplots(), {0: "x", 1: "y", 2: "z"})
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_a", "b"]
    assert [text.get_text() for text in ax.texts] == ["x", "z"]
