"""The `columns` option, with which a user names the columns of a table."""

from collections.abc import Mapping

Columns = Mapping[str, str | int | None]


def as_mapping(columns: Columns | str | None) -> Columns:
    """The `columns` option, which may be written as on the command line.

    >>> as_mapping("player=who, x=2, time=none, map=")
    {'player': 'who', 'x': '2', 'time': None, 'map': None}
    """
    if not isinstance(columns, str):
        return columns or {}
    pairs = [[side.strip() for side in pair.split("=", 1)] for pair in columns.split(",")]
    if any(len(pair) < 2 for pair in pairs):
        raise ValueError(f"columns must be like 'player=who,x=east', not {columns!r}.")
    return {ours: None if own.lower() in ("", "none") else own for ours, own in pairs}
