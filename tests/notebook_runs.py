"""Run a notebook in a temporary copy, as the tests of each notebook do."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

import nbformat

from playtrace.cli import runner

ROOT = Path(__file__).parents[1]


class Run(NamedTuple):
    files: Path  # this run's folder in results/
    text: str  # all that the cells printed or showed
    finding: str
    warnings: str


def blank_cells(notebook):
    """The first line of each cell that draws and shows no picture."""
    return [
        cell.source.partition("\n")[0]
        for cell in notebook.cells
        if cell.cell_type == "code"
        and re.search(r"^(\S.*)?\b(save_figure|paper_figure|plt\.subplots)\(", cell.source, re.M)
        and not any("image/png" in out.get("data", {}) for out in cell.outputs)
    ]


def run(number, folder, settings=None, warns=False):
    """Run notebook `number` in `folder`, and check what must hold under any `settings`."""
    (source,) = ROOT.glob(f"notebooks/{number}-*.ipynb")
    shutil.copytree(ROOT / "data", folder / "data", dirs_exist_ok=True)
    (folder / "notebooks").mkdir(exist_ok=True)
    path = Path(shutil.copy(source, folder / "notebooks"))
    runner.execute(path, settings)
    outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
    warnings = "".join(out.text for out in outputs if out.get("name") == "stderr")
    assert warns or warnings == ""
    assert blank_cells(nbformat.read(path, 4)) == []
    texts = [out.get("text") or out.get("data", {}).get("text/plain", "") for out in outputs]
    assert texts[-1].startswith("Finding. ")
    assert not settings or "not the published run" in outputs[0].data["text/html"]
    assert not (folder / "figures").exists()
    (files,) = folder.glob(f"results/{number}-*")
    return Run(files, "\n".join(texts), texts[-1], warnings)
