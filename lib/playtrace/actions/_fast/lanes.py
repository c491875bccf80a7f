"""For speed only: a number type for compiled code that works on `LANES` floats at once.

Numba vectorises long loops well and loops of eight poorly, so this says it outright. The type is
LLVM's portable vector, which becomes whatever SIMD instructions the processor has.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from playtrace.support import compiling

LANES = 8

compiled = compiling.compiled(nogil=True, error_model="numpy")

intrinsic: Any = extending.intrinsic

_vector = ir.VectorType(ir.DoubleType(), LANES)  # no constant: llvmlite keeps state in it


class _Lanes(types.Type):
    """What numba calls `_vector`."""


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _vector))


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    at = context.cast(builder, args[1], signature.args[1], types.intp)
    if signature.args[0].ndim == 1:
        return builder.bitcast(builder.gep(data, [at]), _vector.as_pointer())
    return builder.gep(builder.bitcast(data, _vector.as_pointer()), [at])


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """The `LANES` floats from ``array[at]`` on. `array` is flat, or has `LANES` columns."""
    return _lanes(array, at), lambda c, builder, s, a: builder.load(_row(c, builder, s, a), align=8)


@intrinsic
def store(_: Any, array: Any, at: Any, value: Any) -> Any:
    """Write `value` where `load` would read."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, signature, args), align=8)

    return types.none(array, at, _lanes), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """`number` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _vector(None)
        for lane in range(LANES):
            vector = builder.insert_element(vector, args[0], ir.IntType(32)(lane))
        return vector

    return _lanes(types.float64), generate


def _reduce(builder: Any, instruction: str, args: list, fastmath: str) -> Any:
    kind = ir.FunctionType(ir.DoubleType(), [each.type for each in args])
    name = f"llvm.vector.reduce.{instruction}.v{LANES}f64"
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, args, fastmath=[fastmath])


@intrinsic
def lowest(_: Any, value: Any) -> Any:
    """The smallest of the lanes."""
    return types.float64(_lanes), lambda c, builder, s, a: _reduce(builder, "fmin", a, "nnan")


@intrinsic
def summed(_: Any, value: Any) -> Any:
    """The sum of the lanes."""
    zero = ir.DoubleType()(0)
    return types.float64(_lanes), lambda c, b, s, a: _reduce(b, "fadd", [zero, *a], "reassoc")


def _define(python_operator: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _lanes(a, b), lambda c, builder, s, args: getattr(builder, instruction)(
            *args, flags=["contract"]
        )

    overload(python_operator)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
