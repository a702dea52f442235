"""Two machine operations that Numba has no name for. LLVM lowers them for any processor."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

STRIP = 16
"""Bytes of packed calls that `add_looked_up` takes at once."""


@intrinsic  # type: ignore[untyped-decorator]
def ones(_typing: Any, _word: Any) -> Any:
    """The number of set bits in a 64-bit word."""
    return types.uint64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def add_looked_up(_typing: Any, sums: Any, tables: Any, codes: Any, size: Any) -> Any:
    """`sums += tables[0, codes[0]] + tables[1, codes[1]] + ...` over a strip, in vector registers.

    The arrays are contiguous, `sums` is in double precision, and a table's row has `size` bytes.
    """
    if not isinstance(size, types.IntegerLiteral):
        return None
    width = tables.dtype.bitwidth // 8
    lanes = size.literal_value // width

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total, table, code = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:3], args, strict=False)
        )
        whole, wide = ir.IntType(64), ir.VectorType(ir.DoubleType(), lanes)
        rows = builder.bitcast(table, ir.VectorType(table.type.pointee, lanes).as_pointer())
        terms = []
        for place in range(STRIP):
            byte = builder.zext(builder.load(builder.gep(code, [whole(place)])), whole)
            row = builder.gep(rows, [builder.add(byte, whole(256 * place))])
            terms.append(builder.load(row, align=width))
        while len(terms) > 1:
            terms = [builder.fadd(*pair) for pair in zip(terms[::2], terms[1::2], strict=True)]
        term = terms[0] if width == 8 else builder.fpext(terms[0], wide)
        total = builder.bitcast(total, wide.as_pointer())
        builder.store(builder.fadd(builder.load(total, align=8), term), total, align=8)
        return context.get_dummy_value()

    return types.void(sums, tables, codes, size), generate
