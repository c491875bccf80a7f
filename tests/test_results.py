import io

import pandas as pd
import pytest

from playtrace.results import as_csv, save_table
from playtrace.support.latex import tabular


def test_formulas_become_text_and_numbers_stay_numbers():
    table = pd.DataFrame({"@score": [-1.5, 2, 3]}, pd.Index(["=1+1", " -2", "007"], name="player"))
    assert as_csv(table) == "player,'@score\n'=1+1,-1.5\n' -2,2\n007,3\n"


def test_latex_keeps_text_as_text():
    table = pd.DataFrame(
        {"share_%": [1 / 8.1, None]}, pd.Index([r"\input{x}", "[a] & b"], name="p")
    )
    head, _, first, second = tabular(table.reset_index(), "100% simulated").splitlines()[2:6]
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


def test_a_column_has_one_number_of_decimals_and_a_missing_value_is_blank():
    table = pd.DataFrame(
        {
            "n": pd.array([1200000, None, 3], "Int64"),
            "paper": ["0.90", None, "1"],
            "p": [0.5, 1.234e-7, 0.00071],
            "change": [-1234567.0, 2.25, None],
        }
    )
    assert tabular(table, "simulated").splitlines()[4:7] == [
        r"1200000 & 0.90 & 0.500 & $-$1234567.00 \\",
        r" &  & $<$0.001 & 2.25 \\",
        r"3 & 1 & 0.001 &  \\",
    ]


def test_a_comparison_is_printed_with_its_intervals_a_caption_and_a_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(
        [["paper", 0.9, 0.7412, 1, None, None, None], ["mine", 0.95, 0.8, 1, 0.05, -0.014, 0.11]],
        columns=["filter", "accuracy", "low", "high", "lead", "lead_low", "lead_high"],
    )
    save_table(table, "mine.tex", "simulated", caption="At 5%.", label="tab:my_own")
    lines = (tmp_path / "results/mine.tex").read_text().replace("{[}", "[").splitlines()
    assert lines[2] == r"\caption{At 5\%. Data: simulated.}\label{tab:my_own}"
    assert lines[6:11] == [
        r"filter & accuracy & lead \\",
        r"\midrule",
        r"paper & 0.90 [0.74, 1.00] &  \\",
        r"mine & 0.95 [0.80, 1.00] & 0.05 [$-$0.01, 0.11] \\",
        r"\bottomrule",
    ]
    with pytest.raises(ValueError, match="may hold only letters"):
        save_table(table, "mine.tex", "simulated", label=r"a}\input{b")


@pytest.mark.parametrize(
    "index",
    [["mean", "std"], [60, 30], [False, True], pd.MultiIndex.from_tuples([("a", 1), ("a", 2)])],
)
def test_every_digit_and_every_row_label_is_saved(index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame({"start": [1798190000.123456, 1 / 3], "id": [2**62 + 1, 5]}, index)
    save_table(table, "mine", "recorded")
    labels = list(range(table.index.nlevels))
    saved = pd.read_csv("results/mine.csv", index_col=labels, converters={"start": float})
    pd.testing.assert_frame_equal(saved.drop(columns="data"), table, check_exact=True)


def test_no_name_leads_a_script_into_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("../figures/claims-02", str(tmp_path / "figures/claims-02.csv")):
        with pytest.raises(ValueError, match="Only `playtrace figures`"):
            save_table(pd.DataFrame(), name, "simulated")
    assert list(tmp_path.iterdir()) == []
