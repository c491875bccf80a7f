"""Run notebooks from top to bottom, so that an unchanged result gives an unchanged file."""

import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from tqdm import tqdm

from playtrace import workspace

_WIDGET = "application/vnd.jupyter.widget-view+json"


def execute(path: Path, settings: Mapping[str, Any] | None = None) -> None:
    """Run a notebook in this Python and save its outputs; on an error, leave the file as it was.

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

    # Widgets and progress bars need a live kernel: saved, they are dead text with a random id.
    for cell in code:
        cell.outputs = [out for out in cell.outputs if _WIDGET not in out.get("data", {})]
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python"}
    if path.read_bytes() != before:
        raise ValueError(f"{path} was edited while it ran, so its new outputs were not saved.")
    with workspace.replacing(path) as scratch:
        nbformat.write(notebook, scratch)
    print(f"{path.name}: {time.monotonic() - started:.0f} s", file=sys.stderr)
