"""What reading one file gives, whatever its format."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

COLUMNS = {"moves": ["time", "x", "y"], "actions": ["time", "action"]}  # after player and segment
UNIX_FROM_S = 8e8  # 1995: a smaller time is taken to be on a clock that starts from 0
#: The type of a `time` that only numbers the rows. It marks the table, even after a merge.
ROW_NUMBERS = pd.Int32Dtype()


@dataclass
class Log:
    """One file's rows, sorted by player and time, and an account of how they were read."""

    format: str
    table: pd.DataFrame  # `player` holds categories, and is "" if the file names nobody
    notes: list[str]  # what was dropped or repaired
    dropped: int = 0
    timed: bool = True


def is_timed(table: pd.DataFrame) -> bool:
    """False for moves that were read without times."""
    return table.dtypes.get("time") != ROW_NUMBERS


def starts(table: pd.DataFrame, *names: str) -> np.ndarray:
    """True for the first row, and where one of these columns differs from the row before.

    Names that the table lacks are passed over.

    >>> starts(pd.DataFrame({"player": list("aab")}), "player", "map").tolist()
    [True, False, True]
    """
    new = np.zeros(len(table), bool)
    new[:1] = True
    for _, column in table.filter(names).items():
        cells = np.asarray(column.array.codes if column.dtype == "category" else column)
        new[1:] |= cells[1:] != cells[:-1]
    return new
