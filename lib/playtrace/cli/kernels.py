"""Run notebooks from top to bottom, so that an unchanged result gives an unchanged file."""

import ast
import asyncio
import os
import re
import signal
import sys
import time
from collections.abc import Iterator, Mapping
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

_as_python = TransformerManager().transform_cell
_KERNEL_BYTES = 1_800_000_000  # what the hungriest notebook needs
#: What would otherwise make a result depend on the user's settings, or on the number of cores.
_PLAIN = {"MPLBACKEND": "module://matplotlib_inline.backend_inline", "MATPLOTLIBRC": os.devnull}
_PLAIN |= {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Job(NamedTuple):
    """A notebook's file, its cells as they are to run, and its kernel's environment."""

    path: Path
    notebook: nbformat.NotebookNode
    environment: Mapping[str, str]
    saved_as: Path | None = None  # where the run is to be kept, from the root


def tagged(notebook: nbformat.NotebookNode, *tags: str) -> list[nbformat.NotebookNode]:
    """The cells that have any of these `tags`."""
    return [cell for cell in notebook.cells if {*tags} & {*cell.metadata.get("tags", [])}]


def read(path: Path) -> nbformat.NotebookNode:
    """A notebook, in the present format."""
    try:
        notebook = nbformat.convert(nbformat.reader.reads(path.read_bytes()), 4)
        if any("id" in cell for cell in notebook.cells):  # some editors leave the version at 4.4
            notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
        nbformat.validate(notebook)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise ValueError(f"{path} is damaged. Restore it, or move it aside.") from None
    return notebook


def _assignments(cell: nbformat.NotebookNode) -> Iterator[tuple[str, ast.expr]]:
    """Each name that a cell assigns to, and its value. A magic counts as its Python."""
    with suppress(SyntaxError):  # running the cell reports it better
        for line in ast.parse(_as_python(cell.source)).body:
            if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
                target = line.targets[0] if isinstance(line, ast.Assign) else line.target
                yield ast.unparse(target), line.value


def settings_of(path: Path) -> dict[str, str]:
    """Each setting in a notebook's cells tagged ``parameters``, as Python source."""
    cells = tagged(read(path), "parameters")
    return {name: ast.unparse(value) for cell in cells for name, value in _assignments(cell)}


def with_settings(path: Path, settings: Mapping[str, Any]) -> nbformat.NotebookNode:
    """A notebook with other values typed in, so that a setting computed from them follows."""
    if unknown := settings.keys() - settings_of(path):
        raise ValueError(f"{path.name} has no setting {min(unknown)}.")
    for cell in tagged(notebook := read(path), "parameters"):
        lines = _as_python(cell.source).encode().splitlines()  # ast counts columns in bytes
        for name, old in reversed([each for each in _assignments(cell) if each[0] in settings]):
            first, last = old.lineno - 1, (old.end_lineno or 0) - 1
            before, after = lines[first][: old.col_offset], lines[last][old.end_col_offset :]
            lines[first : last + 1] = [before + repr(settings[name]).encode() + after]
            cell.source = b"\n".join(lines).decode()
    return notebook


def _needs_a_kernel(output: Mapping[str, Any]) -> bool:
    """Whether it is a widget, which saved is dead text, or the blank that a progress bar leaves."""
    return "application/vnd.jupyter.widget-view+json" in output or output == {"text/plain": ""}


def _run(job: Job, manager: AsyncKernelManager, cores: int, bar: tqdm) -> bool:
    """Fill in a notebook's outputs. False if it needs public data that cannot be had."""
    (path, notebook, environment, _), started = job, time.monotonic()
    if "transport_encryption" in manager.traits() and zmq.has("curve"):
        manager.transport_encryption = "auto"  # newer kernels warn when they go without
    client = NotebookClient(notebook, manager, resources={"metadata": {"path": path.parent}})
    client.record_timing, client.store_widget_state, client.coalesce_streams = False, False, True
    client.on_cell_executed = lambda **_: (bar.set_postfix_str(path.stem, False), bar.update())
    variables = {**os.environ, **_PLAIN, "LOKY_MAX_CPU_COUNT": str(cores), **environment}
    variables["JPY_SESSION_NAME"] = str(path)  # as JupyterLab tells a kernel its notebook
    for cell in (code := [cell for cell in notebook.cells if cell.cell_type == "code"]):
        cell.outputs, cell.execution_count = [], None  # one tagged skip-execution would keep them
    try:
        asyncio.run(client.async_execute(cleanup_kc=True, env=variables))
    except (CellExecutionError, DeadKernelError) as error:
        if isinstance(error, CellExecutionError) and error.ename == "DataUnavailable":
            bar.write(f"{path.name}: skipped. {error.evalue}", sys.stderr)
            return False
        cause = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise ValueError(f"{path.name} failed, so no file was changed. {cause}") from None
    bar.write(f"{path.name}: {time.monotonic() - started:.0f} s", sys.stderr)

    for cell in code:
        cell.outputs = [out for out in cell.outputs if not _needs_a_kernel(out.get("data", {}))]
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
