"""Run a notebook in a temporary copy, as the tests of each notebook do."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import nbformat
import pandas as pd

from playtrace.cli import cells, kernels

ROOT = Path(__file__).parents[1]
#: The published notebooks' numbers, with the slow ones first.
NUMBERS = [name[:2] for name in (ROOT / "notebooks/published/notebooks.txt").read_text().split()]
#: A figure that was drawn and never shown is still open.
LAST_CELL = """import sys, matplotlib.pyplot
assert matplotlib.pyplot.get_fignums() == []
print(*sys.modules)"""
#: For a kernel, what the fixture ``rough_intervals`` does to `compare_classifiers`.
ROUGH_INTERVALS = "\nfrom playtrace.discovery import comparison; comparison.PAIRS = 1"
EXTENSIONS = {"screening", "discovery", "plots.evidence"}
ON_DEMAND = {"read.tables"}


class Run(NamedTuple):
    files: Path  # this run's results/
    text: str  # all that the cells printed or showed
    finding: str
    warnings: str


def draws(cell):
    """Whether a cell draws whatever the settings, which is to say outside any block."""
    calls = r"save_figure|paper_figure|filter_view|plot_[a-z_]+|plt\.(subplot\w*|figure)"
    return cell.cell_type == "code" and re.search(
        rf"^(?!def |\s|#).*\b({calls})\(", cell.source, re.M
    )


def blank_cells(notebook):
    """The first line of each cell that draws and shows no picture, or fewer than it saves."""
    blank = []
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        saved = len(
            re.findall(r"^Saved .*\.png in", "".join(o.get("text", "") for o in outputs), re.M)
        )
        if sum("image/png" in o.get("data", {}) for o in outputs) < max(saved, bool(draws(cell))):
            blank.append(cell.source.partition("\n")[0])
    return blank


def execute(path, settings=None):
    """Run one notebook with some `settings` and save it, as JupyterLab would."""
    (job,) = kernels.run_all([kernels.Job(path, cells.with_settings(path, settings or {}), {})])
    nbformat.write(job.notebook, path)


def share_the_cache(folder):
    """Let a run in `folder` use the checkout's cached steps, which are never stale."""
    (ROOT / ".cache").mkdir(exist_ok=True)
    with suppress(OSError):  # it is there already, or Windows allows no link
        (folder / ".cache").symlink_to(ROOT / ".cache")


def keep_bots(folder, bots):
    """Leave only the `bots` of these numbers in each list of recordings under `folder`."""
    for path in folder.glob("data/recordings/*/manifest.csv"):
        listed = pd.read_csv(path, dtype=str)
        listed[listed.bot.str[-2:].astype(int).isin(bots)].to_csv(path, index=False)


def run(number, folder, settings=None, warns=False, twice=False, bots=None, rough=False):
    """Run notebook `number` in `folder`, and check what must hold under any `settings`.

    The same kernel then runs the imports and the last cell that draws again, as a reader might.
    With `twice` it does a second Run All instead. Notebooks 01 to 06 must load no extension.
    To save time, `bots` are the only recordings to use, and intervals may be `rough`.
    """
    (source,) = ROOT.glob(f"notebooks/{number}-*.ipynb")
    shutil.copytree(ROOT / "data", folder / "data", dirs_exist_ok=True)
    if bots:
        keep_bots(folder, bots)
    (folder / "notebooks").mkdir(exist_ok=True)
    share_the_cache(folder)
    notebook = nbformat.read(source, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    imports = next(cell for cell in code if "import " in cell.source)
    imports.source += ROUGH_INTERVALS if rough else ""
    again = code if twice else [imports, *list(filter(draws, code))[-1:]]
    sources = [*(cell.source for cell in again), LAST_CELL]
    notebook.cells = code + list(map(nbformat.v4.new_code_cell, sources))
    path = folder / "notebooks" / source.name
    nbformat.write(notebook, path)
    execute(path, settings)

    notebook = nbformat.read(path, 4)
    outputs = [out for cell in notebook.cells[: len(code)] for out in cell.outputs]
    warnings = "".join(out.text for out in outputs if out.get("name") == "stderr")
    assert warns or warnings == ""
    assert blank_cells(notebook) == []
    texts = [out.get("text") or out.get("data", {}).get("text/plain", "") for out in outputs]
    assert texts[-1].startswith("Finding. ")
    assert not settings or "not the published run" in outputs[0].data["text/html"]
    assert not (folder / "figures").exists()
    loaded = set(re.findall(r"\bplaytrace\.(\S+)", notebook.cells[-1].outputs[0].text))
    assert int(number) > 6 or not loaded & (EXTENSIONS if settings else EXTENSIONS | ON_DEMAND)
    return Run(folder / "results", "\n".join(texts), texts[-1], warnings)


def assert_as_committed(path):
    """A table has the numbers of its namesake in figures/, whichever run's mark it bears."""
    committed = pd.read_csv(ROOT / "figures" / path.name)
    written = pd.read_csv(path).replace(r"\. Not the published run$", "", regex=True)
    pd.testing.assert_frame_equal(
        written[committed.columns], committed, rtol=1e-4, check_dtype=False, obj=path.name
    )
