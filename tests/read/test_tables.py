import gzip
import io

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from playtrace.read import files, read_actions, read_moves

CSV = "player,time,x,y\n007,1,1.5,2\nNA,1.25,1234,4\nJosé,2,5,-6\n007,10,7,8\n007,2,9,10\n"
ROWS = [
    ["007", 0, 1, 1.5, 2],
    ["007", 0, 2, 9, 10],
    ["007", 0, 10, 7, 8],
    ["José", 0, 2, 5, -6],
    ["NA", 0, 1.25, 1234, 4],
]
FRAME = pd.read_csv(io.StringIO(CSV), dtype={"player": str}, keep_default_na=False)
GERMAN = CSV.replace(",", ";").replace(".", ",")
BODY = CSV.partition("\n")[2]

SAVED = {
    "csv": CSV,
    "tsv": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "gzip": gzip.compress(CSV.encode()),
    "jsonl": FRAME.to_json(orient="records", lines=True),
    "parquet": FRAME.to_parquet(),
    "parquet, indexed": FRAME.set_index("player").to_parquet(),
    "parquet, gzip": gzip.compress(FRAME.to_parquet()),
    "with pandas' index": FRAME.to_csv(),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "decimal commas": GERMAN,
    "decimal commas, grouped": GERMAN.replace("1234", "1.234"),
    "decimal commas, quoted": FRAME.to_csv(index=False, decimal=","),
    "decimal commas in one column": CSV.replace(",", ";").replace("1.5", "1,5"),
    "grouped": CSV.replace("1234", '"1,234"'),
    "bom, crlf": "\ufeff" + CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "decomposed accent": CSV.replace("é", "e\u0301"),
    "title": 'Moves of "Monday", by player;;\n\n' + CSV,
    "sep line": "sep=;\n" + GERMAN,
    "empty rows": CSV.replace("\nNA", "\n\n,,,\n  \nNA") + ",,,\n\n",
    "no last newline": CSV.rstrip(),
    "spaces": CSV.replace(",", " , "),
    "minus sign": CSV.replace("-", "\u2212"),
    "rows end in a comma": "player,time,x,y\n" + BODY.replace("\n", ",\n"),
    "header ends in a comma": "player,time,x,y,\n" + BODY,
    "synonyms": "Char ID, TimeStamp ,pos_x,Y (cells)\n" + BODY,
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_moves(save, name):
    path = save(SAVED[name])
    before = path.read_bytes()
    moves = read_moves(path)
    assert moves.columns.tolist() == ["player", "segment", "time", "x", "y"]
    assert moves.values.tolist() == ROWS
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (CSV.encode("cp1252"), "read as cp1252"),
        (CSV + "(5 rows)\n", r"dropped 1 line.*row 7 \('\(5 rows\)'\)"),
        (CSV.replace("\nNA", "\nplayer,time,x,y\nNA"), "row 3 .'the header again"),
        (CSV + " \n007,3,,\nNA,4,n/a,1\n", "dropped 2 incomplete row.*row 8 has no x"),
    ],
    ids=range(4),
)
def test_what_is_dropped_or_repaired_gives_one_warning(save, content, warning):
    with pytest.warns(UserWarning, match=warning) as caught:
        assert read_moves(save(content)).values.tolist() == ROWS
    assert len(caught) == 1


def test_an_encoding_can_be_given(save):
    path = save("player,time,x,y\n기사,1,2,3\n".encode("cp949"))
    assert read_moves(path, encoding="cp949").player.tolist() == ["기사"]
    with pytest.raises(ValueError, match="not utf8"):
        read_moves(path, encoding="utf8")
    with pytest.raises(ValueError, match="Unknown encoding"):
        read_moves(path, encoding="korean2")


def test_a_data_frame_is_read_and_left_alone():
    frame = FRAME.set_axis([3, 3, 1, 0, 0])
    before = frame.copy()
    moves = read_moves(frame)
    assert moves.values.tolist() == ROWS
    assert_frame_equal(frame, before)
    assert_frame_equal(read_moves(moves), moves)


@pytest.mark.parametrize("ids", [[7, 2**53 + 1], [7.0, 8.0], [7, "a"]])
def test_numeric_ids_become_text(ids):
    moves = read_moves(pd.DataFrame({"player": ids, "time": 0, "x": 0, "y": 0}))
    assert moves.player.tolist() == [str(i).removesuffix(".0") for i in ids]


def test_equal_times_keep_their_order():
    frame = pd.DataFrame({"player": list("ba") * 40, "time": [1] * 78 + [0, 0], "y": 0})
    moves = read_moves(frame.assign(x=range(80)))
    assert moves.x.tolist() == [79, *range(1, 78, 2), 78, *range(0, 78, 2)]


@pytest.mark.parametrize(
    "columns", [{"player": "who", "x": "Y", "y": "x"}, "player=who, x=y, y=x"], ids=["dict", "text"]
)
def test_columns_settles_the_names(save, columns):
    assert read_moves(save("Who,time,y,x\n" + BODY), columns=columns).values.tolist() == ROWS


def test_without_a_player_column_the_file_is_one_player(save):
    assert read_moves(save("time,x,y\n0,1,2\n", "Ann.csv")).player.tolist() == ["Ann"]
    assert set(read_moves(save("who,time,x,y\n" + BODY), columns="player=").player) == {"log"}


def test_maps_gaps_and_jumps_start_segments():
    frame = pd.DataFrame({"time": [0, 1, 2, 3, 9, 10], "x": [0, 1, 2, 3, 4, 50], "y": 0})
    assert read_moves(frame.assign(map=list("aabaaa"))).segment.tolist() == [0, 0, 1, 2, 2, 2]
    assert read_moves(frame, max_gap_s=5).segment.tolist() == [0, 0, 0, 0, 1, 1]
    assert read_moves(frame, max_jump=1).segment.tolist() == [0, 0, 0, 0, 0, 1]


def times_of(save, cells, name="time", **options):
    text = f"{name};x;y\n" + "".join(f"{cell};1;1\n" for cell in cells)
    return read_moves(save(text), **options).time.tolist()


NOON = 1710417600  # 14 March 2024, UTC


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-14 12:00:00", "2024-03-14 12:00:01.5"],
        ["2024-03-14T13:00:00+01:00", "2024-03-14T12:00:01.500Z"],
        ["14.03.2024 12:00:00", "14.03.2024 12:00:01,5"],
        ["14/03/2024 12:00:00.0", "14/03/2024 12:00:01.5"],
        ["3/14/2024 12:00:00 PM", "3/14/2024 12:00:01.5 PM"],
        ["14 Mar 2024 12:00:00", "14 Mar 2024 12:00:01.5"],
        [NOON, NOON + 1.5],
    ],
    ids=str,
)
def test_dates_become_seconds(save, cells):
    assert times_of(save, cells) == [NOON, NOON + 1.5]


def test_dates_in_other_shapes(save):
    assert times_of(save, ["2024-03-14;12:00:00"], "Date;Time") == [NOON]
    assert times_of(save, ["12:00:01", "9:00:00"]) == [9 * 3600, 12 * 3600 + 1]
    assert times_of(save, ["03/04/2024 12:00"], date_format="%d/%m/%Y %H:%M") == [NOON + 20 * 86400]
    assert times_of(save, ["03.04.2024 12:00"]) == [NOON + 20 * 86400]
    packed = save("time,x,y\n20240314120000,1,1\n")
    assert read_moves(packed, date_format="%Y%m%d%H%M%S").time.tolist() == [NOON]
    stamps = pd.to_datetime(["2024-03-14 13:00:00+01:00"])
    assert read_moves(pd.DataFrame({"time": stamps, "x": 1, "y": 1})).time.tolist() == [NOON]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("time_ms", {}),
        ("Timestamp (ms)", {}),
        ("timestamp", {"time_unit": "ms"}),
        ("timestamp", {"time_unit": "0.001"}),
    ],
)
def test_milliseconds_that_are_declared(save, name, options):
    assert times_of(save, [0, 200, 450], name, **options) == [0, 0.2, 0.45]


@pytest.mark.parametrize(
    ("cells", "unit"),
    [
        ([NOON * 1000, NOON * 1000 + 1000], "Unix time in ms"),
        ([NOON * 10**9, (NOON + 1) * 10**9], "Unix time in ns"),
        (["45365,5", "45365,5000115741"], "spreadsheet's days"),
    ],
)
def test_a_unit_that_the_size_gives_away(save, cells, unit):
    with pytest.warns(UserWarning, match=unit):
        assert times_of(save, cells, "timestamp") == [NOON, NOON + 1]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([0, 200, 450], "unit of 'time' is unclear.*time_unit"),
        ([NOON, NOON + 200], "unit of 'time' is unclear"),  # a server's ticks, 20 days after boot
        (["03/04/2024 12:00"], "row 2.*day first or month first.*date_format"),
        (["23:59:59", "00:00:01"], "before or after midnight"),
        (["2024-03-14 12:00", "noon"], "row 3: time 'noon'"),
        (["1.234", "987"], "row 2: time '1.234' could be a fraction or thousands"),
    ],
)
def test_an_unclear_time_is_not_guessed(save, cells, message):
    with pytest.raises(ValueError, match=message):
        times_of(save, cells)


def test_a_decimal_mark_can_be_given(save):
    assert times_of(save, ["1.234"], decimal=".") == [1.234]
    assert times_of(save, ["1.234"], decimal=",") == [1234]


def test_a_clock_too_coarse_for_the_moves_is_reported(save):
    with pytest.warns(UserWarning, match="80% of rows.*coarse clock"):
        times_of(save, [n // 5 for n in range(501)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("player,time,x,y\n", "no complete rows"),
        ("player,time,x\n1,2,3\n", r"no column 'y' in the header \('player', 'time', 'x'\)"),
        ("player,x,y\n1,2,3\n", "no column 'time'"),
        ("time,x,X,y\n1,2,3,4\n", "'x', 'X' could each be the x"),
        (CSV.replace("1234", "east"), "row 3: x 'east' is not a number"),
        ("Title\n\n" + CSV.replace("\nNA,1.25,1234", "\n \nNA,1,?"), "row 6: x '.' is not a num"),
        (CSV.replace("1234", "inf"), "row 3: x 'inf' is not finite"),
        (CSV.replace("1.25", "1,25"), "row 3 has 5 cell.s., not 4"),
        (CSV.replace("007", "1.23457E+17"), "row 2: .* rounded by a spreadsheet"),
        ('time,x,y,note\n1,2,3,"oops\n2,3,4,\n3,4,5,\n', "row 2 is never closed"),
        ('{"time": 1, "x": 1, "y": 1}\n\n{"time": 2,\n', "row 3 is not a JSON object"),
        ('{"time": 1, "x": [1], "y": 1}\n', "row 1: x .* is not a number"),
        (b"PK\3\4....", "workbook.*Save it as CSV"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not text"),
        (b"PAR1 and no more", "damaged Parquet"),
        (gzip.compress(CSV.encode())[:-9], "gzip data is damaged"),
        (CSV + "x" * (9 << 20), "a line is over 4 MiB"),
    ],
    ids=range(18),
)
def test_bad_input_names_the_file_and_the_place(save, content, message):
    with pytest.raises(ValueError, match=f"log: .*{message}"):
        read_moves(save(content))


def test_a_gzip_bomb_is_refused(save):
    with pytest.raises(ValueError, match="unpacks to over 200 times"):
        read_moves(save(gzip.compress(b"0,0,0\n" * (1 << 20)) * 40))


def test_a_table_too_large_to_hold_is_refused(save, monkeypatch):
    monkeypatch.setattr(files, "MAX_WHOLE_FILE_BYTES", 50)
    with pytest.raises(ValueError, match="Split it"):
        read_moves(save(CSV))


def test_actions_of_any_alphabet(save):
    actions = read_actions(save("User;Timestamp;Event Type\n1;900;NA\n1;0;=1+1\n2;5;A\n2;6;a\n"))
    assert actions.values.tolist() == [
        ["1", 0, "=1+1"],
        ["1", 900, "NA"],
        ["2", 5, "A"],
        ["2", 6, "a"],
    ]


def test_actions_without_times_keep_their_order_and_spellings_are_merged(save):
    with pytest.warns(UserWarning, match="respelled 1 action.*'Walk' as 'walk'.*no time column"):
        actions = read_actions(save("player,action\na,Walk\na,chat\na,walk\na,walk\n"))
    assert actions.action.tolist() == ["walk", "chat", "walk", "walk"]
