"""Names for the things that pass between the packages, so that a signature says what it takes."""

import os
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

#: A row for each target clicked: ``player``, ``segment``, ``time``, ``x`` and ``y``.
Moves: TypeAlias = pd.DataFrame
#: A row for each action: ``player``, ``time`` and ``action``.
Actions: TypeAlias = pd.DataFrame
#: Players x kinds of turn, such as the 181 angles. scikit-learn may hand it on as an array.
Counts: TypeAlias = pd.DataFrame | np.ndarray
#: The name of a class, like ``"bot"`` or ``True``.
Label: TypeAlias = Hashable
#: A class for each player: by id, or by position beside a table with a row for each player.
Labels: TypeAlias = pd.Series | pd.DataFrame | Mapping | Sequence | np.ndarray
#: The person or program behind each player, given as labels are. None makes each player their own.
Groups: TypeAlias = Labels | None
FilePath: TypeAlias = str | os.PathLike[str]
