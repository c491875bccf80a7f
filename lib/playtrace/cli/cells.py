"""Read a notebook, and find or change the settings in its cells."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

_as_python = TransformerManager().transform_cell  # a magic becomes the call that it stands for


def read(path: Path) -> NotebookNode:
    """A notebook, in the present format."""
    try:
        notebook = nbformat.convert(nbformat.reader.reads(path.read_bytes()), 4)
        if any("id" in cell for cell in notebook.cells):  # some editors leave the version at 4.4
            notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
        nbformat.validate(notebook)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise ValueError(f"{path} is damaged. Restore it, or move it aside.") from None
    return notebook


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def tagged(notebook: NotebookNode, *tags: str) -> list[NotebookNode]:
    """The cells that have any of these `tags`."""
    return [cell for cell in notebook.cells if {*tags} & {*cell.metadata.get("tags", [])}]


def _assignments(cell: NotebookNode) -> Iterator[tuple[str, ast.expr]]:
    """Each name that a cell assigns to outside any block, and its value."""
    with suppress(SyntaxError):  # running the cell reports it better
        for line in ast.parse(_as_python(cell.source)).body:
            if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
                target = line.targets[0] if isinstance(line, ast.Assign) else line.target
                yield ast.unparse(target), line.value


def assigned(cells: Iterable[NotebookNode]) -> dict[str, str]:
    """The last value that `cells` give to each name, as Python source."""
    return {name: ast.unparse(value) for cell in cells for name, value in _assignments(cell)}


def settings_of(path: Path) -> dict[str, str]:
    """Each setting in a notebook's cells tagged ``parameters``, as Python source."""
    return assigned(tagged(read(path), "parameters"))


def with_settings(path: Path, settings: Mapping[str, object]) -> NotebookNode:
    """A notebook with other values typed in, so that a setting computed from them follows."""
    if unknown := settings.keys() - settings_of(path):
        raise ValueError(f"{path.name} has no setting {min(unknown)}.")
    notebook = read(path)
    for cell in tagged(notebook, "parameters"):
        lines = _as_python(cell.source).encode().splitlines()  # ast counts columns in bytes
        # From the last to the first, so that an edit moves nothing that is still to be edited.
        for name, old in reversed(list(_assignments(cell))):
            if name in settings:
                spanned = slice(old.lineno - 1, old.end_lineno)
                before = lines[spanned][0][: old.col_offset]
                after = lines[spanned][-1][old.end_col_offset :]
                lines[spanned] = [before + repr(settings[name]).encode() + after]
                cell.source = b"\n".join(lines).decode()
    return notebook


def literal(source: str) -> object:
    """The value that `source` spells in Python, or `Ellipsis` if it spells none."""
    with suppress(ValueError, SyntaxError, TypeError):
        constant = source.lower() in ("none", "true", "false")
        return ast.literal_eval(source.capitalize() if constant else source)
    return ...


def typed_value(name: str, text: str, default: str) -> object:
    """What ``--set name=text`` means, for a setting whose source is `default`."""
    value = literal(text)
    usual = literal(default)
    # Digits stay text where they can only be a name, like the folder 2024_03.
    is_name = isinstance(usual, str) or (usual is None and ("_" in text or Path(text).exists()))
    if value is not ... and not (isinstance(value, int | float) and is_name):
        return value
    if not (isinstance(usual, str | None) or usual is ...):
        raise ValueError(f"{name} takes a value like {default}, not {text!r}.")
    return text
