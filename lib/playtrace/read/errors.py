"""The errors of reading, and the words that go into them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from playtrace.read.columns import Columns

#: One keyword argument of `read_moves`, `read_actions` or `read_labels`.
Answer: TypeAlias = dict[str, Any]


class LimitError(ValueError):
    """A file is past one of the stated limits."""


class NeedsUser(ValueError):
    """The file is sound, but the user must say more about it. Such a file is not skipped."""


class Ambiguous(NeedsUser):
    """The input has several readings, and the reader will not guess.

    Attributes
    ----------
    options : list of dict
        The keyword arguments that choose each reading, to be added to those of the call that
        failed. Their `columns` include the ones that were already given.

    Examples
    --------
    >>> try:
    ...     ask("Two files have a player 1", {"if they differ": {"by_file": True}})
    ... except Ambiguous as error:
    ...     print(error, error.options)
    Two files have a player 1. Give by_file=True if they differ. [{'by_file': True}]
    """

    options: list[Answer]


class NoColumn(Ambiguous):
    """A table lacks a column. It may be no log at all, so it is skipped if it was only found."""


def ask(doubt: str, answers: Mapping[str, Answer], kind: type[Ambiguous] = Ambiguous) -> NoReturn:
    """Raise `Ambiguous`. Each of the `answers` is keyed by the words that say when to give it."""
    choices = [
        f"{name}={value!r} {when}"
        for when, answer in answers.items()
        for name, value in answer.items()
    ]
    error = kind(f"{doubt}. Give {', or '.join(choices)}.")
    error.options = list(answers.values())
    raise error


def ask_columns(
    doubt: str, chosen: Columns, answers: Mapping[str, Columns], kind: type[Ambiguous] = Ambiguous
) -> NoReturn:
    """Like `ask`, for answers that each add to the columns that the user has already `chosen`."""
    merged = {when: {"columns": {**chosen, **columns}} for when, columns in answers.items()}
    ask(doubt, merged, kind)


@contextmanager
def naming(source: str | Path) -> Iterator[None]:
    """Begin the message of any ValueError in the block with the name of its `source`."""
    try:
        yield
    except NeedsUser as error:
        error.args = (f"{source}: {error}",)
        raise
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def some(items: Iterable[object], most: int = 5, separator: str = ", ") -> str:
    """List the first few items for a message.

    >>> some("abcd", most=2)
    'a, b, and 2 more'
    """
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts[most:] = [f"and {len(texts) - most:,} more"]
    return separator.join(texts)
