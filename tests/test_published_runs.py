"""Every notebook, once, at its published settings."""

import pytest
from notebook_runs import NUMBERS, ROOT, assert_as_committed


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
def test_the_published_run_gives_the_committed_results(number, published_run):
    written = list(published_run(number).files.glob("*.*"))
    assert written or number == "07"  # whose files are the reader's, and are not published
    for path in written:
        assert (ROOT / "figures" / path.name).exists()
        if path.suffix == ".csv":
            assert_as_committed(path)
