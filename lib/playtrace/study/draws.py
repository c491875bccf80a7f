"""Leave-one-out on many draws of the humans, and what the draws add up to."""

import warnings
from collections.abc import Collection
from functools import partial

import pandas as pd

from playtrace.evaluation.validation import leave_one_out
from playtrace.intervals import share
from playtrace.movement.prototypes import NoAnglesWarning, PrototypeClassifier
from playtrace.parallel import parallel_map


def held_out_draws(
    model: PrototypeClassifier,
    counts: list[pd.DataFrame],
    labels: pd.Series,
    *,
    without: Collection[str] = (),
    select: str = "inside",
) -> pd.DataFrame:
    """Leave-one-out on each draw's angle `counts`, `without` some players; by draw and player.

    A player is undecided if they have no angles, or their fold keeps none. ``attrs["redrawn"]``
    says whether each draw has new humans under the same names.
    """
    counts = [draw[~draw.index.isin(without)] for draw in counts]
    judge = partial(leave_one_out, model, labels=labels, select=select, strict=False)
    with warnings.catch_warnings(action="ignore", category=NoAnglesWarning):
        results = parallel_map(judge, counts, description="Draws", n_jobs=1)
    table = pd.concat(dict(enumerate(results)), names=["draw", "player"])

    # A real player brings the same counts to every draw. Simulated people share only their names.
    distinct_logs = pd.concat(counts).reset_index().drop_duplicates()
    table.attrs["redrawn"] = not distinct_logs.iloc[:, 0].is_unique
    return table


def summarise_draws(results: pd.DataFrame) -> dict[str, str]:
    """`held_out_draws` in words. Bots and real people recur in the draws, so each counts once.

    A bot is caught if it always is, and a person is accused if they ever are. Humans who were
    drawn anew each time, as ``results.attrs["redrawn"]`` says, count once for each draw.
    """
    right = results.predicted == results.label
    perfect = right.groupby("draw").all()
    caught = right[results.label == "bot"].groupby("player").all()
    accused = results.predicted[results.label == "human"] == "bot"
    if not results.attrs.get("redrawn"):
        accused = accused.groupby("player").any()
    first = right.loc[0]
    return {
        "first draw": share(first.sum(), len(first)),
        "perfect draws": f"{perfect.sum()} of {len(perfect)}",
        "bots caught": share(caught.sum(), len(caught)),
        "false positives": share(accused.sum(), len(accused)),
    }
