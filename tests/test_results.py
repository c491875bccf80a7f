import pandas as pd
import pytest

from playtrace.results import as_csv, as_latex, balanced_accuracy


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
