"""A detector's fields as JSON, and the migrations from its earlier versions."""

import json
from pathlib import Path
from types import UnionType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from playtrace.filters.filter import Filter
from playtrace.screening.calibration import Calibration
from playtrace.screening.cells import LONG_STEP
from playtrace.screening.scoring import ProfileScorer, TrainedFilter
from playtrace.support import workspace
from playtrace.support.aliases import FilePath

Fields: TypeAlias = dict[str, Any]

FORMAT = "playtrace detector"
VERSION = 4
#: The bundled detector's filter and training. Files before version 3 had no other filter.
STEP_FILTER = {"counts": "step kinds", "alpha": None, "distance": "likelihood", "floor": 0.001}
BUNDLED_TRAINED_ON = "recorded OpenKore bots, and simulated humans"

_MAX_BYTES = 10_000_000
#: The fields that are stored as they are. The others are the filter and the profiles.
_PLAIN: dict[str, type | UnionType] = {
    "kept": list,
    "trained_on": str,
    "fingerprints": list,
    "rests_on": str,
    "rate": float,
    "calibrations": list,
    "evidence": list,
    "peak": float,
    "needs_cells": bool,
    "uses_gaps": bool,
    "cell_size": float | int | None,
    "long_step": float,
    "simulated": bool,
    "prototypes": dict | None,
}
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


def _as_json(value: object) -> object:
    """What `json` cannot write by itself, as something that it can."""
    if isinstance(value, pd.DataFrame):
        return value.T.to_dict("list")
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range | set):
        return list(value)
    raise ValueError(
        f"This detector cannot be stored: its filter holds {value!r}, and a file holds only data, "
        "so that opening it never runs code. Use it in memory, or learn with named settings."
    )


def write(fields: Fields, path: FilePath) -> None:
    """Store a detector's `fields`, one to a line, but no player's name."""
    stored = {"format": FORMAT, "version": VERSION, "filter": fields["filter"].settings}
    stored |= {name: fields[name] for name in ["profiles", *_PLAIN]}
    lines = [f'"{name}": {json.dumps(value, default=_as_json)}' for name, value in stored.items()]
    workspace.write_text(Path(path).expanduser(), "{\n" + ",\n".join(lines) + "\n}\n")


def read(path: FilePath) -> Fields:
    """The fields of the detector in a file of any version."""
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is larger than {_MAX_BYTES:,} bytes")
        return _checked(_migrated(json.loads(file.read_bytes())))
    except _DAMAGE as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ValueError(f"{path} cannot be read as a detector: {cause}.") from error


def _migrated(stored: Fields) -> Fields:
    """What a file of any version would hold, had it been written today."""
    if stored["format"] != FORMAT:
        raise ValueError("its format is another")
    version = stored["version"]
    if version not in range(1, VERSION + 1):
        raise ValueError(f"it has version {version!r}: upgrade playtrace")
    is_ours = stored["trained_on"] == BUNDLED_TRAINED_ON
    if version < 2:  # it knew nothing of its humans beyond their first scores
        stored |= {"gapless": {}, "evidence": [0, 0], "needs_cells": is_ours, "uses_gaps": True}
    if version < 3:  # it had one filter, and a table of lengths with gaps and another without
        calibrations = [
            {"gaps": gaps, "seconds": int(seconds), "score": row.pop("highest"), "novelty": []}
            | row
            for gaps, name in {False: "gapless", True: "calibrations"}.items()
            for seconds, row in stored[name].items()
        ]
        stored |= {
            "filter": STEP_FILTER,
            "kept": [True] * 180,
            "calibrations": calibrations,
            "peak": 0.0,
            "cell_size": None,
            "long_step": LONG_STEP,
            "simulated": is_ours and stored["rests_on"].endswith(" simulated humans"),
        }
    if version < 4:  # it always weighed people alike, and did not note who had trained it
        stored |= {
            "filter": stored["filter"] | {"pool": "players"},
            "calibrations": [row | {"standing_out": 0} for row in stored["calibrations"]],
            "fingerprints": [],
        }
    return stored


def _is_sound(row: Calibration) -> bool:
    """Whether one of a file's calibrations could have come from known humans."""
    scores, novelties = row["score"], row["novelty"]
    numbers = [row["gaps"], row["seconds"], row["humans"], row["usual"], *scores, *novelties]
    falling = all(values == sorted(values, reverse=True) for values in (scores, novelties))
    countable = 0 < len(scores) <= row["humans"] and 0 <= row["standing_out"] <= row["humans"]
    return all(np.isfinite(numbers)) and falling and countable


def _checked(stored: Fields) -> Fields:
    filter = Filter(**stored["filter"])
    kinds = filter.count(pd.DataFrame(columns=["player", "time", "x", "y"])).columns
    profiles = pd.DataFrame(stored["profiles"], kinds, dtype=float).T
    are_shares = (profiles >= 0).all(axis=None) and np.allclose(profiles.sum(axis=1), 1, atol=1e-4)
    if not are_shares or set(profiles.index.str[:5]) != {"bot", "human"}:
        raise ValueError("its profiles are damaged")

    plain = {name: stored[name] for name in _PLAIN}
    typed = all(isinstance(plain[name], kind) for name, kind in _PLAIN.items())
    in_range = 0 < plain["rate"] < 1 and np.isfinite(plain["evidence"]).tolist() == [True, True]
    if not (typed and in_range and all(map(_is_sound, plain["calibrations"]))):
        raise ValueError("its numbers are damaged")
    # Making a scorer refuses a filter that does not fit the rest.
    ProfileScorer(TrainedFilter(filter=filter, profiles=profiles, kept=plain["kept"]))
    return plain | {"filter": filter, "profiles": profiles}
