"""``playtrace figures``, on tiny notebooks that are made up here."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from notebook_runs import execute

from playtrace.cli import cells, kernels, main, staging
from playtrace.support import workspace

SETTINGS = "SECONDS = 600\nBOTS = 'old'"
TABLE = """
import pandas as pd
from playtrace.results import save_table
from playtrace.settings import check_settings, results_folder
check_settings("02", globals())
save_table(pd.DataFrame({"seconds": [SECONDS], "third": 1 / 3}), "table", "simulated");
"""
FIGURE = """
import matplotlib.pyplot as plt
from playtrace.plots.style import save_figure
save_figure(plt.figure(figsize=(3, 1)), "figure", "simulated")
"""
#: Saves a file without importing the library, which takes most of such a run's time.
QUICK = """
import os, pathlib
folder = pathlib.Path(os.environ["PLAYTRACE_FOLDER"])
folder.mkdir(parents=True)
(folder / "one.csv").write_text("1");
"""
OFFLINE = "class DataUnavailable(Exception): ...\nraise DataUnavailable('No network.')"


def write(path, *sources):
    """A notebook. Of several cells, the first has the settings."""
    made = list(map(nbformat.v4.new_code_cell, sources))
    made[0].metadata.tags = ["parameters"] if len(made) > 1 else []
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=made), path)


def files(folder):
    return {file.as_posix(): (folder / file).read_bytes() for file in staging.files_in(folder)}


def figures(root, *arguments):
    return main(["figures", "--out", str(root), *arguments])


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A project whose own notebooks are the shipped ones."""
    root = tmp_path / "checkout"
    write(root / "notebooks/01-one.ipynb", "print('one')")
    write(root / "notebooks/02-two.ipynb", SETTINGS, TABLE)
    write(root / "notebooks/10-public.ipynb", QUICK + OFFLINE)
    published = root / "notebooks/published"
    published.mkdir()
    record = {"SECONDS": "600", "BOTS": "'old'", "SINCE_REMOVED": "None"}
    (published / "02.json").write_text(json.dumps(record))
    (published / "notebooks.txt").write_text("10-public.ipynb\n02-two.ipynb\n01-one.ipynb\n")
    (root / "data").mkdir()
    (root / "data/a.txt").write_text("shipped")
    monkeypatch.setattr(workspace, "bundle", lambda: root)
    return root


@pytest.fixture
def copy(checkout):
    """Where ``--out`` makes a user's copy of it."""
    return checkout.parent / "copy"


@pytest.mark.slow
def test_in_a_copy_the_users_notebooks_run_and_are_not_rewritten(copy, monkeypatch):
    monkeypatch.setattr("zmq.has", lambda _: False)  # as where zmq cannot encrypt
    assert figures(copy, "1") == 0
    edited, added = copy / "notebooks/01-one.ipynb", copy / "notebooks/14-mine.ipynb"
    assert cells.read(edited).cells[0].outputs[0].text == "one\n"
    write(edited, QUICK)
    write(added, QUICK.replace("one.csv", "mine.csv"))
    listing = "01-one.ipynb\r\n\r\n14-mine.ipynb \r\n"
    (copy / "notebooks/published/notebooks.txt").write_bytes(listing.encode("utf-8-sig"))
    (copy / "data/a.txt").write_text("mine")
    before = files(copy)
    assert figures(copy) == 0
    assert files(copy) == before | {"figures/one.csv": b"1", "figures/mine.csv": b"1"}


@pytest.mark.slow
def test_without_the_public_data_its_notebook_is_skipped_in_one_line(checkout, capsys):
    before = files(checkout)
    assert figures(checkout, "10") == 0 and files(checkout) == before
    assert capsys.readouterr().err == "10-public.ipynb: skipped. No network.\n"


@pytest.mark.slow
def test_other_settings_say_so_and_leave_the_published_files_alone(checkout):
    write(checkout / "notebooks/02-two.ipynb", SETTINGS, TABLE, "print(results_folder().name)")
    before, seconds = files(checkout), list(range(100))
    assert figures(checkout, "--set", f"SECONDS={seconds}", "--set", "bots=<b>/../x") == 0
    (folder,) = checkout.glob("results/02-SECONDS*")
    assert files(checkout).items() > before.items() and not (checkout / "figures").exists()
    mark = "simulated. Not the published run: another SECONDS, BOTS = '<b>/../x'"
    assert f'{1 / 3},"{mark}"' in (folder / "table.csv").read_text()
    _, notice, named = cells.read(folder / "02-two.ipynb").cells
    html = notice.outputs[0].data["text/html"]
    assert f"SECONDS = {seconds} (published: 600)" in html and "&lt;b&gt;/" in html
    assert named.outputs[0].text == folder.name + "\n"


@pytest.mark.slow
def test_an_edited_setting_reaches_the_figures_when_it_is_published(checkout, capsys):
    path = checkout / "notebooks/02-two.ipynb"
    assert figures(checkout, "2", "--format", "pdf") == 0
    before = files(checkout / "figures")
    assert before.keys() == {"table.csv", "table.tex"}

    write(path, "%config X.y = 1\n" + SETTINGS, "SECONDS = 60", TABLE)
    assert figures(checkout, "2") == 0 and files(checkout / "figures") == before
    assert "add --publish" in capsys.readouterr().err
    assert "run: SECONDS = 60" in (checkout / "results/02-SECONDS=60/table.csv").read_text()

    write(path, SETTINGS.replace("600", "1798190000.125"), TABLE)
    (checkout / "figures/table.tex").write_text("touched up")
    assert figures(checkout, "2", "--publish") == 0
    table = b"seconds,third,data\n1798190000.125,0.333333,simulated\n"
    assert files(checkout / "figures") == {"table.csv": table}
    record = json.loads((checkout / "notebooks/published/02.json").read_text())
    assert record == {"SECONDS": "1798190000.125", "BOTS": "'old'"}
    (kept,) = checkout.glob("results/out-of-date-*/figures")
    assert files(kept) == before | {"table.tex": b"touched up"}
    assert f"are now in {kept.parent}" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sources", "flags", "message"),
    [
        (["SECONDS = 60", QUICK, "1 / 0"], ["--publish"], "ZeroDivisionError"),
        ([SETTINGS + "\nSECONDS //= 10", TABLE], [], "would replace published figures"),
        ([SETTINGS, QUICK], [], "both save one.csv"),
    ],
)
def test_a_run_that_fails_changes_nothing(checkout, capsys, sources, flags, message):
    write(checkout / "notebooks/01-one.ipynb", QUICK)
    write(checkout / "notebooks/02-two.ipynb", *sources)
    before = files(checkout)
    assert figures(checkout, "1", "2", *flags) == 2 and files(checkout) == before
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_paper_runs_the_tagged_cells_whatever_the_users_matplotlib(checkout, monkeypatch):
    path = checkout / "notebooks/02-two.ipynb"
    write(path, SETTINGS, TABLE + FIGURE, "1 / 0")
    notebook = cells.read(path)
    notebook.cells[1].metadata.tags = ["paper"]
    nbformat.write(notebook, path)
    write(checkout / "notebooks/02-two-Copy1.ipynb", "1 / 0")
    (checkout.parent / "matplotlibrc").write_text("text.usetex: True")
    monkeypatch.setenv("MATPLOTLIBRC", str(checkout.parent))
    before = files(checkout)
    assert figures(checkout, "--paper") == 0
    written = dict(files(checkout).items() - before.items())
    assert written.keys() == {"figures/figure.png", "figures/table.csv"}

    assert figures(checkout, "--paper", "--captions", "--format", "svg") == 0
    written = files(checkout / "results/paper-captions=True")
    assert written.keys() == {"figure.png", "figure.svg", "figure-figure.tex", "table.csv"}
    assert b"simulated" in written["figure-figure.tex"]
    assert b"simulated" not in written["figure.svg"]


def test_files_move_in_together_or_not_at_all(tmp_path):
    for name in ("old.png", "old.svg", "new"):
        (tmp_path / name).write_text(name)
    before = files(tmp_path)
    staged = {Path("old.png"): tmp_path / "new", Path("last"): tmp_path / "missing"}
    with pytest.raises(FileNotFoundError):
        staging.move_in(staged, tmp_path)
    assert files(tmp_path) == before


def test_an_unchanged_figure_keeps_its_vector_file(tmp_path):
    for name in ("old.png", "old.svg", "new"):
        (tmp_path / name).write_text("the same")
    staging.move_in({Path("old.png"): tmp_path / "new"}, tmp_path)
    assert (tmp_path / "old.svg").exists() and not (tmp_path / "results").exists()


@pytest.mark.slow
def test_a_live_kernel_writes_to_results_and_claims_no_settings(checkout):
    path = checkout / "notebooks/02-two-Copy1.ipynb"
    write(path, "SECONDS = 60", TABLE)
    execute(path)
    table = f"seconds,third,data\n60,{1 / 3},simulated. Not the published run\n"
    assert files(checkout / "results") == {"table.csv": table.encode()}
    said = path.read_text("utf-8")
    assert "SECONDS = 60 (published: 600)" in said and "table.csv in results/" in said
    assert not (checkout / "figures").exists()


@pytest.mark.slow
def test_a_saved_notebook_has_no_old_output_and_no_dead_progress_bar(tmp_path, monkeypatch):
    lines = []
    client = kernels.NotebookClient

    def noting_outputs(*args, **options):
        options["on_cell_executed"] = lambda cell, **_: lines.append(len(cell.outputs))
        return client(*args, **options)

    monkeypatch.setattr(kernels, "NotebookClient", noting_outputs)
    bar = (
        "from playtrace.parallel import parallel_map, partial\n"
        "each = partial(parallel_map, description='A', n_jobs=1)\n"
        "each(lambda n: sum(each(abs, [n, 0])), [1, -2])"
    )
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [bar, "1 / 0"])))
    notebook.cells[1].metadata.tags = ["skip-execution"]
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="old")]
    path = tmp_path / "a.ipynb"
    path.write_text(json.dumps(notebook | {"nbformat_minor": 4}))  # with ids, as editors leave it
    execute(path)
    outputs = [[output.data for output in cell.outputs] for cell in cells.read(path).cells]
    assert outputs == [[{"text/plain": "[1, 2]"}], []]
    assert lines == [2]  # while it ran, the three bars had one line, beside the result


def test_settings_are_typed_in_where_they_stand(tmp_path):
    source = "É = 'é'; SECONDS: int = (\n  600)  # why\nHALF = SECONDS / 2\nLIST = [1,\n 2]\nZ: int"
    write(path := tmp_path / "a.ipynb", source, "")
    assert list(cells.settings_of(path)) == ["É", "SECONDS", "HALF", "LIST"]
    edited = cells.with_settings(path, {"SECONDS": 60, "LIST": "a"}).cells[0].source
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
    assert repr(cells.typed_value("A", text, default)) == repr(value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("2 --set SECS=60", "No setting SECS here. Choose from BOTS, SECONDS."),
        ("2 --set SECONDS=1m", "like 600"),
        ("99", "no notebook 99"),
        ("--width 3", "goes with --paper"),
        ("--paper --publish", "Only whole notebooks"),
    ],
)
def test_a_wrong_argument_gets_one_line(checkout, capsys, arguments, message):
    assert figures(checkout, *arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    "content", [b"", b'{"cells": [', b"\xff\0", b"[]", b"{}", b'{"nbformat": 4, "cells": [1]}']
)
def test_a_damaged_notebook_gets_one_line(checkout, capsys, content):
    (checkout / "notebooks/01-one.ipynb").write_bytes(content)
    assert figures(checkout, "1") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "01-one.ipynb is damaged" in line and "delete" not in line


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
