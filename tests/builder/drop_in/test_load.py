"""`load` and `load_inline`."""

import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from frameworks import printed
from harness import REPOSITORY, environment

pytestmark = pytest.mark.full

LOAD = """
import os, torch
from cuwheel.torch import load
def build(**options):
    return load("mine", ["src/module.cpp", "src/kernel.cu"], **options)
"""
NO_PROCESS = """
import sys
def refuse(event, args):
    assert event != "subprocess.Popen" or "jit_worker" not in str(args), "it built again"
sys.addaudithook(refuse)
"""
INLINE = """
import os, torch
from cuwheel.torch import load_inline
module = load_inline(
    "inline",
    "#include <pybind11/pybind11.h>\\nint twice(int);",
    '''__managed__ int cell;
    __global__ void kernel(int value) { cell = 2 * value; }
    int twice(int value) {
      kernel<<<1, 1>>>(value);
      return cudaDeviceSynchronize() == cudaSuccess ? cell : -1;
    }''',
    functions=["twice"],
    with_pytorch_error_handling=False,
    no_implicit_headers=True,
)
"""


@pytest.fixture
def script(project, python):
    return lambda code, **env: printed(project.run(python, "-c", code, **env))


def test_the_flags_are_those_of_pytorchs_load(script, for_pytorch, tmp_path):
    code = LOAD + "print(build(extra_cflags=['-O2'], extra_cuda_cflags=['-DMINE=3']).seen())"
    theirs = script(
        code.replace("cuwheel.torch", "torch.utils.cpp_extension"),
        TORCH_EXTENSIONS_DIR=tmp_path / "theirs",
        **for_pytorch,
    )
    assert script(code) == theirs


def test_a_second_process_builds_nothing_until_a_header_changes(script, project):
    code = LOAD + "print(build().seen()[1].split()[-1])"
    assert script(code) == script(NO_PROCESS + code) == "MINE"
    project.append("src/seen.h", "#define MINE edited")
    assert script(code) == "edited"


def test_it_works_from_any_folder_and_leaves_the_process_where_it_was(script, project):
    code = LOAD.replace('"src/', f'"{project.root}/src/')
    before = sorted(project.root.rglob("*"))
    assert script(code + "os.chdir('/'); build(); print(os.getcwd())") == "/"
    assert sorted(project.root.rglob("*")) == before


def test_changed_flags_in_one_process_give_a_new_module(script):
    code = LOAD + "print(*(build(extra_cflags=[f'-DMINE={n}']).seen()[0][-1] for n in (1, 2)))"
    assert script(code) == "1 2"


def test_a_library_of_operators_is_loaded_and_its_path_returned(script):
    code = LOAD + "print(build(is_python_module=False) in torch.ops.loaded_libraries)"
    assert script(code) == "True"


def test_a_compile_error_is_an_exception_and_the_corrected_source_loads(script):
    code = """
good = open("src/kernel.cu").read()
open("src/kernel.cu", "a").write("int broken = no_such_name;")
for _ in range(2):
    try:
        build()
    except RuntimeError as error:
        print(str(error).count('"no_such_name" is undefined'))
open("src/kernel.cu", "w").write(good)
print(len(build().seen()))
"""
    assert script(LOAD + code).split() == ["1", "1", "2"]


def test_a_wrong_call_gets_pytorchs_message_which_libraries_match(script):
    code = "from cuwheel.torch import _jit_compile as f\ntry: f()\nexcept TypeError as e: print(e)"
    assert script(code).startswith("_jit_compile() missing")


def test_eight_ranks_build_once(script, tmp_path):
    code = LOAD + "print(len(build(verbose=True).seen()))"
    with ThreadPoolExecutor(8) as pool:
        logs = list(pool.map(lambda _: script(code, CUWHEEL_CACHE_DIR=tmp_path / "c"), range(8)))
    assert [log[-1] for log in logs] == ["2"] * 8
    assert sum("cuwheel: built" in log for log in logs) == 1


def test_a_killed_process_leaves_no_lock(script, project, python, tmp_path):
    env = environment(**project.env | {"CUWHEEL_CACHE_DIR": tmp_path / "cache"})
    with subprocess.Popen([python, "-c", LOAD + "build()"], cwd=project.root, env=env) as victim:
        while not any(tmp_path.glob("extensions/**/*.began")):
            assert victim.poll() is None
            time.sleep(0.02)
        victim.send_signal(signal.SIGKILL)
    assert script(LOAD + "print(len(build().seen()))") == "2"


@pytest.mark.parametrize("how", ["install", "variable"])
def test_pytorchs_own_load_can_be_made_ours(script, how, tmp_path):
    start = {
        "install": "import cuwheel.torch; cuwheel.torch.install()",
        # An editable install of cuwheel lacks the file that a wheel puts in site-packages.
        "variable": f"import site; site.addsitedir({str(tmp_path)!r})",
    }
    shutil.copy(REPOSITORY / "builder/cuwheel-torch.pth", tmp_path)
    code = start[how] + LOAD.replace("cuwheel.torch", "torch.utils.cpp_extension")
    said = script(code + "build(verbose=True)", CUWHEEL_TORCH="1" if how == "variable" else None)
    assert "cuwheel: built mine" in said


def test_load_inline_makes_the_bindings(script):
    assert script(INLINE + "print(module.twice.__name__)") == "twice"


@pytest.mark.gpu
def test_its_kernel_runs(script):
    assert script(INLINE + "print(module.twice(21))", TORCH_CUDA_ARCH_LIST=None) == "42"
