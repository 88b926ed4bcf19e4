"""Whole mode, the fallback to it, groups that are linked apart, and what the audit stops."""

import re
import shutil

import pytest

from harness import cuobjdump, images, run
from plans import plan

RUN = "from tiny._core import *; print(backend(), scale(21))"
HOPPER = """
__device__ int times_factor(int x);
__device__ int from_hopper;
__global__ void __launch_bounds__(128, 1) hopper_kernel(int x) {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
  asm volatile("wgmma.fence.sync.aligned;");
  from_hopper = times_factor(x);
}
int on_hopper(int x) {
  hopper_kernel<<<1, 128>>>(x);
  return cudaMemcpyFromSymbol(&x, from_hopper, sizeof x) ? -1 : x;
}
"""


def nvcc_of(project):
    return re.search(r" at (.+) \(from", plan(project).log)[1]


@pytest.mark.full
def test_whole_mode_takes_any_macro_and_notices_a_header(tiny):
    tiny.join_kernels()
    tiny.write("odd, dir/factor.h", "#define FACTOR 0x1a3b")
    tiny.replace("src/tiny.h", "once", 'once\n#include "factor.h"')
    tiny.append("src/scale.cu", 'static_assert(sizeof TEXT == sizeof "a, $b `c` \\"d");')
    tiny.option("""include-dirs = ["odd, dir"]\ndefine-macros = ['TEXT="a, $b `c` \\"d"']""")
    tiny.env |= {"CUWHEEL_NVCC_MODE": "whole", "CUWHEEL_ARCHS": "90+PTX"}
    first = tiny.build(CUWHEEL_VERBOSE="on")
    assert "cicc" not in first.log and first.log.count("-dlink") == 1
    assert images(first.binary("cuda")) == ["sm_90.cubin", "sm_90.ptx"]
    code = cuobjdump("-sass", first.binary("cuda"))
    assert "0x1a3b" in code and "CALL" not in code
    assert "] src/" not in tiny.build().log
    tiny.write("odd, dir/factor.h", "#define FACTOR 0x1ada")
    assert "0x1ada" in cuobjdump("-sass", tiny.build().binary("cuda"))


def test_whole_mode_never_lets_nvcc_run_a_folders_name(copy_project):
    project = copy_project("tiny", "$(touch ran)")
    assert "would let a shell interpret" in project.fail(CUWHEEL_NVCC_MODE="whole")
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("edit", "unknown"),
    [
        ("s/fatbinary /&--new /", "fatbinary --new"),
        ("/fatbinary /{p;s|fatbinary |/bin/true |}", "true"),
    ],
)
def test_an_unknown_step_or_flag_goes_to_nvcc_itself(tiny, edit, unknown):
    real = nvcc_of(tiny)
    tiny.write("new/nvcc", f"#!/bin/sh\n'{real}' \"$@\" 2>&1 | sed '{edit}'")
    (tiny.root / "new/nvcc").chmod(0o755)
    tiny.env["CUWHEEL_TOOLKIT"] = tiny.root / "new/nvcc"
    planned = plan(tiny)
    assert f"nvcc-mode=whole: nvcc would run {unknown}, which" in planned.log
    assert planned.commands("src/scale.cu")[0][0] == str(tiny.root / "new/nvcc")
    if unknown == "true":
        assert "Set nvcc-mode to auto or whole" in tiny.fail(CUWHEEL_NVCC_MODE="split")


def test_flags_for_one_of_nvccs_tools_are_no_reason_for_whole_mode(tiny):
    flags = '"-Xnvlink", "-uidx", "-Xcudafe=--diag_suppress=177,--new", "-Xfatbin", "-compress-all"'
    tiny.option(
        f'nvcc-args = [{flags}, "--use_fast_math", "--extended-lambda", "-Werror=all-warnings"]'
    )
    for build_type in ("release", "profile", "debug"):
        assert "whole" not in plan(tiny, CUWHEEL_BUILD_TYPE=build_type).log


def test_an_edit_relinks_only_its_own_group(tiny):
    tiny.write("src/alone.cu", "__device__ int result;\n__global__ void alone() { result = 1; }")
    tiny.append("src/module.cpp", "int result;")
    tiny.build()
    tiny.replace("src/alone.cu", "= 1", "= 2")
    wheel = tiny.build()
    assert set(re.findall(r"\] (device link.*)", wheel.log)) == {"device link of src/alone.cu"}
    assert len(re.findall(r" result$", cuobjdump("-symbols", wheel.binary("cuda")), re.M)) == 2


@pytest.mark.full
def test_sources_that_are_linked_keep_their_own_rounding(tiny):
    tiny.append("src/scale.cu", "__global__ void exact(float* p) { p[0] += p[1]; }")
    tiny.append("src/factor.cu", "__global__ void fast(float* p) { p[0] *= p[1]; }")
    tiny.append("pyproject.toml", "[[tool.cuwheel.extension.override]]")
    tiny.append("pyproject.toml", 'sources = ["src/factor.cu"]\nnvcc-args = ["-ftz=true"]')
    code = cuobjdump("-sass", tiny.build().binary("cuda"))
    assert "FMUL.FTZ" in code and "FADD " in code


@pytest.mark.full
def test_a_debug_build_links_its_sources_apart_too(tiny):
    tiny.join_kernels()
    tiny.write("src/alone.cu", "__global__ void k() {}\nint f() { return cudaGetLastError(); }")
    assert "device link of src/alone.cu" in tiny.build(CUWHEEL_BUILD_TYPE="debug").log


def test_a_kernel_that_the_link_drops_fails_the_build_every_time(tiny):
    tiny.join_kernels()
    tiny.append("src/scale.cu", "__global__ void other() {}")
    tiny.option('nvcc-args = ["-Xnvlink", "--kernels-used=other"]')
    for _ in range(2):
        assert "lacks what the host code registers:\n  scale_kernel(int)\n  result" in tiny.fail()


@pytest.mark.full
def test_ptx_that_cannot_be_complete_is_refused(tiny):
    flags = ("-lib", "-rdc=true", "-gencode=arch=compute_90,code=sm_90", "-Xcompiler=-fPIC")
    tiny.run(nvcc_of(tiny), *flags, "src/factor.cu", "-o", "libf.a")
    (tiny.root / "src/factor.cu").unlink()
    tiny.option('cuda-libraries = ["f"]\nlibrary-dirs = ["."]')
    assert "prebuilt device code that has no PTX" in tiny.fail(CUWHEEL_ARCHS="90+PTX")


@pytest.mark.full
def test_a_kernel_file_whose_ptx_lacks_the_device_runtime_is_refused(tiny):
    tiny.write("k/child.cu", "__global__ void child() {}")
    tiny.write(
        "k/parent.cu", "__global__ void child();\n__global__ void go() { child<<<1, 1>>>(); }"
    )
    table = '[[tool.cuwheel.kernel]]\nname = "tiny.k"\nsources = ["k/*.cu"]\nformat = "ptx"'
    text = (tiny.root / "pyproject.toml").read_text().partition("[[")[0]
    tiny.write("pyproject.toml", text + table)
    assert "no driver could compile it:\n  __cudaCDP2" in tiny.fail()


def with_hopper(project, shared):
    source = HOPPER if shared else HOPPER.replace("= times_factor(x)", "= 2 * x")
    project.write("src/hopper.cu", source)
    call = "#ifdef CUWHEEL_HAS_SM90A\nint on_hopper(int);\nreturn on_hopper(x) + 1000;\n#endif"
    project.replace("src/scale.cu", "int scale(int x) {", "int scale(int x) {\n" + call)
    project.append("pyproject.toml", "[[tool.cuwheel.extension.override]]")
    project.append("pyproject.toml", 'sources = ["src/hopper.cu"]\narchs = "90a"')


@pytest.mark.full
@pytest.mark.parametrize("shared", [True, False])
def test_hopper_code_goes_beside_the_other_architectures(tiny, shared):
    with_hopper(tiny, shared)
    wheel = tiny.build(CUWHEEL_ARCHS="80 90+PTX")
    binary = wheel.binary("cuda")
    expected = {"sm_80.cubin", "sm_90.cubin", "sm_90.ptx", "sm_90a.cubin"}
    assert set(images(binary)) == expected - ({"sm_90.cubin"} if shared else set())
    hopper = cuobjdump("-sass", "-arch=sm_90a", binary)
    assert "USETMAXREG" in hopper and "CALL" not in hopper
    assert "hopper_kernel" not in cuobjdump("-sass", "-arch=sm_80", binary) + cuobjdump(
        "-ptx", binary
    )
    archs = wheel.python("from tiny import _core; print(_core.__cuwheel__['archs'])")
    assert archs == "['80', '90+PTX']"


@pytest.mark.gpu
@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("mode", ["split", "whole"])
def test_hopper_code_runs_where_it_was_built(tiny, shared, mode):
    query = run("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader").stdout
    own = query.split()[0].replace(".", "")
    with_hopper(tiny, shared)
    tiny.env["CUWHEEL_NVCC_MODE"] = mode
    expected = "cuda 1042" if own == "90" else "cuda 42"
    assert tiny.build(CUWHEEL_ARCHS=f"75 {own}").python(RUN) == expected
    assert tiny.build(CUWHEEL_ARCHS="75+PTX").python(RUN) == "cuda 42"


def test_an_extension_without_device_code_is_one_module(tiny, machine):
    tiny.replace("pyproject.toml", 'cuda-sources = ["src/*.cu"]\n', "")
    wheel = tiny.build()
    assert [name.rpartition("/")[2][:4] for name in wheel.names if name.endswith(".so")] == ["cpu."]
    code = "from tiny import _core; print(_core.scale(21), _core.__cuwheel__['reason'])"
    said = wheel.python(code, CUWHEEL_BACKEND="cuda", **machine(90))
    assert said.startswith("42 ") and said.endswith("it has no device code")

    shutil.copy(tiny.root / "src/cpu.cpp", tiny.root / "src/both.cpp")
    tiny.replace("pyproject.toml", '["src/cpu.cpp"]', "[]")
    tiny.replace("pyproject.toml", '"src/module.cpp"', '"src/module.cpp", "src/both.cpp"')
    tiny.append("src/both.cpp", "#ifdef CUWHEEL_WITH_CUDA\nint only_with_cuda;\n#endif")
    assert tiny.build().binary("cuda").exists()


@pytest.mark.full
def test_a_plain_init_function_is_exported(tiny):
    tiny.replace("src/module.cpp", "PyMODINIT_FUNC", 'extern "C" PyObject*')
    assert tiny.build(CUWHEEL_CUDA="off").python(RUN) == "cpu 42"


def chain(project, last):
    text = (project.root / "pyproject.toml").read_text().partition("[[")[0]
    for name, needs in {"top": "middle", "middle": "bottom", "bottom": last}.items():
        call = f"{needs}() + 1" if needs else "40"
        project.write(
            f"{name}.c", f"int {needs or name}(void); int {name}(void) {{ return {call}; }}"
        )
        text += f'[[tool.cuwheel.extension]]\nname = "tiny.{name}"\nkind = "library"\n'
        text += f'sources = ["{name}.c"]\ncpu = "sources"\nruntime-library-dirs = ["$ORIGIN"]\n'
        text += f'libraries = ["{needs}"]\n' if needs else ""
    project.write("pyproject.toml", text)
    project.env["CUWHEEL_CUDA"] = "off"


@pytest.mark.full
@pytest.mark.parametrize("one_by_one", [False, True])
def test_libraries_are_built_in_the_order_in_which_they_link(tiny, one_by_one):
    chain(tiny, last=None)
    if one_by_one:
        own = "class Own(cuwheel.BuildExt):\n def build_extension(s, e): super().build_extension(e)"
        tiny.write(
            "setup.py",
            f"import cuwheel, setuptools\n{own}\nsetuptools.setup(cmdclass={{'build_ext': Own}})",
        )
    assert tiny.build().python("import ctypes; print(ctypes.CDLL('tiny/libtop.so').top())") == "42"


def test_libraries_that_link_in_a_circle_are_refused(tiny):
    chain(tiny, last="top")
    assert "link to each other in a circle" in tiny.fail()
