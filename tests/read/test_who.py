"""One player stays one, two stay two, and a missing value is nobody."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import wire

from playtrace import read_labels
from playtrace.read import load, read_actions, read_moves

NULLS = ["\\N", "NULL", "null", "(null)", "None", "NaN", "nan", "<NA>", "#N/A", "#REF!", " "]


def moves_of(ids):
    return pd.DataFrame({"player": ids, "time": range(len(ids)), "x": 0, "y": 0})


@pytest.mark.parametrize("written", [False, True], ids=["frame", "file"])
def test_an_id_is_the_same_in_any_type(save, written):
    ids = [
        100000,
        1e5,
        "100000",
        " 100000.0",
        "100000,00",
        "1e+05",
        f"{1e5:.18e}",
        Decimal("100000.0"),
    ]
    source = save(moves_of(ids).to_csv(index=False)) if written else moves_of([*ids, b"100000"])
    assert set(read_moves(source).player) == {"100000"}


def test_ids_that_differ_stay_apart(save):
    ids = ["1.1", "1.10", "12e3", "12000", "76561198000000001", "76561198000000002", "NA", "Nan"]
    assert read_moves(save(moves_of(ids).to_csv())).player.tolist() == sorted(ids)
    long = save(moves_of([76561198000000001, 76561198000000002]).to_json(orient="records"))
    assert read_moves(long).player.tolist() == ids[4:6]


@pytest.mark.parametrize(
    "ids",
    [["Ann", "ann"], ["007", "7"], ["150,001", "150001"], ["ann", "ann\u200b"], ["ＡＢ", "AB"]],
)
def test_ids_that_may_be_one_are_reported_unless_they_act_at_once(ids):
    moves = moves_of(ids)
    for source in moves, [moves[:1], moves[1:]]:
        with pytest.warns(UserWarning, match="look alike"):
            assert read_moves(source).player.nunique() == 2
    assert read_moves(moves.assign(time=0)).player.nunique() == 2


def test_ids_that_passed_through_a_float_are_refused(case, save):
    long = pd.Series([76561198000000001, 76561198000000002])
    sources = [
        case("float-ids.csv"),
        moves_of(long.astype(float)),
        moves_of(long.astype(float).astype(object)),
        moves_of(long.astype(float).map("{:.1f}".format)),
        moves_of(np.float32([16777217, 16777216])),
        moves_of(["1E+17", "1,23457E+11"]),
        save(wire.workbook(a=[list(moves_of([])), *moves_of(long).values.tolist()])),
    ]
    for source in sources:
        with pytest.raises(ValueError, match="was rounded.*as text"):
            read_moves(source)
    with pytest.raises(ValueError, match="was rounded"):
        read_labels(pd.DataFrame({"player": long.astype(float), "label": ["a", "b"]}))
    assert read_moves(moves_of(long.astype(str))).player.nunique() == 2


def test_a_databases_nulls(case):
    with pytest.warns(UserWarning, match="dropped 3 incomplete"):
        actions = read_actions(case("sql-null.csv"))
    assert actions.values.tolist() == [["150001", 1, "loot"], ["150001", 5, "sell"]]


@pytest.mark.parametrize("null", [*NULLS, None, np.nan, pd.NA], ids=repr)
def test_a_missing_value_is_no_player_action_or_class(save, null):
    log = pd.DataFrame({"player": ["a", null, "a"], "time": [1, 2, 3], "action": ["b", "b", null]})
    for source in log, save(log.to_csv(index=False)), log.astype({"player": "category"}):
        actions, files, _ = load("actions", source)
        assert actions.values.tolist() == [["a", 1, "b"]] and files.dropped.sum() == 2
    labels = pd.DataFrame({"player": list("abcd"), "label": ["bot", "none", null, "NA"]})
    with pytest.warns(UserWarning, match="2 player.s. have no label: c, d"):
        assert read_labels(labels).label.tolist() == ["bot", "none"]


def test_a_stray_quotation_mark_is_refused_until_removed(case, save):
    with pytest.raises(ValueError, match="row 2 is never closed.*remove it"):
        read_moves(case("stray-quote.csv"))
    assert len(read_moves(save(case("stray-quote.csv").read_text().replace('"', "")))) == 5


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("closer", ['"hi', "he is 6'1\"", "hi"])
def test_a_stray_quotation_mark_in_a_column_that_is_not_read(save, closer, end):
    lines = [
        "player,time,action,text",
        "a,1,chat,ok",
        'a,2,chat,"so',
        "a,3,walk,",
        f"a,4,chat,{closer}",
    ]
    with pytest.raises(ValueError, match="row 3 is never closed"):
        read_actions(save(end.join(lines)))


def test_a_quoted_cell_may_span_lines(save):
    log = moves_of(["a", 'b "c"']).assign(note=['one, two, three,\nfour, "five"\n', "x\r\ny"])
    assert read_moves(save(log.to_csv(index=False))).player.tolist() == ["a", 'b "c"']


@pytest.mark.parametrize("word", ["Total", "TOTAL:", "Grand Total", "ann Total", "Summe", "합계"])
def test_a_row_of_totals_is_dropped_and_counted(case, save, word):
    path = save(case("total-row.csv").read_text().replace("Total", word))
    moves, files, notes = load("moves", path)
    assert moves.player.tolist() == ["ann"] * 4 and files.dropped.sum() == 1 and word in notes[0]
    with pytest.warns(UserWarning, match="totals"):
        assert len(read_labels(save(f"player,label\na,bot\nb,human\n{word},2\n"))) == 2
    assert len(read_moves(moves_of([word, word]))) == 2


def test_an_action_spelled_differently_in_two_files(save):
    logs = [
        save("player,t,event\na,1,loot\na,2,loot\n", "1"),
        save("player,t,event\nb,1,Loot\n", "2"),
    ]
    with pytest.warns(UserWarning, match="'Loot' as 'loot'"):
        assert set(read_actions(logs).action) == {"loot"}


def test_labels_meet_players_of_any_type(case):
    labels = read_labels(case("numbered-labels.csv"), range(1, 13)).label
    assert labels[["6", "7", "12"]].tolist() == ["bot", "human", "human"]


@pytest.mark.parametrize("flags", [[1, 0], [1.0, 0.0], [True, False], ["YES", "no"], ["t", "f"]])
def test_a_flag_gives_bots_and_humans(save, flags):
    table = pd.DataFrame({"player": ["a", "b"], "is_bot": flags})
    for source in table, save(table.to_csv(index=False)):
        assert read_labels(source).label.tolist() == ["bot", "human"]


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("is_bot", ["bot", "human"]),
        ("Cheater", ["bot", "human"]),
        ("is_human", ["human", "bot"]),
        ("premium", ["1", "0"]),
    ],
)
def test_a_chosen_flag_gives_bots_and_humans_if_its_name_says_which(name, labels):
    table = pd.DataFrame({"player": ["a", "b"], name: [1, 0]})
    assert read_labels(table, columns={"label": name}).label.tolist() == labels
    assert read_labels(table, levels=[name])[name].tolist() == ["1", "0"]


@pytest.mark.parametrize("rows", ["a,bot\nb,human\nSum,bot", "a,human\nSum,bot", "a,1\nb,2\nSum,2"])
def test_a_player_called_sum_keeps_their_label(save, rows):
    assert "Sum" in read_labels(save("player,label\n" + rows)).index
