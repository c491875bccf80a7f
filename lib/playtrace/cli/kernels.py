"""Run notebooks from top to bottom, so that an unchanged result gives an unchanged file."""

import ast
import asyncio
import os
import re
import signal
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import nbformat
import psutil
import zmq
from IPython.core.inputtransformer2 import TransformerManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from tqdm import tqdm

_WIDGET = "application/vnd.jupyter.widget-view+json"
_KERNEL_BYTES = 1_800_000_000  # what the hungriest notebook needs
#: What would otherwise make a result depend on the user's settings, or on the number of cores.
_PLAIN = {"MPLBACKEND": "module://matplotlib_inline.backend_inline", "MATPLOTLIBRC": os.devnull}
_PLAIN |= {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Job(NamedTuple):
    """A notebook as it is to be run, the file that it came from, and its kernel's environment."""

    path: Path
    notebook: nbformat.NotebookNode
    environment: Mapping[str, str]


def tagged(notebook: nbformat.NotebookNode, *tags: str) -> list[nbformat.NotebookNode]:
    """The cells that have any of these `tags`."""
    return [cell for cell in notebook.cells if {*tags} & {*cell.metadata.get("tags", [])}]


def read(path: Path, settings: Mapping[str, Any] | None = None) -> nbformat.NotebookNode:
    """A notebook, with `settings` assigned at the end of its cell tagged ``parameters``."""
    try:
        notebook = nbformat.convert(nbformat.reader.reads(path.read_bytes()), 4)
        if any("id" in cell for cell in notebook.cells):  # some editors leave the version at 4.4
            notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
        nbformat.validate(notebook)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise ValueError(f"{path} is damaged. Restore it, or move it aside.") from None
    for name, value in (settings or {}).items():
        if name not in settings_of(path):
            raise ValueError(f"{path.name} has no setting {name}.")
        tagged(notebook, "parameters")[-1].source += f"\n{name} = {value!r}"
    return notebook


def settings_of(path: Path) -> dict[str, str]:
    """Each setting in a notebook's cell tagged ``parameters``, as Python source."""
    found = {}
    for cell in tagged(read(path), "parameters"):
        with suppress(SyntaxError):  # running the cell reports it better
            for line in ast.parse(TransformerManager().transform_cell(cell.source)).body:
                if isinstance(line, ast.Assign):
                    found[ast.unparse(line.targets[0])] = ast.unparse(line.value)
    return found


def _run(job: Job, manager: AsyncKernelManager, cores: int, bar: tqdm) -> bool:
    """Fill in a notebook's outputs. False if it needs public data that cannot be had."""
    (path, notebook, environment), started = job, time.monotonic()
    if "transport_encryption" in manager.traits() and zmq.has("curve"):
        manager.transport_encryption = "auto"  # newer kernels warn when they go without
    client = NotebookClient(notebook, manager, resources={"metadata": {"path": path.parent}})
    client.record_timing, client.store_widget_state, client.coalesce_streams = False, False, True
    client.on_cell_executed = lambda **_: (bar.set_postfix_str(path.stem, False), bar.update())
    variables = {**os.environ, **_PLAIN, "LOKY_MAX_CPU_COUNT": str(cores), **environment}
    try:
        asyncio.run(client.async_execute(cleanup_kc=True, env=variables))
    except (CellExecutionError, DeadKernelError) as error:
        if isinstance(error, CellExecutionError) and error.ename == "DataUnavailable":
            bar.write(f"{path.name}: skipped. {error.evalue}", sys.stderr)
            return False
        cause = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise ValueError(f"{path.name} failed, so no file was changed. {cause}") from None
    bar.write(f"{path.name}: {time.monotonic() - started:.0f} s", sys.stderr)

    # Widgets and progress bars need a live kernel: saved, they are dead text with a random id.
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = [out for out in cell.outputs if _WIDGET not in out.get("data", {})]
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python"}
    return True


def run_all(jobs: list[Job]) -> list[Job]:
    """Run notebooks side by side, within the cores and memory at hand; return those that ran.

    Each has a kernel of this Python, watched by a thread. A failure or Ctrl-C ends them all.
    """
    room = min(len(jobs), joblib.cpu_count(), psutil.virtual_memory().available // _KERNEL_BYTES)
    cells = sum(cell.cell_type == "code" for job in jobs for cell in job.notebook.cells)
    # With no folders to search, `python3` is this interpreter and not a kernel installed elsewhere.
    specs = KernelSpecManager(kernel_dirs=[])
    managers: list[Any] = [AsyncKernelManager(kernel_spec_manager=specs) for _ in jobs]
    with tqdm(total=cells, unit="cell", leave=False, disable=None) as bar:
        pool = ThreadPoolExecutor(room or 1)
        run = partial(_run, cores=joblib.cpu_count() // (room or 1), bar=bar)
        runs = [pool.submit(run, *each) for each in zip(jobs, managers, strict=True)]
        try:
            for finished in as_completed(runs):
                finished.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            while not all(each.done() for each in runs):
                for manager in managers:
                    with suppress(RuntimeError, OSError, AssertionError):  # it has no kernel now
                        asyncio.run(manager.signal_kernel(signal.SIGTERM))
                time.sleep(0.1)
    return [job for job, each in zip(jobs, runs, strict=True) if each.result()]
