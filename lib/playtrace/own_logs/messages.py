"""Messages as the reader of a notebook needs them: what to write, and no traceback."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pandas as pd

from playtrace.read import Ambiguous


def show_plain_text() -> None:
    """Show warnings without a line of source, and a ``$`` in a player's name as a dollar sign."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    pd.set_option("display.html.use_mathjax", False)


@contextmanager
def reading(setting: str = "", given: Mapping[str, object] | None = None) -> Iterator[None]:
    """Stop at a file that cannot be read, and say what to write in the settings.

    `setting` is the name of the dictionary that holds the reader's options, and `given` its value.
    Each answer to a reader's question becomes a whole line to paste, which keeps those options.
    """
    try:
        yield
    except (ValueError, OSError) as error:
        lines = [str(error), "Put this right in the file or the settings, and run all cells again."]
        if isinstance(error, Ambiguous):
            lines.append("The lines to choose from:")
            lines += [f"{setting} = {dict(given or {}, **answer)}" for answer in error.options]
        elif setting:
            lines.append(f'An option such as name=value goes into {setting}, as "name": value.')
        stop = ValueError("\n".join(lines))
        # Jupyter shows what this returns in place of a traceback.
        stop._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
        raise stop from error


@contextmanager
def optional(part: str, findings: dict[str, str]) -> Iterator[None]:
    """Let the notebook go on without a `part` that the data cannot support.

    The reason is printed, and takes that part's place among the `findings`.
    """
    try:
        yield
    except ValueError as error:
        findings[part] = f"{part} was skipped: {error}"
        print(findings[part])
