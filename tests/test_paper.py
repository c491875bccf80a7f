"""``playtrace figures --paper --width 3.3 --format pdf``: what a thesis would print."""

import io
import os
import re
import shutil
import subprocess
import zlib
from contextlib import redirect_stdout

import pandas as pd
import pytest
from matplotlib.figure import Figure
from notebook_runs import assert_as_committed, share_the_cache

from playtrace.cli import main
from playtrace.plots.style import save_figure
from playtrace.results import save_table

pytestmark = pytest.mark.slow
PAGE = r"""\documentclass[a4paper]{article}
\usepackage[margin=1in]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}
\noindent\input{%s}
\end{document}
"""


def needs(program):
    missing = not shutil.which(program) and not os.getenv("CI")
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """The command's folder. What it printed is in a file there."""
    root = tmp_path_factory.mktemp("paper")
    share_the_cache(root)
    with redirect_stdout(io.StringIO()) as listing:
        flags = ["--paper", "--width", "3.3", "--format", "pdf", "--out", str(root)]
        assert main(["figures", *flags]) == 0
    assert not (root / "figures").exists()
    folder = root / "results/paper-width=3.3"
    (folder / "listing").write_text(listing.getvalue(), "utf-8")
    return folder


def drawn(folder):
    return [path.with_suffix(".pdf") for path in folder.glob("*.png")]


def inches(pdf):
    box = re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", pdf.read_bytes())
    return [float(points) / 72 for points in box.groups()]


def type_sizes(pdf):
    page = re.search(rb"stream\n(.*?)endstream", pdf.read_bytes(), re.DOTALL)[1]
    return [float(size) for size in re.findall(rb"([\d.]+) Tf", zlib.decompress(page))]


def text_of(pdf):
    return subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8")


def typeset(path):
    """Compile a file on an A4 page with margins of an inch, which it must fit. Returns the PDF."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-jobname=page"]
    page = " ".join((PAGE % path.name).splitlines())
    done = subprocess.run([*command, page], cwd=path.parent, capture_output=True)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0 and "(1 page" in log, log
    assert not re.search("Overfull|Float too large", log), log
    return path.with_name("page.pdf")


def test_each_figure_is_drawn_at_the_width_in_legible_type(printed):
    listing = (printed / "listing").read_text("utf-8")
    assert re.search(r"igure 4 .*/vankesteren-fig4-angles\.pdf", listing)
    names = " ".join(path.stem for path in drawn(printed))
    assert sorted(re.findall(r"(\w+-fig\d)-[a-zA-Z]", names)) == [
        *(f"matsumoto-fig{number}" for number in "34567"),
        *(f"vankesteren-fig{number}" for number in "234"),
    ]
    assert "vankesteren-significance" in names
    for pdf in drawn(printed):
        assert inches(pdf)[0] == pytest.approx(3.3) and min(type_sizes(pdf)) >= 7, pdf.name
    assert inches(printed / "vankesteren-distances.pdf")[1] < 4.1


@needs("pdftotext")
def test_a_printed_figure_names_its_data_and_leaves_its_number_to_the_thesis(printed):
    for pdf in drawn(printed):
        text = text_of(pdf)
        assert "Data: " in text and not re.search(r"(Figure|Table) \d", text), pdf.name
    assert "each player" in text_of(printed / "vankesteren-fig4-angles.pdf")


def test_the_tables_have_the_numbers_of_the_whole_notebooks(printed):
    tables = list(printed.glob("*.csv"))
    assert len(tables) >= 6
    for path in tables:
        assert_as_committed(path)


@needs("pdflatex")
def test_every_latex_table_fits_a_page_and_a_long_listing_is_a_csv_only(printed):
    tables = {path.stem: path for path in printed.glob("*.tex")}
    assert {"vankesteren-results", "matsumoto-results"} <= tables.keys()
    assert "vankesteren-fig4-angles" not in tables
    for path in tables.values():
        typeset(path)


@needs("pdflatex")
@needs("pdftotext")
def test_a_users_text_is_printed_as_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [r"\input{x}", "[a] & b", "*1 < 2 | $3", "a--b 100% #1", "José"]
    table = pd.DataFrame({"share_1^2~": [-0.5, 1e-9, 0, None, 1]}, names)
    save_table(table, "table.tex", "simulated, " * 20)
    assert all(name in text_of(typeset(tmp_path / "results/table.tex")) for name in names[:4])

    save_figure(Figure((3, 1)), "my_own.pdf", "simulated", caption=names[2], label="fig:my_own")
    page = typeset(tmp_path / "results/my_own-figure.tex")
    assert f"{names[2]} Data: simulated." in text_of(page)
    assert "simulated" not in text_of(tmp_path / "results/my_own.pdf")
