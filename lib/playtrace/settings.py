"""Where a notebook's files go, and what they say of the settings that made them.

There is one rule. Only a whole run of ``playtrace figures`` writes to ``figures/``, and everything
else goes to ``results/``. ``notebooks/published/NN.json`` holds the settings behind ``figures/``
and the prose.
"""

import ast
import hashlib
import json
import os
import re
import sys
import textwrap
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from playtrace.support import workspace

#: The number of the notebook that this kernel runs, and its variables.
_number, _variables = "", dict[str, Any]()


def whole_run() -> dict[str, Any]:
    """What ``playtrace figures`` tells its kernels; nothing in a live one.

    ``stage`` stands in for the root. ``folder`` is where files go under ``--set`` or ``--width``.
    ``edited`` marks the notebook of a user's own copy, whose ``figures/`` follows their edit.
    ``format``, ``publish``, ``paper`` and ``width`` are the command's flags.
    """
    return json.loads(os.environ.get("PLAYTRACE_RUN", "{}"))


def published(number: str) -> dict[str, Any]:
    """The settings of a notebook's published run."""
    record = workspace.find(f"notebooks/published/{number}.json")
    texts = json.loads(record.read_bytes()) if record.exists() else {}
    return {name: ast.literal_eval(text) for name, text in texts.items()}


def _changes() -> dict[str, Any]:
    """This kernel's settings that differ from the published ones."""
    was = {} if whole_run().get("publish") else published(_number)
    now = {name: _variables.get(name, value) for name, value in was.items()}
    return {name: value for name, value in now.items() if repr(value) != repr(was[name])}


def _in_words(name: str, value: Any) -> str:
    return textwrap.shorten(f"{name} = {value!r}", 120)


def folder_for(number: str, changed: Mapping[str, Any]) -> str:
    """Where a whole run with `changed` settings writes; other settings, another folder.

    >>> folder_for("04", {"SECONDS": 60, "BOTS": "openkore-2026"})
    'results/04-SECONDS=60,BOTS=openkore-2026'
    """
    name = ",".join(f"{name}={value}" for name, value in changed.items())
    if not re.fullmatch(r"[\w=,.-]{1,80}", name):
        digest = hashlib.sha256(repr(changed).encode()).hexdigest()[:6]
        name = re.sub(r"[^\w=,.-]+", "_", name)[:60] + "-" + digest
    return f"results/{number}-{name}"


def results_folder() -> Path:
    """This run's own folder in ``results/``, from the root. A script's is ``results/`` itself.

    A whole run with other settings is named after them, and any other after the notebook's file.
    """
    if (run := whole_run()) and (run["folder"] or _changes()):
        return Path(run["folder"] or folder_for(_number, _changes()))
    # JupyterLab and VS Code each have their way to tell a kernel its notebook.
    file = getattr(sys.modules["__main__"], "__vsc_ipynb_file__", os.getenv("JPY_SESSION_NAME"))
    return Path("results", Path(file).stem if file else _number)


def publishes() -> bool:
    """Whether this run's files go to ``figures/``."""
    run = whole_run()
    return bool(run and not run["folder"] and (run["edited"] or not _changes()))


def _folder() -> Path:
    """Where figures and tables go, from the root."""
    return Path("figures") if publishes() else results_folder()


def caveat() -> str:
    """What a file must say besides its kind of data.

    A live kernel may hold values from earlier settings, so its files name none.
    """
    if not whole_run():
        return ". Not the published run" if results_folder() != Path("results") else ""
    listed = ", ".join(_in_words(name, value) for name, value in _changes().items())
    return listed and f". Not the published run: {listed}"


def destination(name: str, data: str, endings: tuple[str, ...]) -> tuple[list[Path], str]:
    """The files to write for `name`, and the words that they bear for their kind of `data`.

    A `name` without one of the `endings` gets the first, and a second file if ``--format`` asks.
    """
    run, names = whole_run(), [name]
    if not name.lower().endswith(endings):
        asked = {"pdf": (".pdf", ".tex"), "svg": (".svg",)}.get(run.get("format", ""), ())
        names = [name + ending for ending in endings if ending in (endings[0], *asked)]
    folder = Path(run.get("stage") or workspace.root(), _folder())
    if (workspace.root() / "figures").resolve() in (folder / name).resolve().parents:
        raise ValueError(f"Only `playtrace figures` writes to figures/: give {name} another name.")
    if not run:
        stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
        print(f"Saved {names[0]} in {_folder().as_posix()}/.", file=stream)
    return [folder / each for each in names], data + caveat()


def as_html(text: str) -> str:
    """Text that stays text in a notebook, where two dollar signs would otherwise make a formula."""
    return escape(text).replace("$", "<span>$</span>")


def show_box(heading: str, text: str, color: str) -> None:
    """Plain text in a tinted box. It keeps the page's own ink, so it suits a dark theme too."""
    from IPython.display import display

    look = f"border-left: 4px solid {color}; background: {color}22; padding: 0.6em 1em"
    html = f'<div style="{look}"><b>{heading}</b> {as_html(text)}</div>'
    display({"text/html": html, "text/plain": f"{heading} {text}"}, raw=True)


def check_settings(number: str, variables: dict[str, Any], folder: str | None = None) -> None:
    """Compare a notebook's ``globals()`` with its published settings, and say what has changed.

    A notebook that chooses where it writes gives that `folder`, for the notice to name.
    """
    global _number, _variables
    _number, _variables, was = number, variables, published(number)
    if listed := [f"{_in_words(n, v)} (published: {was[n]!r:.60})" for n, v in _changes().items()]:
        text = f"Changed: {'; '.join(listed)}. The prose describes the published run; the outputs "
        text += "and the closing finding describe this one. "
        text += f"Its files go to {Path(folder or _folder()).as_posix()}/."
        show_box("This is not the published run.", text, "#E69F00")
