"""Paths, macros, flags and mistakes as they occur in real projects."""

import json
import re
import shutil
import sys

import pytest

from harness import cuobjdump, images, run

RUN = "from tiny._core import *; print(backend(), scale(21))"
AWKWARD = "a b,c$HOME:d é'`x`#%(1)"


def test_awkward_paths_build_and_are_cached(copy_project):
    project = copy_project("tiny", f"in {AWKWARD}")
    (project.root / "src").rename(project.root / AWKWARD)
    outside = project.root.parent / f"include {AWKWARD}"
    outside.mkdir()
    (project.root / AWKWARD / "tiny.h").rename(outside / "tiny.h")
    (project.root / AWKWARD / "scale.cu").rename(project.root / AWKWARD / f"-{AWKWARD}.CU")
    project.replace("pyproject.toml", '*.cu"', '*.[cC][uU]"')
    project.replace("pyproject.toml", "src/", f"{AWKWARD}/")
    project.option(f"include-dirs = [{json.dumps(str(outside))}]")
    project.build(CUWHEEL_ARCHS="90+PTX", TMPDIR=outside)
    wheel = project.build(CUWHEEL_ARCHS="90+PTX")
    assert "5 of 5 from the cache" in wheel.log
    assert images(wheel.binary("cuda")) == ["sm_90.cubin", "sm_90.ptx"]
    assert wheel.python(RUN, CUWHEEL_BACKEND="cpu") == "cpu 42"


def test_a_macro_arrives_as_written_in_every_compiler(tiny):
    text = 'a,b "c" $HOME `id` \\ é; CUWHEEL_FOLDER'
    literal = json.dumps(text, ensure_ascii=False)
    tiny.option(f"define-macros = {json.dumps([f'TEXT={literal}', 'PAIR=1,2', 'BARE'])}")
    tiny.append("src/factor.cu", f"static_assert(sizeof(TEXT) == {len(text.encode()) + 1});")
    tiny.append(
        "src/factor.cu", "constexpr int pair[] = {PAIR};\nstatic_assert(pair[1] == BARE + 1);"
    )
    assert tiny.build().python("from tiny._core import *; print(text())") == text


def test_sources_with_a_byte_order_mark_and_crlf_build(tiny):
    for path in tiny.root.glob("src/*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert tiny.build().python(RUN, CUWHEEL_BACKEND="cpu") == "cpu 42"


def test_flags_from_the_environment_reach_the_host_tools(tiny):
    tiny.append("src/factor.cu", "static_assert(FACTOR == 7 && _OPENMP);")
    wheel = tiny.build(
        CXXFLAGS="-flto -Wp,-DFACTOR=7,-DOTHER -fopenmp -Wall -Wpedantic",
        LDFLAGS="-flto -Wl,-z,now,--build-id=0xabcdef12 -fopenmp",
    )
    assert wheel.python(RUN, CUWHEEL_BACKEND="cpu") == "cpu 147"
    assert images(wheel.binary("cuda")) == ["sm_90.cubin"]
    assert "abcdef12" in run("readelf", "-n", wheel.binary("cuda")).stdout
    assert "line directive" not in wheel.log


def test_sources_of_one_name_and_sources_shared_or_above_do_not_collide(tiny):
    names = {"a/k.cu": "one", "b/k.cu": "two", "k.cpp": "three", "../k.cu": "four"}
    for name, function in names.items():
        kernel = "static __global__ void own() {}\n" if name.endswith(".cu") else ""
        launch = "own<<<1, 1>>>();" if kernel else ""
        tiny.write(name, f"{kernel}int {function}() {{ {launch} return 1; }}")
    tiny.append("k.cpp", "int one(), two(), four();")
    tiny.append("k.cpp", "int sum = one() + two() + three() + four();")
    tiny.replace("pyproject.toml", '"src/*.cu"', f'"src/*.cu", {json.dumps(list(names))[1:-1]}')
    tiny.option(
        '[[tool.cuwheel.extension]]\nname = "tiny.other._core"\ndefine-macros = ["FACTOR=3"]'
    )
    tiny.option('sources = ["src/module.cpp", "src/*.cu"]\ncpu-sources = ["src/cpu.cpp"]')
    wheel = tiny.build()
    code = "import tiny._core as a, tiny.other._core as b; print(a.scale(1), b.scale(1))"
    assert wheel.python(code, CUWHEEL_BACKEND="cpu") == "2 3"
    (first,) = wheel.site.glob("tiny/_core/cuda.*")
    assert len(re.findall(r"Function : .*own", cuobjdump("-sass", first))) == 3


@pytest.mark.parametrize("name", ["src/*.cuda", "src/missing.cu"])
def test_a_source_that_is_not_there_is_named(tiny, name):
    tiny.replace("pyproject.toml", "src/*.cu", name)
    assert f"'{name}' in cuda-sources of tiny._core matches no file" in tiny.fail(no_toolkit=True)


@pytest.mark.parametrize("settings", [{}, {"lto": "off"}, {"archs": "90-virtual"}])
def test_an_undefined_device_function_is_named(tiny, settings):
    tiny.replace("src/factor.cu", "times_factor", "misspelt")
    assert "times_factor" in tiny.fail(settings)


@pytest.mark.parametrize(("source", "backend"), [("cpu.cpp", "CPU"), ("scale.cu", "CUDA")])
def test_an_undefined_host_function_is_named(tiny, source, backend):
    tiny.replace(f"src/{source}", "int scale(", "int misspelt(")
    message = tiny.fail()
    assert f"The {backend} build of tiny._core" in message and "scale(int)" in message


def test_a_module_of_another_name_is_refused(tiny):
    tiny.replace("src/module.cpp", "PyInit__core", "PyInit_core")
    assert "does not define PyInit__core (it has: PyInit_core)" in tiny.fail()


def test_a_path_of_the_build_is_refused_or_noted(tiny):
    tiny.write("helper.c", "int helper(void) { return 1; }")
    tiny.run("gcc", "-shared", "-fPIC", "helper.c", "-o", "libhelper.so")
    tiny.append("src/module.cpp", 'extern "C" int helper();\nint used = helper();')
    tiny.option('extra-objects = ["lib/libhelper.so"]')
    (tiny.root / "lib").mkdir()
    shutil.move(tiny.root / "libhelper.so", tiny.root / "lib")
    assert "would load lib/libhelper.so by that path" in tiny.fail()
    tiny.replace("pyproject.toml", 'extra-objects = ["lib/libhelper.so"]', 'libraries = ["helper"]')
    tiny.option('library-dirs = ["lib"]')
    assert "gone after the build" in tiny.fail(LDFLAGS="-Wl,-rpath,/tmp/pip-build-env-x/lib")
    assert "other machines may not have" in tiny.build(LDFLAGS="-Wl,-rpath,/opt/lib").log


def test_no_path_of_this_machine_is_in_the_wheel(tiny):
    tiny.option('libraries = ["cudart"]')
    tiny.append("src/scale.cu", "#include <cstdio>\nint shown = std::puts(__FILE__);")
    wheel = tiny.build()
    toolkit = re.search(r" at (\S+)/bin/nvcc", wheel.log)[1]
    for name in wheel.names:
        data = (wheel.site / name).read_bytes()
        assert str(tiny.root).encode() not in data and f"{toolkit}/".encode() not in data
    assert "cudart" not in run("readelf", "-d", wheel.binary("cuda")).stdout


def test_verbose_shows_every_command(tiny):
    log = tiny.build({"verbose": "on", "cache-dir": "off"}).log
    for words in ("cicc", "-arch compute_90", "nvlink", "fatbinary", "src/cpu.cpp -MD", "-shared"):
        assert words in log


@pytest.mark.parametrize("build_type", ["profile", "debug"])
def test_profile_and_debug_builds_name_their_source_lines(tiny, build_type):
    binary = tiny.build({"build-type": build_type}, CUWHEEL_ARCHS="90").binary("cuda")
    assert ".debug_info" in run("readelf", "-SW", binary).stdout
    listing = cuobjdump("-elf", binary)
    assert ".debug_line" in listing and str(tiny.root) in listing and "scale.cu" in listing


@pytest.mark.gpu
@pytest.mark.full
@pytest.mark.parametrize("build_type", ["profile", "debug"])
def test_nvidias_tools_show_the_source(tiny, build_type):
    use = [sys.executable, "-c", RUN]
    env = {"PYTHONPATH": tiny.build({"build-type": build_type}).site, "check": False}
    ncu = "ncu --clock-control none --section SourceCounters --import-source yes --page source"
    report = run(*ncu.split(), "--print-source", "cuda,sass", "--csv", *use, **env).stdout
    assert "scale.cu" in report and "times_factor(x)" in report
    tiny.replace("src/scale.cu", "{ result =", "{ (&result)[x << 24] =")
    env["PYTHONPATH"] = tiny.build({"build-type": build_type}).site
    assert re.search(
        r"Invalid __global__ write.*scale.cu:6", run("compute-sanitizer", *use, **env).stdout, re.S
    )
