"""``playtrace figures``: the one way in which a published file is replaced.

Each notebook writes into a folder of its own, which is laid out like the root. Only when all of
them have run are those files, the notebooks and their recorded settings moved into place.
"""

import ast
import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from filecmp import cmp
from pathlib import Path
from typing import Any

import joblib
import nbformat

from playtrace import workspace
from playtrace.cli.kernels import Job, read, run_all, settings_of, tagged
from playtrace.settings import changes, results_folder

_SLOWEST_FIRST = ("08", "06", "11", "09", "10", "12")  # so that no core waits long at the end
_COMPANIONS = {".png": (".pdf", ".svg"), ".csv": (".tex",)}  # what --format adds


def execute(path: Path, settings: Mapping[str, Any] | None = None) -> None:
    """Run one notebook with some `settings` and save it, as JupyterLab would."""
    for job in run_all([Job(path, read(path, settings), {})]):
        nbformat.write(job.notebook, path)


def _originals(bundle: Path) -> dict[int, Path]:
    """The notebooks by number. Of several, it is the one whose files are listed as published."""
    paths = sorted(bundle.glob("notebooks/[0-9][0-9]-*.ipynb"), key=lambda path: -len(path.name))
    paths.sort(key=lambda path: (path.parent / "published" / f"{path.stem}.txt").exists())
    return {int(path.name[:2]): path for path in paths}


def _copy_missing(source: Path, target: Path) -> None:
    for file in source.rglob("*"):
        inside = file.relative_to(source)
        hidden = any(part.startswith(".") for part in inside.parts)
        if file.is_file() and not hidden and not (target / inside).exists():
            with workspace.replacing(target / inside) as scratch:
                shutil.copyfile(file, scratch)


def _values(path: Path, given: Mapping[str, Any], publish: bool) -> dict[str, Any]:
    """A notebook's settings as values, with those `given` in their place."""
    values = {}
    for name, text in settings_of(path).items():
        with suppress(ValueError):
            values[name] = ast.literal_eval(text)
        if publish and name not in values:
            raise ValueError(f"To publish {path.name}, write {name} as a plain value.")
        if isinstance(given.get(name), str) and not isinstance(values.get(name), str | None):
            raise ValueError(f"{name} takes a value like {text}, not {given[name]!r}.")
    return values | dict(given)


def _plan(
    path: Path, shipped: Path, stage: Path, given: dict[str, Any], run: dict[str, Any]
) -> Any:
    """A notebook's job, and where it is to be saved if it is. `run` is for `settings.whole_run`."""
    root, target = path.parents[1], Path("notebooks", path.name)
    values = _values(path, given, run["publish"])
    edited = [c.source for c in read(path).cells] != [c.source for c in read(shipped).cells]
    if given and not run["paper"] and (changed := changes(path.name[:2], values, root)):
        run = run | {"folder": given.get("RESULTS") or str(results_folder(path.name[:2], changed))}
        given = given | ({"RESULTS": run["folder"]} if "RESULTS" in values else {})
        target = Path(run["folder"], path.name).expanduser()
    elif edited and not run["folder"]:
        print(f"{path.name}: edited, so it runs as it is and is not rewritten.", file=sys.stderr)
        run = run | {"folder": "figures"}
    notebook = read(path, given)
    environment = {"PLAYTRACE_RUN": json.dumps(run | {"stage": str(stage)})}
    environment["IPYTHONDIR"] = str(stage.parent / "profile")  # not the user's
    if run["paper"]:  # one notebook has most of that work, so none is held to its share of cores
        notebook.cells = tagged(notebook, "parameters", "paper")
        environment["LOKY_MAX_CPU_COUNT"] = str(joblib.cpu_count())
    kept = run["paper"] or (given or edited) and root / target == path
    return Job(path, notebook, environment), None if kept else root / target


def _gather(job: Job, stage: Path, publish: bool, whole: bool) -> dict[Path, Path | None]:
    """Each file that a job is to replace, and what with; None for a file that is out of date."""
    (records := stage / "notebooks" / "published").mkdir(parents=True, exist_ok=True)
    if publish:
        text = json.dumps(settings_of(job.path), indent=1) + "\n"
        (records / f"{job.path.name[:2]}.json").write_bytes(text.encode())
    if whole and (names := sorted({path.stem + "\n" for path in stage.glob("figures/*.*")})):
        (records / f"{job.path.stem}.txt").write_bytes("".join(names).encode())
    files = [file for file in sorted(stage.rglob("*")) if file.is_file()]
    moves = {job.path.parents[1] / file.relative_to(stage): file for file in files}
    changed = [old for old, new in moves.items() if old.exists() and not cmp(old, new, False)]
    stale = [old.with_suffix(end) for old in changed for end in _COMPANIONS.get(old.suffix, ())]
    return dict.fromkeys(stale) | moves


def make_figures(
    folder: Path,
    numbers: Sequence[int] = (),
    settings: Mapping[str, Any] | None = None,
    vector: str | None = None,
    publish: bool = False,
    paper: bool = False,
    width: float | None = None,
) -> None:
    """Put into `folder` the notebooks, data and docs that it lacks, and run the notebooks.

    A notebook whose cells differ from the shipped one's is the user's: it runs as edited, so that
    the figures follow the edit, and its file is not touched. With `settings`, the notebooks that
    have one of them run into ``results/``. `vector` is ``"pdf"`` or ``"svg"``. `publish` records
    each notebook's settings as those behind ``figures/``. `paper` runs only the cells so tagged,
    and a `width` in inches draws their figures for print.
    """
    shipped, settings = _originals(workspace.bundle()), settings or {}
    if unknown := set(numbers) - shipped.keys():
        raise ValueError(f"There is no notebook {min(unknown)}. Choose from 1 to {max(shipped)}.")
    for part in ("notebooks", "data", "docs"):
        _copy_missing(workspace.bundle() / part, folder / part)
    chosen = sorted(set(numbers) or shipped)
    chosen = [n for n in chosen if not paper or tagged(read(shipped[n]), "paper")]
    paths = {folder / "notebooks" / shipped[n].name: shipped[n] for n in chosen}
    if paper and not (paths and all(tagged(read(path), "paper") for path in paths)):
        raise ValueError("These notebooks have no cells tagged paper. Try --out NEW_FOLDER.")
    names = sorted({name for path in paths for name in settings_of(path)})
    if strange := settings.keys() - names:
        raise ValueError(f"No setting {min(strange)} here. Choose from {', '.join(names)}.")
    run: dict[str, Any] = {"format": vector, "publish": publish, "paper": paper, "width": width}
    differences = {**settings, **({"width": width} if width else {})}
    run["folder"] = str(results_folder("paper", differences)) if paper and differences else None

    with workspace.aside(folder) as stage:
        jobs, targets, before = [], {}, {path: path.read_bytes() for path in paths}
        for path in sorted(paths, key=lambda p: (*_SLOWEST_FIRST, p.name[:2]).index(p.name[:2])):
            given = {name: value for name, value in settings.items() if name in settings_of(path)}
            if given or paper or not settings:
                job, targets[path] = _plan(path, paths[path], stage / path.stem, given, run)
                jobs.append(job)
        moves: dict[Path, Path | None] = {}
        for job in (done := sorted(run_all(jobs), key=lambda job: job.path)):
            moves |= _gather(job, stage / job.path.stem, publish, whole=not paper)
            if job.path.read_bytes() != before[job.path]:
                print(f"{job.path.name}: edited while it ran, so not rewritten.", file=sys.stderr)
            elif target := targets[job.path]:
                moves[target] = stage / job.path.name
                nbformat.write(job.notebook, moves[target])
        workspace.move_in(moves, stage)

    written = [path for path, source in moves.items() if source]
    for place in sorted({path.parent for path in written} - {folder / "notebooks" / "published"}):
        print(f"Wrote to {place}", file=sys.stderr)
    titles = {k: v for job in done for k, v in job.notebook.metadata.get("paper", {}).items()}
    for path in (path for stem in titles for path in written if paper and path.stem == stem):
        print(f"{titles[path.stem]:46} {path.relative_to(folder).as_posix()}")
