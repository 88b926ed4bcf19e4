"""The instructions that a thread carries out on its own registers."""

from collections.abc import Iterator

from cuwheel._emulation.ptx.form import (
    BITS,
    BYTE,
    FLOAT,
    HALF,
    HALVES,
    INTEGER,
    LONG,
    REAL,
    REGISTER,
    SIGNED,
    UNSIGNED,
    WORD,
    Form,
)

_ONE, _TWO, _THREE = "T = T", "T = T T", "T = T T T"
_ROUND, _WHOLE = "rn|rz|rm|rp", "rni|rzi|rmi|rpi"
_HALF_OF_PRODUCT = {"lo": "{a} * {b}", "hi": "({a} * {b} >> {N})"}
_ORDERS = {"eq": "==", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNSIGNED_ORDERS = {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
_LOGIC = {"and": "&", "or": "|", "xor": "^"}
# For each value of the selector, from the right, the bytes that it picks.
_PERMUTATIONS = {
    "f4e": 0x6543_5432_4321_3210,
    "b4e": 0x0123_7012_6701_5670,
    "rc8": 0x3333_2222_1111_0000,
    "ecl": 0x3333_3222_3211_3210,
    "ecr": 0x3210_2210_1110_0000,
    "rc16": 0x3232_1010_3232_1010,
}
_VIDEO = {
    "vadd": "X + Y",
    "vsub": "X - Y",
    "vabsdiff": "X < Y ? Y - X : X - Y",
    "vavrg": "(X + Y + (X + Y >= 0)) >> 1",
    "vmin": "X < Y ? X : Y",
    "vmax": "X < Y ? Y : X",
}
_CLASSES = {
    "finite": "__builtin_isfinite({a})",
    "infinite": "__builtin_isinf({a})",
    "number": "!__builtin_isnan({a})",
    "notanumber": "__builtin_isnan({a})",
    "normal": "__builtin_isnormal({a}) || {a} == 0",
    "subnormal": "$get<{T}>($flush<{T}>({A})) == 0 && {a} != 0",
}


def forms() -> Iterator[Form]:
    for table in (_moves, _integers, _carries, _bits, _video, _floats, _comparisons, _conversions):
        yield from table()


def _moves() -> Iterator[Form]:
    yield Form("mov", f"{REGISTER}|pred", "raw:T = T", "{A}")
    for count in (2, 4):
        yield Form("mov", BITS, f"raw:T = T*{count}", "$pack<{N}>({A})")
        yield Form("mov", BITS, f"T*{count} = T", f"$unpack<{{N}}, {count}>({{A}})")
    yield Form("selp", REGISTER, "raw:T = T T pred", "{c} ? {A} : {B}")
    yield Form("slct.ftz?", f"{REGISTER} s32|f32", "raw:T = T T S", "{c} >= 0 ? {A} : {B}")


def _integers() -> Iterator[Form]:
    yield Form("add.sat?", INTEGER, _TWO, "{a} + {b}")
    yield Form("sub.sat?", INTEGER, _TWO, "{a} - {b}")
    for half, product in _HALF_OF_PRODUCT.items():
        short = f"($low_24({{a}}) * $low_24({{b}}) >> {16 if half == 'hi' else 0})"
        yield Form(f"mul.{half}", INTEGER, _TWO, product)
        yield Form(f"mad.{half}.sat?", INTEGER, _THREE, product + " + {c}")
        yield Form(f"mul24.{half}", WORD, _TWO, short)
        yield Form(f"mad24.{half}", WORD, _THREE, short + " + {c}")
    yield Form("mul.wide", f"s16|u16|{WORD}", "W = T T", "{a} * {b}")
    yield Form("mad.wide", f"s16|u16|{WORD}", "W = T T W", "{a} * {b} + {c}")
    yield Form("sad", INTEGER, _THREE, "{c} + ({a} < {b} ? {b} - {a} : {a} - {b})")
    yield Form("div", INTEGER, _TWO, "$quotient({a}, {b})")
    yield Form("rem", INTEGER, _TWO, "$modulo({a}, {b})")
    yield Form("abs", SIGNED, _ONE, "{a} < 0 ? -{a} : {a}")
    yield Form("neg", SIGNED, _ONE, "-{a}")
    yield Form("min", INTEGER, _TWO, "{a} < {b} ? {a} : {b}")
    yield Form("max", INTEGER, _TWO, "{a} < {b} ? {b} : {a}")
    for name, count, shift in (("dp4a", 4, 0), ("dp2a.lo", 2, 0), ("dp2a.hi", 2, 16)):
        code = f"$dot<{{T}}, {{S}}, {count}>({{A}}, {{B}} >> {shift}, {{C}})"
        yield Form(name, f"{WORD} {WORD}", "u32 = T S u32", code)


def _carries() -> Iterator[Form]:
    sums = [("add", "", _TWO, "{A}, {B}", "false"), ("sub", "", _TWO, "{A}, ~{B}", "true")]
    for half, product in _HALF_OF_PRODUCT.items():
        sums.append(("mad", f".{half}", _THREE, f"$Bits({product}), {{C}}", "false"))
    for name, half, operands, terms, start in sums:
        for suffix, sets, carried in (
            (".cc", "true", start),
            ("c.cc", "true", "$carry()"),
            ("c", "false", "$carry()"),
        ):
            code = f"$add_carrying<{{T}}, {sets}>({terms}, {carried})"
            yield Form(name + suffix + half, LONG, operands, code)


def _bits() -> Iterator[Form]:
    words = "b32|b64"
    for name, operator in _LOGIC.items():
        yield Form(name, f"{BITS}|pred", _TWO, f"{{A}} {operator} {{B}}")
    yield Form("not", BITS, _ONE, "~{A}")
    yield Form("not", "pred", _ONE, "!{a}")
    yield Form("cnot", BITS, _ONE, "!{a}")
    yield Form("lop3", "b32", "T = T T T T", "$look_up({A}, {B}, {C}, {D})")
    yield Form("popc", words, "u32 = T", "__builtin_popcountll({T}({A}))")
    yield Form("clz", words, "u32 = T", "{N} - 1 - $highest_bit({a})")
    yield Form("brev", words, _ONE, "::__brevll({A}) >> (64 - {N})")
    yield Form("bfind", LONG, "u32 = T", "$highest_bit({a})")
    shift = "$highest_bit({a}) < 0 ? -1 : {N} - 1 - $highest_bit({a})"
    yield Form("bfind.shiftamt", LONG, "u32 = T", shift)
    yield Form("bfe", LONG, "T = T u32 u32", "$extract<{T}>({a}, {b}, {c})")
    yield Form("bfi", words, "T = T T u32 u32", "$insert<{T}>({A}, {B}, {c}, {d})")
    yield Form("fns", "b32", "T = T u32 s32", "::__fns($u32({A}), $u32({B}), $s32({C}))")
    yield Form("bmsk.clamp", "b32", _TWO, "$shift_left($low_bits({b}), {a})")
    yield Form("bmsk.wrap", "b32", _TWO, "$low_bits({b} % 32) << {a} % 32")
    yield Form("shl", BITS, "T = T u32", "$shift_left({A}, {b})")
    yield Form("shr", f"{BITS}|{INTEGER}", "T = T u32", "$shift_right({a}, {b})")
    both = "({b} << 32 | {a})"
    for mode, count in (("wrap", "{c} % 32"), ("clamp", "({c} < 32 ? {c} : 32)")):
        yield Form(f"shf.l.{mode}", "b32", _THREE, f"{both} << {count} >> 32")
        yield Form(f"shf.r.{mode}", "b32", _THREE, f"{both} >> {count}")
    yield Form("prmt", "b32", _THREE, f"$permute({both}, {{c}})")
    for mode, picks in _PERMUTATIONS.items():
        yield Form(f"prmt.{mode}", "b32", _THREE, f"$permute({both}, {picks}ull >> {{c}} % 4 * 16)")


def _video() -> Iterator[Form]:
    types, operands = f"{WORD} {WORD} {WORD}", "raw:T = S R T"
    for name, expression in _VIDEO.items():
        function = f"[]($s64 X, $s64 Y) {{{{ return {expression}; }}}}"
        function = function.replace("X", "cuwheel_x").replace("Y", "cuwheel_y")
        for count in (1, 2, 4) if name != "vavrg" else (2, 4):
            code = f"$sum_parts<{{S}}, {{R}}, {count}>({{A}}, {{B}}, {{C}}, {function})"
            yield Form(f"{name}{count if count > 1 else ''}.add", types, operands, code)
        for count in (2, 4):
            for suffix, saturates in (("", "false"), (".sat", "true")):
                call = f"$each_part<{{T}}, {{S}}, {{R}}, {count}, {saturates}>"
                code = f"{call}({{A}}, {{B}}, {function})"
                yield Form(f"{name}{count}{suffix}", types, operands, code)
    for name, function in (("vshl", "$shift_left"), ("vshr", "$shift_right")):
        code = function + "({a}, {b} < 32 ? {b} : 32) + {c}"
        yield Form(f"{name}.clamp.add", "u32 u32 u32", _THREE, code)


def _floats() -> Iterator[Form]:
    small = f"{HALF}|{HALVES}"
    for kind, prefix, fused in (("f32", "::__f", "::__fmaf"), ("f64", "::__d", "::__fma")):
        for name in ("add", "sub", "mul", "div"):
            code = prefix + name + "_{mode}({a}, {b})"
            yield Form(f"{name}.{_ROUND}?.ftz?.sat?", kind, _TWO, code)
        for name in ("rcp", "sqrt"):
            yield Form(f"{name}.{_ROUND}|approx.ftz?", kind, _ONE, prefix + name + "_{mode}({a})")
        yield Form(f"fma|mad.{_ROUND}.ftz?.sat?", kind, _THREE, fused + "_{mode}({a}, {b}, {c})")
    for name, operator in (("add", "+"), ("sub", "-"), ("mul", "*")):
        yield Form(f"{name}.rn?.ftz?.sat?", small, _TWO, f"{{a}} {operator} {{b}}")
    yield Form("fma.rn.ftz?.sat|relu?", small, _THREE, "::cuwheel::odd_sum({a} * {b}, {c})")
    yield Form("abs.ftz?", FLOAT, _ONE, "__builtin_fabs({a})")
    yield Form("neg.ftz?", FLOAT, _ONE, "-{a}")
    yield Form("copysign", REAL, "raw:T = T T", "({A} & $kSign<{T}>) | ({B} & ~$kSign<{T}>)")
    for name in ("min", "max"):
        code = f"::{name}({{a}}, {{b}})"
        yield Form(f"{name}.ftz?", FLOAT, _TWO, code)
        code = "__builtin_isunordered({a}, {b}) ? {a} + {b} : " + code
        yield Form(f"{name}.NaN.ftz?", FLOAT, _TWO, code)
    yield Form("div.full.ftz?", "f32", _TWO, "{a} / {b}")
    yield Form("div.approx.ftz?", "f32", _TWO, "::__fdividef({a}, {b})")
    yield Form("rsqrt.approx.ftz?", REAL, _ONE, "1 / __builtin_sqrt({a})")
    for name, function in {"sin": "sin", "cos": "cos", "lg2": "log2"}.items():
        yield Form(f"{name}.approx.ftz?", "f32", _ONE, f"__builtin_{function}f({{a}})")
    for name, function in {"ex2": "exp2", "tanh": "tanh"}.items():
        code = f"__builtin_{function}f(float({{a}}))"
        yield Form(f"{name}.approx.ftz?", f"f32|{small}", _ONE, code)
    for name, code in _CLASSES.items():
        yield Form(f"testp.{name}", REAL, "pred = T", code)


def _tests() -> Iterator[tuple[str, str, str]]:
    """The name, the types that it compares, and the condition."""
    unordered = "__builtin_isunordered({a}, {b})"
    for name, operator in _ORDERS.items():
        yield name, f"{REGISTER}|{FLOAT}", f"{{a}} {operator} {{b}}"
        yield f"{name}u", FLOAT, f"{{a}} {operator} {{b}} || {unordered}"
    for name, operator in _UNSIGNED_ORDERS.items():
        yield name, UNSIGNED, f"{{a}} {operator} {{b}}"
    yield "ne", f"{REGISTER}|{FLOAT}", "{a} < {b} || {a} > {b}"
    yield "neu", FLOAT, "{a} != {b}"
    yield "num", FLOAT, f"!{unordered}"
    yield "nan", FLOAT, unordered


def _comparisons() -> Iterator[Form]:
    joins = [("", "", ""), *((f".{n}", " pred", f" {o} {{c}}") for n, o in _LOGIC.items())]
    for name, types, test in _tests():
        scalars = types.replace(f"|{HALVES}", "")
        for join, third, joined in joins:
            opcode, holds = f"{name}{join}.ftz?", f"bool($Bits({test}){joined})"
            fails = f"bool($Bits(!({test})){joined})"
            yield Form(f"setp.{opcode}", scalars, f"pred = T T{third}", holds, fails)
            yield Form(f"set.{opcode}", f"{WORD} {types}", f"T = S S{third}", f"-int({holds})")
            for pair in (f"f32 {scalars}", f"{HALVES} {HALVES}"):
                yield Form(f"set.{opcode}", pair, f"T = S S{third}", f"float({holds})")


def _conversions() -> Iterator[Form]:
    integer, scalar, limits = f"{BYTE}|{INTEGER}", f"{REAL}|{HALF}", "sat|relu?.satfinite?"
    yield Form("cvt.sat?", f"{integer} {integer}", "T = S", "{a}")
    yield Form(f"cvt.{_WHOLE}.ftz?.sat?", f"{integer} {REAL}", "T = S", "{a}")
    yield Form(f"cvt.{_WHOLE}.ftz?.sat?", f"{integer} {HALF}", "T = S", "float({a})")
    yield Form(f"cvt.{_WHOLE}.ftz?.sat?", f"{scalar} {scalar}", "T = S", "$integral({a}, {round})")
    yield Form("cvt", "f32 bf16", "raw:T = S", "{A} << 16")
    yield Form(f"cvt.{_ROUND}", f"f32|{HALF} f64", "raw:T = S", "$narrowed<{T}>({a}, {round})")
    code = "$flush<{T}>($narrowed<{T}>({a}, {round}))"
    yield Form(f"cvt.{_ROUND}.ftz", "f32 f64", "raw:T = S", code)
    yield Form(f"cvt.{_ROUND}?.ftz?.{limits}", f"{scalar} {scalar}|{integer}", "T = S", "{a}")
    yield Form("cvt.rn|rz.relu?.satfinite?", f"{HALVES} f32", "T = S S", "{a}")
    yield Form("cvt.rn|rz", "tf32 f32", "raw:T = S", "$to_tf32({a}, {round})")
    yield Form("cvt.rna", "tf32 f32", "raw:T = S", "$to_tf32({a})")
