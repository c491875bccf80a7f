"""Run notebooks from top to bottom, so that an unchanged result gives an unchanged file."""

import asyncio
import os
import re
import signal
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import psutil
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from playtrace.cli.cells import code_cells

_KERNEL_BYTES = 1_800_000_000  # what the hungriest notebook needs
#: What would otherwise make a result depend on the user's settings, or on the number of cores.
_PLAIN_ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "MATPLOTLIBRC": os.devnull,
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class Job(NamedTuple):
    """A notebook's file, its cells as they are to run, and its kernel's environment."""

    path: Path
    notebook: NotebookNode
    environment: Mapping[str, str]
    saved_as: Path | None = None  # where the notebook is to be written, with its outputs


def _needs_a_kernel(output: NotebookNode) -> bool:
    """Whether it is a widget, which saved is dead text, or the blank that a progress bar leaves."""
    data = output.get("data", {})
    return "application/vnd.jupyter.widget-view+json" in data or data == {"text/plain": ""}


def _run(job: Job, manager: AsyncKernelManager, cores: int, bar: tqdm) -> bool:
    """Fill in a notebook's outputs. False if it needs public data that cannot be had."""
    name = job.path.name
    if "transport_encryption" in manager.traits() and zmq.has("curve"):
        manager.transport_encryption = "auto"  # newer kernels warn when they go without

    def advance(**_: NotebookNode) -> None:
        bar.set_postfix_str(name, refresh=False)
        bar.update()

    client = NotebookClient(
        job.notebook,
        manager,
        resources={"metadata": {"path": job.path.parent}},
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        on_cell_executed=advance,
    )
    cells = code_cells(job.notebook)
    for cell in cells:  # one tagged skip-execution would keep its old outputs
        cell.update(outputs=[], execution_count=None)

    environment = os.environ | _PLAIN_ENVIRONMENT | {"LOKY_MAX_CPU_COUNT": str(cores)}
    started = time.monotonic()
    try:
        asyncio.run(client.async_execute(cleanup_kc=True, env={**environment, **job.environment}))
    except (CellExecutionError, DeadKernelError) as error:
        if isinstance(error, CellExecutionError) and error.ename == "DataUnavailable":
            bar.write(f"{name}: skipped. {error.evalue}", sys.stderr)
            return False
        cause = re.sub(r"\x1b\[[\d;]*m", "", str(error))  # without its colours
        raise ValueError(f"{name} failed, so no file was changed. {cause}") from None
    finally:
        # If the kernel was stopped while it started, nbclient cleans up again when Python exits.
        # That fails with a traceback unless the client still has its kernel manager.
        client.km = manager
    bar.write(f"{name}: {time.monotonic() - started:.0f} s", sys.stderr)

    for cell in cells:
        cell.outputs = [output for output in cell.outputs if not _needs_a_kernel(output)]
    job.notebook.metadata.pop("widgets", None)
    job.notebook.metadata.language_info = {"name": "python"}
    return True


def run_all(jobs: list[Job]) -> list[Job]:
    """Run notebooks side by side, within the cores and memory at hand; return those that ran.

    Each has a kernel of this Python, watched by a thread. A failure or Ctrl-C ends them all.
    """
    cores = joblib.cpu_count()
    at_once = min(len(jobs), cores, psutil.virtual_memory().available // _KERNEL_BYTES) or 1
    # With no folders to search, `python3` is this interpreter and not a kernel installed elsewhere.
    specs = KernelSpecManager(kernel_dirs=[])
    managers: list[Any] = [AsyncKernelManager(kernel_spec_manager=specs) for _ in jobs]
    cells = sum(len(code_cells(job.notebook)) for job in jobs)
    with tqdm(total=cells, unit="cell", leave=False, disable=None) as bar:
        pool = ThreadPoolExecutor(at_once)
        runs = {
            pool.submit(_run, job, manager, cores // at_once, bar): job
            for job, manager in zip(jobs, managers, strict=True)
        }
        try:
            return [runs[run] for run in as_completed(runs) if run.result()]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            while not all(run.done() for run in runs):
                for manager in managers:
                    with suppress(RuntimeError, OSError, AssertionError):  # it has no kernel now
                        asyncio.run(manager.signal_kernel(signal.SIGTERM))
                time.sleep(0.1)
