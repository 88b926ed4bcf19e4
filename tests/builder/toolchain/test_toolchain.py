"""Which toolkit and host compiler are chosen. Scripts around the real ones stand in for others."""

import os
import shutil
import sys
import sysconfig

import pytest

from cuwheel._cache import Cache
from cuwheel._config.settings import merge_settings
from cuwheel._messages import UserError
from cuwheel._toolchain import choose as toolchain_choice
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.device.nvcc.toolkit import probe_nvcc
from cuwheel._toolchain.host.gnu import find as gnu
from harness import TOOLKIT_VARIABLES, environment, run
from plans import plan

TOO_NEW = (
    "host_config.h:1:2: error: #error -- unsupported GNU version! gcc versions later than 9 are "
    "not supported! The nvcc flag '-allow-unsupported-compiler' can be used to override this"
)
GLIBC_CLASH = 'mathcalls.h(79): error: exception specification is incompatible with that of "cospi"'


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def real(shared_cache):
    """This machine's own choice."""
    return toolchain_choice.choose(
        merge_settings({}, environment(), {}), os.environ, Cache(shared_cache)
    )


@pytest.fixture
def choose(real, monkeypatch, shared_cache, tmp_path):
    """On a machine with no toolkit but those that the test makes, and no g++ but the real one."""
    tools = tmp_path / "tools"
    script(tools / "g++", f'PATH="{os.environ["PATH"]}" exec "{real.host.path}" "$@"')
    for name in ("sed", "grep"):
        (tools / name).symlink_to(shutil.which(name))
    monkeypatch.setattr(find, "SYSTEM_FOLDERS", (f"{tmp_path}/cuda-*",))
    monkeypatch.setattr(find, "in_wheels", list)
    monkeypatch.setattr(find, "_is_conda", lambda prefix, env: prefix == f"{tmp_path}/conda")
    monkeypatch.delenv("NVCC_PREPEND_FLAGS", raising=False)

    def choose(*path, **variables):
        monkeypatch.setenv("PATH", os.pathsep.join(map(str, [*path, tools])))
        environ = {"PATH": os.environ["PATH"], **{k: str(v) for k, v in variables.items()}}
        return toolchain_choice.choose(
            merge_settings({}, environ, {}), environ, Cache(shared_cache)
        )

    return choose


@pytest.fixture
def toolkit(real, tmp_path):
    """Makes one that claims a version, and perhaps lacks an architecture. Returns its bin."""

    def make(folder, version, without="none"):
        nvcc = f'"{real.toolkit.nvcc.path}" "$@"'
        text = f"""case "$1" in
          --version) echo "Cuda compilation tools, release {version}, V{version}.1";;
          --help|--list-gpu-code) {nvcc} | sed s/sm_{without}//g;;
          *) exec {nvcc};;
        esac"""
        return script(tmp_path / folder / "bin" / "nvcc", text).parent

    return make


def refusal(choose, *path, **variables):
    with pytest.raises(UserError) as caught:
        choose(*path, **variables)
    return str(caught.value)


def notices(toolchain):
    return "\n".join([*toolchain.passed_over, *toolchain.notices])


def test_the_search_goes_through_path_conda_wheels_and_system_folders(
    choose, toolkit, tmp_path, monkeypatch
):
    assert choose().reason == "no CUDA toolkit was found"
    toolkit("cuda-12.9", "12.9")
    toolkit("cuda-12.10", "12.10")
    assert choose().reason.endswith("cuda-12.10/bin/nvcc (from a system folder)")
    wheel = toolkit("wheel", "13.0")
    monkeypatch.setattr(find, "in_wheels", lambda: [f"{wheel}/nvcc"])
    assert "(from NVIDIA's wheels)" in choose().reason
    conda = toolkit("conda", "12.4").parent
    assert "(from conda)" in choose(CONDA_PREFIX=conda).reason
    assert "(from PATH)" in choose(toolkit("a", "12.1"), CONDA_PREFIX=conda).reason


def test_wheels_in_the_environment_are_found_from_an_isolated_build(tmp_path, monkeypatch):
    nvcc = script(tmp_path / "nvidia/cu13/bin/nvcc", "")
    monkeypatch.setattr(sys, "path", [])
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path))
    assert find.in_wheels() == [str(nvcc)]


def test_a_variable_beats_path_and_the_log_says_so(choose, toolkit):
    home, other = toolkit("home", "12.4").parent, toolkit("other", "12.6")
    chosen = choose(other, CUDA_HOME=home, CUDA_PATH=home)
    assert chosen.reason == f"using CUDA 12.4 at {home}/bin/nvcc (from CUDA_HOME)"
    assert f"CUDA 12.6 at {other}/nvcc (from PATH): CUDA_HOME comes first" in notices(chosen)
    assert "passed over" not in notices(choose(toolkit("wrapper", "12.4"), CUDA_HOME=home))


def test_the_first_that_fits_is_taken_and_each_other_is_explained(choose, toolkit, tmp_path):
    path = [
        script(tmp_path / "broken/nvcc", "echo no licence; exit 1").parent,
        toolkit("old", "10.2"),
        toolkit("new", "13.1"),
        toolkit("narrow", "12.1", without="90"),
        toolkit("right", "12.2"),
    ]
    wishes = {"CUWHEEL_TOOLKIT_VERSION": "<13", "CUWHEEL_ARCHS": "90"}
    chosen = choose(*path, **wishes)
    assert chosen.toolkit.nvcc.version == "12.2"
    causes = ["no licence", "is too old", "outside toolkit-version <13", "cannot build sm_90"]
    for cause, notice in zip(causes, chosen.passed_over, strict=True):
        assert notice.startswith("passed over") and cause in notice and "\n" not in notice
    message = refusal(choose, *path[:-1], **wishes)
    assert all(cause in message for cause in causes) and "CUWHEEL_CUDA=off" in message


def test_a_named_toolkit_is_used_or_refused(choose, toolkit):
    old = toolkit("old", "10.2")
    message = refusal(choose, toolkit("good", "12.4"), CUDA_HOME=old, CUWHEEL_TOOLKIT_VERSION=">9")
    assert message.startswith(f"CUDA 10.2 at {old}/nvcc (from CUDA_HOME) is too old")


def test_a_missing_tool_is_not_taken_from_another_toolkit(choose, toolkit, tmp_path):
    other = toolkit("other", "12.6")
    script(other / "nvlink", "")
    steps = f'echo "#$ _HERE_={tmp_path}"; echo "#$ PATH={tmp_path}:$PATH"; echo "#$ nvlink a.o"'
    lean = script(tmp_path / "lean/nvcc", f'[ "$1" = --dryrun ] || exec {other}/nvcc "$@"\n{steps}')
    assert "its nvlink is missing" in refusal(choose, other, CUDACXX=lean)


@pytest.mark.parametrize(
    "form", ['"{}"', " '{}' ", "{}/", "{}/bin", "{}/bin/nvcc", ":{}", "{0}:{0}"]
)
def test_plain_slips_in_cuda_home_are_forgiven(toolkit, form):
    folder = toolkit("with space", "12.4")
    settings = merge_settings({}, {"CUDA_HOME": form.format(folder.parent)}, {})
    assert find.named(settings) == (f"{folder}/nvcc", "CUDA_HOME")


@pytest.mark.parametrize("value", ["", " ", '""'])
def test_an_empty_variable_is_unset(value):
    assert find.named(merge_settings({}, {"CUDA_HOME": value}, {})) is None


@pytest.mark.parametrize("variable", ["CUWHEEL_TOOLKIT", *TOOLKIT_VARIABLES])
@pytest.mark.parametrize(
    ("name", "fault"),
    [("absent", "does not exist"), ("runtime", "has no bin/nvcc"), ("file", "is not a program")],
)
def test_a_wrong_variable_is_named_with_its_value(choose, toolkit, tmp_path, variable, name, fault):
    (tmp_path / "runtime/lib64").mkdir(parents=True)
    (tmp_path / "file").touch()
    message = refusal(choose, toolkit("good", "12.4"), **{variable: tmp_path / name})
    assert message.startswith(f"{variable} names the toolkit '{tmp_path / name}', which {fault}")


def test_another_compiler_in_cudacxx_is_refused(choose, real):
    assert "names no CUDA release" in refusal(choose, CUDACXX=real.host.path)


def test_pip_says_what_to_install_or_why_it_cannot(choose):
    assert "pip install 'cuda-toolkit[nvcc," in refusal(choose, CUWHEEL_TOOLKIT="pip")
    assert "13.0 or later" in refusal(choose, CUWHEEL_TOOLKIT="pip", CUWHEEL_TOOLKIT_VERSION="12")


@pytest.mark.parametrize("kind", ["link", "wrapper"])
def test_the_real_root_is_found_behind_a_link_or_a_wrapper(choose, real, tmp_path, kind):
    nvcc = tmp_path / "nvcc"
    if kind == "link":
        nvcc.symlink_to(real.toolkit.nvcc.path)
    else:
        script(nvcc, f'exec "{real.toolkit.nvcc.path}" "$@"')
    chosen = choose(tmp_path)
    assert chosen.lto and chosen.toolkit.root == real.toolkit.root
    assert chosen.toolkit.cudart == real.toolkit.cudart


def test_lto_is_dropped_with_a_notice_unless_it_was_asked_for(choose, toolkit):
    old = toolkit("old", "11.1")
    chosen = choose(old)
    assert not chosen.lto and "building without LTO" in notices(chosen)
    assert "LTO" not in notices(choose(old, CUWHEEL_LTO="off"))
    assert "cannot do LTO, which CUWHEEL_LTO asks for" in refusal(choose, old, CUWHEEL_LTO="on")
    assert choose(old, toolkit("new", "12.4"), CUWHEEL_LTO="on").lto


def test_default_architectures_shrink_and_keep_ptx(choose, toolkit):
    chosen = choose(toolkit("a", "11.7", without="90"))
    assert str(chosen.archs).endswith("80 86 89+PTX") and "sm_90: left out" in notices(chosen)


@pytest.mark.parametrize("arch", ["91", "80a", "20"])
def test_an_unknown_architecture_is_refused_with_the_known_ones(choose, toolkit, arch):
    message = refusal(choose, toolkit("a", "12.4"), CUDAARCHS=f"80;{arch}")
    assert f"cannot build sm_{arch}, which CUDAARCHS asks for" in message
    assert " 80 86 " in message and f"Remove {arch}" in message


def test_a_misspelt_architecture_stops_the_build_before_it_compiles(tiny):
    assert "'sm_9o' is not an architecture" in tiny.fail(CUWHEEL_ARCHS="sm_9O")
    assert not list(tiny.root.rglob("*.o"))


def test_every_architecture_that_nvcc_lists_is_one_that_it_takes(real):
    nvcc = probe_nvcc(real.toolkit.nvcc.path)
    codes = [f"-gencode=arch=compute_{a},code=sm_{a}" for a in nvcc.archs if a.suffix != "f"]
    said = run(nvcc.path, "--dryrun", "-ccbin", real.host.path, "-c", "a.cu", *codes).stdout
    assert "sm_90a" in said


def failing_compiler(path, real, error):
    """It fails on CUDA sources unless that is overridden, and must never link."""
    return script(
        path,
        f"""case "$*" in
          *__NV_NO_HOST_COMPILER_CHECK*) ;;
          *__CUDACC__*|*-shared*) echo "{error}"; exit 1;;
        esac
        PATH="{os.environ["PATH"]}" exec "{real.host.path}" "$@" """,
    )


@pytest.mark.parametrize(
    ("error", "fix"), [(TOO_NEW, "Install g++-9."), (GLIBC_CLASH, "This glibc is too new")]
)
def test_without_a_compiler_that_works_the_error_says_which_to_install(
    choose, toolkit, real, tmp_path, monkeypatch, error, fix
):
    bad = failing_compiler(tmp_path / "g++", real, error)
    monkeypatch.setattr(gnu, "installed", lambda near: [str(bad)])
    assert fix in refusal(choose, toolkit("a", "12.4"))


def test_a_named_compiler_is_used_or_refused(choose, toolkit, real, tmp_path, monkeypatch):
    bad, nvcc = failing_compiler(tmp_path / "new++", real, TOO_NEW), toolkit("a", "12.4")
    assert "Install g++-9, and point CXX at it" in refusal(choose, nvcc, CXX=bad)
    assert "CXX names a C++ compiler that does not run" in refusal(choose, nvcc, CXX="absent++")
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-allow-unsupported-compiler")
    assert choose(nvcc, CXX=bad).host.path == str(bad)


def test_a_c_compiler_or_a_folder_leads_to_the_cxx_compiler(choose, tmp_path):
    for value in (script(tmp_path / "tools/gcc", "exit 1"), tmp_path / "tools"):
        assert choose(NVCC_CCBIN=value).host.path == f"{tmp_path}/tools/g++"


def test_an_older_compiler_both_compiles_and_links(tiny, real, tmp_path):
    for name in ("g++", "c++"):
        failing_compiler(tmp_path / name, real, TOO_NEW)
    older = script(tmp_path / "g++-99", f'exec "{real.host.path}" "$@"')
    planned = plan(tiny, PATH=f"{tmp_path}:{os.environ['PATH']}", CXX=None, CUDAHOSTCXX=None)
    assert f"passed over the host compiler {tmp_path}/g++ " in planned.log
    assert f"cuwheel: host compiler: {older}" in planned.log
    commands = [*planned.readers("src/scale.cu"), planned.link("cpu"), planned.link("cuda")]
    assert all(str(older) in command for command in commands)
    assert not {f"{tmp_path}/g++", f"{tmp_path}/c++", "g++", "c++"} & {
        c[0] for c in planned.commands()
    }


def test_a_compiler_for_another_processor_is_never_mixed_in(choose, toolkit, real, tmp_path):
    cross = script(
        tmp_path / "cross-g++",
        '[ "$1" != -dumpmachine ] || { echo riscv64-linux-gnu; exit; }\nexec g++ "$@"',
    )
    message = refusal(choose, toolkit("a", "12.4"), CXX=cross)
    assert f"it builds for riscv64, and the toolkit for {real.host.machine} only" in message
    assert choose(CXX=cross, CUWHEEL_CUDA="off").host.machine == "riscv64"
