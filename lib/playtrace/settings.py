"""Where a notebook's files go, and what they say of the settings that made them.

``notebooks/published/`` has two files for each notebook. ``NN.json`` holds the settings behind
``figures/`` and the prose, and ``NN-title.txt`` names what it publishes there. Only a whole run of
``playtrace figures`` replaces those; a live kernel's versions go to ``results/``. The same holds
for ``retired.txt``, which names what only earlier releases' notebooks write.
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

from playtrace import workspace
from playtrace.constants import constants_changed

_MIXED = "settings were changed while the kernel ran"

#: The notebook that this kernel runs, its variables, and each state that its settings have had.
_number, _variables, _states = "", dict[str, Any](), set[str]()


def whole_run() -> dict[str, Any]:
    """What ``playtrace figures`` tells its kernels; nothing in a live one.

    ``stage`` stands in for the root, and ``folder`` is where the files must go, if that is decided.
    ``format``, ``publish``, ``paper`` and ``width`` are the command's flags.
    """
    return json.loads(os.environ.get("PLAYTRACE_RUN", "{}"))


def _records(pattern: str, root: Path | None = None) -> list[str]:
    folders = (root or workspace.root(), workspace.bundle())
    paths = [path for each in folders for path in each.glob(f"notebooks/published/{pattern}")]
    return [path.read_text("utf-8") for path in paths]


def published(number: str, root: Path | None = None) -> dict[str, Any]:
    """The settings of a notebook's published run."""
    texts = json.loads([*_records(f"{number}.json", root), "{}"][0])
    return {name: ast.literal_eval(text) for name, text in texts.items()}


def changes(number: str, variables: dict[str, Any], root: Path | None = None) -> dict[str, Any]:
    """Those of a notebook's `variables` that are settings, and differ from the published ones."""
    return {
        name: variables[name]
        for name, value in published(number, root).items()
        if name in variables and repr(variables[name]) != repr(value)
    }


def in_words(changed: Mapping[str, Any]) -> str:
    """Settings as they are typed; a long one is cut short."""
    return ", ".join(textwrap.shorten(f"{n} = {v!r}", 120) for n, v in changed.items())


def results_folder(number: str, changed: Mapping[str, Any]) -> Path:
    """Where a run with `changed` settings writes, from the root; other settings, another folder.

    >>> results_folder("04", {"SECONDS": 60, "BOTS": "openkore-2026"}).as_posix()
    'results/04-SECONDS=60,BOTS=openkore-2026'
    """
    name = ",".join(f"{name}={value}" for name, value in changed.items())
    if not re.fullmatch(r"[\w=,.-]{1,80}", name):
        digest = hashlib.sha256(repr(changed).encode()).hexdigest()[:6]
        name = re.sub(r"[^\w=,.-]+", "_", name)[:60] + "-" + digest
    return Path("results", f"{number}-{name}")


def _changed(*_: Any) -> dict[str, Any]:
    """This kernel's changes, which are noted after every cell."""
    changed = {} if whole_run().get("publish") else changes(_number, _variables)
    changed |= {"TABLES": "edited"} if _number and constants_changed() else {}
    _states.add(repr(changed))
    return changed


def _elsewhere(changed: dict[str, Any]) -> Path:
    """The folder for files that are not to be published."""
    if changed and len(_states) == 1:
        return results_folder(_number, changed)
    return Path("results", f"{_number}-{'mixed' if len(_states) > 1 else 'live'}".lstrip("-"))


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

    After a change, `save_figure`, `save_table` and `save_claims` write to ``results/``.
    A notebook that chooses where it writes gives that `folder`, for the notice to name.
    """
    from IPython import get_ipython

    global _number, _variables, _states
    if variables is not _variables and (shell := get_ipython()):
        shell.events.register("post_run_cell", _changed)
    _number, _variables, _states = number, variables, _states if variables is _variables else set()
    if changed := _changed():
        was = published(number)
        listed = [f"{in_words({n: v})} (published: {was.get(n)!r:.60})" for n, v in changed.items()]
        place = Path(folder or whole_run().get("folder") or _elsewhere(changed)).as_posix()
        text = f"Changed: {'; '.join(listed)}. The prose describes the published run; the outputs "
        text += f"and the closing finding describe this one. Its files go to {place}/."
        if len(_states) > 1 and not folder:
            text += " To have them named after the settings, restart the kernel and run all cells."
        show_box("This is not the published run.", text, "#E69F00")


def file_names(name: str, endings: tuple[str, ...], added: Mapping[str, str]) -> list[str]:
    """`name`, if it has one of the `endings`; else with the first, and any that --format adds."""
    if name.lower().endswith(endings):
        return [name]
    return [name + end for end in (endings[0], added.get(whole_run().get("format", ""))) if end]


def destination(name: str, data: str) -> tuple[Path, str]:
    """The folder for a file called `name`, and the words for its kind of `data`, with any changes.

    A kernel that has seen several settings may hold values from any of them, so it names none.
    """
    run, changed, root = whole_run(), _changed(), workspace.root()
    words = _MIXED if len(_states) > 1 else in_words(changed)
    mark = f"{data}. Not the published run: {words}" if words else data
    if run:
        folder = run["folder"] or (_elsewhere(changed) if words else "figures")
        return Path(run["stage"], folder), mark
    taken = "".join(_records("*.txt")).casefold().splitlines()
    ours = Path(name).stem.casefold() in taken
    folder = _elsewhere(changed) if changed or ours else Path("figures")
    told = f"Saved {name} in {folder.as_posix()}/." + " The published one is unchanged." * ours
    print(told, file=sys.stdout if "ipykernel" in sys.modules else sys.stderr)
    return root / folder, mark
