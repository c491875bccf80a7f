import pytest

from playtrace import read_labels

PLAYERS = ["007", "NA", "=1+1"]


def test_labels_as_excel_saves_them(save):
    path = save("\ufeffLabels\r\nChar ID;Class\r\n007;bot\r\n;\r\nNA;human\r\n=1+1;bot\r\n007;bot")
    assert read_labels(path, PLAYERS).label.to_dict() == {
        "007": "bot",
        "NA": "human",
        "=1+1": "bot",
    }


def test_a_hierarchy_with_people(save):
    path = save("player,Kind,ai,owner\n007,AI,full,01\nNA,human,,1\n")
    labels = read_labels(path, levels=["Kind", "ai"], group="owner")
    assert labels.columns.tolist() == ["Kind", "ai", "owner"]
    assert labels.fillna("").values.tolist() == [["AI", "full", "01"], ["human", "", "1"]]


def test_unlabelled_players_and_spellings_give_one_warning(save):
    path = save("player,label\na,bot\nb,bot\nc,Bot\nd,human\ne,\n")
    with pytest.warns(UserWarning, match="'Bot' as 'bot'.*2 player.s. have no label: e, f"):
        assert read_labels(path, list("abcdef")).label.tolist() == ["bot"] * 3 + ["human"]


@pytest.mark.parametrize("word", ["unknown", "Unsure", "unlabeled", "undecided", "?"])
def test_a_player_of_whom_nothing_is_known_has_no_label(save, word):
    path = save(f"player,label\na,bot\nb,human\nc,{word}\n")
    with pytest.warns(UserWarning, match="1 player.s. have no label: c"):
        assert read_labels(path, list("abc")).label.to_dict() == {"a": "bot", "b": "human"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("007,bot\n7,human\n", "row 3: player '7' is not in the logs .1 in all"),
        ("007,bot\nNA,bot\n", "1 class.*'bot'.. Give two"),
        ("007,bot\nNA,Unknown\n=1+1,?\n", "1 class.*'bot'.. Give two"),
        ("007,bot\nNA,human\n007,human\n", "row 4: player '007' is labelled twice"),
        ("007,bot\n,human\n", "row 3: label 'human' has no player"),
        ("", "0 class"),
    ],
)
def test_bad_labels(save, rows, message):
    with pytest.raises(ValueError, match=f"log: .*{message}"):
        read_labels(save("player,label\n" + rows), PLAYERS)
