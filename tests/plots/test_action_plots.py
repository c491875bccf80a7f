import numpy as np
import pandas as pd
import pytest
from action_worlds import from_letters
from matplotlib.figure import Figure

from playtrace import ZEREAL_EMISSIONS
from playtrace.plots import actions as plots


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_matrix_leaves_zeros_blank(ax):
    texts = plots.plot_matrix(ZEREAL_EMISSIONS, ax).texts
    assert len(texts) == 16
    assert (texts[0].get_position(), texts[0].get_text()) == ((1.5, 0.5), "75")


def test_a_strip_has_a_stripe_per_action(ax):
    plots.plot_sequences(pd.Series([from_letters("wwa"), from_letters("c")]), ax)
    assert [len(strip.get_paths()) for strip in ax.collections] == [3, 1]


def test_any_alphabet_is_drawn_with_its_commonest_actions_in_the_legend(ax):
    sequence = ["_hidden"] * 3 + ["player"] * 2 + [f"skill {n}" for n in range(20)]
    plots.plot_sequences(pd.Series([sequence]), ax)
    entries = [text.get_text() for text in ax.get_legend().texts]
    assert entries[:2] == ["_hidden", "player"] and entries[-1] == "13 more"
    assert len(np.unique(ax.collections[0].get_facecolors(), axis=0)) == len(entries)


@pytest.mark.parametrize("pair", [("attack", "walk"), ("trade", "fish")])
def test_an_action_keeps_its_colour_whichever_is_the_commoner(pair):
    def colours(sequence):
        strip = plots.plot_sequences([sequence], Figure().subplots()).collections[0]
        return dict(zip(sequence, map(tuple, strip.get_facecolors()), strict=True))

    first, second = pair
    one, other = colours([first, first, second, "zap"]), colours([first, second, second, "zap"])
    assert one == other and len(set(one.values())) == 3
    if first == "attack":
        assert colours(list(pair)).items() <= one.items()


def test_a_large_matrix_has_no_numbers(ax):
    assert not plots.plot_matrix(pd.DataFrame(np.eye(40)), ax).texts


def test_accuracies_get_a_row_per_method(ax):
    table = pd.DataFrame({"accuracy": [0.6, 0.9], "low": 0.5, "high": 1.0}, ["AMBR", "_mine"])
    plots.plot_accuracies(table, ax)
    assert [text.get_text() for text in ax.get_yticklabels()] == ["AMBR", "_mine"]
    assert [text.get_text().strip() for text in ax.texts] == ["60.0%", "90.0%"]
