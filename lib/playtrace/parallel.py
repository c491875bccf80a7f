"""Run independent jobs through joblib, with a progress bar that leaves no trace."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from tqdm import tqdm

Result = TypeVar("Result")


@contextmanager
def each_warning_once() -> Iterator[list[warnings.WarningMessage]]:
    """Hold back the block's warnings, and then give the first of each kind from each place."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield caught
    firsts = {(each.category, each.filename, each.lineno): each for each in reversed(caught)}
    for first in firsts.values():
        warnings.warn_explicit(first.message, first.category, first.filename, first.lineno)


def with_warnings(
    function: Callable[..., Result], *args: object
) -> tuple[Result, list[warnings.WarningMessage]]:
    """``function(*args)`` and its warnings, for another process or a later run to give."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        return function(*args), caught


def _configured(config: dict[str, object], function: Callable[..., Result], item: object) -> Result:
    from sklearn import config_context

    with config_context(**config):
        return function(item)


@lru_cache(1)
class _CellLine:
    """A line of a cell's output for tqdm to write to. A widget would be saved, and be dead then.

    The bars of one `run` of a cell share it, since JupyterLab hides the outputs after the 50th.
    """

    def __init__(self, run: str) -> None:
        from IPython.display import display

        self.shown = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self.shown.update({"text/plain": text.strip()}, raw=True)


def _with_bar(done: Iterable[Result], description: str, total: int) -> Iterable[Result]:
    if request := getattr(sys.stderr, "parent_header", None):  # Jupyter's, for the running cell
        line = _CellLine(request["msg_id"])
        return tqdm(done, description, total, leave=False, file=line, position=0)
    return tqdm(done, description, total, leave=False, disable=None)  # only on a terminal


def parallel_map(
    function: Callable[[Any], Result],
    items: Iterable[object],
    *,
    description: str | None = None,
    n_jobs: int | None = None,
    prefer: str | None = None,
) -> list[Result]:
    """``[function(item) for item in items]``, in parallel.

    Without `n_jobs` it uses what an enclosing ``joblib.parallel_config`` asks for, or else every
    core. A job that is itself running in parallel does its own jobs one by one. With a
    `description`, a bar shows the progress. A warning that many jobs give is given once, here.
    The jobs get this thread's ``sklearn.set_config``.
    """
    items = list(items)
    backend, configured_jobs = get_active_backend()
    nested = bool(backend.nesting_level)
    if n_jobs is None:
        n_jobs = 1 if nested else configured_jobs or -1
    if sklearn := sys.modules.get("sklearn"):  # otherwise nothing was set, and it is slow to import
        function = partial(_configured, sklearn.get_config(), function)
    job = partial(with_warnings, function)

    results = []
    with each_warning_once() as caught:
        done: Iterable[tuple[Result, list[warnings.WarningMessage]]] = map(job, items)
        if n_jobs != 1 and len(items) > 1:
            # The multiprocessing back end can neither send a lambda nor hand back results singly.
            instead = None if backend.supports_return_generator else "loky"
            done = Parallel(n_jobs, instead, "generator", prefer=prefer)(map(delayed(job), items))
        if description and len(items) > 1 and not nested:
            done = _with_bar(done, description, len(items))
        for result, given in done:
            results.append(result)
            caught += given
    return results
