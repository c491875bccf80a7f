import numpy as np
import pandas as pd
import pytest

from playtrace.study import check_against_library

LIBRARY = pd.DataFrame(
    {"predicted": ["bot", "human", "undecided"], "p": [1e-30, 0.5, np.nan]}, ["a", "b", "c"]
)


def test_rounding_errors_and_the_order_of_rows_are_no_difference(capsys):
    page = LIBRARY.assign(p=LIBRARY.p * (1 + 1e-12)).iloc[::-1]
    assert check_against_library(page, LIBRARY, "players", "The figure follows the page.")
    assert capsys.readouterr().out == "This page and the library agree on all 3 players.\n"


@pytest.mark.parametrize(
    ("page", "differing"),
    [
        (LIBRARY.assign(p=[1e-20, 0.5, np.nan]), 1),
        (LIBRARY.assign(predicted="bot"), 2),
        (LIBRARY.drop("b"), 1),
        (LIBRARY.drop(columns="p"), 2),
    ],
)
def test_a_difference_is_told_and_is_no_error(page, differing, capsys):
    assert not check_against_library(page, LIBRARY, "players", "The figure follows the page.")
    assert f"differ on {differing} of 3 players. The figure follows" in capsys.readouterr().out
