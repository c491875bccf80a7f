"""A sheet of labels beside a log. Either may have players that the other lacks."""

import pandas as pd

from playtrace.evaluation.labels import plain_bot
from playtrace.support.aliases import Moves


def in_log(labels: pd.DataFrame, players: pd.Index) -> pd.DataFrame:
    """The rows of `labels` for a log's `players`. It prints how many are left on either side."""
    absent = labels.index.difference(players)
    known = labels.drop(absent)
    if known.empty:
        raise ValueError(
            f"The labels are for players like {absent[0]!r}, and the log has players like "
            f"{players[0]!r}. Use the same names in both."
        )
    print(
        f"{len(known)} of the {len(players)} players have a label, "
        f"and {len(absent)} labels are for players who are not in the log."
    )
    return known


def people_and_bots(moves: Moves, labels: pd.Series) -> tuple[Moves, Moves | None]:
    """The moves of the people and of the bots, if the names of the classes say which is which.

    ``Mage`` and ``Knight`` do not, and nor do more than two classes. The people are then an empty
    table. The bots are None if there are none, as `Detector.learn` takes them.
    """
    classes = list(labels.unique())
    if len(classes) == 1:  # a log may hold only one of its sheet's classes
        classes.append("the others")
    bot = plain_bot(classes) if len(classes) == 2 else None
    if bot is None:
        return moves[:0], None
    label = moves.player.map(labels)
    bots = moves[label == bot]
    return moves[label.notna() & (label != bot)], bots if len(bots) else None
