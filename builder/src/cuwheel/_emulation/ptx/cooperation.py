"""The instructions that concern memory or other threads."""

from collections.abc import Iterator
from itertools import product

from cuwheel._emulation.ptx.form import BITS, BYTE, HALF, HALVES, LONG, REGISTER, WORD, Form

_SCOPE, _SPACE = "cta|gpu|sys?", "global|shared|local|const?"
_VECTORS = {"": 1, ".v2": 2, ".v4": 4}
_ATOMICS = {
    "add": ("Add", f"{LONG}|f64"),
    "min": ("Min", LONG),
    "max": ("Max", LONG),
    "inc": ("Inc", "u32"),
    "dec": ("Dec", "u32"),
    "and": ("And", "b32|b64"),
    "or": ("Or", "b32|b64"),
    "xor": ("Xor", "b32|b64"),
    "exch": ("Exch", "b32|b64"),
}
# The types of the factors and of the sums, the factors' width, and each shape's m and k.
_PRODUCTS = (
    ("f16", "f16", 16, ((16, 8), (16, 16))),
    (HALF, "f32", 16, ((16, 8), (16, 16))),
    ("tf32", "f32", 32, ((16, 4), (16, 8))),
    ("f64", "f64", 32, ((8, 4),)),
    (BYTE, "s32", 8, ((8, 16), (16, 16), (16, 32))),
)


def forms() -> Iterator[Form]:
    for table in (_accesses, _atomics, _copies, _warps, _barriers, _phases, _matrices):
        yield from table()


def _accesses() -> Iterator[Form]:
    types, strong = f"b8|{BYTE}|{REGISTER}", f"mmio?.{_SCOPE}"
    for vector, count in _VECTORS.items():
        # Lanes may exchange values through these, as through a volatile array.
        for name, operands, code in (
            ("ld", f"T*{count} = []", f"$load<{{T}}, {count}, true>({{A}})"),
            ("st", f"[] T*{count}", "$store<{T}, true>({A}, {B})"),
        ):
            code = f"(::__activemask(), {code})"
            yield Form(f"{name}.volatile.shared{vector}", types, operands, code, meets=True)
        for modifiers, is_strong in (
            ("weak?.nc?.ca|cs|lu?", "false"),
            ("nc.cg", "false"),
            ("weak?.cg|cv", "true"),
            (f"volatile|relaxed|acquire.{strong}", "true"),
        ):
            code = f"$load<{{T}}, {count}, {is_strong}>({{A}})"
            yield Form(f"ld|ldu.{_SPACE}.{modifiers}{vector}", types, f"T*{count} = []", code)
        for modifiers, is_strong in (
            ("weak?.wb|cg|cs|wt?", "false"),
            (f"volatile|relaxed|release.{strong}", "true"),
        ):
            code = f"$store<{{T}}, {is_strong}>({{A}}, {{B}})"
            yield Form(f"st.{_SPACE}.{modifiers}{vector}", types, f"[] T*{count}", code)
    yield Form("prefetch|prefetchu.global|local?.L1|L2?", "", "[]", "")
    for operands in ("raw:T =", "raw:T = f32"):
        yield Form("createpolicy.fractional", "b64", operands, "0")
    yield Form("cvta.to?.global|local|const", "u64", "raw:T = T", "{A}")
    yield Form("cvta.to.shared", "u64", "raw:T = T", "$Windows::address({A})")
    yield Form("cvta.shared", "u64", "raw:T = T", "$Windows::pointer({A})")
    for space in ("Shared", "Global"):
        code = f"::__is{space}(reinterpret_cast<const void*>({{A}}))"
        yield Form(f"isspacep.{space.lower()}", "", "pred = u64", code)
    for opcode in ("membar", "fence.sc|acq_rel?"):
        yield Form(f"{opcode}.cta", "", "", "::__threadfence_block()")
        yield Form(f"{opcode}.gl|gpu|sys", "", "", "::__threadfence()")


def _atomics() -> Iterator[Form]:
    modifiers = f"global|shared?.relaxed|acquire|release|acq_rel?.{_SCOPE}"
    cell = "$cell<{T}>({A})"
    yield Form(
        f"atom.cas.{modifiers}",
        BITS,
        "T = [] T T",
        f"::atomicCAS<{{T}}>({cell}, {{T}}({{B}}), {{T}}({{C}}))",
    )
    changes = [
        (name, types, f"$input(::atomic{function}<{{T}}>({cell}, {{T}}({{b}})))")
        for name, (function, types) in _ATOMICS.items()
    ]
    for name, types, count in (("add", "f32", 1), ("add.noftz", HALF, 1), ("add.noftz", HALVES, 2)):
        changes.append((name, types, f"$add_reals<{{T}}, {count}>({{A}}, {{B}})"))
    for name, types, code in changes:
        yield Form(f"atom.{name}.{modifiers}", types, "raw:T = [] T", code)
        yield Form(f"red.{name}.{modifiers}", types, "[] T", code)


def _copies() -> Iterator[Form]:
    for last, present in (("", "{c}"), ("u32", "{d}"), ("pred", "{d} ? 0 : {c}")):
        code = f"$copy({{A}}, {{B}}, {{c}}, {present})"
        yield Form("cp.async.ca|cg.shared.global", "", f"[shared] [global] u32 {last}", code)
    yield Form("cp.async.commit_group|wait_all", "", "", "")
    yield Form("cp.async.wait_group", "", "u32", "")


def _warps() -> Iterator[Form]:
    mask = "$u32({B})"
    for mode in ("up", "down", "bfly", "idx"):
        source = f"$source_lane($Shuffle::{mode}, {{B}}, {{C}})"
        code = f"$shuffle({{A}}, {source}, {{D}})"
        yield Form(f"shfl.sync.{mode}", "b32", "T = T u32 u32 u32", code, f"{source} >= 0")
    for name, kind in {"all": "pred", "any": "pred", "uni": "pred", "ballot": "b32"}.items():
        code = f"::__{name}_sync({mask}, bool({{a}}))"
        yield Form(f"vote.sync.{name}", kind, "T = pred u32", code)
    code = f"::__match_any_sync({mask}, {{T}}({{A}}))"
    yield Form("match.any.sync", "b32|b64", "u32 = T u32", code)
    yield Form("match.all.sync", "b32|b64", "u32 = T u32", "$match_all<{T}>({A}, {B})", "{first}")
    for names, types in ((("add", "min", "max"), WORD), (("and", "or", "xor"), "b32")):
        for name in names:
            code = f"::__reduce_{name}_sync({mask}, {{T}}({{A}}))"
            yield Form(f"redux.sync.{name}", types, "T = T u32", code)
    yield Form("activemask", "b32", "T =", "::__activemask()", meets=True)
    yield Form("bar.warp.sync", "", "u32", "::__syncwarp($u32({A}))")


def _barriers() -> Iterator[Form]:
    name = "bar|barrier.cta?.aligned?"
    yield Form(
        f"{name}.sync", "", "u32", "::cuwheel::running->join_barrier(::cuwheel::Site::here())"
    )
    yield Form(f"{name}.sync", "", "u32 u32", "$named_barrier({a}, {b}, true)")
    yield Form(f"{name}.arrive", "", "u32 u32", "$named_barrier({a}, {b}, false)")
    for operation, kind in {"popc": "u32", "and": "pred", "or": "pred"}.items():
        code = f"::__syncthreads_{operation.replace('popc', 'count')}(bool({{b}}))"
        yield Form(f"{name}.red.{operation}", kind, "T = u32 pred", code)
    yield Form("nanosleep", "u32", "u32", "::__nanosleep($u32({A}))")
    yield Form("trap", "", "", "::__trap()")
    # The grid before has always finished.
    yield Form("griddepcontrol.wait|launch_dependents", "", "", "")


def _phases() -> Iterator[Form]:
    state, modifiers = "*$cell<$u64>({A})", "shared?.release|acquire?.cta?"
    yield Form(
        "mbarrier.init.shared?", "b64", "[] u32", state + " = ::cuwheel::mbarrier::initial({b})"
    )
    yield Form("mbarrier.inval.shared?", "b64", "[]", state + " = 0")
    for name, drops in (("arrive", "false"), ("arrive_drop", "true")):
        for operand, count in (("", "1"), ("u32", "{b}")):
            code = f"::cuwheel::mbarrier::arrive({state}, {count}, {drops})"
            yield Form(f"mbarrier.{name}.{modifiers}", "b64", f"raw:T = [] {operand}", code)
    for suffix, parity in (("", "::cuwheel::mbarrier::parity({B})"), (".parity", "{B} % 2")):
        opcode = f"mbarrier.test_wait|try_wait{suffix}.{modifiers}"
        yield Form(
            opcode, "b64", "pred = [] T", f"::cuwheel::mbarrier::has_ended({state}, {parity})"
        )
    yield Form("cp.async.mbarrier.arrive.shared?", "b64", "[]", "")
    code = f"::cuwheel::mbarrier::arrive({state}, 1, false)"
    yield Form("cp.async.mbarrier.arrive.noinc.shared?", "b64", "[]", code)


def _matrices() -> Iterator[Form]:
    for count, transposes, is_shared in product((1, 2, 4), (0, 1), (0, 1)):
        modifiers = (".trans" if transposes else "") + (".shared" if is_shared else "")
        code = f"$load_matrices<{count}, {transposes}>({{A}}, {is_shared})"
        opcode = f"ldmatrix.sync.aligned.m8n8.x{count}{modifiers}"
        # Only some lanes' addresses need be valid.
        yield Form(opcode, "b16", f"T*{count} = [generic]", code)
    yield Form("movmatrix.sync.aligned.m8n8.trans", "b16", "raw:T = T", "$transpose({A})")
    for factor, total, width, shapes in _PRODUCTS:
        for (m, k), saturates in product(shapes, (0, 1) if total == "s32" else (0,)):
            opcode = f"m{m}n8k{k}.row_col{'.satfinite' if saturates else ''}"
            counts = (m // (8 if total == "f16" else 4), m * k * width // 1024, k * width // 128)
            work = f"$Mma<{{T}}, {{S}}, {{R}}, {{Q}}, {m}, {k}, {saturates}>"
            yield _product(opcode, factor, total, counts, work)
    for a, b, total in product(("row", "col"), ("row", "col"), ("f16", "f32")):
        work = f"$QuadPairs<{{T}}, {int(a == 'row')}, {int(b == 'col')}>"
        yield _product(f"m8n8k4.{a}_{b}", "f16", total, (4 if total == "f16" else 8, 2, 2), work)


def _product(opcode: str, factor: str, total: str, counts: tuple[int, int, int], work: str) -> Form:
    sums, left, right = counts
    return Form(
        f"mma.sync.aligned.{opcode}",
        f"{total} {factor} {factor} {total}",
        f"T*{sums} = S*{left} R*{right} Q*{sums}",
        f"$mma<{{T}}, {{S}}, {{R}}, {{Q}}, {sums}, {work}::multiply>({{A}}, {{B}}, {{C}})",
    )
