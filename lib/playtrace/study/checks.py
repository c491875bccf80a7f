"""Hold a method that a notebook writes out against the library's quick version of it."""

import numpy as np
import pandas as pd

from playtrace.settings import show_box


def check_against_library(
    page: pd.DataFrame, library: pd.DataFrame, rows: str, if_they_differ: str
) -> bool:
    """Say in how many `rows` the `page`'s table equals the `library`'s; True if in all.

    A difference is no error, since readers are invited to edit the page. They are then shown
    `if_they_differ`, which tells them which results follow which code. Numbers may differ by
    rounding errors, and a row or column that the page lacks counts as empty.

    >>> table = pd.DataFrame({"p": [0.5, None], "selected": [True, False]})
    >>> check_against_library(table, table, "angles", "The figure follows the page.")
    This page and the library agree on all 2 angles.
    True
    """
    page = page.reindex_like(library)
    same = page == library
    numbers = library.select_dtypes("number").columns
    same[numbers] = np.isclose(page[numbers], library[numbers], rtol=1e-9, atol=0, equal_nan=True)
    differing = (~same).any(axis=1).sum()
    if differing:
        heading = f"This page and the library now differ on {differing} of {len(library)} {rows}."
        show_box(heading, if_they_differ, "#E69F00")
    else:
        print(f"This page and the library agree on all {len(library)} {rows}.")
    return not differing
