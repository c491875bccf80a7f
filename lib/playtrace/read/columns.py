"""The `columns` option, with which a user names the columns of a table."""

from collections.abc import Mapping
from typing import TypeAlias

#: From a role, such as ``"player"``, to a column's name or position. None says that there is none.
Columns: TypeAlias = Mapping[str, str | int | None]


def as_mapping(columns: Columns | str | None) -> Columns:
    """The `columns` option, which may be written as on the command line.

    >>> as_mapping("player=who, x=2, time=none, map=")
    {'player': 'who', 'x': '2', 'time': None, 'map': None}
    """
    if not isinstance(columns, str):
        return columns or {}
    mapping = {}
    for pair in columns.split(","):
        role, equals, name = map(str.strip, pair.partition("="))
        if not equals:
            raise ValueError(f"columns must be like 'player=who,x=east', not {columns!r}.")
        mapping[role] = None if name.lower() in ("", "none") else name
    return mapping
