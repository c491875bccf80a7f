"""Run independent jobs through joblib, with a progress bar that leaves no trace."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from tqdm.auto import tqdm

from playtrace.constants import constants_changed

T = TypeVar("T")
R = TypeVar("R")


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
    `description`, a bar appears once the work has taken a second. Other processes would not see a
    library table that was changed in this one, so after such a change the work stays here.
    """
    items = list(items)
    backend, configured = get_active_backend()
    if n_jobs is None:
        n_jobs = 1 if backend.nesting_level else configured or -1
    threads = getattr(get_active_backend(prefer)[0], "uses_threads", False)
    if len(items) < 2 or effective_n_jobs(n_jobs) == 1 or (not threads and constants_changed()):
        results: Iterable[R] = map(function, items)
    else:
        results = Parallel(n_jobs, prefer=prefer, return_as="generator")(
            delayed(function)(item) for item in items
        )
    hidden = description is None or bool(backend.nesting_level)
    return list(
        tqdm(results, description, len(items), leave=False, delay=1, disable=hidden or None)
    )
