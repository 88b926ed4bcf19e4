"""What MSVC would be told, and what is read from it. None of this requires Windows."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from cuwheel._binary import coff
from cuwheel._config.arguments import split_for_windows
from cuwheel._config.environment import Flags
from cuwheel._config.target import Target
from cuwheel._process import ToolError
from cuwheel._run import diagnose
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
