import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from playtrace import ZEREAL_EMISSIONS
from playtrace.actions.sequences import from_letters
from playtrace.plots import actions as plots


@pytest.fixture
def ax():
    return Figure().subplots()


def test_walls_and_pieces_share_their_axes(ax):
    walls = np.zeros((4, 3), bool)
    walls[3, 1] = True
    plots.plot_world(pd.DataFrame({"kind": ["door"], "x": [3], "y": [1]}), walls, ax)
    ((x, y),) = ax.collections[-1].get_offsets().astype(int)
    assert ax.images[0].get_array()[y, x]


def test_a_matrix_leaves_zeros_blank(ax):
    texts = plots.plot_matrix(ZEREAL_EMISSIONS, ax).texts
    assert len(texts) == 16
    assert (texts[0].get_position(), texts[0].get_text()) == ((1.5, 0.5), "75")


def test_a_strip_has_a_stripe_per_action(ax):
    plots.plot_sequences(pd.Series([from_letters("wwa"), from_letters("c")]), ax)
    assert [len(strip.get_paths()) for strip in ax.collections] == [3, 1]


def test_letters_stand_in_their_states_rows(ax):
    plots.plot_states("wa", ["bored", "fight"], ZEREAL_EMISSIONS.index, ax)
    assert [text.get_position() for text in ax.texts] == [(0, 6), (1, 0)]


def test_rates_get_a_line_per_method(ax):
    plots.plot_rates(pd.DataFrame({"AMBR": [0.5, 0.7], "mine": [0.9, 1.0]}), ax)
    assert {line.get_label(): line.get_ydata()[0] for line in ax.lines} == {
        "AMBR": 0.5,
        "mine": 0.9,
    }


def test_any_alphabet_is_drawn_with_its_commonest_actions_in_the_legend(ax):
    sequence = ["_hidden"] * 3 + ["player"] * 2 + [f"skill {n}" for n in range(20)]
    plots.plot_sequences(pd.Series([sequence]), ax)
    entries = [text.get_text() for text in ax.get_legend().texts]
    assert entries[:2] == ["_hidden", "player"] and entries[-1] == "15 more"
    assert len(np.unique(ax.collections[0].get_facecolors(), axis=0)) == len(entries)


def test_a_large_matrix_has_no_numbers(ax):
    assert not plots.plot_matrix(pd.DataFrame(np.eye(40)), ax).texts


def test_accuracies_get_a_row_per_method(ax):
    table = pd.DataFrame({"accuracy": [0.6, 0.9], "low": 0.5, "high": 1.0}, ["AMBR", "_mine"])
    plots.plot_accuracies(table, ax)
    assert [text.get_text() for text in ax.get_yticklabels()] == ["AMBR", "_mine"]
    assert [text.get_text().strip() for text in ax.texts] == ["60.0%", "90.0%"]


def test_a_method_whose_name_starts_with_an_underscore_reaches_the_legend(ax):
    (text,) = plots.plot_rates(pd.DataFrame({"_mine": [0.5]}), ax).legend().texts
    assert text.get_text().endswith("_mine")
