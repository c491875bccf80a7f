"""Run notebooks from top to bottom, so that an unchanged result gives an unchanged file."""

import ast
import asyncio
import json
import os
import re
import shutil
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from tqdm import tqdm

from playtrace import datasets, workspace
from playtrace.settings import changes, results_folder

_WIDGET = "application/vnd.jupyter.widget-view+json"
#: The notebooks that need public data, and its names in `datasets`.
_PUBLIC = {10: ("ragnarok_replays", "tap_game", "heroes"), 12: ("hanabi",)}


def _read(path: Path) -> nbformat.NotebookNode:
    try:
        nbformat.validate(notebook := nbformat.read(path, 4, capture_validation_error={}))
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise ValueError(f"{path} is damaged. Restore it, or delete it for a fresh copy.") from None
    return notebook


def _settings_cells(notebook: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    return [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]


def settings_of(path: Path) -> dict[str, str]:
    """Each setting in a notebook's cell tagged ``parameters``, as Python source."""
    found = {}
    for cell in _settings_cells(_read(path)):
        with suppress(SyntaxError):  # running the cell reports it better
            for line in ast.parse(cell.source).body:
                if isinstance(line, ast.Assign):
                    found[ast.unparse(line.targets[0])] = ast.unparse(line.value)
    return found


class _Client(NotebookClient):
    """On Ctrl-C, nbclient takes the kernel from under the running cell, which fails at length."""

    interrupted = False

    async def async_execute_cell(self, *args: Any, **kwargs: Any) -> Any:
        task: Any = asyncio.current_task()

        def stop() -> None:
            self.interrupted, self.shutdown_kernel = True, "immediate"
            task.cancel()

        with suppress(RuntimeError):  # on Windows, or off the main thread
            asyncio.get_running_loop().add_signal_handler(signal.SIGINT, stop)
        return await super().async_execute_cell(*args, **kwargs)

    def run(self, environment: dict[str, str]) -> None:
        try:
            self.execute(cleanup_kc=True, env=environment)
        finally:
            if self.interrupted:
                raise KeyboardInterrupt from None


def execute(
    path: Path,
    settings: Mapping[str, Any] | None = None,
    *,
    save: bool | Path = True,
    environment: Mapping[str, str] | None = None,
) -> None:
    """Run a notebook in this Python; on an error, leave the file alone.

    `save` says whether to save it with its outputs, or where else. `settings` are assigned at the
    end of the cell tagged ``parameters``, and saved there.
    """
    before, notebook = path.read_bytes(), _read(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for name, value in (settings or {}).items():
        if name not in settings_of(path):
            raise ValueError(f"{path.name} has no setting {name}.")
        _settings_cells(notebook)[-1].source += f"\n{name} = {value!r}"

    # With no folders to search, `python3` is this interpreter and not a kernel installed elsewhere.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if "transport_encryption" in manager.traits() and zmq.has("curve"):
        manager.transport_encryption = "auto"  # newer kernels warn when they go without
    started = time.monotonic()
    with tqdm(desc=path.stem, total=len(code), unit="cell", leave=False, disable=None) as bar:
        _Client(
            notebook,
            km=manager,
            timeout=None,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": path.parent}},
            on_cell_executed=lambda **_: bar.update(),
        ).run({**os.environ, "PYTHONHASHSEED": "0", **(environment or {})})
    print(f"{path.name}: {time.monotonic() - started:.0f} s", file=sys.stderr)
    if not save:
        return

    # Widgets and progress bars need a live kernel: saved, they are dead text with a random id.
    for cell in code:
        cell.outputs = [out for out in cell.outputs if _WIDGET not in out.get("data", {})]
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python"}
    if save is True and path.read_bytes() != before:
        raise ValueError(f"{path} was edited while it ran, so its new outputs were not saved.")
    with workspace.replacing(path if save is True else save) as scratch:
        nbformat.write(notebook, scratch)


def _sources(path: Path) -> list[str]:
    return [cell.source for cell in _read(path).cells]


def _copy_missing(source: Path, target: Path) -> None:
    for file in source.rglob("*"):
        inside = file.relative_to(source)
        hidden = any(part.startswith(".") for part in inside.parts)
        if file.is_file() and not hidden and not (target / inside).exists():
            with workspace.replacing(target / inside) as scratch:
                shutil.copyfile(file, scratch)


def _publish(path: Path) -> None:
    texts = settings_of(path)
    for name, text in texts.items():
        try:
            ast.literal_eval(text)
        except ValueError:
            raise ValueError(f"To publish {path.name}, write {name} as a plain value.") from None
    with workspace.replacing(path.parent / "published" / f"{path.name[:2]}.json") as scratch:
        scratch.write_text(json.dumps(texts, indent=1) + "\n", "utf-8")


def _run(path: Path, shipped: Path, settings: dict[str, Any], environment: dict[str, str]) -> None:
    save: bool | Path = True
    if settings:
        if not any("check_settings(" in source for source in _sources(path)):
            raise ValueError(f"{path.name} does not call check_settings, so edit its settings.")
        own = {}
        for name, text in settings_of(path).items():
            with suppress(ValueError):
                own[name] = ast.literal_eval(text)
        for name, value in settings.items():  # the text "no" would pass for True
            if isinstance(value, str) and not isinstance(own.get(name), str | None):
                raise ValueError(f"{name} takes a value like {own[name]!r}, not {value!r}.")
        save = False
        if changed := changes(path.name[:2], own | settings, path.parents[1]):
            save = path.parents[1] / results_folder(path.name[:2], changed) / path.name
            print(f"{path.name}: writing to {save.parent}", file=sys.stderr)
    elif _sources(path) != _sources(shipped):
        note = "edited, so it runs as it is and is not rewritten. Delete it for a fresh copy."
        print(f"{path.name}: {note}", file=sys.stderr)
        save, environment = False, environment | {"PLAYTRACE_OWN_COPY": "1"}
    try:
        execute(path, settings, save=save, environment=environment)
    except (CellExecutionError, DeadKernelError) as error:
        cause = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise ValueError(f"{path.name} failed, and was left as it was. {cause}") from None


def make_figures(
    folder: Path,
    numbers: Sequence[int] = (),
    settings: Mapping[str, Any] | None = None,
    vector: str | None = None,
    publish: bool = False,
) -> None:
    """Put into `folder` the notebooks, data and docs that it lacks, and run the notebooks.

    A notebook whose cells differ from the shipped one's is the user's: it runs as edited, so that
    the figures follow the edit, and its file is not touched. With `settings`, the notebooks that
    have one of them run into ``results/``. `vector` is ``"pdf"`` or ``"svg"``. `publish` first
    records each notebook's settings as those behind ``figures/``.
    """
    bundle, settings = workspace.bundle(), settings or {}
    shipped = {int(path.name[:2]): path for path in bundle.glob("notebooks/[0-9][0-9]-*.ipynb")}
    if unknown := set(numbers) - shipped.keys():
        raise ValueError(f"There is no notebook {min(unknown)}. Choose from 1 to {max(shipped)}.")
    for part in ("notebooks", "data", "docs"):
        _copy_missing(bundle / part, folder / part)
    paths = {n: folder / "notebooks" / shipped[n].name for n in sorted(set(numbers) or shipped)}
    known = {number: settings_of(path) for number, path in paths.items()}
    names = {name for each in known.values() for name in each}
    if strange := settings.keys() - names:
        raise ValueError(f"No setting {min(strange)} here. Choose from {', '.join(sorted(names))}.")
    for number, path in paths.items():
        own = {name: value for name, value in settings.items() if name in known[number]}
        if settings and not own:
            print(f"{path.name}: skipped. It has none of these settings.", file=sys.stderr)
            continue
        try:
            for name in _PUBLIC.get(number, ()):
                getattr(datasets, name)()
        except datasets.DataUnavailable as error:
            print(f"{path.name}: skipped. {error}", file=sys.stderr)
            continue
        if publish:
            _publish(path)
        _run(path, shipped[number], own, {"PLAYTRACE_FORMAT": vector or ""})
