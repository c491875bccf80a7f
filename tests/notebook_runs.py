"""Run a notebook in a temporary copy: in a kernel as published, or here with other settings."""

import io
import re
import shutil
import warnings
from contextlib import chdir, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import pandas as pd

from playtrace import settings
from playtrace.cli import cells, kernels

ROOT = Path(__file__).parents[1]
#: The published notebooks' numbers, with the slow ones first.
NUMBERS = [name[:2] for name in (ROOT / "notebooks/published/notebooks.txt").read_text().split()]
DRAWING = "import matplotlib.pyplot as plt\nplt.subplots();"
#: A figure that was drawn and never shown is still open.
LAST_CELL = """import sys, matplotlib.pyplot
assert matplotlib.pyplot.get_fignums() == []
print(*sys.modules)"""
#: What notebooks 01 to 06 must not load: the extensions, and the readers of users' tables.
NOT_FOR_THE_PAPERS = {"screening", "discovery", "plots.evidence", "read.tables"}


class Run(NamedTuple):
    files: Path  # this run's results/
    text: str  # all that the cells printed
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


def execute(path):
    """Run one notebook and save it, as JupyterLab would."""
    (job,) = kernels.run_all([kernels.Job(path, cells.read(path), {})])
    nbformat.write(job.notebook, path)


def share_the_cache(folder):
    """Let a run in `folder` use the checkout's cached steps, which are never stale."""
    (ROOT / ".cache").mkdir(exist_ok=True)
    with suppress(OSError):  # it is there already, or Windows allows no link
        (folder / ".cache").symlink_to(ROOT / ".cache")


def workplace(number, folder):
    """Lay `folder` out as a copy of the project, and return the path of that notebook's source."""
    shutil.copytree(ROOT / "data", folder / "data")
    (folder / "notebooks").mkdir()
    share_the_cache(folder)
    (source,) = ROOT.glob(f"notebooks/{number}-*.ipynb")
    return source


def run_published(number, folder):
    """Run notebook `number` in a kernel, and check that it shows all that it draws.

    The same kernel then runs the imports again and draws, as a reader might. Notebook 02 gets a
    whole second Run All.
    """
    source = workplace(number, folder)
    notebook = cells.read(source)
    code = cells.code_cells(notebook)
    imports = next(cell.source for cell in code if "import " in cell.source)
    again = [cell.source for cell in code] if number == "02" else [imports, DRAWING]
    notebook.cells = code + list(map(nbformat.v4.new_code_cell, [*again, LAST_CELL]))
    path = folder / "notebooks" / source.name
    nbformat.write(notebook, path)
    execute(path)

    notebook = nbformat.read(path, 4)
    outputs = [out for cell in notebook.cells[: len(code)] for out in cell.outputs]
    assert [out.text for out in outputs if out.get("name") == "stderr"] == []
    assert blank_cells(notebook) == []
    texts = [out.get("text") or out.get("data", {}).get("text/plain", "") for out in outputs]
    assert texts[-1].startswith("Finding. ") and not (folder / "figures").exists()
    loaded = set(re.findall(r"\bplaytrace\.(\S+)", notebook.cells[-1].outputs[0].text))
    assert int(number) > 6 or not loaded & NOT_FOR_THE_PAPERS
    return Run(folder / "results", "\n".join(texts), texts[-1], "")


@contextmanager
def own_style():
    """What a notebook sets must not outlast the test that runs its cells."""
    with (
        plt.rc_context({"figure.max_open_warning": 0}),
        pd.option_context("display.precision", 6, "display.max_colwidth", 50),
        patch.object(settings, "_caveat", ""),
    ):
        yield
    plt.close("all")


def run(number, folder, changed, warns=False, bots=None):
    """Run all of a notebook's cells with some settings `changed`, sparing a kernel's slow start.

    `bots` are the numbers of the only recordings to use.
    """
    notebook = cells.with_settings(workplace(number, folder), changed)
    for path in folder.glob("data/recordings/*/manifest.csv") if bots else []:
        listed = pd.read_csv(path, dtype=str)
        listed[listed.bot.str[-2:].astype(int).isin(bots)].to_csv(path, index=False)
    variables = {"__name__": "__main__"}
    with (
        chdir(folder),
        own_style(),
        redirect_stdout(io.StringIO()) as printed,
        patch.object(settings, "show_box", lambda heading, text, _: print(heading, text)),
        warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught,
    ):
        for cell in cells.code_cells(notebook):
            exec(re.sub("(?m)^%.*", "", cell.source), variables)
    warned = "".join(str(each.message) for each in caught)
    assert warns or warned == ""
    text = printed.getvalue()
    finding = text.splitlines()[-1]
    assert "This is not the published run. Changed: " in text and finding.startswith("Finding. ")
    return Run(folder / "results", text, finding, warned)


def assert_as_committed(path):
    """A table has the numbers of its namesake in figures/, whichever run's mark it bears."""
    committed = pd.read_csv(ROOT / "figures" / path.name)
    written = pd.read_csv(path).replace(r"\. Not the published run$", "", regex=True)
    pd.testing.assert_frame_equal(
        written[committed.columns], committed, rtol=1e-4, check_dtype=False, obj=path.name
    )
