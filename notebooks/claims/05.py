"""Notebook 05's rows of docs/claims.md, from the results that it hands over."""


def rows(fitting, figures):
    within = f"{fitting} of {figures} within tolerance, by calibration"
    claim = "Action frequencies and lengths (Table 2)"
    return [(claim, "30 means", within, "simulated", "cannot be tested")]
