"""Notebook 05's rows of docs/claims.md, from the results that it hands over."""


def rows(misses):
    within = f"{(misses.abs() <= 1).sum().sum()} of {misses.size} within tolerance, by calibration"
    claim = "Action frequencies and lengths (Table 2)"
    return [(claim, "30 means", within, "simulated", "cannot be tested")]
