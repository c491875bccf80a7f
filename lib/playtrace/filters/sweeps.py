"""Several filters by name, and the settings in which they differ."""

from collections.abc import Hashable, Mapping
from typing import TypeAlias

import pandas as pd
from sklearn.model_selection import ParameterGrid

from playtrace.filters.filter import Filter, FilterLike
from playtrace.filters.settings import DEFAULTS

#: Filters by name, or every combination of some settings.
Filters: TypeAlias = Mapping[Hashable, FilterLike] | ParameterGrid


def _as_text(value: object) -> str:
    """A setting on one line. A function goes by its name, since its address changes."""
    return " ".join(str(getattr(value, "__name__", value)).split())


def by_name(filters: Filters) -> dict[Hashable, Filter]:
    """Each of the `filters` as a `Filter`. Those of a grid are named after their settings."""
    if isinstance(filters, Mapping):
        return {name: Filter.of(each) for name, each in filters.items()}
    if not isinstance(filters, ParameterGrid):
        raise ValueError("Give the filters by name, as in {'paper': {}}, or as a ParameterGrid.")
    named: dict[Hashable, Filter] = {}
    for settings in filters:
        name = ", ".join(f"{key}={_as_text(value)}" for key, value in settings.items()) or "paper"
        named[f"{name} ({len(named) + 1})" if name in named else name] = Filter(**settings)
    return named


def differences(filters: Mapping[Hashable, Filter]) -> pd.DataFrame:
    """A row for each filter, and a column for each setting that is not the same in all.

    A column holds numbers if it can, with NaN for None, and else text.
    """
    # A default can depend on the classifier: in front of a model, there is no t-test.
    in_effect = [
        DEFAULTS | ({} if each.as_shares else {"alpha": None, "distance": None}) | each.settings
        for each in filters.values()
    ]
    columns = {}
    for name in DEFAULTS.keys() - {"seconds", "best"}:
        values = [settings[name] for settings in in_effect]
        texts = list(map(_as_text, values))
        if len(set(texts)) > 1:
            numbers = pd.Series(values)
            columns[name] = numbers if numbers.dtype.kind in "iufb" else texts
    return pd.DataFrame(columns, range(len(filters))).sort_index(axis=1)
