"""Small moves tables for tests."""

import pandas as pd


def track(points, player="ann", gap=1.0, **columns):
    table = pd.DataFrame(points, columns=["x", "y"])
    return table.assign(**{"player": player, "time": table.index * gap, "segment": 0, **columns})
