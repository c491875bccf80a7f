import ast
import re
import warnings
from pathlib import Path

import pytest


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
def follow():
    """Read, expecting a complaint; then read again with the first option that it spells out."""

    def read_again(read, source, complaint):
        with pytest.raises((ValueError, UserWarning), match=complaint) as caught:
            read(source)
        name, value = re.search(r"(\w+)=(\{[^}]*[^.}]\}|'[^']*')", str(caught.value)).groups()
        return read(source, **{name: ast.literal_eval(value)})

    return read_again
