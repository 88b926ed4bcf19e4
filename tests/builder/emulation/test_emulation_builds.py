"""Building projects with `cpu = "emulate"`."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from cuwheel import _emulation
from cuwheel._config.sources import resolve
from cuwheel._config.target import declare
from cuwheel._messages import UserError
from harness import HIDE_TOOLKITS, REFERENCE, REPOSITORY, TOOLKIT_VARIABLES, exports, images, run

SCALE = "from tiny._core import scale; print(scale(21))"


def emulating(project):
    project.replace("pyproject.toml", 'cpu-sources = ["src/cpu.cpp"]', 'cpu = "emulate"')
    project.replace("src/factor.cu", 'const char* backend() { return "cuda"; }', "")
    project.append("src/scale.cu", 'const char* backend() { return "cuda"; }')
    project.env["CUWHEEL_CUDA"] = "off"
    return project


@pytest.fixture
def project(tiny):
    return emulating(tiny)


def test_both_modules_come_from_the_same_sources(tiny):
    tiny.replace("pyproject.toml", 'cpu-sources = ["src/cpu.cpp"]', 'cpu = "emulate"')
    wheel = tiny.build()
    assert images(wheel.binary("cuda")) == ["sm_90.cubin"]
    assert images(wheel.binary("cpu")) == []
    assert exports(wheel.binary("cpu")) == ["PyInit__core"]
    assert wheel.python(SCALE, CUWHEEL_BACKEND="cpu") == "42"


@pytest.mark.parametrize("rdc", ["", "rdc = false"])
def test_each_source_keeps_its_own_variable_of_a_repeated_name(project, rdc):
    source = """
    __constant__ int width = {0};
    namespace limits {{ __device__ int most[2] = {{0, {0}0}}; }}
    int value_{0}() {{ int w, m; cudaMemcpyFromSymbol(&w, width, 4);
                      cudaMemcpyFromSymbol(&m, limits::most, 4, 4); return w + m; }}
    """
    project.write("src/one.cu", source.format(1))
    project.write("src/two.cu", source.format(2))
    total = "int value_1(), value_2(), total = 100 * value_1() + value_2();"
    project.write("src/factor.cu", total + "__device__ int times_factor(int) { return total; }")
    project.option(rdc)
    assert project.build().python(SCALE) == "1122"


def test_a_kernel_does_not_run_a_cpp_sources_copy_of_an_inline_function(project):
    project.write(
        "src/both.h",
        """#include <cuda_runtime.h>
        inline __host__ __device__ int side();
        struct Outer { __host__ __device__ int get() { return side(); } };
        template <class T> __host__ __device__ T outermost() { return Outer().get(); }
        inline __host__ __device__ int side() {
        #ifdef __CUDA_ARCH__
          return 2;
        #else
          return 5;
        #endif
        }""",
    )
    project.write("src/a.cpp", '#include "both.h"\nint on_host() { return outermost<int>(); }')
    project.write(
        "src/factor.cu",
        '#include "both.h"\n__device__ int times_factor(int x) { return x * outermost<int>(); }',
    )
    project.replace("pyproject.toml", '"src/module.cpp"', '"src/a.cpp", "src/module.cpp"')
    project.option('cpu-compile-args = ["-O0"]')
    assert project.build().python(SCALE) == "42"


def test_a_c_source_calls_the_runtime(project):
    project.write(
        "src/plain.c",
        """#include <cuda_runtime.h>
        int factor(void) {
          struct cudaDeviceProp device;
          int *memory, value = 0;
          if (cudaGetDeviceProperties(&device, 0) || cudaMalloc((void**)&memory, 4)) return 0;
          cudaMemcpy(memory, &device.major, 4, cudaMemcpyHostToDevice);
          cudaMemcpy(&value, memory, 4, cudaMemcpyDeviceToHost);
          cudaFree(memory);
          cudaFree(memory);
          return value;
        }""",
    )
    project.write(
        "src/factor.cu",
        'extern "C" int factor(); static int major = factor(), error = cudaGetLastError();\n'
        "__device__ int times_factor(int) { return 10 * error + major; }",
    )
    project.replace("pyproject.toml", '"src/module.cpp"', '"src/module.cpp", "src/plain.c"')
    assert project.build().python(SCALE) == "17"


def test_a_source_that_cannot_be_emulated_requires_a_stand_in(project):
    project.write("src/ptx.cu", '__global__ void ptx() { asm volatile("nop;"); }')
    message = project.fail()
    assert "src/ptx.cu:1" in message and "add a ptx.cpp to cpu-sources" in message
    project.write("src/ptx.cpp", "")
    project.option('cpu-sources = ["src/ptx.cpp"]')
    assert project.build().python(SCALE) == "42"


@pytest.mark.full
def test_the_reference_project_needs_no_toolkit_and_no_stand_in(copy_project, tmp_path):
    project = copy_project(REFERENCE)
    (project.root / "csrc/cpu.cpp").unlink()
    project.replace("pyproject.toml", 'cpu-sources = ["csrc/cpu.cpp"]', 'cpu = "emulate"')
    ask = "from cuwheel import backend; print(*backend.get_requires_for_build_wheel())"
    hidden = dict.fromkeys(TOOLKIT_VARIABLES)
    needs = project.run(sys.executable, "-c", HIDE_TOOLKITS + ask, **hidden).stdout.split("\n")[-2]
    # Unless this environment has the headers already.
    if "nvidia-cuda-cccl" in needs:
        run(sys.executable, "-m", "pip", "install", "--target", tmp_path, *needs.split())
    project.env["PYTHONPATH"] = tmp_path

    wheel = project.build(no_toolkit=True)
    code = (REFERENCE / "check.py").read_text() + "print(refproj._core.__cuwheel__['backend'])"
    assert wheel.python(code) == "cuda\ncpu"


@pytest.mark.full
def test_thrust_works_on_its_own_vectors_and_with_kernels(project):
    project.write(
        "src/factor.cu",
        """
#include <thrust/device_vector.h>
#include <thrust/generate.h>
#include <thrust/host_vector.h>
#include <thrust/sequence.h>
#include <thrust/transform_reduce.h>
static_assert(std::is_class_v<thrust::system_error>);
struct Where {
  __host__ __device__ int operator()() const {
#ifdef __CUDA_ARCH__
    return 3;
#else
    return 100;
#endif
  }
};
__global__ void negate(int* x) { x[threadIdx.x] *= -1; }
static const int sum = [] {
  thrust::device_vector<int> x(4);
  thrust::sequence(x.begin(), x.end());
  negate<<<1, 4>>>(thrust::raw_pointer_cast(x.data()));
  const auto cube = [] __host__ __device__(int v) { return v * v * v; };
  thrust::host_vector<int> y(2);
  thrust::generate(y.begin(), y.end(), Where());
  thrust::generate(x.begin() + 3, x.end(), Where());
  return thrust::transform_reduce(x.begin(), x.end(), cube, y[0], thrust::plus<int>());
}();
__device__ int times_factor(int x) { return sum * x; }
""",
    )
    assert project.build().python(SCALE) == str(21 * (100 - 1 - 8 + 27))


@pytest.mark.full
def test_the_cache_follows_sources_headers_and_the_emulation_itself(copy_project, tmp_path):
    project = emulating(copy_project("tiny", 'it\'s a "földer"'))
    builder = shutil.copytree(REPOSITORY / "builder/src", tmp_path / "a b/site-packages")
    project.env |= {"PYTHONPATH": builder, "CUWHEEL_CACHE_DIR": tmp_path / "cache"}

    def hits(expected):
        wheel = project.build()
        assert wheel.python(SCALE) == expected
        return int(re.search(r"(\d) of 3 from the cache", wheel.log)[1])

    project.write("src/factor.h", "#define VALUE 2\n")
    (project.root / "src/factor.cu").write_bytes(
        b'\xef\xbb\xbf#include "factor.h"\r\n'
        b"__device__ int times_factor(int x) {\r\n return VALUE * x; }\r\n"
    )
    assert hits("42") == 0
    # As pip's isolation does.
    builder = project.env["PYTHONPATH"] = (tmp_path / "a b").rename(
        tmp_path / "c"
    ) / "site-packages"
    assert hits("42") == 3
    project.write("src/factor.h", "#define VALUE 3\n")
    assert hits("63") == 2
    for name, comment in {"include/cuwheel/block.h": "//", "tokens.py": "#"}.items():
        with open(builder / "cuwheel/_emulation" / name, "a") as file:
            file.write(f"{comment} changed\n")
        assert hits("63") == 1


@pytest.mark.full
def test_the_cache_follows_the_devices_pass_and_keeps_its_warnings(project, tmp_path):
    project.env["CUWHEEL_CACHE_DIR"] = tmp_path / "cache"
    project.write(
        "src/factor.cu",
        """#ifdef __CUDA_ARCH__
        #include <cuda_fp16.h>
        #include "factor.h"
        __device__ int times_factor(int x) { return __half2int_rn(__int2half_rn(x)) * VALUE; }
        __device__ int odd() { return unheard_of; }
        #else
        __device__ int odd() { return 0; }
        #endif""",
    )
    for value, hits in [(2, 0), (None, 3), (3, 2)]:
        if value:
            project.write("src/factor.h", f"#define VALUE {value}\n")
        wheel = project.build()
        assert wheel.python(SCALE) == str(21 * (value or 2))
        assert f"{hits} of 3 from the cache" in wheel.log
        assert re.search(r"factor\.cu:5: warning: .*unheard_of", wheel.log)


@pytest.mark.full
def test_the_recipe_for_addresssanitizer_finds_the_line(project):
    recipe = re.search(
        r"```sh\n(CXXFLAGS=.*?) pip install.*?\n(.*?) pytest",
        (REPOSITORY / "docs/cuwheel/checking.md").read_text().replace("\\\n", ""),
    )
    project.write(
        "src/factor.cu",
        """__global__ void overrun(int* x, int which) {
  __shared__ int fixed[64];
  extern __shared__ int dynamic[];
  __syncthreads();
  x[threadIdx.x + (which == 5)] = 1;
  fixed[threadIdx.x + (which == 6)] = 1;
  dynamic[threadIdx.x + (which == 7)] = 1;
  __syncthreads();
  x[threadIdx.x] = fixed[*x] + dynamic[*x];
}
static const int done = [] {
  int* x;
  cudaMalloc(&x, 256);
  overrun<<<3, 64, 256>>>(x, atoi(getenv("LINE")));
  return cudaFree(x);
}();
__device__ int times_factor(int x) { return 2 * x; }
""",
    )
    said = run("sh", "-c", f"{recipe[1]} {recipe[2]} env -0").stdout.split("\0")
    env = dict(item.split("=", 1) for item in said if re.match("CXXF|CUWHEEL|LD_PRE|ASAN", item))
    running = {name: env.pop(name) for name in ("LD_PRELOAD", "ASAN_OPTIONS")}
    wheel = project.build(**env)
    assert wheel.python(SCALE, LINE=0, **running) == "42"
    for line in (5, 6, 7):
        report = wheel.python(SCALE, check=False, LINE=line, **running)
        assert re.search(rf"WRITE of size 4.*\n +#0 .*src/factor\.cu:{line}\b", report), report


@pytest.mark.parametrize(
    "cuda, cpu, built",
    [
        (["a/x.cu", "a/y.cu", "glue.cpp"], ["b/x.cpp", "z.c"], "a/y.cu glue.cpp b/x.cpp z.c"),
        (["a/x.cu", "b/x.cu"], [], "a/x.cu b/x.cu"),
        (["a/x.cu", "b/x.cu"], ["x.cpp"], None),
        (["x.cu"], ["a/x.cpp", "b/x.cc"], None),
    ],
)
def test_a_stand_in_replaces_one_source(cuda, cpu, built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in map(Path, cuda + cpu):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    options = {"name": "m", "cpu": "emulate", "cuda_sources": cuda, "cpu_sources": cpu}
    if built:
        assert resolve(declare(options)).sources_for("cpu") == tuple(built.split())
    else:
        with pytest.raises(UserError, match=r"ambiguous.*only one pair has the stem x"):
            resolve(declare(options))


def test_the_wheel_of_cuwheel_holds_every_header(cuwheel_links):
    root = Path(_emulation.FOLDER).parents[1]
    files = filter(Path.is_file, Path(_emulation.INCLUDE).rglob("*"))
    headers = {str(path.relative_to(root)) for path in files}
    with zipfile.ZipFile(next(cuwheel_links.glob("*.whl"))) as wheel:
        assert headers and headers < set(wheel.namelist())
