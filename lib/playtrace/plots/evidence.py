"""One sheet of evidence for a screened player."""

import pandas as pd
from matplotlib.figure import Figure

from playtrace.plots.movement import angle_axis, plot_path
from playtrace.plots.style import COLORS, mark_data


def evidence_sheet(
    moves: pd.DataFrame,
    row: pd.Series,
    histogram: pd.Series,
    prototypes: pd.DataFrame,
    weights: pd.Series,
    data: str,
) -> Figure:
    """A player's path, their angles against the prototypes, and the steps that weighed most.

    `row` is the player's row of `screen`'s report, and `weights` their row of `evidence`.
    """
    figure = Figure((10, 6), layout="constrained")
    axes = figure.subplot_mosaic("PA;PW", width_ratios=(1.1, 1))
    name = " ".join(str(row.name).split())[-40:]
    detail = f"{row.moves:,} moves in {row.moving_s:.0f} s of moving"
    if pd.notna(row.score):
        detail += f". First {row.judged_s} s: score {row.score:.2f}, threshold {row.threshold:.2f}"
    figure.suptitle(f"{name}: {row.verdict} ({row.reason})", x=0.01, ha="left")
    plot_path(moves, axes["P"], COLORS[row.verdict]).set_title(detail, size=9)

    ax = axes["A"]
    ax.vlines(histogram.index, 0, histogram.fillna(0), color="#444", label="this player")
    for side, shares in prototypes.iterrows():
        ax.plot(shares, ".", color=COLORS[str(side)], markersize=3.5, label=f"{side} prototype")
    angle_axis(ax, top=1)
    ax.legend(loc="upper left")

    ax = axes["W"]
    top = weights[weights.abs().nlargest(7).index].loc[lambda weight: weight != 0].sort_values()
    colors = [COLORS["bot" if weight > 0 else "human"] for weight in top]
    ax.barh(range(len(top)), top, color=colors, tick_label=[", ".join(kind) for kind in top.index])
    ax.axvline(0, color="#444", linewidth=0.8)
    ax.set(
        title="What weighed most: step, gap, angle", xlabel="← human   part of the score   bot →"
    )
    mark_data(figure, f"{data}. The false-positive rate of {row.rate:g} rests on {row.rests_on}")
    return figure
