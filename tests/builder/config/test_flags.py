"""Flags from the environment and the extension are honoured, or refused with what to use."""

import shlex

import pytest

from cuwheel._config.environment import flags_from
from cuwheel._config.settings import merge_settings
from cuwheel._messages import UserError
from cuwheel._toolchain.device.nvcc import flags as nvcc_flags


def for_nvcc(args="", rdc=True, **environ):
    return nvcc_flags.for_nvcc(flags_from(environ), shlex.split(args), rdc)


@pytest.mark.parametrize("origin", ["nvcc-args", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"])
@pytest.mark.parametrize(
    ("flag", "fix"),
    [
        ("-arch=sm_80", "archs setting"),
        ("-arch native", "archs setting"),
        ("--gpu-architecture sm_80", "archs setting"),
        ("-gencode arch=compute_80,code=sm_80", "archs setting"),
        ("--generate-code=arch=compute_80,code=sm_80", "archs setting"),
        ("-dlto", "lto setting"),
        ("-rdc=false", "Set rdc = false"),
        ("--device-c", "Set rdc"),
        ("-cudart shared", "linked statically"),
        ("--ptx", "Remove it"),
    ],
)
def test_a_flag_that_a_setting_owns_is_refused(origin, flag, fix):
    with pytest.raises(UserError, match=f"^{origin} holds {flag.split()[0]}.*{fix}"):
        for_nvcc(flag) if origin == "nvcc-args" else for_nvcc(**{origin: flag})


@pytest.mark.parametrize("flag", ["-rdc true", "-cudart=static", "-t0", "-t 4", "--threads=2"])
def test_a_flag_that_asks_for_what_happens_anyway_is_accepted(flag):
    assert for_nvcc(f"{flag} -O2") == ["-std=c++17", "-O2"]


def test_the_value_of_an_option_is_not_taken_for_an_option():
    args = "-Xptxas -c --compiler-options -std=c++17 --nvlink-options -lto"
    assert for_nvcc(args)[1:] == args.split()


def test_the_last_standard_wins_in_nvccs_order():
    assert for_nvcc(CXXFLAGS="-std=gnu++2a") == ["-std=c++20"]
    assert for_nvcc(CXXFLAGS="-std=c++20 -std=c++14") == ["-std=c++17"]
    assert for_nvcc("--std c++14", NVCC_PREPEND_FLAGS="-std=c++20") == ["-std=c++14"]
    assert for_nvcc("--std c++14", NVCC_APPEND_FLAGS="-std=c++20") == ["-std=c++20"]


@pytest.mark.parametrize(
    ("environ", "expected"),
    [
        ({"NVCC_PREPEND_FLAGS": " -ccbin=/a", "CXX": "/b"}, ("/a",)),
        ({"NVCC_PREPEND_FLAGS": "-ccbin=/a", "NVCC_APPEND_FLAGS": "-ccbin /b"}, ("/b",)),
        ({"NVCC_PREPEND_FLAGS": "-ccbin=/a", "CUWHEEL_HOST_COMPILER": "/b"}, ("/b",)),
        ({"NVCC_PREPEND_FLAGS": "-ccbin="}, None),
    ],
)
def test_ccbin_in_the_variables_names_the_host_compiler(environ, expected):
    settings = nvcc_flags.adopt_ccbin(merge_settings({}, environ, {}), flags_from(environ))
    assert settings.host_compiler == expected
    assert for_nvcc(**environ) == ["-std=c++17"]


def test_ccbin_for_one_extension_is_refused():
    with pytest.raises(UserError, match="host-compiler setting"):
        for_nvcc("-ccbin g++")


def test_nvccs_flags_are_refused_where_the_host_compiler_would_get_them(tiny):
    with pytest.raises(UserError, match=r"^CXXFLAGS holds -arch=sm_80.*archs setting"):
        for_nvcc(CXXFLAGS="-O2 -arch=sm_80")
    assert flags_from({"CFLAGS": "-arch arm64"}).c == ("-arch", "arm64")
    tiny.option('extra-compile-args = ["-Xcompiler", "-Wall"]')
    assert "Move it to nvcc-args" in tiny.fail()


def test_an_open_quote_names_its_variable():
    with pytest.raises(UserError, match=r"^LDFLAGS cannot be split"):
        for_nvcc(LDFLAGS="-L'/a")


def test_only_condas_own_run_path_is_dropped():
    environ = {"CONDA_PREFIX": "/c", "LDFLAGS": "-Wl,-rpath,/c/lib -L/c/lib -Wl,-rpath,/mine"}
    assert flags_from(environ).link == ("-L/c/lib", "-Wl,-rpath,/mine")


def test_a_flag_that_nvcc_does_not_know_stops_the_build_before_it_compiles(tiny):
    message = tiny.fail(NVCC_APPEND_FLAGS="--no-such-flag")
    assert message.startswith("nvcc refuses the flags") and "--no-such-flag" in message


def test_the_emulation_takes_nvccs_macros_and_headers_and_nothing_else():
    nvcc = ["-DA=1,B", "-D", "C", "--define-macro=D=2", "-Iinc", "-include", "x.h", "-O2"]
    nvcc += ["--use_fast_math", "-Xptxas", "-DNOT_OURS", "-UE"]
    expected = "-DA=1 -DB -D C -D D=2 -Iinc -include x.h -UE"
    assert nvcc_flags.for_preprocessor(nvcc) == expected.split()
