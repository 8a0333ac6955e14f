"""Thirty-two float32 values that numba keeps in vector registers. LLVM picks the instructions of each machine.

The compiler vectorizes long loops by itself, but not the many short ones of a tree search. These functions work
only inside kernels. Wherever they take lanes, a plain number stands for that number in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 32
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_FUSED = ("contract",)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = LanesType()


def _shuffle(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(places)), list(places)))


def _on_vectors(emit: Callable[..., Any]) -> Callable[..., Any]:
    """A code generator that hands `emit` the builder and each argument as a vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def as_vector(value: Any, kind: Any) -> Any:
            if kind == _LANES:
                return value
            number = context.cast(builder, value, kind, types.float32)
            return _shuffle(builder, builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0)), [0] * WIDTH)

        return emit(builder, *map(as_vector, arguments, signature.args))

    return generate


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=_FUSED)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


for _operator, _emit in [
    (operator.add, _add),
    (operator.iadd, _add),
    (operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED)),
    (operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED)),
]:
    type_callable(_operator)(lambda _: lambda a, b: _LANES if a == _LANES else None)
    lower_builtin(_operator, LanesType, types.Any)(_on_vectors(_emit))


def _across(combine: Callable[..., Any]) -> Callable[..., Any]:
    def fold(builder: Any, vector: Any) -> Any:
        while half := vector.type.count // 2:
            vector = combine(builder, *(_shuffle(builder, vector, range(start, start + half)) for start in (0, half)))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _on_vectors(fold)


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (kind, index_kind), index = signature.args[:2], arguments[1]
    places = cgutils.unpack_tuple(builder, index) if isinstance(index_kind, types.BaseTuple) else [index]
    array = context.make_array(kind)(context, builder, arguments[0])
    places = [*places, context.get_constant(types.intp, 0)]
    first = cgutils.get_item_pointer(context, builder, kind, array, places, boundscheck=context.enable_boundscheck)
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, where the array is contiguous float32 and its last axis is `WIDTH` long."""
    return _LANES(array, index), lambda *call: call[1].load(_row_address(*call), align=4, typ=_VECTOR)


@intrinsic
def store(_: Any, array: Any, index: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_address(context, builder, signature, arguments), align=4)

    return types.void(array, index, _LANES), generate


@intrinsic
def filled(_: Any, value: Any) -> Any:
    return _LANES(value), _on_vectors(lambda builder, vector: vector)


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return _LANES(a, b), _on_vectors(_lesser)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _LANES(a, b), _on_vectors(_greater)


@intrinsic
def where_up_to(_: Any, values: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(values <= limit, then, otherwise)`."""
    return _LANES(values, limit, then, otherwise), _on_vectors(
        lambda builder, values, limit, *choices: builder.select(builder.fcmp_ordered("<=", values, limit), *choices)
    )


@intrinsic
def bits_up_to(_: Any, values: Any, limit: Any) -> Any:
    """An integer whose bit i says whether lane i is at most the limit."""

    def emit(builder: Any, values: Any, limit: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", values, limit), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(values, limit), _on_vectors(emit)


@intrinsic
def first_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set. `bits &= bits - 1` then clears it."""
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.cttz(arguments[0], ir.IntType(1)(1))


@intrinsic
def total(_: Any, values: Any) -> Any:
    return types.float32(_LANES), _across(_add)


@intrinsic
def lowest(_: Any, values: Any) -> Any:
    return types.float32(_LANES), _across(_lesser)


@intrinsic
def highest(_: Any, values: Any) -> Any:
    return types.float32(_LANES), _across(_greater)
