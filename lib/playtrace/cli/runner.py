"""``playtrace figures``: the one way in which a file reaches ``figures/``.

Each notebook writes into a stage, which is laid out like the root. Only when all of them have run
are those files, the notebooks and their recorded settings moved into place.
"""

import hashlib
import json
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import joblib
import nbformat
from nbformat import NotebookNode

from playtrace.cli import cells, staging
from playtrace.cli.cells import settings_of
from playtrace.cli.kernels import Job, run_all
from playtrace.settings import NOT_PUBLISHED, published
from playtrace.support import workspace

_LISTING = "notebooks/published/notebooks.txt"


class Flags(NamedTuple):
    """The command's flags of these names."""

    format: str | None = None
    publish: bool = False
    paper: bool = False
    width: float | None = None
    captions: bool = False


def _copy_missing(source: Path, target: Path) -> None:
    for file in staging.files_in(source):
        hidden = any(part.startswith(".") for part in file.parts)
        if not hidden and not (target / file).exists():
            with workspace.replacing(target / file) as scratch:
                shutil.copyfile(source / file, scratch)


def _number(path: Path) -> str:
    return path.stem.partition("-")[0]


def _listed(root: Path, numbers: Sequence[int]) -> list[Path]:
    """The notebooks to run, as listed: slow ones first, and 05 once 06 has compiled its game."""
    names = map(str.strip, (root / _LISTING).read_text("utf-8-sig").splitlines())
    paths = [root / "notebooks" / name for name in dict.fromkeys(names) if name]
    wanted = {f"{number:02}" for number in numbers}
    if unknown := wanted - set(map(_number, paths)):
        raise ValueError(f"There is no notebook {min(unknown)} in {_LISTING}.")
    return [path for path in paths if _number(path) in wanted or not wanted]


def _is_shipped(path: Path) -> bool:
    """Whether a notebook's cells are those of a shipped one, and so not the user's own."""

    def sources(file: Path) -> list[str]:
        return [cell.source for cell in cells.read(file).cells]

    shipped = workspace.bundle() / "notebooks" / path.name
    return shipped.exists() and sources(path) == sources(shipped)


def _changes(notebook: NotebookNode, number: str) -> dict[str, str]:
    """The source of each setting that differs from the published one."""
    was = published(number)
    return {
        name: source
        for name, source in cells.assigned(cells.code_cells(notebook)).items()
        if name in was and repr(cells.literal(source)) != repr(was[name])
    }


def _caveat(changes: Mapping[str, str]) -> str:
    """What each file of a run with these `changes` says. A long value is left out whole."""
    listed = ", ".join(
        f"{name} = {source}" if len(source) <= 120 else f"another {name}"
        for name, source in changes.items()
    )
    return listed and f"{NOT_PUBLISHED}: {listed}"


def _results_folder(prefix: str, settings: Mapping[str, object]) -> str:
    """Where a run with these `settings` goes; other settings, another folder.

    >>> _results_folder("04", {"SECONDS": "60", "BOTS": "'openkore-2026'"})
    'results/04-SECONDS=60,BOTS=openkore-2026'
    """
    name = ",".join(f"{name}={value}" for name, value in settings.items()).replace("'", "")
    if not re.fullmatch(r"[\w=,.-]{1,80}", name):
        digest = hashlib.sha256(repr(settings).encode()).hexdigest()[:6]
        name = re.sub(r"[^\w=,.-]+", "_", name)[:60] + "-" + digest
    return f"results/{prefix}-{name}"


def _record(path: Path, stage: Path) -> Path:
    """Write a notebook's settings into the stage, as its published ones."""
    own = settings_of(path)
    for name, source in own.items():
        if cells.literal(source) is ...:
            raise ValueError(f"To publish {path.name}, write {name} as a plain value.")
    record = stage / f"notebooks/published/{_number(path)}.json"
    workspace.write_text(record, json.dumps(own, indent=1) + "\n")
    return record


def _plan(path: Path, texts: Mapping[str, str], flags: Flags, stage: Path) -> Job:
    """How a notebook is to run, and where in the `stage` it writes. See `playtrace.settings`."""
    own = settings_of(path)
    given = {name: cells.typed_value(name, texts[name], own[name]) for name in own if name in texts}
    notebook = cells.with_settings(path, given)
    changes = {} if flags.publish else _changes(notebook, _number(path))
    for_print = {"width": flags.width, "captions": flags.captions}
    asked = {name: value for name, value in {**texts, **for_print}.items() if value}

    saved_as = None
    if flags.paper and asked:
        folder = _results_folder("paper", asked)
    elif changes or given:
        folder = _results_folder(_number(path), changes or given)
        saved_as = stage / folder / path.name
        if not given:
            advice = f"it runs into {folder}/. To replace the figures, add --publish"
            print(f"{path.name}: its settings have changed, so {advice}.", file=sys.stderr)
    else:
        folder = "figures"
        if _is_shipped(path):
            saved_as = stage / "notebooks" / path.name
        else:
            print(f"{path.name}: yours, so it runs as it is and is not rewritten.", file=sys.stderr)

    told = {
        "PLAYTRACE_FOLDER": stage / folder,
        "PLAYTRACE_CAVEAT": _caveat(changes),
        "PLAYTRACE_RECORD": flags.publish and _record(path, stage),
        "PLAYTRACE_FORMAT": flags.format,
        "PLAYTRACE_WIDTH": flags.width,
        "PLAYTRACE_CAPTIONS": flags.captions,
        "IPYTHONDIR": stage.parent / "profile",  # not the user's, with its start-up files
        # One notebook has most of the papers' work, so none is held to its share of the cores.
        "LOKY_MAX_CPU_COUNT": flags.paper and joblib.cpu_count(),
    }
    environment = {name: str(value) for name, value in told.items() if value}
    if flags.paper:
        notebook.cells = cells.tagged(notebook, "parameters", "paper")
        saved_as = None
    return Job(path, notebook, environment, saved_as)


def _choose(paths: list[Path], texts: Mapping[str, str], paper: bool) -> list[Path]:
    """The notebooks with cells for the `paper`, or else those with any setting in `texts`."""
    if paper:
        paths = [path for path in paths if cells.tagged(cells.read(path), "paper")]
        if not paths:
            raise ValueError("These notebooks have no cells tagged paper. Try --out NEW_FOLDER.")
    names = sorted({name for path in paths for name in settings_of(path)})
    if unknown := texts.keys() - names:
        raise ValueError(f"No setting {min(unknown)} here. Choose from {', '.join(names)}.")
    return [path for path in paths if paper or not texts or texts.keys() & settings_of(path)]


def make_figures(
    root: Path, numbers: Sequence[int], texts: Mapping[str, str], flags: Flags
) -> None:
    """Put into `root` the notebooks, data and docs that it lacks, and run the notebooks.

    `texts` are settings as typed after ``--set``. A notebook with other settings than its published
    ones, from there or from an edit, runs into a folder of ``results/``.
    """
    for part in ("notebooks", "data", "docs"):
        _copy_missing(workspace.bundle() / part, root / part)
    paths = _choose(_listed(root, numbers), texts, flags.paper)
    before = {path: path.read_bytes() for path in paths}

    with workspace.aside(root) as scratch:
        with chdir(root):  # where the published settings are, and where paths in --set start
            jobs = [_plan(path, texts, flags, scratch / path.stem) for path in paths]
        staged: dict[Path, Path] = {}
        titles: dict[str, str] = {}
        for job in sorted(run_all(jobs), key=lambda job: job.path):
            if job.path.read_bytes() != before[job.path]:
                print(f"{job.path.name}: edited while it ran, so not rewritten.", file=sys.stderr)
            elif job.saved_as:
                workspace.write_text(job.saved_as, nbformat.writes(job.notebook) + "\n")
            stage = scratch / job.path.stem
            for file in staging.files_in(stage):
                if file in staged:
                    raise ValueError(f"{job.path.name} and another notebook both save {file.name}.")
                staged[file] = stage / file
            titles |= job.notebook.metadata.get("paper", {})
        staging.move_in(staged, root)

    for name, title in titles.items():
        for file in staged:
            if flags.paper and file.stem == name:
                print(f"{title:46} {file.as_posix()}")
