"""Bins of any kind in a figure: along the axis of angles, or ranked by what they weighed."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes


def placed(values: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    """Bins that are not angles are spread along the same axis, in their order."""
    bins = values.axes[-1]
    places = bins if bins.name == "angle" else np.linspace(0, 180, len(bins))
    return values.set_axis(places, axis=values.ndim - 1)


def name_bins(ax: Axes, bins: pd.Index, most: int) -> None:
    """Put at `most` so many names on an axis of `placed` bins: those of their first level."""
    if bins.name != "angle":
        places = pd.Series(np.linspace(0, 180, len(bins)))
        middles = places.groupby(bins.get_level_values(0), sort=False).mean()
        shown = middles.iloc[:: math.ceil(len(middles) / most)]
        ax.set_xticks(shown, [str(name)[:13] for name in shown.index], size=6.5)
        ax.set_xlabel(", then by ".join(filter(None, bins.names)) or "column")


def plot_weightiest(parts: pd.Series, ax: Axes, above: str, below: str, between: str) -> None:
    """The six largest `parts` of a score as bars, in one colour `above` 0 and another `below`.

    A bin's name may have several levels, and `between` joins them.
    """
    top = parts[parts != 0].sort_values(key=abs).tail(6).sort_values()
    unit = "°" if top.index.name == "angle" else ""
    names = [between.join(map(str, np.ravel(name))) + unit for name in top.index]
    ax.barh(range(len(top)), top, color=np.where(top > 0, above, below), tick_label=names)
    ax.axvline(0, color="#444", linewidth=0.8)
    ax.locator_params("x", nbins=3)
    ax.set_title("The bins that decided" if len(top) else "No bin decided", y=1)
