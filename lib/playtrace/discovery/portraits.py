"""Say in words what the players of each type do."""

from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from playtrace.actions.sequences import Sequences, as_series, encode
from playtrace.discovery.ngrams import ngram_counts, profiles
from playtrace.evaluation.labels import per_player

#: The least ratio of rates worth a mention, and the stints of one action that a sequence shows.
LEAST_RATIO, STINTS = 1.2, 10


def describe_types(sequences: Sequences, types: Any) -> pd.DataFrame:
    """A row for each of the `types`, which may be found or given.

    The columns are its ``players`` and their ``share``; what it ``does more`` and ``does less``
    than the rest (the most telling action, pair and triple, each with the ratio of its rates); the
    ``typical player``, whose n-grams are nearest its mean; and that ``typical sequence``.
    """
    sequences = as_series(sequences)
    target, names = pd.factorize(per_player(types, sequences.index, "type"), sort=True)
    coded, known = encode(sequences), list[pd.Index]()
    counts = ngram_counts(coded, known, longest=3)
    points, rows = profiles(counts), []
    for inside in target == np.arange(len(names))[:, None]:
        said = [
            _contrast(
                block[inside].sum(axis=0), block[~inside].sum(axis=0), known[:n], coded.alphabet
            )
            for n, block in enumerate(counts, 1)
        ]
        more, less = ("; ".join(each[way] for each in said if way in each) for way in (1, -1))
        typical = np.flatnonzero(inside)[(points[inside] @ points[inside].mean(axis=0)).argmax()]
        portrait = more, less, sequences.index[typical]
        rows.append((inside.sum(), inside.mean(), *portrait, _opening(sequences.iloc[typical])))
    columns = ["players", "share", "does more", "does less", "typical player", "typical sequence"]
    return pd.DataFrame(rows, pd.Index(names, name="type"), columns)


def _contrast(
    own: np.ndarray, rest: np.ndarray, known: list[pd.Index], alphabet: pd.Index
) -> dict[int, str]:
    """The most telling n-gram among those done more (1) and less (-1) than by the `rest`."""
    if not (own.any() and rest.any()):
        return {}
    mine, theirs = (own + 0.5) / own.sum(), (rest + 0.5) / rest.sum()
    ratio, said = mine / theirs, {}
    for way in (1, -1):
        notable = (ratio**way > LEAST_RATIO) & (way * (own / own.sum() - rest / rest.sum()) > 0)
        if notable.any():
            best = int((notable * (mine - theirs) * np.log(ratio)).argmax())
            times = "×" + np.format_float_positional(ratio[best], 2, fractional=False, trim="-")
            times = "never" if not own[best] else times if rest[best] else "only here"
            said[way] = f"{_spelled(known, best, alphabet)} ({times})"
    return said


def _spelled(known: list[pd.Index], number: int, alphabet: pd.Index) -> str:
    actions = []
    for keys in reversed(known):
        number, code = divmod(keys[number], len(alphabet) + 1)
        actions.append(str(alphabet[code]))
    return " → ".join(reversed(actions))


def _opening(sequence: Any) -> str:
    stints = [(action, len(list(run))) for action, run in groupby(sequence)]
    words = [f"{action} ×{n}" if n > 1 else str(action) for action, n in stints[:STINTS]]
    return ", ".join(words + ["…"] * (len(stints) > STINTS))
