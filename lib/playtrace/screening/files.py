"""A detector's parameters as JSON, and the migrations from its earlier versions."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from playtrace.filters.filter import Filter
from playtrace.movement.angles import ANGLES
from playtrace.screening.cells import LONG_STEP
from playtrace.screening.scoring import Scorer
from playtrace.support import workspace

FORMAT, VERSION = "playtrace detector", 3
#: The bundled detector's filter and training. Files before version 3 had no other filter.
STEP_FILTER = {"counts": "step kinds", "alpha": None, "distance": "likelihood", "floor": 0.001}
BUNDLED_TRAINED_ON = "recorded OpenKore bots, and simulated humans"

_MAX_BYTES = 10_000_000
_PLAIN: dict[str, Any] = dict.fromkeys(["needs_cells", "uses_gaps", "simulated"], bool)
_PLAIN |= {"trained_on": str, "rests_on": str, "kept": list, "evidence": list, "calibrations": list}
_PLAIN |= {"rate": float, "peak": float, "long_step": float, "cell_size": float | int | None}
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return {row: shares.tolist() for row, shares in value.iterrows()}
    if isinstance(value, range | set | np.ndarray | np.generic):
        return value.item() if isinstance(value, np.generic) else list(value)
    raise ValueError(
        f"This detector cannot be stored: its filter holds {value!r}, and a file holds only data, "
        "so that opening it never runs code. Use it in memory, or learn with named settings."
    )


def write(fields: dict[str, Any], path: str | os.PathLike[str]) -> None:
    """Store a detector's `fields`, but no player's name."""
    stored = {"format": FORMAT, "version": VERSION, **fields, "filter": fields["filter"].settings}
    del stored["standing_out"], stored["set_aside"], stored["model"]
    lines = [f'"{key}": {json.dumps(value, default=_plain)}' for key, value in stored.items()]
    with workspace.replacing(path) as scratch:
        scratch.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The fields of the detector in a file of any version."""
    try:
        if Path(path).stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is larger than {_MAX_BYTES:,} bytes")
        return _fields(_migrated(json.loads(Path(path).read_bytes())))
    except _DAMAGE as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ValueError(f"{path} cannot be read as a detector: {cause}.") from error


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    if stored["format"] != FORMAT:
        raise ValueError("its format is another")
    if stored["version"] not in (1, 2, VERSION):
        raise ValueError(f"it has version {stored['version']!r}: upgrade playtrace")
    ours = stored["trained_on"] == BUNDLED_TRAINED_ON
    if stored["version"] < 2:  # it knew nothing of its humans beyond their first scores
        stored |= {"gapless": {}, "evidence": [0, 0], "needs_cells": ours, "uses_gaps": True}
    if stored["version"] < 3:
        stored |= {"filter": STEP_FILTER, "kept": [True] * 180, "cell_size": None}
        simulated = ours and stored["rests_on"].endswith(" simulated humans")
        stored |= {"peak": 0.0, "long_step": LONG_STEP, "simulated": simulated}
        stored["calibrations"] = [
            {"gaps": gaps, "seconds": int(seconds), "score": row.pop("highest"), "novelty": []}
            | row
            for gaps, name in {False: "gapless", True: "calibrations"}.items()
            for seconds, row in stored[name].items()
        ]
    return stored


def _is_whole(row: dict[str, Any]) -> bool:
    """Whether one of a file's calibrations could have come from known humans."""
    numbers = [
        row["gaps"],
        row["seconds"],
        row["humans"],
        row["usual"],
        *row["score"],
        *row["novelty"],
    ]
    in_order = all((np.diff(row[name]) <= 0).all() for name in ("score", "novelty"))
    return all(np.isfinite(numbers)) and in_order and 0 < len(row["score"]) <= row["humans"]


def _fields(stored: dict[str, Any]) -> dict[str, Any]:
    found = {name: stored[name] for name in _PLAIN}
    found["filter"] = Filter(**stored["filter"])
    kinds = found["filter"].count(pd.DataFrame(columns=["player", "time", "x", "y"])).columns
    for name, columns in {"profiles": kinds, "prototypes": ANGLES}.items():
        shares = found[name] = pd.DataFrame(stored[name], columns, dtype=float).T
        whole = (shares >= 0).all(axis=None) and np.allclose(shares.sum(axis=1), 1, atol=1e-4)
        if not whole or shares.index.str[:5].unique().sort_values().tolist() != ["bot", "human"]:
            raise ValueError(f"its {name} are damaged")
    typed = all(isinstance(found[name], kind) for name, kind in _PLAIN.items())
    sound = 0 < found["rate"] < 1 and np.isfinite(found["evidence"]).tolist() == [True, True]
    if not (typed and sound and all(map(_is_whole, found["calibrations"]))):
        raise ValueError("its numbers are damaged")
    Scorer(**found)  # which refuses a filter that does not fit the rest
    return found
