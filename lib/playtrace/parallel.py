"""Run independent jobs through joblib, with a progress bar that leaves no trace."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from tqdm import tqdm


@contextmanager
def each_warning_once() -> Iterator[list[warnings.WarningMessage]]:
    """Hold back the block's warnings, and then give the first of each kind from each place."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield caught
    for warning in {(w.category, w.filename, w.lineno): w for w in reversed(caught)}.values():
        warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)


def _with_warnings(function: Callable[..., Any], item: Any) -> tuple[Any, list[Any]]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        return function(item), caught


class _CellLine:
    """A line of a cell's output for tqdm to write to. A widget would be saved, and be dead then."""

    def __init__(self) -> None:
        from IPython.display import display

        self.shown = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self.shown.update({"text/plain": text.strip()}, raw=True)


def parallel_map(
    function: Callable[..., Any],
    items: Iterable[Any],
    *,
    description: str | None = None,
    n_jobs: int | None = None,
    prefer: str | None = None,
) -> list[Any]:
    """``[function(item) for item in items]``, in parallel.

    Without `n_jobs` it uses what an enclosing ``joblib.parallel_config`` asks for, or else every
    core. A job that is itself running in parallel does its own jobs one by one. With a
    `description`, a bar shows the progress. A warning that many jobs give is given once, here.
    """
    items = list(items)
    backend, configured = get_active_backend()
    if n_jobs is None:
        n_jobs = 1 if backend.nesting_level else configured or -1
    # The multiprocessing back end can neither send a lambda nor hand back results as they come.
    instead = None if backend.supports_return_generator else "loky"
    pool = Parallel(n_jobs if len(items) > 1 else 1, instead, "generator", prefer=prefer)
    hidden = not description or len(items) < 2 or bool(backend.nesting_level)
    look: Any = {"leave": False, "disable": hidden or None}
    if not hidden and "ipykernel" in type(sys.stderr).__module__:
        look |= {"file": _CellLine(), "position": 0}  # a line of its own, with no cursor to move
    job, results = partial(_with_warnings, function), []
    with each_warning_once() as caught:
        done: Any = map(job, items) if pool.n_jobs == 1 else pool(map(delayed(job), items))
        for result, theirs in tqdm(done, description, len(items), **look):
            results.append(result)
            caught += theirs
    return results
