"""Tell the published run of a notebook from a run with other settings, and keep their files apart.

``notebooks/published/NN.json`` holds the settings behind ``figures/`` and the notebook's prose.
"""

import ast
import hashlib
import json
import os
import re
from html import escape
from pathlib import Path
from typing import Any

from playtrace import workspace

#: The notebook that this kernel runs: its number, its variables, and what `check_settings` saw.
_run: tuple[str, dict[str, Any], dict[str, Any]] | None = None


def published(number: str, root: Path | None = None) -> dict[str, Any]:
    """The settings of a notebook's published run."""
    for folder in (root or workspace.root(), workspace.bundle()):
        if (path := folder / "notebooks" / "published" / f"{number}.json").exists():
            texts = json.loads(path.read_text("utf-8"))
            return {name: ast.literal_eval(text) for name, text in texts.items()}
    return {}


def changes(number: str, variables: dict[str, Any], root: Path | None = None) -> dict[str, Any]:
    """Those of a notebook's `variables` that are settings, and differ from the published ones."""
    return {
        name: variables[name]
        for name, value in published(number, root).items()
        if name in variables and repr(variables[name]) != repr(value)
    }


def in_words(changed: dict[str, Any]) -> str:
    """Settings as they are typed."""
    return ", ".join(f"{name} = {value!r}" for name, value in changed.items())


def results_folder(number: str, changed: dict[str, Any]) -> Path:
    """Where a run with `changed` settings writes, from the root; other settings, another folder.

    >>> results_folder("04", {"SECONDS": 60, "BOTS": "openkore-2026"}).as_posix()
    'results/04-SECONDS=60,BOTS=openkore-2026'
    """
    name = ",".join(f"{name}={value}" for name, value in changed.items())
    if not re.fullmatch(r"[\w=,.-]{1,80}", name):
        digest = hashlib.sha256(in_words(changed).encode()).hexdigest()[:6]
        name = re.sub(r"[^\w=,.-]+", "_", name)[:60] + "-" + digest
    return Path("results", f"{number}-{name}")


def _folder(number: str, changed: dict[str, Any]) -> Path:
    own_copy = os.environ.get("PLAYTRACE_OWN_COPY")  # edited, under `playtrace figures --out`
    return results_folder(number, changed) if changed and not own_copy else Path("figures")


def check_settings(number: str, variables: dict[str, Any], folder: str | None = None) -> None:
    """Compare a notebook's ``globals()`` with its published settings, and say what has changed.

    After a change, `save_figure`, `save_table` and `save_claims` write to ``results/``.
    A notebook that chooses where it writes gives that `folder`, for the notice to name.
    """
    from IPython.display import HTML, display

    global _run
    _run = number, variables, (changed := changes(number, variables))
    if changed:
        was = published(number)
        listed = "; ".join(f"{n} = {v!r} (published: {was[n]!r})" for n, v in changed.items())
        display(
            HTML(
                '<div class="alert alert-warning"><b>This is not the published run.</b> Changed: '
                f"<code>{escape(listed)}</code>. The prose describes the published run; the outputs"
                " and the closing finding describe this one. Its files go to "
                f"<code>{escape(str(folder or _folder(number, changed).as_posix()))}/</code>.</div>"
            )
        )


def destination(data: str) -> tuple[Path, str]:
    """The folder for this run's files, and the words for its kind of `data`, with any changes."""
    if _run is None:
        return workspace.root() / "figures", data
    number, variables, seen = _run
    changed = seen | changes(number, variables)  # a setting may be edited without a re-run
    mark = f"{data}. Not the published run: {in_words(changed)}" if changed else data
    return workspace.root() / _folder(number, changed), mark


def vector_format() -> str | None:
    """What ``playtrace figures --format`` asked for beside PNG: ``"pdf"``, ``"svg"`` or nothing."""
    return {"pdf": "pdf", "svg": "svg"}.get(os.environ.get("PLAYTRACE_FORMAT", ""))
