"""For speed only: a number type for compiled code that works on `LANES` floats at once.

Numba vectorises long loops well and loops of eight poorly, so this says it outright. The type is
LLVM's portable vector, which becomes whatever SIMD instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import models, overload, register_model

from playtrace.support import compiling

LANES = 8

compiled = compiling.compiled(nogil=True, error_model="numpy")

#: An intrinsic is given the types of its arguments. It returns its signature, and a function that
#: writes its instructions. Compiled code then calls it with values, which mypy cannot follow.
intrinsic: Any = extending.intrinsic
Generated: TypeAlias = tuple[Signature, Callable[..., ir.Value | None]]
Values: TypeAlias = list[ir.Value]

_vector = ir.VectorType(ir.DoubleType(), LANES)  # no constant: llvmlite keeps state in it


class _Lanes(types.Type):
    """What numba calls `_vector`."""


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _vector))


def _address(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values
) -> ir.Value:
    """A pointer to the lanes at ``array[at]``, for the arguments ``(array, at)``."""
    array_type, at_type = signature.args[:2]
    data = context.make_array(array_type)(context, builder, args[0]).data
    at = context.cast(builder, args[1], at_type, types.intp)
    if array_type.ndim == 1:
        return builder.bitcast(builder.gep(data, [at]), _vector.as_pointer())
    return builder.gep(builder.bitcast(data, _vector.as_pointer()), [at])


@intrinsic
def load(_: Context, array: types.Array, at: types.Integer) -> Generated:
    """The `LANES` floats from ``array[at]`` on. `array` is flat, or has `LANES` columns."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values
    ) -> ir.Value:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _lanes(array, at), generate


@intrinsic
def store(_: Context, array: types.Array, at: types.Integer, value: _Lanes) -> Generated:
    """Write `value` where `load` would read."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values
    ) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.none(array, at, _lanes), generate


@intrinsic
def spread(_: Context, number: types.Float) -> Generated:
    """`number` in every lane."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values
    ) -> ir.Value:
        vector = _vector(None)
        for lane in range(LANES):
            vector = builder.insert_element(vector, args[0], ir.IntType(32)(lane))
        return vector

    return _lanes(types.float64), generate


def _reduction(instruction: str, fastmath: str, *initial: ir.Value) -> Generated:
    """LLVM's `instruction` that makes one number of the lanes."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values
    ) -> ir.Value:
        operands = [*initial, *args]
        kind = ir.FunctionType(ir.DoubleType(), [each.type for each in operands])
        name = f"llvm.vector.reduce.{instruction}.v{LANES}f64"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, operands, fastmath=[fastmath])

    return types.float64(_lanes), generate


@intrinsic
def lowest(_: Context, value: _Lanes) -> Generated:
    """The smallest of the lanes."""
    return _reduction("fmin", "nnan")


@intrinsic
def summed(_: Context, value: _Lanes) -> Generated:
    """The sum of the lanes."""
    return _reduction("fadd", "reassoc", ir.DoubleType()(0))


def _define(python_operator: Callable[..., float], instruction: str) -> None:
    """Make an operator work lane by lane."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values
    ) -> ir.Value:
        return getattr(builder, instruction)(*args, flags=["contract"])

    apply = intrinsic(lambda _, a, b: (_lanes(a, b), generate))
    # numba asks with the operands' types, and takes None to mean that this is not for them.
    overload(python_operator)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
