"""Say in words what the players of each type do."""

from itertools import groupby

import numpy as np
import pandas as pd

from playtrace.actions.sequences import Played, Sequences, as_series, encode
from playtrace.discovery.ngrams import ngram_counts, profiles
from playtrace.evaluation.labels import per_player
from playtrace.support.aliases import Labels

#: The least ratio of rates that is worth a mention.
LEAST_RATIO = 1.2
#: How many stints of one action a typical sequence shows.
STINTS = 10
#: The two ways in which a type can differ from the rest, as signs.
MORE = 1
LESS = -1


def describe_types(sequences: Sequences, types: Labels) -> pd.DataFrame:
    """A row for each of the `types`, which may be found or given.

    The columns are its ``players`` and their ``share``; what it ``does more`` and ``does less``
    than the rest (the most telling action, pair and triple, each with the ratio of its rates); the
    ``typical player``, whose n-grams are nearest its mean; and that ``typical sequence``.
    """
    sequences = as_series(sequences)
    target, names = pd.factorize(per_player(types, sequences.index, "type"), sort=True)
    coded = encode(sequences)
    known: list[pd.Index] = []
    counts = ngram_counts(coded, known, longest=3)
    points = profiles(counts)

    def habits(inside: np.ndarray, way: int) -> str:
        """The most telling n-gram of each length, among those done that `way`."""
        said = []
        for length, block in enumerate(counts, 1):
            telling = _most_telling(block[inside].sum(axis=0), block[~inside].sum(axis=0), way)
            if telling:
                ngram, how_much = telling
                said.append(f"{_spelled(known[:length], ngram, coded.alphabet)} ({how_much})")
        return "; ".join(said)

    rows = []
    for number in range(len(names)):
        inside = target == number
        likeness = points[inside] @ points[inside].mean(axis=0)
        typical = np.flatnonzero(inside)[likeness.argmax()]
        rows.append(
            {
                "players": inside.sum(),
                "share": inside.mean(),
                "does more": habits(inside, MORE),
                "does less": habits(inside, LESS),
                "typical player": sequences.index[typical],
                "typical sequence": _opening(sequences.iloc[typical]),
            }
        )
    return pd.DataFrame(rows, pd.Index(names, name="type"))


def _most_telling(own: np.ndarray, rest: np.ndarray, way: int) -> tuple[int, str] | None:
    """The n-gram whose `own` count differs most that `way` from the `rest`'s, and by how much."""
    if not (own.any() and rest.any()):
        return None
    mine = (own + 0.5) / own.sum()
    theirs = (rest + 0.5) / rest.sum()
    ratio = mine / theirs
    # The half counts must not be all that makes the difference.
    notable = (ratio**way > LEAST_RATIO) & (way * (own / own.sum() - rest / rest.sum()) > 0)
    if not notable.any():
        return None
    best = int((notable * (mine - theirs) * np.log(ratio)).argmax())
    if not own[best]:
        return best, "never"
    times = np.format_float_positional(ratio[best], 2, fractional=False, trim="-")
    return best, f"×{times}" if rest[best] else "only here"


def _spelled(known: list[pd.Index], number: int, alphabet: pd.Index) -> str:
    """The actions of an n-gram, from its `number` among the longest that are `known`."""
    actions = []
    for keys in reversed(known):
        number, code = divmod(keys[number], len(alphabet) + 1)
        actions.append(str(alphabet[code]))
    return " → ".join(reversed(actions))


def _opening(sequence: Played) -> str:
    stints = [(action, len(list(run))) for action, run in groupby(sequence)]
    words = [f"{action} ×{n}" if n > 1 else str(action) for action, n in stints[:STINTS]]
    return ", ".join(words + ["…"] * (len(stints) > STINTS))
