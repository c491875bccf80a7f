"""Run independent jobs through joblib, with a progress bar that leaves no trace."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from tqdm.auto import tqdm

from playtrace.constants import constants_changed

T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def each_warning_once() -> Iterator[list[warnings.WarningMessage]]:
    """Hold back the block's warnings, and then give the first of each kind from each place."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield caught
    for warning in {(w.category, w.filename, w.lineno): w for w in reversed(caught)}.values():
        warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)


def _with_warnings(function: Callable[[T], R], item: T) -> tuple[R, list[warnings.WarningMessage]]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        return function(item), caught


def parallel_map(
    function: Callable[[T], R],
    items: Iterable[T],
    *,
    description: str | None = None,
    n_jobs: int | None = None,
    prefer: str | None = None,
) -> list[R]:
    """``[function(item) for item in items]``, in parallel.

    Without `n_jobs` it uses what an enclosing ``joblib.parallel_config`` asks for, or else every
    core. A job that is itself running in parallel does its own jobs one by one. With a
    `description`, a bar shows the progress. A warning that many jobs give is given once, here.
    Other processes would not see a library table that was changed in this one, so after such a
    change the work stays here.
    """
    items = list(items)
    backend, configured = get_active_backend()
    if n_jobs is None:
        n_jobs = 1 if backend.nesting_level else configured or -1
    threads = getattr(get_active_backend(prefer)[0], "uses_threads", False)
    alone = len(items) < 2 or effective_n_jobs(n_jobs) == 1 or (not threads and constants_changed())
    hidden = description is None or len(items) < 2 or bool(backend.nesting_level)
    bar = tqdm(None, description, len(items), leave=False, disable=hidden or None)
    job, results = partial(_with_warnings, function), []
    with each_warning_once() as caught, bar:
        pool = Parallel(n_jobs, prefer=prefer, return_as="generator")
        done: Any = map(job, items) if alone else pool(map(delayed(job), items))
        for result, theirs in done:
            results.append(result)
            caught += theirs
            bar.update()
    return results
