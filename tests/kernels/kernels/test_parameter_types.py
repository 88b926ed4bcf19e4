"""A launch checks its arguments against the types of the kernel's parameters."""

import ctypes
import re
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

import cukernels as ck
from array_reference import Producer, assert_same
from cukernels._kernels.nvrtc import Nvrtc
from cukernels._kernels.parameters import describe, split_declaration, types_in_ptx

pytestmark = [
    pytest.mark.hardware,
    pytest.mark.xdist_group("user-kernels"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

SOURCE = r"""
#include <cuda_bf16.h>
#include <cuda_fp16.h>
typedef float real;
#define KERNEL extern "C" __global__ void

__global__ void mangled(float a, float* y) { *y *= a; }
KERNEL plain(const real a, real* __restrict__ y) { *y *= a; }
namespace inner { extern "C" { __global__ void nested(float a, float y[]) { *y *= a; } } }
template <class T, int> __global__ void generic(T a, T* y) { *y *= a; }
template __global__ void generic<float, 1>(float, float*);

template <class, class> struct Box { float value; };
KERNEL bits(unsigned value, unsigned* out) { *out = value; }
KERNEL pair(const float*, float* const) {}
KERNEL pointers(float* const*, const float**) {}
KERNEL boxes(const Box<int*, int*>*, Box<const int, int>*) {}
KERNEL untyped(const void*, void*) {}
KERNEL wide(double, long long, bool) {}
KERNEL raw(void*, const unsigned char*, Box<int, int>*, float4*, __half2*, Box<int, int>) {}
KERNEL halves(__half a, __nv_bfloat16 b, float* y) {
  y[0] = __half2float(a), y[1] = __bfloat162float(b);
}
"""
SCALERS = ["mangled", "plain", "inner::nested", "generic<float, 1>"]


@pytest.fixture
def launch(on):
    module = ck.compile(SOURCE)
    # On a GPU, an extern "C" kernel has no namespace.
    return lambda name, *arguments: module[
        name if on == "cpu" else name.removeprefix("inner::")
    ].launch(1, 1, *arguments)


def test_types_are_known_however_the_kernel_is_declared(launch):
    for name in SCALERS:
        y = ck.ones(1, dtype="f4")
        launch(name, 3, y)
        assert_same(y, np.float32([3]))
        with pytest.raises(TypeError, match=r"1 of .* float64, .* is float ?\*.* of float32"):
            launch(name, 2.0, ck.ones(2))
        with pytest.warns(RuntimeWarning, match=r"1 of .* float16, .* is float ?\*.* of float32"):
            launch(name, 2.0, ck.ones(2, dtype="float16"))


def test_python_numbers_take_the_parameters_type(launch):
    y = ck.zeros(2, dtype="f4")
    for given, expected in [((3, 3), [3, 3]), ((0.5, 1 + 3 / 256), [0.5, 1 + 1 / 64])]:
        launch("halves", *given, y)
        assert_same(y, np.float32(expected))


def test_what_cannot_be_meant_is_refused(launch):
    y = ck.ones(1, dtype="f4")
    for arguments, message in [
        (("bits", 4.0, None), "is 4.0, but its parameter is unsigned int. Pass an int"),
        (("plain", 2.0, 1.5), "Pass an array"),
        (("plain", 2.0, 1000), "Pass an array"),
        (("wide", y, 1, True), "is an array, but its parameter is double"),
        (("wide", None, 1, True), "is None"),
    ]:
        with pytest.raises(TypeError, match=message):
            launch(*arguments)


def test_what_may_be_meant_runs_with_a_warning(launch):
    y, out, two = ck.ones(1, dtype="f4"), ck.zeros(1, dtype="i4"), np.float32(2).view("i4")
    for arguments, array, expected in [
        (("plain", two, y), y, 2),
        (("plain", ctypes.c_int(two), y), y, 4),
        (("bits", int(two), y), y, 2),
        (("bits", np.float32(2), out), out, two),
        (("plain", 0, out), out, 0),
        (("bits", -1, out), out, -1),
    ]:
        with pytest.warns(RuntimeWarning, match="reinterprets its bits") as said:
            launch(*arguments)
        assert (array.item(), said[0].filename) == (expected, __file__)
    for arguments, message in [
        (("bits", 1, ck.zeros(1, dtype="i8")), "array of int64"),
        (("wide", 1, y, True), "gets an address"),
        (("wide", 1, 1, 2), "is 2, but its parameter is bool"),
        (("raw", y, y, y, ck.ones(2), None, 1.0), "float64, but its parameter is float4"),
    ]:
        with pytest.warns(RuntimeWarning, match=message):
            launch(*arguments)


def test_a_read_only_array_belongs_to_a_const_pointer(on, launch):
    y = ck.ones(1, dtype="f4")
    fixed = np.frombuffer(bytes(4), "f4")
    if on != "cpu":
        interface = y.__cuda_array_interface__
        interface["data"] = interface["data"][0], True
        fixed = SimpleNamespace(__cuda_array_interface__=interface)
    for name in ("pair", "pointers", "boxes", "untyped"):
        launch(name, fixed, y)
        with pytest.warns(RuntimeWarning, match=f"1 of {name} is read-only.*Declare it const"):
            launch(name, y, fixed)


def test_the_usual_reinterpretations_pass_in_silence(launch):
    y, out = ck.ones(4, dtype="f4"), ck.zeros(1, dtype="i4")
    launch("raw", y, y, y, y, ck.ones(2, dtype="f2"), 1.0)
    launch("bits", np.int32(7), out)
    launch("plain", np.float32(5).tobytes(), ck._core.address(y))
    assert (out.item(), y.numpy()[0]) == (7, 5)


def test_arrays_of_small_integers_are_arguments(launch):
    out, small = ck.zeros(1, dtype="u4"), ck.zeros(4, dtype="u1")
    launch("bits", 2**32 - 1, Producer(out))
    launch("raw", small, small, small.astype("i1"), None, None, 1.0)
    with pytest.warns(RuntimeWarning, match="array of uint8"):
        launch("bits", 0x01010101, small)
    assert (out.item(), small.numpy().tolist()) == (2**32 - 1, [1] * 4)


@pytest.mark.linux
def test_nvrtcs_symbols_give_the_types_of_c_kernels(monkeypatch):
    """The driver's part is to list the symbols, and c++filt stands in for the demangler."""

    def load_module(_, ptx):
        symbols = re.findall(r"\.entry (\w+)", ptx.decode())
        texts = subprocess.check_output(["c++filt", *symbols], text=True).splitlines()
        return SimpleNamespace(kernels=lambda: list(zip(symbols, texts, strict=True)))

    core = SimpleNamespace(load_module=load_module, driver_version=lambda: 13_000)
    stand_ins = {"_core": core, "native": id, "resolve": lambda _: 0}
    for name, value in (stand_ins | {"properties": lambda _: ("", (99, 0))}).items():
        monkeypatch.setattr(ck._kernels.compile, name, value)
    for _ in ("compiled", "cached"):
        module = ck.compile(SOURCE)
        types = {name: module._types[symbol] for symbol, name in module._names.items()}
        assert [types[name.removeprefix("inner::")] for name in SCALERS] == [
            ["float", "float*"]
        ] * 4
        assert types["halves"] == ["__half", "__nv_bfloat16", "float*"]
    only_as_c = 'namespace n { extern "C" __device__ int g() { return 1; } }\n'
    only_as_c += 'extern "C" { __device__ int g(); __global__ void f(int* p) { *p = g(); } }\n'
    only_as_c += "using n::g; __global__ void h(int* p) { *p = g(); }"
    assert ck.compile(only_as_c)._types == {"_Z1hPi": ["int*"]}


@pytest.mark.linux
def test_ptx_tells_floats_from_integers():
    source = 'extern "C" __global__ void f(int, float, double, float*, float2) {}'
    ptx = Nvrtc(13_000, (99, 0)).compile(source, ["-arch=compute_75"]).rstrip(b"\0")
    assert types_in_ptx(ptx) == {"f": ["a 32-bit integer", "float", "double", "", ""]}


def test_declarations_are_read_as_each_compiler_spells_them():
    name, types = split_declaration(
        "f<(E)1, 2>(long unsigned int, unsigned long long, short const*, const signed char *, "
        "A<B<int, int>, 2>, void (*)(int, int), float**, long double)"
    )
    dtypes = [it.dtype and it.dtype.char for it in describe("f", None, types)]
    assert (name, dtypes) == ("f<(E)1, 2>", ["L", "Q", "h", None, None, None, None, None])
    assert [split_declaration(text) for text in ("f()", "f")] == [("f", []), ("f", None)]
