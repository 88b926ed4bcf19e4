"""What MSVC would be told, and what is read from it. None of this requires Windows."""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from cuwheel._binary import coff
from cuwheel._build import work_folder
from cuwheel._config.arguments import split_for_windows
from cuwheel._config.environment import Flags
from cuwheel._config.includes import Scanner
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._process import ToolError
from cuwheel._run import diagnose, task_cache
from cuwheel._tasks import Step, Task
from cuwheel._toolchain.device.nvcc import pairing_msvc
from cuwheel._toolchain.host import import_library
from cuwheel._toolchain.host.interface import Link
from cuwheel._toolchain.host.msvc.compiler import Msvc
from harness import run

CL = Msvc(("cl.exe",), "cl.exe", "MSVC 19.44.35207", "x86_64", "windows")
SOURCE = """
int table __asm__("\\"?table@inner@@3PAMA\\"") = 1, state = 2, twice_data = 3;
__attribute__((section("__nv_relfatbin"))) const char fatbinData[4096] = {1};
"""


@pytest.fixture(params=["pe-x86-64", "pe-bigobj-x86-64"])
def unit(request, tmp_path):
    """An object of each kind that cl.exe writes, made by binutils."""
    (tmp_path / "unit.c").write_text(SOURCE)
    run("gcc", "-c", "unit.c", cwd=tmp_path)
    run("objcopy", "-O", request.param, "unit.o", "unit.obj", cwd=tmp_path)
    return str(tmp_path / "unit.obj")


@pytest.mark.parametrize(
    "words", [[r"/IC:\a b\\", r"\\host\share", "it's"], ['-DX="a, b"', r"-DY=\"", "", "a\tb"]]
)
def test_flags_are_split_as_windows_quotes_them(words):
    assert split_for_windows(subprocess.list2cmdline(words)) == words


@pytest.mark.parametrize(
    ("given", "cxx", "c"),
    [
        ("", "-std:c++17", ""),
        ("-O3 -std=gnu++20 -Wall -Wextra -fPIC /W4 -WX", "-std:c++20 -O2 /W4 -WX", "-O2 /W4 -WX"),
        ("/std:c++latest -std=c11 -std=c99", "/std:c++latest", "-std:c11"),
        ("-isystem a -includeb.h /Zi", "-std:c++17 -Ia -FIb.h -Z7", "-Ia -FIb.h -Z7"),
        # MSVC's OpenMP 2.0 refuses much of what GCC's takes.
        ("-fopenmp", "-std:c++17 -fopenmp", "-fopenmp"),
    ],
)
def test_gccs_flags_are_translated(given, cxx, c):
    assert CL.as_cxx([], given.split()) == [*cxx.split(), "-TP"]
    assert CL.as_c([], given.split()) == [*c.split(), "-TC"]


def test_only_real_warnings_are_shown():
    warning = "a b.cu(3): warning C4244: Verlust\n  x = other.c\nLINK : warning LNK4098: x.lib\n"
    library = "   ライブラリ b/exports.lib とオブジェクト b/exports.exp を作成中\n"
    assert CL.warnings(f"a b.cu\n{warning}unit.cudafe1.cpp\nlink.stub\n{library}") == warning


def test_the_headers_of_every_pass_are_listed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.compute_80.cpp1.ii").write_bytes(b'#line 1 "a.cu"\r\n  #line 1 "old gpus.h"\r\n')
    Path("a.cpp4.ii").write_bytes('#line 1 "<built-in>"\n#line 7 "/sdk/ü.h"\n'.encode())
    listed = {"Data": {"Source": f"{tmp_path}/b.cpp", "Includes": ["/sdk/b.h"]}}
    Path(CL.compile("b.cpp", "b.obj")[2]).write_text(json.dumps(listed))
    assert CL.headers_read(".") == {"a.cu", "old gpus.h", "/sdk/ü.h", "b.cpp", "/sdk/b.h"}


def test_the_cache_sees_the_variables_of_cl(monkeypatch):
    plain = CL.report(("cl.exe", "-I/own"), "")
    monkeypatch.setenv("_CL_", '/D X=1 /FI"a b.h" /I/more')
    said = CL.report(("cl.exe", "-I/own"), "")
    assert said.text != plain.text and said.folders == ("/own", "/more")
    assert said.arguments == ("-D", "X=1", "-include", "a b.h")
    monkeypatch.setenv("CL", "/Yustdafx.h")
    with pytest.raises(ToolError):
        CL.report(("cl.exe",), "")


def test_a_repeated_device_variable_becomes_static(unit):
    names = frozenset({"_ZN5inner5tableE", "state", "table"})
    assert CL.defined_among(unit, names) == names - {"table"}
    link = Link(Target("a._core"), "cuda", "f", "release", Flags(), [unit], {unit: names}, [], [])
    command = CL.link(link).steps[0].commands[0]
    run(*(f"{unit}.copy" if word == "f/private0.obj" else word for word in command))
    kinds = dict(line.split()[:0:-1] for line in run("nm", f"{unit}.copy").stdout.splitlines())
    assert [kinds[name] for name in ("?table@inner@@3PAMA", "state", "twice_data")] == [*"ddD"]


def test_device_code_that_has_been_linked_is_dropped(unit):
    coff.main("drop-device-code", unit, unit)
    sections = run("objdump", "-h", unit).stdout
    assert "__nv_relfatbin" not in sections and ".rdata        00000010" in sections


def test_a_link_exports_by_pattern_and_takes_gccs_spelling(unit):
    target = Target("a._core", export_symbols=("twice_*",))
    args = ["-L", "a b", "-lz", "-lm", "/LTCG", "-ltcg"]
    link = Link(
        target, "cuda", "f", "release", Flags(), [unit], {}, args, ["x.lib"], (), ["rt.lib"]
    )
    words = split_for_windows(CL.link(link).files["link.rsp"][1:])
    assert [w for w in words if "EXPORT:" in w] == [
        "/EXPORT:PyInit__core",
        "/EXPORT:twice_data,DATA",
    ]
    assert "/LIBPATH:a b" in words and "/NODEFAULTLIB:libcmt" in words
    assert [w for w in words if w[0] != "/"] == ["x.lib", "z.lib", "rt.lib", "-ltcg"]


@pytest.mark.parametrize(
    ("log", "fix"),
    [
        ("a.obj : error LNK2005: f は既に b.obj で定義されています", "static or inline"),
        ("error LNK2001: symbole externe non résolu PyInit__core", "init function"),
        ("error LNK2038: 'RuntimeLibrary': 'MT_StaticRelease'", "require /MD"),
        ("a.cpp(1): fatal error C1083: 无法打开包括文件: “corecrt.h”: No such", "Windows SDK"),
        ("a.cpp(1): fatal error C1083: Datei: 'pybind11/stl.h': No such", "build-system.requires"),
        ('a.cu(1): fatal error C1083: Datei: "cublas_v2.h": No such', "nvidia-cublas"),
    ],
)
def test_an_error_is_known_by_its_code(monkeypatch, log, fix):
    monkeypatch.setattr(diagnose.ninja, "log", lambda *_: log)
    task = SimpleNamespace(label="a", advice="", stem=lambda step: "a")
    assert fix in diagnose.explain(SimpleNamespace(task=task, step=None, status=2), jobs=1)


def test_an_option_of_cl_shares_a_line_with_its_value():
    command = ("cl.exe", "/I", "a b", f"-DX={'x' * 40_000}", *CL.compile("a.cpp", "a.obj"))
    task = CL.shortened(Task("f", "a", (Step("a", (command,)),), ()))
    (line,) = task.files["command0.rsp"][1:].splitlines()
    assert split_for_windows(line) == list(command[1:])


def test_a_link_is_quiet_and_has_a_pdb_server_of_its_own(unit):
    task = CL.link(Link(Target("a._core"), "cpu", "f", "debug", Flags(), [unit], {}, [], []))
    assert task.steps[0].commands == (("link.exe", "/NOLOGO", "@f/link.rsp"),)
    assert str(os.getpid()) in task.environment["_MSPDBSRV_ENDPOINT_"]


def test_gccs_include_finds_a_header_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("here.h").touch()
    flags = CL.as_c([], ["-include", "here.h", "-include", "on/path.h"])
    assert flags == [f"-FI{tmp_path}/here.h", "-FIon/path.h", "-TC"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_source_in_utf16_is_scanned(tmp_path, encoding):
    source = tmp_path / "a.cpp"
    source.write_text("\ufeff#include <pybind11/stl.h>\r\nauto a = __TIME__;\r\n", encoding)
    assert Scanner().packages([str(source)], []) == {"pybind11/"}
    assert task_cache._scan(str(source)).is_volatile


def test_nvcc_is_not_run_in_a_network_folder(monkeypatch):
    monkeypatch.setattr(pairing_msvc, "os", SimpleNamespace(getcwd=lambda: r"\\wsl$\Ubuntu\app"))
    with pytest.raises(UserError, match="drive letter"):
        pairing_msvc.choose_host(None, Settings(), None, [], allow=False)


@pytest.mark.parametrize(("machine", "name"), [("aarch64", "arm64"), ("i386", "x86")])
def test_an_import_library_is_for_the_compilers_processor(tmp_path, monkeypatch, machine, name):
    monkeypatch.chdir(tmp_path)
    asked = []
    monkeypatch.setattr(import_library, "ask", lambda *words, **_: asked.extend(words))
    dll = Path(__file__).parents[1] / "binary/saved/sample.pyd"
    work = work_folder.fresh("work")
    made = import_library._import_library(dll, replace(CL, machine=machine), work)
    assert f"/machine:{name}" in asked
    work_folder.fresh(work)
    assert not Path(made).parent.exists()
