"""``playtrace figures``: the one way in which a file reaches ``figures/``.

Each notebook writes into a stage, which is laid out like the root. Only when all of them have run
are those files, the notebooks and their recorded settings moved into place.
"""

import ast
import json
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, chdir, suppress
from filecmp import cmp
from pathlib import Path
from typing import Any

import joblib
import nbformat

from playtrace.cli.kernels import Job, read, run_all, settings_of, tagged, with_settings
from playtrace.settings import folder_for, published
from playtrace.support import workspace

_COMPANIONS = {".png": (".pdf", ".svg"), ".csv": (".tex",)}  # what --format adds


def execute(path: Path, settings: Mapping[str, Any] | None = None) -> None:
    """Run one notebook with some `settings` and save it, as JupyterLab would."""
    for job in run_all([Job(path, with_settings(path, settings or {}), {})]):
        nbformat.write(job.notebook, path)


def _files(folder: Path) -> list[Path]:
    """The files in `folder` and below, as seen from it."""
    return [file.relative_to(folder) for file in sorted(folder.rglob("*")) if file.is_file()]


def _copy_missing(source: Path, target: Path) -> None:
    for file in _files(source):
        if not any(part.startswith(".") for part in file.parts) and not (target / file).exists():
            with workspace.replacing(target / file) as scratch:
                shutil.copyfile(source / file, scratch)


def _choose(root: Path, numbers: Sequence[int]) -> list[Path]:
    """The notebooks to run, as listed: slow ones first, and 05 once 06 has compiled its game."""
    names = (workspace.bundle() / "notebooks/published/notebooks.txt").read_text("utf-8")
    listed = {int(name[:2]): root / "notebooks" / name for name in names.splitlines() if name}
    if unknown := set(numbers) - listed.keys():
        raise ValueError(f"There is no notebook {min(unknown)} in published/notebooks.txt.")
    return [path for number, path in listed.items() if number in numbers or not numbers]


def _literal(text: str) -> Any:
    """The value that `text` spells in Python, or `Ellipsis` if it spells none."""
    with suppress(ValueError, SyntaxError, TypeError):
        constant = text.lower() in ("none", "true", "false")
        return ast.literal_eval(text.capitalize() if constant else text)
    return ...


def _typed(name: str, text: str, default: str) -> Any:
    """What ``--set name=text`` means. Digits stay text where they can only be a name."""
    value, usual = _literal(text), _literal(default)
    a_name = isinstance(usual, str) or (usual is None and ("_" in text or Path(text).exists()))
    if value is not ... and not (isinstance(value, int | float) and a_name):
        return value
    if not (isinstance(usual, str | None) or usual is ...):
        raise ValueError(f"{name} takes a value like {default}, not {text!r}.")
    return text


def _is_edited(path: Path) -> bool:
    """Whether a notebook's cells differ from the shipped one's."""
    shipped = read(workspace.bundle() / "notebooks" / path.name)
    return [cell.source for cell in read(path).cells] != [cell.source for cell in shipped.cells]


def _plan(path: Path, texts: Mapping[str, str], flags: dict[str, Any], stage: Path) -> Job:
    """How a notebook is to run, and where it is to be saved. See `settings.whole_run`."""
    number, own = path.name[:2], settings_of(path)
    given = {name: _typed(name, texts[name], own[name]) for name in own if name in texts}
    values = {name: _literal(text) for name, text in own.items()} | given
    run: dict[str, Any] = flags | {"stage": str(stage), "edited": _is_edited(path)}
    notebook, saved_as = with_settings(path, given), None
    environment = {"IPYTHONDIR": str(stage.parent / "profile")}  # not the user's
    if run["publish"]:
        if computed := [name for name in own if values[name] is ...]:
            raise ValueError(f"To publish {path.name}, write {computed[0]} as a plain value.")
        with workspace.replacing(stage / f"notebooks/published/{number}.json") as record:
            record.write_bytes(json.dumps(own, indent=1).encode() + b"\n")
    if run["paper"]:  # one notebook has most of that work, so none is held to its share of cores
        notebook.cells = tagged(notebook, "parameters", "paper")
        environment["LOKY_MAX_CPU_COUNT"] = str(joblib.cpu_count())
    elif given:
        was = published(number)
        changed = {n: values[n] for n in own if n in was and values[n] not in (was[n], ...)}
        run["folder"] = folder_for(number, changed or given)
        saved_as = Path(run["folder"], path.name)
    elif run["edited"]:
        print(f"{path.name}: edited, so it runs as it is and is not rewritten.", file=sys.stderr)
    else:
        saved_as = Path("notebooks", path.name)
    return Job(path, notebook, environment | {"PLAYTRACE_RUN": json.dumps(run)}, saved_as)


def _move_in(moves: Mapping[Path, Path], root: Path, scratch: Path) -> None:
    """Replace each path by its staged file: all of them, or after an error none.

    A vector figure or LaTeX table that they put out of date may have been touched up by hand,
    so it moves to ``results/``.
    """
    changed = [old for old, new in moves.items() if old.exists() and not cmp(old, new, False)]
    companions = [
        old.with_suffix(end) for old in changed for end in _COMPANIONS.get(old.suffix, ())
    ]
    attic = root / "results" / time.strftime("out-of-date-%Y%m%d-%H%M%S")
    stale = {attic / p.relative_to(root): p for p in companions if p.exists() and p not in moves}
    with ExitStack() as undo:
        for number, (target, source) in enumerate({**moves, **stale}.items()):
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_file():
                undo.callback(shutil.move, shutil.copy2(target, scratch / str(number)), target)
                target.unlink()
            undo.callback(shutil.move, shutil.move(source, target), source)
        undo.pop_all()
    for place in sorted({path.parent for path in moves} - {root / "notebooks" / "published"}):
        print(f"Wrote to {place}", file=sys.stderr)
    for target, source in stale.items():
        print(f"{source.name} is out of date, and was moved to {target.parent}", file=sys.stderr)


def make_figures(
    root: Path,
    numbers: Sequence[int] = (),
    settings: Mapping[str, str] | None = None,
    **flags: Any,
) -> None:
    """Put into `root` the notebooks, data and docs that it lacks, and run the notebooks.

    A notebook whose cells differ from the shipped one's is the user's: it runs as edited, so that
    the figures follow the edit, and its file is not touched. With `settings`, as typed after
    ``--set``, the notebooks that have one of them run into ``results/``. The `flags` are the
    command's ``format``, ``publish``, ``paper`` and ``width``.
    """
    run: dict[str, Any] = dict.fromkeys(["format", "publish", "paper", "width", "folder"]) | flags
    paths, settings = _choose(root, numbers), settings or {}
    for part in ("notebooks", "data", "docs"):
        _copy_missing(workspace.bundle() / part, root / part)
    if run["paper"] and not (paths := [path for path in paths if tagged(read(path), "paper")]):
        raise ValueError("These notebooks have no cells tagged paper. Try --out NEW_FOLDER.")
    names = sorted({name for path in paths for name in settings_of(path)})
    if strange := settings.keys() - names:
        raise ValueError(f"No setting {min(strange)} here. Choose from {', '.join(names)}.")
    if run["paper"] and (settings or run["width"]):
        width = {"width": run["width"]} if run["width"] else {}
        run["folder"] = folder_for("paper", {**settings, **width})
    elif settings:
        paths = [path for path in paths if settings.keys() & settings_of(path)]

    before = {path: path.read_bytes() for path in paths}
    with workspace.aside(root) as scratch:
        with chdir(root):  # where the published settings are, and where paths in --set start
            jobs = [_plan(path, settings, run, scratch / path.stem) for path in paths]
        done = sorted(run_all(jobs), key=lambda job: job.path)
        moves: dict[Path, Path] = {}
        for job in done:
            stage = scratch / job.path.stem
            if job.path.read_bytes() != before[job.path]:
                print(f"{job.path.name}: edited while it ran, so not rewritten.", file=sys.stderr)
            elif job.saved_as:
                with workspace.replacing(stage / job.saved_as) as file:
                    nbformat.write(job.notebook, file)
            moves |= {root / file: stage / file for file in _files(stage)}
        _move_in(moves, root, scratch)

    titles = {k: v for job in done for k, v in job.notebook.metadata.get("paper", {}).items()}
    for path in (path for stem in titles for path in moves if run["paper"] and path.stem == stem):
        print(f"{titles[path.stem]:46} {path.relative_to(root).as_posix()}")
