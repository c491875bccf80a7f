"""The states that Matsumoto and Thawonmas wrote down for their game."""

import pandas as pd

from playtrace.actions.sequences import ACTIONS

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
