"""`build-type = "check"`, on planted bugs, their correct twins, and code that only looks wrong."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from cuwheel._messages import UserError
from cuwheel._toolchain import checker
from cuwheel._toolchain.host.gnu.compiler import Gnu
from emulated_programs import compiled, emulated
from harness import conda_environment, exports, run
from sanitizer import PLANTED, findings, planted

pytestmark = pytest.mark.xdist_group("check")

BUGS = planted()
ANSWERS = Path(__file__).with_name("answers") / "planted.json"
CHECK = {"CUWHEEL_BUILD_TYPE": "check"}
# The GPU's finding, and those of ours that mean the same.
SAME = {
    "Invalid __": "access out of bounds|misaligned address|use after free|(null|host) pointer",
    "Race reported": "race on shared memory",
    "Uninitialized": "read of unset memory",
    "Host API memory access": "read of unset memory",
    "Barrier error": "the mask|not every thread",
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return emulated(PLANTED, tmp_path_factory.mktemp("check"), **CHECK)


def assert_reports(program, name):
    kind, places = BUGS[name]
    log = run(*program, name, check=False).stdout
    report = log.partition("emulated CUDA: ")[2].partition("\nemulated CUDA: ")[0]
    named = re.findall(r"(?:^ *|wait at )(?:\./)?(\w+\.cuh:\d+)", report, re.M)
    assert kind in report.partition("\n")[0] and set(named) == places, log
    assert re.search(r"block \d+,\d+,\d+, thread \d+,\d+,\d+", report), log
    assert re.search(r"^cudaError", log, re.M), log


def assert_is_quiet(program):
    assert run(*program, "twins", "suspicious").stdout == "cudaSuccess\n"


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_is_reported_at_its_lines(name, program):
    assert_reports(program, name)


def test_correct_code_is_not_reported(program):
    assert_is_quiet(program)


def test_it_finds_all_that_compute_sanitizer_does():
    answers = json.loads(ANSWERS.read_text())
    assert answers.pop("twins") == {} and set(answers) == set(BUGS)
    for name, found in answers.items():
        meanings = [ours for text in found.values() for gpus, ours in SAME.items() if gpus in text]
        assert not found or any(re.match(each, BUGS[name][0]) for each in meanings), name


@pytest.mark.gpu
@pytest.mark.full
def test_compute_sanitizer_finds_no_more(tmp_path):
    found = findings(compiled(PLANTED, tmp_path, "-lineinfo"), ["twins", *BUGS])
    answers = json.loads(ANSWERS.read_text())
    assert any(found.values())
    assert not [name for name in found if found[name] and not answers[name]], found


def test_a_report_names_the_kernel_the_threads_and_the_memory(program):
    done = run(*program, "no_guard", check=False)
    assert "access out of bounds in kernel no_guard<true>\n" in done.stdout
    assert re.search(
        r"block 3,0,0, thread 4,0,0 writes 4 bytes at offset 400 of an allocation "
        r"\(400 bytes, from planted.cuh:\d+\)",
        done.stdout,
    )
    assert "cudaErrorIllegalAddress" in done.stdout and done.returncode == 66


def test_it_can_go_on_after_a_finding(program):
    names = ["reused_tile", "short_copy", "reused_tile", "host_heap"]
    done = run(*program, *names, check=False, CUWHEEL_CHECK_CONTINUE=1)
    kernels = re.findall(r"^emulated CUDA: .* in kernel (\w+)", done.stdout, re.M)
    assert list(dict.fromkeys(kernels)) == ["reused_tile", "short_copy", "host_heap"]
    assert kernels.count("short_copy") == 1
    assert "cudaSuccess" in done.stdout and done.returncode == 66


def test_findings_can_be_ignored_by_kind_or_line(program):
    ignored = f"unset,host-pointer,{min(BUGS['reused_tile'][1])}"
    names = ["reused_tile", "short_copy", "host_heap"]
    assert run(*program, *names, CUWHEEL_CHECK_IGNORE=ignored).stdout == "cudaSuccess\n"
    assert run(*program, "half_mask", check=False, CUWHEEL_CHECK_IGNORE=ignored).returncode == 66
    done = run(*program, "twins", check=False, CUWHEEL_CHECK_IGNORE="races")
    assert done.returncode == 2 and "has 'races'. Give race, unset" in done.stdout


LAUNCH = """
import sys, numpy as np
from emulated_library import kernels_of
kernel, memory = kernels_of(sys.argv[1])["own_bytes"], np.zeros(2048, np.uint8)
for halves in memory[1024:], memory, memory[1024:]:
    print(kernel(8, 64, memory, halves))
"""


def test_a_librarys_launch_takes_host_memory_and_returns_the_report(program):
    path = os.pathsep.join(sys.path)
    lines = run(sys.executable, "-c", LAUNCH, program[-1], PYTHONPATH=path).stdout.splitlines()
    assert lines[0] == lines[-1] == "None"
    assert "race on global memory in kernel own_bytes" in lines[1]


@pytest.mark.full
def test_a_project_is_checked_and_needs_no_sanitizer_library(tiny):
    tiny.replace("pyproject.toml", 'cpu-sources = ["src/cpu.cpp"]', 'cpu = "emulate"')
    tiny.replace("src/scale.cu", "{ result =", "{ (&result)[x / 100] =")
    wheel = tiny.build({"build-type": "check", "cuda": "off"})
    assert exports(wheel.binary("cpu")) == ["PyInit__core"]
    assert "san.so" not in run("readelf", "-d", wheel.binary("cpu")).stdout
    assert wheel.python("from tiny._core import scale; print(scale(21))") == "42"
    code = "from tiny._core import scale; scale(100)"
    done = run(sys.executable, "-c", code, check=False, PYTHONPATH=wheel.site)
    assert "src/scale.cu:6: access out of bounds" in done.stdout and done.returncode == 66


def test_an_old_compiler_is_refused():
    host = Gnu(("g++",), "/bin/g++", "g++ (Debian 10.2.1-6) 10.2.1 20210110", "x86_64", "linux")
    with pytest.raises(UserError, match=r"requires GCC 11 or later.* Name a newer one in CXX"):
        checker.compile_runtime(host, [])


THRUST = """\
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
__global__ void bump(int* x) { x[threadIdx.x] += 1; }
int main(int count, char** words) {
  thrust::device_vector<int> device(32, 1);
  thrust::host_vector<int> host(32);
  int* x = *words[1] == 'h' ? host.data() : thrust::raw_pointer_cast(device.data());
  bump<<<1, 32 + (*words[1] == 'o')>>>(x);
  printf("%d\\n", int(device[31]));
}
"""


@pytest.mark.full
def test_thrusts_vectors_are_told_apart(tmp_path):
    (tmp_path / "k.cu").write_text(THRUST)
    program = emulated(tmp_path / "k.cu", tmp_path, **CHECK)
    assert run(*program, "device").stdout == "2\n"
    assert "k.cu:3: host pointer" in run(*program, "host", check=False).stdout
    assert "k.cu:3: access out of bounds" in run(*program, "outside", check=False).stdout


@pytest.mark.full
def test_clang_agrees(tmp_path):
    compiler = conda_environment(tmp_path / "clang", "clangxx") / "clang++"
    program = emulated(PLANTED, tmp_path, CXX=compiler, **CHECK)
    assert_is_quiet(program)
    # Nothing lies between two variables of one declaration, and only GCC tests their sizes.
    for name in BUGS.keys() - {"past_variable"}:
        assert_reports(program, name)
