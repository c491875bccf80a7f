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
    written = {path.name: path.read_bytes() for path in tmp_path.glob("results/*")}
    assert written.keys() == {"a.png", "b.pdf", "c.svg", "d.png", "alpha-0.05.png"}
    assert b"/FontFile2" in written["b.pdf"] and b"/Type3" not in written["b.pdf"]


@pytest.mark.parametrize("name", ["a.pdf", "a.svg"])
def test_an_unchanged_figure_is_an_unchanged_file(tmp_path, name):
    style.save_figure(figure(), name, "simulated")
    first = (tmp_path / "results" / name).read_bytes()
    style.save_figure(figure(), name, "simulated")
    assert (tmp_path / "results" / name).read_bytes() == first


def test_an_svg_needs_no_font_and_its_text_stays_text(tmp_path):
    style.save_figure(figure(), "a.svg", "simulated")
    root = ElementTree.parse(tmp_path / "results/a.svg").getroot()
    assert not root.findall(".//{*}text")
    assert f"DejaVuSans-{ord('$') - 29:x}" in {
        path.get("id") for path in root.findall(".//{*}path")
    }


def test_a_name_is_drawn_or_warned_of_whatever_the_fonts(caplog, tmp_path):
    files = [findfont(family) for family in matplotlib.rcParams["font.family"]]
    drawn = all(any(FT2Font(file).get_char_index(ord(c)) for file in files) for c in "김や")
    with warnings.catch_warnings(record=True, action="always") as caught:
        style.save_figure(figure("김や"), "a.pdf", "simulated")
    assert bool(caught) != drawn and not caplog.records
    assert b"/Type3" in (tmp_path / "results/a.pdf").read_bytes()


def test_the_width_holds_under_a_tight_box(tmp_path):
    matplotlib.rcParams["savefig.bbox"] = "tight"
    style.save_figure(Figure((3.3, 2)), "a.svg", "simulated")
    assert ElementTree.parse(tmp_path / "results/a.svg").getroot().get("width") == "237.6pt"


@pytest.mark.parametrize(("alpha", "kept"), [(0.05, 1), (None, 3)])
def test_the_angles_that_are_kept_are_drawn_dark(alpha, kept):
    ax = movement.plot_significance(pd.Series([0.01, 0.5, None]), alpha, Figure().subplots())
    assert (ax.collections[0].get_colors()[:, 0] < 0.5).sum() == kept


def test_a_label_with_an_underscore_is_in_the_legend_and_names_do_not_overprint():
    result = pd.DataFrame(
        {"label": ["_a", "_a", "b"], "predicted": "b", "to _a": [1, 1.01, 0], "to b": 0.1}
    )
    ax = movement.plot_distances(result, Figure().subplots(), {0: "x", 1: "y", 2: "z"})
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_a", "b"]
    assert [text.get_text() for text in ax.texts] == ["x", "z"]
