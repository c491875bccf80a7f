"""A filter's ``where``: a condition on the table of turns, as text or as a function."""

import ast
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

Where = str | Callable[[pd.DataFrame], ArrayLike]

#: All that text may hold. It is stored in detectors, so it must not be able to run anything.
_VALUES = (ast.Expression, ast.Name, ast.Load, ast.Constant, ast.List, ast.Tuple)
_ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)
_LOGIC = (ast.Compare, ast.BoolOp, ast.cmpop, ast.boolop)
_LONGEST = 1000


def _may_explode(node: ast.BinOp) -> bool:
    """Python would work out 9**9**9, or [0] * 999999999999, however long that takes."""
    parts = list(ast.walk(node))
    if any(isinstance(part, ast.List | ast.Tuple) for part in (node.left, node.right)):
        return True
    has_column = any(isinstance(part, ast.Name) and part.id != "abs" for part in parts)
    return isinstance(node.op, ast.Pow) and not has_column


def _evaluate(text: str, turns: pd.DataFrame) -> pd.Series:
    """The answer of a condition, if it is only columns, numbers, arithmetic and comparisons."""
    numbers = turns.columns.drop("player")
    if "@" in text:
        raise ValueError(
            "text cannot see your variables. Put the value in, as in f'after < {limit}', or pass "
            "a function, as in lambda turns: turns.after < limit"
        )
    if len(text) > _LONGEST:
        raise ValueError(f"it has over {_LONGEST:,} characters")
    for node in ast.walk(ast.parse(text.strip(), "where", "eval")):
        if isinstance(node, ast.Name) and node.id not in {*numbers, "abs"}:
            raise ValueError(f"{node.id!r} is not a column of numbers")
        is_abs = isinstance(node, ast.Call) and ast.unparse(node.func) == "abs"
        is_text = isinstance(node, ast.Constant) and not isinstance(node.value, int | float)
        if is_text or not (is_abs or isinstance(node, _VALUES + _ARITHMETIC + _LOGIC)):
            raise ValueError("text takes only columns, numbers, arithmetic and comparisons")
        if isinstance(node, ast.BinOp) and _may_explode(node):
            raise ValueError("arithmetic takes no lists, and ** a column, as in after ** 2")
    return turns.eval(text.strip(), local_dict={}, global_dict={})


def holds(where: Where, turns: pd.DataFrame) -> np.ndarray:
    """For each of the `turns`, whether it is to be counted."""
    advice = f"Write a condition like 'after <= 12' on the columns {', '.join(turns)}."
    try:
        kept = where(turns) if callable(where) else _evaluate(where, turns)
    except Exception as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        quoted = "The function" if callable(where) else f"{where!r:.200}"
        raise ValueError(f"{quoted} cannot be read as where: {cause}. {advice}") from error
    if np.shape(kept) != (len(turns),) or not pd.api.types.is_bool_dtype(np.asarray(kept)):
        raise ValueError(f"where must give True or False for each turn. {advice}")
    return np.asarray(kept.sort_index() if isinstance(kept, pd.Series) else kept)
