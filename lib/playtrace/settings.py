"""Where a notebook's files go, and whether its settings are the published ones.

``playtrace figures`` hands each notebook one folder, and afterwards moves its files into
``figures/``, or with other settings into a folder of ``results/``. Without one, as in JupyterLab or
a script, files go straight to ``results/``. ``notebooks/published/NN.json`` holds the settings
behind ``figures/`` and the prose.
"""

import ast
import json
import os
import sys
from collections.abc import Mapping
from html import escape
from pathlib import Path

from playtrace.support import workspace

NOT_PUBLISHED = "Not the published run"

# What the runner tells its kernels. Anywhere else, all of it is empty.
#: The folder to write to: a stand-in for ``figures/``, or for a folder of ``results/``.
FOLDER = os.getenv("PLAYTRACE_FOLDER", "")
#: The command's ``--format``, ``--width`` and ``--captions``.
FORMAT = os.getenv("PLAYTRACE_FORMAT", "")
WIDTH = float(os.getenv("PLAYTRACE_WIDTH") or 0)
CAPTIONS = bool(os.getenv("PLAYTRACE_CAPTIONS"))
#: Under ``--publish``, the new record of the settings.
_NEW_RECORD = os.getenv("PLAYTRACE_RECORD", "")
#: What each file says besides its kind of data.
_caveat = os.getenv("PLAYTRACE_CAVEAT", "")

#: Whether this run's files will be moved into ``figures/``.
PUBLISHES = Path(FOLDER).name == "figures"


def published(number: str) -> dict[str, object]:
    """The settings of a notebook's published run."""
    record = Path(_NEW_RECORD or workspace.find(f"notebooks/published/{number}.json"))
    sources = json.loads(record.read_bytes()) if record.exists() else {}
    return {name: ast.literal_eval(source) for name, source in sources.items()}


def results_folder() -> Path:
    """Where files go that are not published, from the root.

    It is ``results/``, or under ``playtrace figures --set`` that run's own folder in it.
    """
    return Path("results", "" if PUBLISHES else Path(FOLDER).name)


def destination(name: str) -> Path:
    """Where the figure or table called `name` is to be written."""
    path = Path(FOLDER or workspace.root() / "results", name)
    if path.resolve().is_relative_to((workspace.root() / "figures").resolve()):
        raise ValueError(f"Only `playtrace figures` writes to figures/: give {name} another name.")
    if not FOLDER:
        stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
        print(f"Saved {name} in results/.", file=stream)
    return path


def with_caveat(data: str) -> str:
    """The words that a file bears for its kind of `data`."""
    return f"{data}. {_caveat}" if _caveat else data


def as_html(text: str) -> str:
    """Text that stays text in a notebook, where two dollar signs would otherwise make a formula."""
    return escape(text).replace("$", "<span>$</span>")


def show_box(heading: str, text: str, color: str) -> None:
    """Plain text in a tinted box. It keeps the page's own ink, so it suits a dark theme too."""
    from IPython.display import display

    look = f"border-left: 4px solid {color}; background: {color}22; padding: 0.6em 1em"
    html = f'<div style="{look}"><b>{heading}</b> {as_html(text)}</div>'
    display({"text/html": html, "text/plain": f"{heading} {text}"}, raw=True)


def check_settings(number: str, variables: Mapping[str, object]) -> None:
    """Compare a notebook's ``globals()`` with its published settings, and say what has changed.

    In JupyterLab, every file saved from here on is marked as not the published run. The mark
    names no settings, because a live kernel may hold values that came from earlier ones.
    """
    global _caveat
    if not FOLDER:
        _caveat = NOT_PUBLISHED
    changes = "; ".join(
        f"{name} = {variables[name]!r} (published: {value!r})"
        for name, value in published(number).items()
        if name in variables and repr(variables[name]) != repr(value)
    )
    if not changes:
        return
    if PUBLISHES:  # the runner reads the settings from the source, and saw no change there
        raise ValueError(
            f"This run would replace published figures, but {changes}. Give each setting its value "
            "in one plain assignment, and give check_settings this notebook's own number."
        )
    text = (
        f"Changed: {changes}. The prose describes the published run; "
        "the outputs and the closing finding describe this one."
    )
    show_box("This is not the published run.", text, "#E69F00")
