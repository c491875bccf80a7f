import io

import pandas as pd
import pytest

from playtrace.results import as_csv, as_latex, balanced_accuracy, save_table


def test_formulas_become_text_and_numbers_stay_numbers():
    table = pd.DataFrame({"@score": [-1.5, 2, 3]}, pd.Index(["=1+1", " -2", "007"], name="player"))
    assert as_csv(table) == "player,'@score\n'=1+1,-1.5\n' -2,2\n007,3\n"


def test_balanced_accuracy_weighs_types_equally_and_resamples_groups():
    kinds, correct = ["a"] * 30 + ["b"] * 10, [True] * 35 + [False] * 5
    table = pd.DataFrame({"player": range(40), "type": kinds, "correct": correct})
    table = table.assign(method="m", level="top")
    alone = balanced_accuracy(table, pd.Series(range(40))).iloc[0]
    assert alone.accuracy == pytest.approx(0.75) and 0.5 < alone.low < 0.75 < alone.high < 1
    grouped = balanced_accuracy(table, pd.Series(range(40)) // 5).iloc[0]
    assert grouped.accuracy == pytest.approx(0.75) and grouped.low == 0.5


def test_a_lead_is_paired():
    table = pd.DataFrame({"player": range(40), "type": "a", "level": "top"})
    worse = table.assign(method="worse", correct=table.player < 15)
    better = table.assign(method="better", correct=table.player < 21)
    both, people = pd.concat([worse, better]), pd.Series(range(40))
    apart = balanced_accuracy(both, people).xs("top", level="level")
    lead = balanced_accuracy(both, people, against="worse").loc["better", "top"]
    assert apart.low["better"] < apart.high["worse"]
    assert lead.accuracy == pytest.approx(0.15) and lead.low > 0


def test_latex_keeps_text_as_text():
    table = pd.DataFrame(
        {"share_%": [0.12345, None]}, pd.Index([r"\input{x}", "[a] & b"], name="p")
    )
    head, _, first, second = as_latex(table, "100% simulated").splitlines()[2:6]
    assert head == r"p & share\_\% \\" and first == r"\textbackslash{}input\{x\} & 0.123 \\"
    assert second == r"{[}a] \& b &  \\"


def test_a_carriage_return_in_a_name_starts_no_row():
    table = pd.DataFrame({"player": ["a\r=2+2", 'b"\r\n'], "moves": [1, 2]})
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(as_csv(table))), table)


def test_a_name_that_ends_in_tex_gives_latex_with_decimals_alike(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_table(pd.DataFrame({"share": [0.5, 0.123, 1]}), "mine.tex", "simulated")
    (path,) = tmp_path.glob("figures/*")
    assert path.name == "mine.tex" and "0.500 \\\\\n0.123 \\\\\n1.000" in path.read_text()


def test_a_table_keeps_its_own_column_called_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_table(pd.DataFrame({"data": ["tap game"]}), "mine", "public")
    assert (tmp_path / "figures/mine.csv").read_text() == "data,kind of data\ntap game,public\n"
