"""The states that Matsumoto and Thawonmas wrote down for their game, and checks on such tables."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from playtrace.actions.sequences import ACTIONS

#: A row for each state, which sums to 1.
Chances: TypeAlias = pd.DataFrame | np.ndarray | Sequence[Sequence[float]]

#: The paper's Table 1: how likely each state (row) is to emit each action (column) at the start.
ZEREAL_EMISSIONS = pd.DataFrame.from_dict(
    {
        "fight":          [0.00, 0.75, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.25],
        "talk":           [0.00, 0.00, 1.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00],
        "hunt":           [0.70, 0.00, 0.00, 0.10, 0.10, 0.10, 0.00, 0.00, 0.00],
        "transit":        [0.75, 0.00, 0.00, 0.00, 0.00, 0.25, 0.00, 0.00, 0.00],
        "go for powerup": [0.00, 0.00, 0.00, 0.50, 0.50, 0.00, 0.00, 0.00, 0.00],
        "flee":           [0.75, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.25],
        "bored":          [1.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00],
        "transported":    [0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.50, 0.50, 0.00],
    },
    orient="index",
    columns=list(ACTIONS),
).rename_axis(index="state", columns="action")  # fmt: skip


def check_chances(name: str, table: pd.DataFrame) -> None:
    """Refuse a table unless each state's row is a set of chances."""
    valid = (table >= 0).all(axis=1) & np.isclose(table.sum(axis=1), 1)
    if not valid.all():
        raise ValueError(f"State {valid.idxmin()!r}: {name} must be 0 or more, and sum to 1.")


def emission_table(chances: Mapping[str, Mapping[str, float]]) -> pd.DataFrame:
    """A checked table like Table 1, for the paper's game, from each state's chances.

    >>> chances = {"talk": {"chat": 1.0}, "other": dict.fromkeys(ACTIONS, 1 / 9)}
    >>> emission_table(chances).loc["talk", ["walk", "chat"]].tolist()
    [0.0, 1.0]
    """
    table = pd.DataFrame(0.0, pd.Index(chances, name="state"), ZEREAL_EMISSIONS.columns)
    for state, row in chances.items():
        for action, chance in row.items():
            if action not in ACTIONS:
                raise ValueError(f"State {state!r} emits {action!r}, which is none of {ACTIONS}.")
            table.loc[state, action] = chance
    check_chances("emissions", table)
    emitted = table.any()
    if not emitted.all():
        raise ValueError(
            f"Players do {emitted.idxmin()!r}, but no state of the table emits that action. "
            "Give it a chance in one of them."
        )
    return table


def between_states(name: str, chances: Chances, states: pd.Index) -> np.ndarray:
    """The checked `chances` of each next state. A data frame with names may be in any order."""
    named = isinstance(chances, pd.DataFrame) and not isinstance(chances.index, pd.RangeIndex)
    is_square = np.shape(chances) == (len(states), len(states))
    if not is_square or (named and set(chances) != set(states)):
        raise ValueError(f"{name} needs a row and a column for each of {states.tolist()}.")
    table = pd.DataFrame(chances if named else np.asarray(chances), states, states, float)
    check_chances(name, table)
    return table.to_numpy(copy=True)
