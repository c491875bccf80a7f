"""Workbooks, JSON, spaces, no header, no times and packings; and the remedies that errors give."""

import bz2
import gzip
import json
import lzma
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import wire

from playtrace import read_labels
from playtrace.read import files, load, read_actions, read_moves
from playtrace.read.logs import is_timed

HEADER = ["player", "time", "x", "y"]
ROWS = [["ann", 0, 0, 0], ["ann", 1, 4, 0], ["ann", 2, 4, 4], ["ann", 3, 0, 4], ["ann", 4, 0, 9]]
FRAME = pd.DataFrame(ROWS, columns=HEADER)
CSV = FRAME.to_csv(index=False).encode()


def rows(moves):
    return moves[HEADER].values.tolist()


@pytest.mark.parametrize(
    "name", ["workbook.xlsx", "array.json", "spaces.txt", "row-names.tsv", "nested.jsonl"]
)
def test_a_case_is_read(case, name):
    assert rows(read_moves(case(name))) == ROWS


SAVED = {
    "zip": wire.zipped({"logs/": "", "logs/a.csv": CSV, "__MACOSX/logs/._a.csv": "\0"}),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zipped workbook": wire.zipped({"a.xlsx": wire.workbook(a=[HEADER, *ROWS])}),
    "second sheet": wire.workbook(about=[["Moves"]], moves=[["Monday"], [], HEADER, *ROWS]),
    "indented array": FRAME.to_json(orient="records", indent=2),
    "array on a long line": FRAME.assign(note="x" * 300_000).to_json(orient="records"),
    "array in an object": FRAME.to_json(orient="table"),
    "JSON by column": FRAME.to_json(),
    "JSON lists": json.dumps(FRAME.to_dict("list")),
    "keys with dots": FRAME.rename(columns={"x": "pos.x"}).to_json(orient="records", lines=True),
    "lined up": FRAME.to_string(index=False).replace("\n", "  \r\n"),
    "numpy's header": "# " + FRAME.to_csv(sep=" ", index=False),
    "R's default": FRAME.to_csv(sep=" ", index_label=False, quoting=1),
    "R without quotes": FRAME.set_axis(range(1, 6)).to_csv(sep="\t", index_label=False),
    "a title that names the columns": b"player time x y\n" + CSV,
    "utf-16, big-endian": ("\ufeff" + CSV.decode()).encode("utf-16-be"),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_shape_gives_the_same_moves(save, name):
    assert rows(read_moves(save(SAVED[name]))) == ROWS


@pytest.mark.parametrize("order", ["be", "le"])
def test_a_byte_order_mark_counts_when_the_encoding_is_given(save, order):
    path = save(("\ufeff" + CSV.decode()).encode(f"utf-16-{order}"))
    for encoding in "utf-16", f"utf-16-{order}":
        assert rows(read_moves(path, encoding=encoding)) == ROWS


def test_the_suggested_positions_read_a_table_without_a_header(case, follow):
    assert rows(follow(read_moves, case("no-header.csv"), "no column 'x'")) == ROWS


def test_nested_values(save, follow):
    records = [
        {"user": {"id": p}, "t": t, "at": {"x": x, "y": y}, "to": [x, y]} for p, t, x, y in ROWS
    ]
    for content in json.dumps(records), pd.DataFrame(records).to_parquet():
        assert rows(read_moves(save(content), columns="player=user.id,x=at.x,y=at.y")) == ROWS
    assert (
        rows(read_moves(save(json.dumps(records)), columns="player=user.id,x=to.0,y=to.1")) == ROWS
    )


@pytest.mark.parametrize(
    "columns", [{"player": 0, "time": 1, "x": 2, "y": 3}, "player=0,time=1,x=2,y=3"]
)
def test_positions_with_a_header_or_without(save, columns):
    sources = [
        *(FRAME.to_csv(index=False, header=False, sep=sep) for sep in ",;\t "),
        FRAME.to_csv(index=False, header=["wer", "wann", "ost", "nord"]),
        wire.workbook(a=ROWS),
        json.dumps(ROWS),
    ]
    for content in sources:
        assert rows(read_moves(save(content), columns=columns)) == ROWS
    assert rows(read_moves(pd.DataFrame(ROWS), columns=columns)) == ROWS
    with pytest.warns(UserWarning, match="first row for a header"):
        assert (
            rows(read_moves(save(pd.DataFrame(ROWS).to_csv(index=False)), columns=columns)) == ROWS
        )


def test_actions_and_labels_without_a_header(save, follow):
    actions = follow(read_actions, save("ann,1,loot\nann,2,sell\n"), "no header")
    assert actions.values.tolist() == [["ann", 1, "loot"], ["ann", 2, "sell"]]
    labels = follow(read_labels, save("1,human\n0,ai\n"), "no header")
    assert labels.label.to_dict() == {"0": "ai", "1": "human"}


@pytest.mark.parametrize("header", ["", "player,label\n"])
def test_a_first_label_that_could_be_a_columns_name(save, header):
    path = save(header + "ann,bot\nbo,human\n")
    assert read_labels(path, columns="player=0,label=1").label.tolist() == ["bot", "human"]
    with pytest.raises(ValueError, match="no header"):
        read_labels(save("ann,bot\nbo,human\n"))


def test_no_times(case, follow):
    path = case("no-times.csv")
    moves = follow(read_moves, path, "no column 'time'")
    assert rows(moves.assign(player="ann")) == ROWS and not is_timed(moves)
    assert not is_timed(read_moves(moves)) and not is_timed(read_moves(path, columns="time=none"))
    assert is_timed(read_moves(FRAME))
    with pytest.warns(UserWarning, match="max_gap_s had no effect"):
        assert set(read_moves(path, columns="time=", max_gap_s=0.5).segment) == {0}


def test_files_without_times_follow_each_other_as_given():
    moves = read_moves([FRAME[:3], FRAME[3:]], columns={"time": None})
    assert rows(moves) == ROWS and moves.segment.tolist() == [0, 0, 0, 1, 1]


def test_a_workbooks_numbers_dates_and_sheets(save):
    sheet = [HEADER, [150001, (45365.5,), 1.234, 0], ["150001", (45365.5 + 1 / 86400,), 2, 0]]
    with pytest.raises(ValueError, match="sheets 'mon', 'tue' each hold.*Save them apart"):
        read_moves(save(wire.workbook(mon=sheet, tue=sheet)))
    path = save(wire.workbook(mon=sheet, who=[["player", "label"], [7, "a"], [8, "b"]]))
    for options in {}, {"decimal": ","}:
        moves = read_moves(path, **options)
        assert rows(moves) == [["150001", 1710417600, 1.234, 0], ["150001", 1710417601, 2, 0]]
    assert read_labels(path).label.to_dict() == {"7": "a", "8": "b"}


def test_a_packed_file_gives_its_name_to_a_nameless_player(save):
    path = save(lzma.compress(b"t,x,y\n0,1,2\n"), "Jose\u0301.csv.xz")
    assert read_moves(path).player.tolist() == ["José"]


def test_a_packed_capture(save):
    capture = wire.pcap(wire.stream(wire.session()))
    for packed in bz2.compress(capture), lzma.compress(capture), wire.zipped({"a": capture}):
        assert len(read_moves(save(packed))) == 5


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: wire.zipped({"a": data}),
        lambda data: wire.workbook(a=[[data.decode()]]),
        lambda data: gzip.compress(wire.workbook(a=[[data.decode()]])),
    ],
    ids=["gzip", "bzip2", "xz", "zip", "workbook", "packed workbook"],
)
def test_every_packing_has_the_same_limit(save, monkeypatch, pack):
    monkeypatch.setattr(files, "ALWAYS_UNPACKED_BYTES", 1 << 16)
    with pytest.raises(ValueError, match="unpacks to over 200 times"):
        read_moves(save(pack(b"0" * (2 << 20))))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (wire.zipped({"a": CSV, "b": CSV}), "holds 2 files. Unpack"),
        (bz2.compress(CSV)[:-9], "damaged"),
        (lzma.compress(CSV)[:40] + bytes(99), "damaged"),
        (wire.zipped({"[Content_Types].xml": "a letter"}), "workbook cannot be read"),
        (FRAME.to_json(orient="records")[:-9], "not a JSON object"),
        ('player,time,x,y\n"7",0,0,0,1\n"7",1,0,0,1\n', "a cell more than the header"),
        ("player time x y\nann 2025-01-20 10:00:00 1 2\n", "row 2 has 5 cell"),
    ],
    ids=range(7),
)
def test_a_bad_shape_is_explained(save, content, message):
    with pytest.raises(ValueError, match=f"log: .*{message}"):
        read_moves(save(content))


def test_the_remedies_for_names_and_dates_work(save, follow):
    for names in {"x": "WorldX", "y": "WorldY"}, {"x": "east", "y": "north"}, {"time": "klo"}:
        assert rows(follow(read_moves, FRAME.rename(columns=names), "no column")) == ROWS
    moves = follow(read_moves, save("time;x;y\n02/01/1970 0:00:01;1;2\n"), "day first")
    assert moves.time.tolist() == [86_401]


@pytest.mark.slow
def test_memory_follows_the_rows_and_not_the_players():
    def peak(players):
        ids = np.arange(60_000) % players
        moves = pd.DataFrame({"player": ids, "time": np.arange(len(ids)), "x": 0, "y": 0})
        tracemalloc.start()
        try:
            assert load("moves", moves, time_unit="s").files.players.sum() == players
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(30_000) < 3 * peak(10)
