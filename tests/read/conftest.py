import pickle
import warnings
from pathlib import Path

import pytest

from playtrace.read import Ambiguous


@pytest.fixture(autouse=True)
def no_unexpected_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


@pytest.fixture
def save(tmp_path):
    """Write bytes or text to a file, and return its path."""

    def write(content, name="log"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def case():
    """The path of a file in cases/."""
    return Path(__file__).with_name("cases").joinpath


@pytest.fixture
def simulated(case):
    """The path of a table of simulated people, by its name without the suffix."""
    return lambda name: case(f"simulated/{name}.csv")


@pytest.fixture
def asked():
    """Read, expecting a question. Returns its options, which its message must spell out."""

    def options(read, source, complaint, **given):
        with pytest.raises(Ambiguous, match=complaint) as caught:
            read(source, **given)
        error = pickle.loads(pickle.dumps(caught.value))
        for option in error.options:
            assert all(f"{name}={value!r}" in str(error) for name, value in option.items())
        return error.options

    return options


@pytest.fixture
def follow(asked):
    """Read, expecting a question; then read again with its first option."""
    return lambda read, source, complaint: read(source, **asked(read, source, complaint)[0])
