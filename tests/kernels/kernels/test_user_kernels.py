"""ck.compile and Kernel.launch: with NVRTC on a GPU, and through cuwheel's emulation on the CPU."""

import ctypes
import logging
import sys

import numpy as np
import pytest

import cukernels as ck
from array_reference import Producer, assert_same
from processes import script

pytestmark = [pytest.mark.hardware, pytest.mark.xdist_group("user-kernels")]

SOURCE = r"""
#include <cuda_fp16.h>

extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

struct Pair { int a; float b; };
__global__ void echo(double* out, bool flag, signed char tiny, long long big, __half half,
                     double wide, Pair pair, float* absent) {
  const double values[] = {double(flag), double(tiny), double(big), double(__half2float(half)),
                           wide, double(pair.a), pair.b, double(absent == nullptr)};
  out[threadIdx.x] = values[threadIdx.x];
}

namespace shapes {
template <class T>
__global__ void __launch_bounds__(64) reverse(T* data) {
  extern __shared__ double room[];
  T* const copy = reinterpret_cast<T*>(room);
  copy[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = copy[blockDim.x - 1 - threadIdx.x];
}
template __global__ void reverse<float>(float*);
}

__global__ void count(int* out) { atomicAdd(out + blockIdx.z * blockDim.y + threadIdx.y, STEP); }
__global__ void twin(int*) {}
__global__ void twin(float*) {}
"""


@pytest.fixture
def module(on):
    return ck.compile(
        "\ufeff" + SOURCE.replace("\n", "\r\n"), options=["-DSTEP=3", "--use_fast_math"]
    )


def test_a_kernel_runs_on_arrays_of_any_library_and_on_a_stream(module):
    x = np.arange(1000, dtype="f4")
    y, stream = ck.ones(1000, dtype="f4"), ck.Stream()
    module["saxpy"].launch(4, 256, 1000, 2.0, ck.asarray(x), y)
    module["saxpy"].launch(
        (8,), [128], np.int32(1000), np.float32(1), Producer(ck.asarray(x)), y, stream=stream
    )
    assert_same(y, 3 * x + 1)


def test_every_kind_of_argument_arrives(module):
    class Pair(ctypes.Structure):
        _fields_ = (("a", ctypes.c_int), ("b", ctypes.c_float))

    record = np.array((7, 0.5), [("a", "i4"), ("b", "f4")])[()]
    for pair in (Pair(7, 0.5), record, record.tobytes()):
        out = ck.zeros(8)
        module["echo"].launch(1, 8, out, True, -3, 1 << 40, 1.5, 0.1, pair, None)
        assert_same(out, [1, -3, 1 << 40, 1.5, 0.1, 7, 0.5, 1])


def test_cpp_names_three_dimensions_and_shared_memory(module):
    data, counts = ck.asarray(np.arange(64, dtype="f4")), ck.zeros((2, 3), dtype="i4")
    module["shapes::reverse< float >"].launch(1, 64, data, shared_memory=256)
    assert_same(data, np.arange(64, dtype="f4")[::-1])
    module["count"].launch((2, 5, 2), (4, 3, 2), counts)
    assert_same(counts, np.full((2, 3), 3 * 10 * 8, "i4"))


def test_wrong_launches_are_refused_before_they_run(module):
    x = ck.ones((2, 2), dtype="f4")
    saxpy, right = module["saxpy"].launch, (4, 1.0, x, x)
    for call, error, message in [
        (lambda: module["missing"], KeyError, "no kernel 'missing'. It has count, echo, saxpy"),
        (lambda: module["twin"], ValueError, "overloaded"),
        (lambda: saxpy(0, 1, *right), ValueError, "grid must be"),
        (lambda: saxpy((1, 65536), 1, *right), ValueError, "grid must be"),
        (lambda: saxpy((1,) * 4, 1, *right), ValueError, "grid must be"),
        (lambda: saxpy(1.5, 1, *right), TypeError, "in grid must be an integer"),
        (lambda: saxpy(1, (1, 1, 65), *right), ValueError, "block must be"),
        (lambda: saxpy(1, (64, 32), *right), ValueError, "1024 threads, not 2048"),
        (lambda: saxpy(1, 1, *right, shared_memory=1 << 20), ValueError, "bytes of shared_memory"),
        (lambda: saxpy(1, 1, 4, 1.0, x), TypeError, "takes 4 arguments, not 3"),
        (lambda: saxpy(1, 1, np.int64(4), 1.0, x, x), TypeError, "argument 0 .* 8 bytes.* takes 4"),
        (lambda: saxpy(1, 1, 4, x, x, x), TypeError, "argument 1 .* 8 bytes.* takes 4"),
        (lambda: saxpy(1, 1, 1 << 32, 1.0, x, x), ValueError, "does not fit"),
        (lambda: saxpy(1, 1, 4, 1.0, x.T, x), ValueError, "argument 2 .* not contiguous"),
        (lambda: saxpy(1, 1, 4, 1.0, [1.0], x), TypeError, "an array or a number, not list"),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert_same(x, np.ones((2, 2), "f4"))


def test_a_compile_error_carries_the_log(on):
    with pytest.raises(ck.KernelError, match=r"(?s)source\.cu[(:]2.*missing_name"):
        ck.compile("__global__ void f() {\n  missing_name();\n}")
    with pytest.raises(ck.KernelError, match="no-such-option"):
        ck.compile("", options=["--no-such-option"])
    with pytest.raises(TypeError, match="list of strings"):
        ck.compile("", options="-DA")


def value_from(source, *options):
    out = ck.zeros(1, dtype="i4")
    kernel = source + '\nextern "C" __global__ void f(int* out) { *out = VALUE; }'
    ck.compile(kernel, options=options)["f"].launch(1, 1, out)
    return out.item()


def test_the_cache_is_used_and_survives_damage(on, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("CUKERNELS_CACHE_DIR", str(tmp_path))
    caplog.set_level(logging.DEBUG, "cukernels")
    assert [value_from("", "-DVALUE=1") for _ in range(2)] == [1, 1]
    assert caplog.text.count("found the compiled source") == 1
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert value_from("", "-DVALUE=1") == 1
    monkeypatch.setenv("CUKERNELS_CACHE_DIR", str(entry / "not a folder"))
    assert value_from("", "-DVALUE=2") == 2


def test_an_edited_header_is_never_stale(on, tmp_path):
    for value in (1, 2):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}\n")
        assert value_from("#include <value.h>", f"-I{tmp_path}") == value


@pytest.mark.windows
def test_windows_says_that_the_cpu_cannot_run_them():
    with pytest.raises(ck.KernelError, match=r'does not run on Windows. Pass device="cuda"'):
        ck.compile("", device="cpu")


@pytest.mark.posix
def test_without_cuwheel_the_cpu_says_what_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "cuwheel", None)
    with pytest.raises(ck.KernelError, match="requires cuwheel"):
        ck.compile("", device="cpu")


@pytest.mark.gpu
def test_host_arrays_and_launch_bounds_are_checked_on_a_gpu():
    kernel = ck.compile(SOURCE, options=["-DSTEP=3"])["shapes::reverse<float>"]
    with pytest.raises(ValueError, match=r"is on cpu.*ck\.asarray"):
        kernel.launch(1, 1, np.ones(1, "f4"))
    with pytest.raises(ValueError, match="64 threads, not 65"):
        kernel.launch(1, 65, ck.ones(65))
    kernel.launch(1, 1, ck.ones(1, dtype="f4"), shared_memory=kernel._function.max_shared_bytes)


@pytest.mark.gpu
def test_after_a_fault_every_call_says_to_restart():
    body = """
        a = ck.ones(3)
        ck.compile('extern "C" __global__ void f(int* p) { *p = 1; }')["f"].launch(1, 1, None)
        for call in (a.numpy, lambda: a + a, ck.Stream, lambda: ck.FlatIndex(vectors)):
            try:
                call()
            except ck.KernelError as error:
                print(error)
        assert ck.ones(3, device="cpu").sum().item() == 3
    """
    assert script(body).count("restart the process") == 4
