"""Machine operations that Numba lacks. Each body is what runs when the JIT is off."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
lazy from numba.np.arrayobj import populate_array

from evo_bn.kernels.jit import BOUNDS_CHECKED, Array, compile_as, kernel

Callback = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)
_KERNELS: dict[int, Callable[..., float]] = {}
_MOST_PINNED_WORDS = 1024  # An array takes up to eleven.


def _compiled_as[Function: Callable[..., Any]](
    returns: Any, emit: Callable[..., Any]
) -> Callable[[Function], Function]:
    return lambda function: compile_as(function, lambda *arguments: returns, emit)


def _on_stack[Function: Callable[..., Any]](item: Any) -> Callable[[Function], Function]:
    array_type = types.Array(item, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = context.cast(builder, args[0], signature.args[0], types.intp)
        data = builder.alloca(context.get_data_type(item), size)
        stride = context.get_constant(types.intp, 8)
        cgutils.memset(builder, data, builder.mul(size, stride), 0)
        array = context.make_array(array_type)(context, builder)
        populate_array(array, data=data, shape=[size], strides=[stride], itemsize=stride, meminfo=None)
        return array._getvalue()

    return _compiled_as(array_type, emit)


# The next three give zeroed space that lasts until the caller returns. Never call them in a loop,
# and ask for no more than a few items per variable: threads have small stacks.
@_on_stack(types.int64)
def stack_ints(size: int) -> Array:
    return np.zeros(size, np.int64)


@_on_stack(types.float64)
def stack_floats(size: int) -> Array:
    return np.zeros(size, np.float64)


@_on_stack(types.uint64)
def stack_words(size: int) -> Array:
    return np.zeros(size, np.uint64)


@_compiled_as(types.int64, lambda context, builder, signature, args: builder.ctpop(args[0]))
def popcount(word: Array) -> int:
    return int(word).bit_count()


@_compiled_as(types.int64, lambda context, builder, signature, args: builder.cttz(args[0], cgutils.true_bit))
def lowest_bit(word: Array) -> int:
    return (int(word) & -int(word)).bit_length() - 1


@_compiled_as(
    types.uint64, lambda context, builder, signature, args: builder.bitcast(args[0], ir.IntType(64))
)
def float_as_word(value: float) -> Array:
    return np.float64(value).view(np.uint64)


@_compiled_as(
    types.float64, lambda context, builder, signature, args: builder.bitcast(args[0], ir.DoubleType())
)
def word_as_float(word: Array) -> float:
    return np.uint64(word).view(np.float64)


def _emit_call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    function_type = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()])
    return builder.call(builder.inttoptr(args[0], function_type.as_pointer()), [args[1]])


@_compiled_as(types.float64, _emit_call)
def call_back(address: int, value: float) -> float:
    """Call a `Callback` by address. Passing the function itself would defeat the disk cache."""
    return Callback(int(address))(value)


def _emit_call_kernel(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    convention, argument_types = context.call_conv, signature.args[1:]
    callee = builder.inttoptr(
        args[0], convention.get_function_type(types.float64, argument_types).as_pointer()
    )
    status, answer = convention.call_function(builder, callee, types.float64, argument_types, args[1:])
    if BOUNDS_CHECKED:  # Nothing else can make these kernels raise.
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
    return answer


@_compiled_as(types.float64, _emit_call_kernel)
def call_kernel(address: int, *arguments: Any) -> float:
    """Call a kernel that returns a float, by `address_of`, with arguments of the very same types.

    A plain call would copy the callee's code into every caller, and compile it again there.
    """
    return _KERNELS[address](*arguments)


def address_of(function: Any, *arguments: Any) -> int:
    """Compile a kernel for arguments like these."""
    if not hasattr(function, "overloads"):
        address = id(function)
    else:
        argument_types = tuple(map(typeof, arguments))
        function.compile(argument_types)
        code = function.overloads[argument_types]
        address = code.library.get_pointer_to_function(code.fndesc.llvm_func_name)
    _KERNELS[address] = function
    return address


def _emit_store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[1], builder.inttoptr(args[0], args[1].type.as_pointer()))
    return context.get_dummy_value()


@_compiled_as(types.none, _emit_store)
def _store(address: int, value: Any) -> None:
    """With the JIT off, nothing reads an address."""


@kernel
def _pin(address: int, value: Any) -> None:
    _store(address, value)


class Pinned:
    """A named tuple at a fixed address, which kernels can pass on without knowing what it holds.

    A kernel that was given this object in `address_of` is called with `handle`, and reads item 0 of it.
    """

    def __init__(self, value: Any) -> None:
        self.value, self._memory = value, np.empty(_MOST_PINNED_WORDS, np.uint64)
        self.handle: Any = self._memory.ctypes.data if hasattr(_pin, "overloads") else [value]
        _pin(self._memory.ctypes.data, value)

    @property
    def _numba_type_(self) -> Any:
        return types.CPointer(typeof(self.value))


def _emit_add_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    byte_vector, index = ir.VectorType(ir.IntType(8), 64), ir.IntType(32)
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    address = builder.bitcast(data, byte_vector.as_pointer())
    first = builder.insert_element(byte_vector(None), builder.trunc(args[2], ir.IntType(8)), index(0))
    amounts = builder.shuffle_vector(first, first, ir.VectorType(index, 64)(None))
    added = builder.select(
        builder.bitcast(args[1], ir.VectorType(ir.IntType(1), 64)), amounts, byte_vector(None)
    )
    builder.store(builder.add(builder.load(address, align=1), added), address, align=1)
    return context.get_dummy_value()


@_compiled_as(types.none, _emit_add_lanes)
def add_lanes(lanes: Array, word: Array, amount: int) -> None:
    """Add `amount` to each of 64 bytes whose bit is set in `word`, in a few vector instructions."""
    lanes += np.unpackbits(np.array([word], "<u8").view(np.uint8), bitorder="little") * np.uint8(amount)


def _emit_move_rows(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, args[0])
    width = builder.extract_value(rows.shape, 1)
    target, source = (builder.gep(rows.data, [builder.mul(at, width)]) for at in args[1:3])
    cgutils.raw_memmove(builder, target, source, builder.mul(args[3], width), 8)
    return context.get_dummy_value()


@_compiled_as(types.none, _emit_move_rows)
def move_rows(rows: Array, target: int, source: int, count: int) -> None:
    """Copy rows of words within their array. The two stretches may overlap."""
    rows[target : target + count] = rows[source : source + count]
