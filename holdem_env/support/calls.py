"""Lets one kernel call another by its address. Called by name, the other is compiled again inside it."""

from typing import Any

import numba
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

NOWHERE = 0  # In place of an address that is never called.


def address_of(function: Any, *arguments: Any) -> Any:
    """Compiles a kernel for arguments like these. Nothing checks that `call` is given the same types.

    Where compiling is off, a function is its own address.
    """
    if not hasattr(function, "overloads"):
        return function
    types = tuple(map(numba.typeof, arguments))
    function.compile(types)
    compiled = function.overloads[types]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


def call(address: Any, arguments: tuple[Any, ...]) -> int:
    """Runs a kernel that returns a whole number, or nothing."""
    return address(*arguments)


type_callable(call)(lambda context: lambda address, arguments: numba.int64)


@lower_builtin(call, numba.int64, numba.types.BaseTuple)
def _lower_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    convention, types = context.call_conv, signature.args[1].types
    function = builder.inttoptr(arguments[0], convention.get_function_type(numba.int64, types).as_pointer())
    values = cgutils.unpack_tuple(builder, arguments[1])
    status, result = convention.call_function(builder, function, numba.int64, types, values)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result
