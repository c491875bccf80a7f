"""Every notebook, once, at its published settings."""

import pytest
from notebook_runs import NUMBERS, ROOT, assert_as_committed, run_published

from playtrace import datasets

NEED_PUBLIC_DATA = {"10", "12", "13"}
#: What the pages must say besides their tables: their checks of themselves, and the headlines.
SAYS = {
    "01": ["1,005 of the 1,005 moves"],
    "02": ["agree on all 50 players' counts"],
    "03": ["agree on all 181 angles"],
    "04": ["agree on all 50 players", "gets 48 of 50 players right"],
    "05": ["30 of Table 2's 30 figures", "7 fit the whole table"],
    "06": [
        "agree on all 480 pairs of scores",
        "agree on all 480 pairs of verdicts",
        "recognises 90.0% and AMBR 75.6%; the HMM wins 10",
    ],
    "07": ["6 bot, 2 suspect", "The automatic HMM predicts the label at"],
    "10": ["flags 100% of the bots' logs and 2% of other people's"],
    "11": ["3 type(s) match the three kinds with an adjusted Rand index of 0.9"],
    "12": ["637 games of 212 people"],
    "13": ["0 of 3,360 counts differ"],
}


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
def test_the_published_run_gives_the_committed_results(number, tmp_path):
    if number in NEED_PUBLIC_DATA and not datasets.public_data_cached():
        pytest.skip("the public data is not downloaded")
    result = run_published(number, tmp_path)
    assert [words for words in SAYS.get(number, []) if words not in result.text] == []
    written = list(result.files.glob("*.*"))
    assert written or number == "07"  # whose files are the reader's, and are not published
    for path in written:
        assert (ROOT / "figures" / path.name).exists()
        if path.suffix == ".csv":
            assert_as_committed(path)
