"""Real builds with target=win_amd64, run under wine and read by NVIDIA's cuobjdump.exe."""

import json
import re
import sys

import numpy
import pytest

import mingw
import wine
from harness import EXTRA_TOOLKITS, PROJECTS, REFERENCE, UNOPTIMISED, run

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("from-linux")]

TAG = f"cp3{sys.version_info.minor}"
# The loader would choose the CPU module, since there is no driver.
LOAD = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("_core", sys.argv[1])
core = importlib.util.module_from_spec(spec)
"""
NO_DRIVER = 35


def build(project, config=None, **options):
    return project.build(config, **mingw.variables(), **options)


def python(wheel, code, *arguments):
    return wine.python("-c", code, *arguments, PYTHONPATH=wheel.site).stdout.strip()


def module(wheel, backend):
    (path,) = wheel.site.rglob(f"{backend}*.pyd")
    return path


def images(binary):
    listing = wine.cuobjdump("-lelf", "-lptx", binary)
    return sorted(set(re.findall(r"sm_\w+\.(?:cubin|ptx)", listing)))


def dlls(binary):
    """Beyond those of Windows itself."""
    listing = run(mingw.PREFIX / "bin/llvm-readobj", "--coff-imports", binary).stdout
    return {n for n in re.findall(r"Name: (\S+)", listing) if not re.match("api-ms|KERNEL32", n)}


def test_pip_builds_the_reference_project_and_installs_it_under_wine(
    copy_project, cuwheel_links, tmp_path
):
    options = ["-f", cuwheel_links, "-Ctarget=win_amd64", "-Carchs=80 90+PTX"]
    variables = mingw.variables() | {"CUWHEEL_TARGET": None}
    wheel = copy_project(REFERENCE).pip_wheel(*options, **variables)
    assert wheel.path.name == f"refproj-1.0-{TAG}-{TAG}-win_amd64.whl"
    assert "experimental" in wheel.log
    venv = wine.Venv.create(tmp_path / "venv")
    venv.pip("install", wheel.path)
    assert venv.python(REFERENCE / "check.py").stdout.strip() == "cpu"

    cuda = module(wheel, "cuda")
    assert cuda.name == f"cuda.{TAG}-win_amd64.pyd"
    assert images(cuda) == ["sm_80.cubin", "sm_90.cubin", "sm_90.ptx"]
    assert dlls(cuda) == dlls(module(wheel, "cpu")) == {f"python{TAG[2:]}.dll"}
    sort = "try: core.sort([2, 1])\nexcept RuntimeError as error: print(error)"
    said = python(wheel, f"{LOAD}spec.loader.exec_module(core)\n{sort}", cuda)
    assert said == "CUDA driver version is insufficient for CUDA runtime version"
    # CUB names its kernels by the list of architectures, which every pass must therefore share.
    kernels = set(re.findall(r"\.entry (\w+)", wine.cuobjdump("-ptx", cuda)))
    assert any("CUB" in name and "SM_800_900" in name for name in kernels)
    assert all(f"\0{name}\0".encode() in cuda.read_bytes() for name in kernels)


@pytest.fixture(scope="module", params=[None, *EXTRA_TOOLKITS], ids=lambda p: p and p.name)
def library(request, copy_project):
    wheel = build(copy_project("for_windows"), {"archs": "90+PTX"}, CUWHEEL_TOOLKIT=request.param)
    return wheel.site / "for_windows/libkernels.dll"


def ask(library, code):
    load = "from ctypes import *; import sys; dll = CDLL(sys.argv[1])\n"
    return wine.python("-c", load + code, library).stdout.strip()


def test_the_host_code_of_a_cuda_source_has_windows_sizes(library):
    said = ask(library, "sizes = (c_int * 5)(); dll.host_sizes(sizes); print(list(sizes))")
    assert json.loads(said) == mingw.SIZES
    assert ".b8 unpack_param_0[24]" in wine.cuobjdump("-ptx", library)


def test_the_host_registers_just_what_the_device_code_has(library):
    said = ask(library, "dll.registered.restype = c_char_p; print(dll.registered().decode())")
    ptx = wine.cuobjdump("-ptx", library)
    kernels = re.findall(r"\.entry (\w+)", ptx)
    variables = re.findall(r"^\.visible \.(?:global|const) .*? \.[bu]32 (\w+)", ptx, re.M)
    assert sorted(said.split()) == sorted(kernels + variables)
    assert len(kernels) == 6 and variables.count("calls") == 2


def test_arithmetic_is_nvccs(library, tmp_path):
    def operations(ptx, kernel):
        body = ptx.partition(f".entry {kernel}(")[2].partition("ret;")[0]
        return sorted(re.findall(r"\b(?:div|sqrt|fma|mul|add)[.a-z]*\.f32", body))

    ours = wine.cuobjdump("-ptx", library)
    for kernel, flags in {"exact": [], "fast": ["--use_fast_math", "-fmad=false"]}.items():
        source = PROJECTS / f"for_windows/src/{kernel}.cu"
        run("nvcc", "-ptx", *flags, source, "-o", tmp_path / "nvcc.ptx")
        expected = operations((tmp_path / "nvcc.ptx").read_text(), kernel)
        assert expected and operations(ours, kernel) == expected


def test_threads_exceptions_and_thread_local_variables_work(library):
    said = ask(library, "dll.threads.restype = c_char_p; print(dll.threads().decode())")
    assert said == "called once, threw and ended with its variables intact"
    assert not dlls(library)


@pytest.mark.parametrize(
    "config", [{"build-type": "debug"}, {"build-type": "profile", "lto": "off"}], ids=str
)
def test_other_build_types_have_line_numbers(tiny, config):
    wheel = build(tiny, config | {"archs": "90-virtual"})
    assert images(module(wheel, "cuda")) == ["sm_90.ptx"]
    (ptx,) = tiny.root.glob("build/cuwheel/device_link*/sm_90.ptx")
    assert "\t.loc" in ptx.read_text() and "times_factor" in ptx.read_text().partition(".entry")[2]


def test_rdc_false_builds_each_source_alone(tiny):
    tiny.option("rdc = false")
    assert "remove rdc = false" in tiny.fail(**mingw.variables())
    tiny.join_kernels()
    wheel = build(tiny)
    assert python(wheel, f"{LOAD}print(core.scale(1))", module(wheel, "cuda")) == f"-{NO_DRIVER}"


def test_an_override_builds_for_its_own_architecture(tiny):
    tiny.write("src/hopper.cu", '__global__ void wait() { asm("wgmma.fence.sync.aligned;"); }')
    tiny.option('[[tool.cuwheel.extension.override]]\nsources = ["src/hopper.cu"]\narchs = "90a"')
    wheel = build(tiny, {"archs": "80 90"})
    assert images(module(wheel, "cuda")) == ["sm_80.cubin", "sm_90.cubin", "sm_90a.cubin"]


def test_kernel_files(example):
    wheel = build(example("kernels"), {"archs": "90+PTX"})
    for name in ("alone", "linked"):
        ptx = (wheel.site / f"demo/{name}.ptx").read_text()
        assert ".entry" in ptx and ".extern .func" not in ptx
        assert images(wheel.site / f"demo/{name}_binary.fatbin") == ["sm_90.cubin", "sm_90.ptx"]


def test_builds_for_both_systems_share_a_tree_and_the_cache(tiny):
    first = build(tiny)
    linux = tiny.build()
    again = build(tiny)
    assert "5 of 5 from the cache" in again.log
    assert first.names == again.names and not any(name.endswith(".so") for name in again.names)
    assert module(first, "cuda").read_bytes() == module(again, "cuda").read_bytes()
    assert "linux" in linux.path.name and not any(name.endswith(".pyd") for name in linux.names)
    tiny.replace("src/tiny.h", "FACTOR 2", "FACTOR 3")
    assert python(build(tiny), "from tiny._core import scale; print(scale(1))") == "3"


def test_a_second_isolated_build_comes_from_the_cache(tiny, cuwheel_links):
    tiny.join_kernels()
    logs = [tiny.pip_wheel("-f", cuwheel_links, **mingw.variables()).log for _ in range(2)]
    assert "4 of 4 from the cache" in logs[1]


def test_without_a_toolkit_it_builds_the_cpu_module_and_ignores_linuxs_flags(tiny):
    linux = {"CXX": "g++", "LDFLAGS": "-Wl,-z,relro", "CPATH": "/usr/include"}
    wheel = build(tiny, no_toolkit=True, CXXFLAGS="-fPIC -I/usr/include -D FACTOR=5", **linux)
    assert "CPATH, CXX, LDFLAGS, the compiler flags -fPIC -I/usr/include\n" in wheel.log
    assert [path.name for path in wheel.site.rglob("*.pyd")] == [f"cpu.{TAG}-win_amd64.pyd"]
    assert python(wheel, "from tiny._core import scale; print(scale(2))") == "10"


@pytest.mark.parametrize("name", ["abi3", "cython", "nanobind"])
def test_other_bindings(example, name):
    project = example(name)
    wheel = build(project, {"cuda": "off"}, **UNOPTIMISED)
    assert python(wheel, (project.root / "check.py").read_text()) == "cpu"
    if name == "abi3":
        assert wheel.path.name.endswith("-cp310-abi3-win_amd64.whl")
        assert dlls(wheel.site / "demo/_core/cpu.pyd") == {"python3.dll"}


def test_numpys_headers_are_windows(tiny):
    check = "static_assert(NPY_SIZEOF_LONG == 4 && sizeof(npy_int64) == 8 && SIZEOF_LONG == 4);"
    tiny.append("src/module.cpp", f"#include <numpy/npy_common.h>\n{check}")
    tiny.option(f"include-dirs = [{json.dumps(numpy.get_include())}]")
    assert "for the CPU" in build(tiny, {"cuda": "off"}).log


def test_each_function_that_pythons_dll_exports_can_be_linked(tiny):
    def names(library):
        listing = run(mingw.PREFIX / "bin/llvm-nm", library).stdout
        return set(re.findall(r"__imp_(P[yY]\w+)", listing))

    build(tiny, {"cuda": "off"})
    (ours,) = tiny.root.glob("build/cuwheel/win_amd64/libs/python3?*.lib")
    headers = "".join(p.read_text("latin-1") for p in wine.PYTHON.parent.glob("include/**/*.h"))
    declared = set(re.findall(r"\w+", headers)) - set(re.findall(r"#\s*define (\w+)", headers))
    assert names(wine.PYTHON.parent / "libs" / ours.name) & declared <= names(ours)


def test_the_project_of_cuwheel_new_passes_its_tests_emulated(copy_project, tmp_path):
    run(sys.executable, "-m", "cuwheel", "new", "demo", cwd=tmp_path)
    project = copy_project(tmp_path / "demo")
    wheel = build(project, {"cuda": "off"})
    tests = ("-m", "pytest", "-q", "-p", "no:cacheprovider", project.root / "tests")
    assert " passed" in wine.python(*tests, PYTHONPATH=wheel.site).stdout


@pytest.mark.parametrize("name", ["addresses", "barriers"])
def test_emulated_programs_pass(example, name):
    project = example("library")
    project.write("main.cu", (PROJECTS.parent / f"emulation/programs/{name}.cu").read_text())
    project.option('[[tool.cuwheel.extension]]\nname = "demo.program"\nkind = "library"')
    project.option('cuda-sources = ["main.cu"]\ncpu = "emulate"\nundef-macros = ["NDEBUG"]')
    program = build(project, {"cuda": "off"}, CXXFLAGS="-O1").site / "demo/libprogram.dll"
    assert ask(program, "sys.exit(dll.main())") == "passed"


def test_a_module_links_the_projects_own_library(tiny):
    tiny.replace("pyproject.toml", '["src/cpu.cpp"]', '[]\nlibraries = ["scaling", "dl", "m"]')
    tiny.option('[[tool.cuwheel.extension]]\nname = "tiny.scaling"\nkind = "library"')
    tiny.option('cuda-sources = ["src/*.cu"]\ncpu-sources = ["src/cpu.cpp"]')
    tiny.option('export-symbols = ["_Z*"]')
    wheel = build(tiny, {"cuda": "off"})
    assert "libscaling.dll" in dlls(module(wheel, "cpu"))
    assert python(wheel, "from tiny._core import scale; print(scale(4))") == "8"


def test_cuda_libraries_are_nvidias_dlls(tiny, cuwheel_links):
    tiny.option('cuda-libraries = ["cuda", "curand"]')
    calls = "int version; int status = curandGetVersion(&version) + cuInit(0);"
    tiny.append("src/scale.cu", f"#include <cuda.h>\n#include <curand.h>\n{calls}")
    wheel = tiny.pip_wheel("-f", cuwheel_links, "-Ctoolkit=pip", **mingw.variables())
    assert "needs nvidia-curand" in wheel.log and "curand64_10.dll" in dlls(module(wheel, "cuda"))


def prebuild(project, source, text, *flags):
    """As Microsoft's compiler would, with its checks of the stack."""
    project.write(source, text)
    clang, archiver = (mingw.PREFIX / "bin" / name for name in ("clang-22", "llvm-ar"))
    project.run(clang, "--driver-mode=cl", "/c", "/GS", "/MD", *flags, source, "/Foother.obj")
    project.run(archiver, "rcs", "other.lib", "other.obj")
    project.option('libraries = ["other"]\nlibrary-dirs = ["."]')


def test_a_c_library_of_msvcs_works(tiny):
    text = 'int triple(int x) { volatile char big[9000] = "3"; return (big[0] - 48) * x; }'
    prebuild(tiny, "other.c", text)
    tiny.replace("src/cpu.cpp", "int scale(int x) {", 'extern "C" int triple(int);\n&')
    tiny.replace("src/cpu.cpp", "& return FACTOR * x;", "int scale(int x) { return triple(x);")
    wheel = build(tiny, {"cuda": "off"})
    assert python(wheel, "from tiny._core import scale; print(scale(4))") == "12"


def test_a_cxx_library_of_msvcs_is_refused(tiny):
    prebuild(tiny, "other.cpp", "int triple(int x) { return 3 * x; }")
    said = tiny.fail({"cuda": "off"}, **mingw.variables())
    assert "other.lib, a C++ library that MSVC built" in said and "only C can pass" in said


@pytest.mark.parametrize(
    ("kind", "file"), [("-shared", "libother.so"), ("-c", "libother.a")], ids=["so", "object"]
)
def test_a_library_for_linux_is_refused(tiny, kind, file):
    tiny.run("g++", kind, "-fPIC", "src/cpu.cpp", "-o", file)
    tiny.option('libraries = ["other"]\nlibrary-dirs = ["."]')
    assert f"{file}, which was built for Linux" in tiny.fail({"cuda": "off"}, **mingw.variables())


def test_awkward_paths_and_macros_arrive_as_written(copy_project):
    project = copy_project("tiny", "a b,$é")
    (project.root / "src/scale.cu").rename(project.root / "src/sca le,$é.cu")
    project.option("""define-macros = ['TEXT="a, $b"']""")
    wheel = build(project)
    said = python(wheel, f"{LOAD}print(core.text(), core.scale(1))", module(wheel, "cuda"))
    assert said == f"a, $b -{NO_DRIVER}"
