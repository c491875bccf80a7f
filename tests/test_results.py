import io

import pandas as pd
import pytest

from playtrace.results import as_csv, save_table
from playtrace.support.latex import as_latex


def test_formulas_become_text_and_numbers_stay_numbers():
    table = pd.DataFrame({"@score": [-1.5, 2, 3]}, pd.Index(["=1+1", " -2", "007"], name="player"))
    assert as_csv(table) == "player,'@score\n'=1+1,-1.5\n' -2,2\n007,3\n"


def test_latex_keeps_text_as_text():
    table = pd.DataFrame(
        {"share_%": [0.12345, None]}, pd.Index([r"\input{x}", "[a] & b"], name="p")
    )
    head, _, first, second = as_latex(table.reset_index(), "100% simulated").splitlines()[2:6]
    assert head == r"p & share\_\% \\" and first == r"\textbackslash{}input\{x\} & 0.123 \\"
    assert second == r"{[}a] \& b &  \\"


def test_a_carriage_return_in_a_name_starts_no_row():
    table = pd.DataFrame({"player": ["a\r=2+2", 'b"\r\n'], "moves": [1, 2]})
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(as_csv(table))), table)


def test_a_name_that_ends_in_tex_gives_latex_with_decimals_alike(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_table(pd.DataFrame({"share": [0.5, 0.123, 1]}), "mine.tex", "simulated")
    (path,) = tmp_path.glob("results/*")
    assert path.name == "mine.tex" and "0.500 \\\\\n0.123 \\\\\n1.000" in path.read_text()


def test_a_table_keeps_its_own_column_called_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_table(pd.DataFrame({"data": ["tap game"]}), "mine", "public")
    assert (tmp_path / "results/mine.csv").read_text() == "data,kind of data\ntap game,public\n"


def test_latex_has_no_word_for_a_missing_value_and_no_e_in_a_number():
    table = pd.DataFrame(
        {
            "n": pd.array([1200000, None, 3], "Int64"),
            "name": ["a", None, 0.25],
            "p": [0.5, 1.234e-7, None],
            "lead": [-1234567.0, 2, 0],
        }
    )
    assert as_latex(table, "simulated").splitlines()[4:7] == [
        r"1200000 & a & 0.5 & $-$1234567 \\",
        r" &  & $1.2 \times 10^{-7}$ & 2 \\",
        r"3 & 0.25 &  & 0 \\",
    ]


def test_no_name_leads_a_script_into_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("../figures/claims-02", str(tmp_path / "figures/claims-02.csv")):
        with pytest.raises(ValueError, match="Only `playtrace figures`"):
            save_table(pd.DataFrame(), name, "simulated")
    assert list(tmp_path.iterdir()) == []
