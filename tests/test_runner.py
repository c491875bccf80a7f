import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from playtrace import datasets, runner, workspace


def write(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)


@pytest.fixture
def out(tmp_path, monkeypatch):
    write(tmp_path / "bundle/notebooks/01-one.ipynb", "print('one')")
    write(tmp_path / "bundle/notebooks/10-public.ipynb", "1 / 0")
    (tmp_path / "bundle/data").mkdir()
    (tmp_path / "bundle/data/a.txt").write_text("shipped")
    monkeypatch.setattr(workspace, "bundle", lambda: tmp_path / "bundle")
    return tmp_path / "out"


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


def test_without_the_public_data_its_notebook_is_skipped_in_one_line(out, monkeypatch, capsys):
    def offline():
        raise datasets.DataUnavailable("No network.")

    monkeypatch.setattr(datasets, "ragnarok_replays", offline)
    runner.make_figures(out, [10])
    assert capsys.readouterr().err == "10-public.ipynb: skipped. No network.\n"


def test_a_failing_notebook_is_left_as_it_was(tmp_path):
    write(path := tmp_path / "a.ipynb", "1 / 0")
    before = path.read_bytes()
    with pytest.raises(CellExecutionError):
        runner.execute(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
