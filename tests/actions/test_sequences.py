from collections import Counter

import numpy as np
import pandas as pd
import pytest

import playtrace as pt
from playtrace.actions.sequences import action_counts, as_series, shuffle_actions

LOG = pd.DataFrame(
    [("b", 10, "chat"), ("a", 2, "walk"), ("b", 2, "walk"), ("a", 2, "attack"), ("a", 1, "chat")],
    columns=["player", "time", "action"],
)
SEQUENCES = {"a": ("chat", "walk", "attack"), "b": ("walk", "chat")}


@pytest.mark.parametrize(
    "log",
    [
        LOG,
        LOG.astype({"player": "category", "action": "category"}),
        LOG.assign(time=pd.to_datetime(LOG.time, unit="s", utc=True)),
        LOG.set_axis([0] * 5),
    ],
)
def test_players_are_separated_and_equal_times_keep_their_order(log):
    assert pt.action_sequences(log).to_dict() == SEQUENCES


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (LOG.drop(columns="action"), "no column 'action'"),
        (LOG.assign(action=["a", "b", None, "a", "a"]), "Row 2 .* no action"),
        (LOG.astype({"time": str}), "10 before 2"),
        (LOG[:0], "no rows"),
    ],
)
def test_bad_tables_are_refused(log, message):
    with pytest.raises(ValueError, match=message):
        pt.action_sequences(log)


@pytest.mark.parametrize(
    "sequences", [LOG, [], ["walk", "chat"], [["walk"], []], [["walk"], None], [np.eye(2)]]
)
def test_only_lists_of_actions_are_sequences(sequences):
    with pytest.raises(ValueError, match="sequence|list of one or more"):
        as_series(sequences)


def test_a_blank_action_is_not_an_action():
    with pytest.raises(ValueError, match="Player 1 has the action None"):
        action_counts([["walk"], ["walk", None]])


def test_counts():
    assert action_counts(SEQUENCES).to_dict("list") == {
        "attack": [1, 0],
        "chat": [1, 1],
        "walk": [1, 1],
    }


def test_shuffling_is_seeded_and_keeps_frequencies():
    original = [tuple(np.repeat(["a", "b", "c"], 20))]
    shuffled = shuffle_actions(original, seed=1)[0]
    assert Counter(shuffled) == Counter(original[0])
    assert original[0] != shuffled == shuffle_actions(original, seed=1)[0]
