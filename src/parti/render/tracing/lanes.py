"""Four or eight floats as one value in a kernel: a point, a colour, or one number for each of eight boxes.

They are LLVM vectors, so they become the vector instructions of whichever processor compiles them.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])
_extending: Any = extending
_FLAGS = ("contract", "arcp", "nsz")
_INT = ir.IntType(32)


class Lanes(Protocol):
    """How a kernel sees them."""

    def __add__(self, other: "Lanes | float") -> "Lanes": ...
    def __sub__(self, other: "Lanes | float") -> "Lanes": ...
    def __mul__(self, other: "Lanes | float") -> "Lanes": ...
    def __truediv__(self, other: "Lanes | float") -> "Lanes": ...
    def __getitem__(self, lane: int) -> float: ...


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.vector = ir.VectorType(ir.FloatType(), width)
        super().__init__(f"Lanes{width}")


@_extending.register_model(_LanesType)
class _LanesModel(_extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


_FOUR, _EIGHT = _LanesType(4), _LanesType(8)


def inlined(function: Function) -> Function:
    """Compile a function that is merged into its callers, so that its arrays are never passed."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(
        Function, njit(forceinline=True, fastmath=set(_FLAGS), error_model="numpy", **options)(function)
    )


def _instruction(result: Callable[..., Any], emit: Callable[..., Any]) -> Any:
    """A function for kernels. `result` gives its type, and `emit` its code from its arguments."""

    def define(_typing: Any, *given: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = [builder.extract_value(packed[0], place) for place in range(len(given))]
            return emit(builder, *_plain(context, builder, values, given))

        return result(*given)(types.StarArgTuple.from_types(given)), generate

    return _extending.intrinsic(define)


def _plain(context: Any, builder: Any, values: Any, kinds: Any) -> list[Any]:
    """Arrays become pointers, and real numbers single precision."""

    def plain(value: Any, kind: Any) -> Any:
        if isinstance(kind, types.Array):
            return context.make_array(kind)(context, builder, value).data
        return context.cast(builder, value, kind, types.float32) if isinstance(kind, types.Float) else value

    return [plain(value, kind) for value, kind in zip(values, kinds, strict=True)]


def _spread(builder: Any, value: Any, vector: Any) -> Any:
    if value.type == vector:
        return value
    first = builder.insert_element(vector(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, vector.count)(None))


def _gather(builder: Any, *values: Any) -> Any:
    gathered = _FOUR.vector(None)
    for lane, value in enumerate(values):
        gathered = builder.insert_element(gathered, value, _INT(lane))
    return gathered


def _address(builder: Any, data: Any, place: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(data, [place]), vector.as_pointer())


def _loader(kind: _LanesType) -> Any:
    def load(builder: Any, data: Any, place: Any) -> Any:
        return builder.load(_address(builder, data, place, kind.vector), align=4)

    return _instruction(lambda *_: kind, load)


def _chooser(order: str) -> Any:
    def choose(builder: Any, first: Any, second: Any) -> Any:
        second = _spread(builder, second, first.type)
        return builder.select(builder.fcmp_ordered(order, first, second), first, second)

    return _instruction(lambda first, _: first, choose)


def _compare(builder: Any, first: Any, second: Any) -> Any:
    holds = builder.fcmp_ordered(">=", first, _spread(builder, second, first.type))
    return builder.zext(builder.bitcast(holds, ir.IntType(first.type.count)), ir.IntType(64))


def _store(builder: Any, data: Any, place: Any, value: Any) -> Any:
    builder.store(value, _address(builder, data, place, value.type), align=4)
    return value


def _define_operator(symbol: Any, result: Callable[[Any], Any], emit: Callable[..., Any]) -> None:
    def typer(first: Any, second: Any) -> Any:
        return result(first) if isinstance(first, _LanesType) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_plain(context, builder, values, signature.args))

    _extending.type_callable(symbol)(lambda _: typer)
    _extending.lower_builtin(symbol, _LanesType, types.Any)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, _spread(builder, b, a.type), flags=_FLAGS)


for _name in ("add", "sub", "mul", "truediv"):
    for _symbol in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define_operator(_symbol, lambda kind: kind, _arithmetic(f"f{_name[-3:]}"))
_define_operator(operator.getitem, lambda _: types.float32, ir.IRBuilder.extract_element)

vector: Callable[..., Lanes] = _instruction(lambda *_: _FOUR, _gather)
"""Up to four floats; the rest are zero."""
eightfold: Callable[[float], Lanes] = _instruction(
    lambda _: _EIGHT, lambda builder, value: _spread(builder, value, _EIGHT.vector)
)
four: Callable[[Floats, int], Lanes] = _loader(_FOUR)
"""The floats from a place in an array, counted as if it were flat. Nothing is checked."""
eight: Callable[[Floats, int], Lanes] = _loader(_EIGHT)
store: Callable[[Floats, int, Lanes], Lanes] = _instruction(lambda *given: given[2], _store)
lesser: Callable[[Lanes, Lanes | float], Lanes] = _chooser("<")
greater: Callable[[Lanes, Lanes | float], Lanes] = _chooser(">")
at_least: Callable[[Lanes, Lanes | float], int] = _instruction(lambda *_: types.int64, _compare)
"""One bit for each lane in which the first is no less than the second."""
lowest_bit: Callable[[int], int] = _instruction(
    lambda _: types.int64, lambda builder, bits: builder.cttz(bits, ir.IntType(1)(1))
)
one: Callable[[Floats, int], float] = _instruction(
    lambda *_: types.float32, lambda builder, data, place: builder.load(builder.gep(data, [place]))
)


@inlined
def triple(values: Any) -> Lanes:
    return vector(values[0], values[1], values[2])


@inlined
def dot(first: Lanes, second: Lanes) -> float:
    product = first * second
    return product[0] + product[1] + product[2]


@inlined
def cross(a: Lanes, b: Lanes) -> Lanes:
    return vector(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@inlined
def unit(direction: Lanes) -> Lanes:
    return direction / math.sqrt(dot(direction, direction) + 1e-36)


@inlined
def mix(first: Lanes, second: Lanes, share: float) -> Lanes:
    return first + (second - first) * share


@inlined
def ramp(value: float, low: float, high: float) -> float:
    """From 0 at `low` to 1 at `high`, smoothly."""
    share = min(max((value - low) / (high - low), 0.0), 1.0)
    return share * share * (3 - 2 * share)
