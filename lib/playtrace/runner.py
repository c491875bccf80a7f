"""Run notebooks from top to bottom, so that an unchanged result gives an unchanged file."""

import os
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from tqdm import tqdm

from playtrace import datasets, workspace

_WIDGET = "application/vnd.jupyter.widget-view+json"
_NEEDS_PUBLIC_DATA = 10


def execute(path: Path, settings: Mapping[str, Any] | None = None, *, save: bool = True) -> None:
    """Run a notebook in this Python and `save` its outputs; on an error, leave the file alone.

    `settings` are assigned at the end of the cell tagged ``parameters``, and saved there.
    """
    before = path.read_bytes()
    notebook = nbformat.reads(before.decode(), as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for name, value in (settings or {}).items():
        (cell,) = [cell for cell in code if "parameters" in cell.metadata.get("tags", [])]
        if f"\n{name} = " not in f"\n{cell.source}":
            raise ValueError(f"{path.name} has no setting {name}.")
        cell.source += f"\n{name} = {value!r}"

    # With no folders to search, `python3` is this interpreter and not a kernel installed elsewhere.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if "transport_encryption" in manager.traits():  # newer kernels warn when they go without
        manager.transport_encryption = "auto"
    started = time.monotonic()
    with tqdm(desc=path.stem, total=len(code), unit="cell", leave=False, disable=None) as bar:
        NotebookClient(
            notebook,
            km=manager,
            timeout=None,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": path.parent}},
            on_cell_executed=lambda **_: bar.update(),
        ).execute(cleanup_kc=True, env=os.environ | {"PYTHONHASHSEED": "0"})
    print(f"{path.name}: {time.monotonic() - started:.0f} s", file=sys.stderr)
    if not save:
        return

    # Widgets and progress bars need a live kernel: saved, they are dead text with a random id.
    for cell in code:
        cell.outputs = [out for out in cell.outputs if _WIDGET not in out.get("data", {})]
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python"}
    if path.read_bytes() != before:
        raise ValueError(f"{path} was edited while it ran, so its new outputs were not saved.")
    with workspace.replacing(path) as scratch:
        nbformat.write(notebook, scratch)


def _sources(path: Path) -> list[str]:
    return [cell.source for cell in nbformat.read(path, as_version=4).cells]


def _copy_missing(source: Path, target: Path) -> None:
    for file in source.rglob("*"):
        inside = file.relative_to(source)
        hidden = any(part.startswith(".") for part in inside.parts)
        if file.is_file() and not hidden and not (target / inside).exists():
            with workspace.replacing(target / inside) as scratch:
                shutil.copyfile(file, scratch)


def make_figures(folder: Path, numbers: Sequence[int] = ()) -> None:
    """Put into `folder` the notebooks, data and docs that it lacks, and run the notebooks.

    A notebook whose cells differ from the shipped one's is the user's: it runs as edited, so that
    the figures follow the edit, and its file is not touched.
    """
    bundle = workspace.bundle()
    shipped = {int(path.name[:2]): path for path in bundle.glob("notebooks/[0-9][0-9]-*.ipynb")}
    if unknown := set(numbers) - shipped.keys():
        raise ValueError(f"There is no notebook {min(unknown)}. Choose from 1 to {max(shipped)}.")
    for part in ("notebooks", "data", "docs"):
        _copy_missing(bundle / part, folder / part)
    for number in sorted(set(numbers) or shipped):
        path = folder / "notebooks" / shipped[number].name
        if number == _NEEDS_PUBLIC_DATA:
            try:
                datasets.ragnarok_replays(), datasets.tap_game(), datasets.hanabi()
            except datasets.DataUnavailable as error:
                print(f"{path.name}: skipped. {error}", file=sys.stderr)
                continue
        edited = _sources(path) != _sources(shipped[number])
        if edited:
            note = "edited, so it runs as it is and is not rewritten. Delete it for a fresh copy."
            print(f"{path.name}: {note}", file=sys.stderr)
        execute(path, save=not edited)
