"""Names that may have been typed in two ways."""

from unicodedata import normalize

import pandas as pd

from playtrace.read.errors import some
from playtrace.read.tables.values import keywords


def compare_spellings(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Spell the actions of all files alike, and report ids that may be two spellings of one."""
    ids = table.player.cat.categories
    lowered = [normalize("NFKC", name).lower() for name in ids.tolist()]
    bare = pd.Series(lowered, ids, "string[pyarrow]")
    bare = bare.str.replace(r"[,. '](\d{3})\b", r"\1", regex=True)  # grouped thousands
    # Leading zeros, the marks that keep those in a spreadsheet, and invisible characters.
    bare = bare.str.replace('^[\'="0]+|"$|[\u200b-\u200f\u2060]', "", regex=True)
    alike = bare[bare.duplicated(keep=False)]

    if len(alike):  # two ids that act at the same moment are plainly two players
        rows = table.loc[table.player.isin(alike.index), ["player", "time"]].drop_duplicates()
        rows["bare"] = rows.player.astype(str).map(alike)
        at_once = rows.bare[rows.duplicated(["bare", "time"])]
        alike = alike[~alike.isin(at_once)].sort_values()
    if len(alike):
        notes.append(
            f"players {some(map(repr, alike.index), 6)} look alike but were kept apart; if one, "
            "spell them alike"
        )
    return table.assign(action=keywords(table.action, notes)) if "action" in table else table
