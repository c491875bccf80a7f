import json
import os
import signal
import subprocess
import sys
import time

import nbformat
import pytest

from playtrace.cli import kernels, main, runner
from playtrace.support import workspace

REPORT = """
import pandas as pd
from matplotlib.figure import Figure
from playtrace.plots.style import save_figure
from playtrace.results import save_table
from playtrace.settings import check_settings
check_settings("02", globals())
save_table(pd.DataFrame({"seconds": [SECONDS]}), "table", "simulated")
save_figure(Figure((3, 1)), "figure", "simulated")
"""
OFFLINE = "import playtrace.datasets\nraise playtrace.datasets.DataUnavailable('No network.')"


def write(path, *sources):
    """A notebook. Of two cells, the first has the settings."""
    cells = list(map(nbformat.v4.new_code_cell, sources))
    cells[0].metadata.tags = ["parameters"] if len(cells) > 1 else []
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


def files(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.fixture
def out(tmp_path, monkeypatch):
    write(tmp_path / "bundle/notebooks/01-one.ipynb", "print('one')")
    write(tmp_path / "bundle/notebooks/10-public.ipynb", OFFLINE)
    write(tmp_path / "bundle/notebooks/02-two.ipynb", "SECONDS = 600\nBOTS = 'old'", REPORT)
    (published := tmp_path / "bundle/notebooks/published").mkdir()
    (published / "02.json").write_text(json.dumps({"SECONDS": "600", "BOTS": "'old'"}))
    (published / "notebooks.txt").write_text("10-public.ipynb\n02-two.ipynb\n01-one.ipynb\n")
    (tmp_path / "bundle/data").mkdir()
    (tmp_path / "bundle/data/a.txt").write_text("shipped")
    monkeypatch.setattr(workspace, "bundle", lambda: tmp_path / "bundle")
    return tmp_path / "out"


@pytest.mark.slow
def test_an_edited_notebook_runs_and_is_not_rewritten(out):
    runner.make_figures(out, [1])
    path = out / "notebooks/01-one.ipynb"
    assert nbformat.read(path, 4).cells[0].outputs[0].text == "one\n"
    write(path, "open('../ran', 'w').close()")
    (out / "data/a.txt").write_text("mine")
    edited = path.read_bytes()
    runner.make_figures(out, [1])
    assert path.read_bytes() == edited and (out / "ran").exists()
    assert (out / "data/a.txt").read_text() == "mine"


@pytest.mark.slow
def test_without_the_public_data_its_notebook_is_skipped_in_one_line(out, capsys):
    runner.make_figures(out, [10])
    assert capsys.readouterr().err == "10-public.ipynb: skipped. No network.\n"


@pytest.mark.slow
def test_a_failing_notebook_is_left_as_it_was(tmp_path):
    write(path := tmp_path / "a.ipynb", "1 / 0")
    before = path.read_bytes()
    with pytest.raises(ValueError, match="(?s)a.ipynb failed.*ZeroDivisionError"):
        runner.execute(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.slow
def test_other_settings_leave_the_published_files_alone(out):
    assert main(["figures", "2", "--out", str(out), "--format", "pdf"]) == 0
    before = files(out)
    assert set(files(out / "figures")) == {"figure.png", "figure.pdf", "table.csv", "table.tex"}
    assert (
        main(["figures", "--out", str(out), "--set", "SECONDS=60", "--set", "bots=<b>/../x"]) == 0
    )
    (folder,) = out.glob("results/*")
    assert {k: v for k, v in files(out).items() if not k.startswith("results/02-SEC")} == before
    mark = "60,\"simulated. Not the published run: SECONDS = 60, BOTS = '<b>/../x'\""
    assert mark in (folder / "table.csv").read_text()
    notice = nbformat.read(folder / "02-two.ipynb", 4).cells[1].outputs[0].data["text/html"]
    assert "SECONDS = 60 (published: 600)" in notice and "&lt;b&gt;/" in notice


@pytest.mark.slow
def test_an_edit_reaches_the_figures_when_it_is_published(out, capsys):
    checkout = workspace.bundle()
    runner.make_figures(checkout, [2], format="pdf")
    before, edit = files(checkout / "figures"), "%config X.y = 1\nSECONDS = 60\nBOTS = 'old'"
    write(checkout / "notebooks/02-two.ipynb", edit, REPORT)
    runner.make_figures(checkout, [2])
    assert files(checkout / "figures") == before and (checkout / "results/02-SECONDS=60").is_dir()
    (checkout / "figures/table.tex").write_text("touched up")
    runner.make_figures(checkout, [2], publish=True)
    (kept,) = checkout.glob("results/out-of-date-*/figures/table.tex")
    assert kept.read_text() == "touched up" and not (checkout / "figures/table.tex").exists()
    assert f"table.tex is out of date, and was moved to {kept.parent}" in capsys.readouterr().err
    assert (checkout / "figures/figure.pdf").exists()  # its figure is the same
    assert (checkout / "figures/table.csv").read_text() == "seconds,data\n60,simulated\n"
    assert json.loads((checkout / "notebooks/published/02.json").read_text())["SECONDS"] == "60"


@pytest.mark.slow
def test_a_run_that_fails_in_its_last_cell_changes_nothing(out):
    checkout = workspace.bundle()
    write(checkout / "notebooks/02-two.ipynb", "SECONDS = 60\nBOTS = 'old'", REPORT, "1 / 0")
    before = files(checkout)
    with pytest.raises(ValueError, match="no file was changed"):
        runner.make_figures(checkout, [1, 2], publish=True)
    assert files(checkout) == before


@pytest.mark.slow
def test_paper_publishes_from_the_tagged_cells_and_leaves_the_notebook_as_it_is(out):
    path = (checkout := workspace.bundle()) / "notebooks/02-two.ipynb"
    write(path, "SECONDS = 600", REPORT, "1 / 0")
    (notebook := nbformat.read(path, 4)).cells[1].metadata.tags = ["paper"]
    nbformat.write(notebook, path)
    before = files(checkout)
    runner.make_figures(checkout, paper=True)
    assert dict(files(checkout).items() - before.items()).keys() == {
        "figures/figure.png",
        "figures/table.csv",
    }


def test_files_move_in_together_or_not_at_all(tmp_path):
    for name in ("old.png", "old.svg", "new"):
        (tmp_path / name).write_text(name)
    before = files(tmp_path)
    moves = {tmp_path / "old.png": tmp_path / "new", tmp_path / "last": tmp_path / "missing"}
    with pytest.raises(FileNotFoundError), workspace.aside(tmp_path) as scratch:
        runner._move_in(moves, tmp_path, scratch)
    assert files(tmp_path) == before


@pytest.mark.slow
def test_a_run_ignores_copies_and_the_users_matplotlib(out, monkeypatch):
    checkout = workspace.bundle()
    drawing = "import matplotlib.pyplot as plt\nsave_figure(plt.figure(), 'figure', 'simulated')"
    write(checkout / "notebooks/02-two.ipynb", "SECONDS = 600", REPORT, drawing)
    runner.make_figures(checkout, [2])
    write(checkout / "notebooks/02-t.ipynb", "1 / 0")
    (out.parent / "matplotlibrc").write_text("text.usetex: True\nsavefig.dpi: 20")
    monkeypatch.setenv("MATPLOTLIBRC", str(out.parent))
    monkeypatch.setenv("MPLCONFIGDIR", str(out.parent))
    monkeypatch.setenv("MPLBACKEND", "Agg")
    before = files(checkout)
    runner.make_figures(checkout, [2])
    assert files(checkout) == before


@pytest.mark.slow
def test_a_live_kernel_writes_to_the_folder_of_its_own_file_and_claims_no_settings(out):
    path = (root := workspace.bundle()) / "notebooks/02-two-Copy1.ipynb"
    later = "SECONDS = 120\nsave_table(pd.DataFrame({'n': [1]}), 'mine', 'simulated');"
    write(path, "SECONDS = 60", REPORT, later)
    runner.execute(path)
    written = files(root / "results/02-two-Copy1")
    assert set(written) == {"figure.png", "table.csv", "mine.csv"}
    assert written["mine.csv"] == b"n,data\n1,simulated. Not the published run\n"
    said = path.read_text("utf-8")
    assert "SECONDS = 60 (published: 600)" in said and "mine.csv in results/02-two-Copy1/" in said
    assert not (root / "figures").exists()


@pytest.mark.slow
def test_a_saved_notebook_has_no_old_output_and_no_dead_progress_bar(tmp_path):
    bar = (
        "from playtrace.parallel import parallel_map, partial\n"
        "each = partial(parallel_map, description='A', n_jobs=1)\n"
        "each(lambda n: sum(each(abs, [n, 0])), [1, -2])"
    )
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [bar, "1 / 0"])))
    notebook.cells[1].metadata.tags = ["skip-execution"]
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="old")]
    nbformat.write(notebook, path := tmp_path / "a.ipynb")
    runner.execute(path)
    assert [[o.data for o in cell.outputs] for cell in kernels.read(path).cells] == [
        [{"text/plain": "[1, 2]"}],
        [],
    ]


def test_settings_are_typed_in_where_they_stand(tmp_path):
    source = "É = 'é'; SECONDS: int = (\n  600)  # why\nHALF = SECONDS / 2\nLIST = [1,\n 2]\nZ: int"
    write(path := tmp_path / "a.ipynb", source, "")
    assert list(kernels.settings_of(path)) == ["É", "SECONDS", "HALF", "LIST"]
    edited = kernels.with_settings(path, {"SECONDS": 60, "LIST": "a"}).cells[0].source
    exec(edited, values := {})
    assert (values["HALF"], values["LIST"]) == (30, "a") and "# why" in edited


@pytest.mark.parametrize(
    ("text", "default", "value"),
    [
        ("2024_03", "None", "2024_03"),
        ("2024", "None", "2024"),  # a folder of that name exists
        ("2024-03", "None", "2024-03"),
        ("1e5", "'old'", "1e5"),
        ("32", "None", 32),
        ("20_000", "100", 20000),
        ("1e-6", "0.05", 1e-6),
        ("none", "'old'", None),
        ("['a', 'b']", "'old'", ["a", "b"]),
        ("data/people", "SECONDS / 2", "data/people"),
    ],
)
def test_what_follows_set_is_a_name_or_a_value(text, default, value, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "2024").mkdir()
    assert repr(runner._typed("A", text, default)) == repr(value)


@pytest.mark.slow
def test_cell_ids_in_an_older_format_are_no_damage(out):
    write(path := workspace.bundle() / "notebooks/01-one.ipynb", "print('one')")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"nbformat_minor": 4}))
    assert main(["figures", "1", "--out", str(out)]) == 0


@pytest.mark.slow
def test_the_figures_of_a_copy_follow_its_edit(out):
    write(out / "notebooks/02-two.ipynb", "SECONDS = 60\nBOTS = 'old'", REPORT)
    runner.make_figures(out, [2])
    assert "60,simulated. Not the published run" in (out / "figures/table.csv").read_text()


@pytest.mark.parametrize(
    ("setting", "message"),
    [("SECS=60", "No setting SECS here. Choose from BOTS, SECONDS."), ("SECONDS=1m", "like 600")],
)
def test_a_wrong_setting_gets_one_line(out, capsys, setting, message):
    assert main(["figures", "2", "--out", str(out), "--set", setting]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    "content", [b"", b'{"cells": [', b"\xff\0", b"[]", b"{}", b'{"nbformat": 4, "cells": [1]}']
)
def test_a_damaged_notebook_gets_one_line(out, capsys, content):
    (out / "notebooks").mkdir(parents=True)
    (out / "notebooks/01-one.ipynb").write_bytes(content)
    assert main(["figures", "1", "--out", str(out)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "01-one.ipynb is damaged" in line and "delete" not in line


@pytest.mark.slow
def test_it_runs_where_zmq_has_no_curve(out, monkeypatch):
    monkeypatch.setattr("zmq.has", lambda _: False)
    runner.make_figures(out, [1])
    assert nbformat.read(out / "notebooks/01-one.ipynb", 4).cells[0].outputs[0].text == "one\n"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_run_that_is_stopped_leaves_nothing_behind(tmp_path, name):
    path = tmp_path / "notebooks/01-paths.ipynb"
    write(
        path,
        "import os, time\nprint(os.getpid(), file=open('pid', 'w'), flush=True)\ntime.sleep(600)",
    )
    before, pid = path.read_bytes(), tmp_path / "notebooks/pid"
    process = subprocess.Popen(
        [sys.executable, "-m", "playtrace", "figures", "1", "--out", tmp_path],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not (pid.exists() and pid.read_text()):
        time.sleep(0.1)
    process.send_signal(number := signal.Signals[name])
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == 128 + number and "Traceback" not in errors
    assert path.read_bytes() == before and not list(tmp_path.glob(".writing-*"))
    with pytest.raises(ProcessLookupError):  # the kernel is gone too
        os.kill(int(pid.read_text()), 0)
