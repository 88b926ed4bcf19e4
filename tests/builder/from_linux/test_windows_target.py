"""What target=win_amd64 decides without a compiler."""

import shlex

import pytest

from cuwheel._messages import UserError
from cuwheel._toolchain.device.clang import listing
from cuwheel._toolchain.device.clang.flags import Options, translate
from cuwheel._toolchain.host.mingw.python import exports_in

TARGET = {"target": "win_amd64"}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--expt-relaxed-constexpr --extended-lambda -m64 -diag-suppress 177,20012", Options()),
        ("-Xcudafe --diag_suppress=177 --default-stream legacy", Options()),
        ("-DA=1,B -D 'C=x\\,y'", Options(both=["-D", "A=1", "-D", "B", "-D", "C=x,y"])),
        ("--include-path=a --std c++20", Options(both=["-I", "a", "-std=c++20"])),
        ("-Xcompiler=-Wall,-mavx2 -Werror all-warnings", Options(["-Wall", "-mavx2", "-Werror"])),
        ("-O2 -g -lineinfo", Options(host=["-O2", "-g"], line_info=True)),
        ("-Xptxas -v,-O1 --maxrregcount 32", Options(ptxas=["-v", "-O1", "-maxrregcount=32"])),
        ("-Xfatbin=-compress-all", Options(fatbinary=["-compress-all"])),
        ("--fmad false -ftz=true", Options(fmad=False, ftz=True)),
        ("-prec-div=true --use_fast_math", Options(ftz=True, prec_sqrt=False, fast_math=True)),
    ],
)
def test_nvccs_flags_are_translated(flags, expected):
    assert translate(shlex.split(flags), "demo") == expected


@pytest.mark.parametrize(
    "flag", ["-Xnvlink=-v", "--restrict", "-fmad=maybe", "-Xcudafe --no_exceptions", "-m32", "-D"]
)
def test_any_other_flag_is_refused_by_name(flag):
    with pytest.raises(UserError, match=f"demo gets the nvcc flag {flag}, which has no equivalent"):
        translate(shlex.split(flag), "demo")


IR = """
@count = dso_local addrspace(1) externally_initialized global i32 0, align 4
@_ZL3own = external dso_local addrspace(1) global i32, align 4
@_ZL3own__static__ab = dso_local addrspace(1) externally_initialized global i32 0, align 4
@other = external dso_local addrspace(1) global i32, align 4
@dynamic = external dso_local addrspace(3) global [0 x float], align 4
@.str = private unnamed_addr constant [2 x i8] c"a\\00", align 1
define weak_odr dso_local ptx_kernel void @_Z1kIiEvv() #0 comdat {
  store i32 1, ptr addrspace(1) @_ZL3own, align 4
  %1 = call i32 @_Z6helperi(i32 1)
}
declare dso_local i32 @_Z6helperi(i32 noundef) #1
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #2
"""


def test_the_listing_has_what_a_source_shares_and_needs():
    symbols = listing.read(listing.mend(IR))
    assert symbols.defined == symbols.variables == {"count", "_ZL3own__static__ab"}
    assert symbols.needed == {"other", "_Z6helperi"} and symbols.needed_variables == {"other"}
    assert symbols.weak_kernels == {"_Z1kIiEvv"} and not symbols.takes_addresses
    assert listing.read(f"{IR}  store ptr @_Z6helperi, ptr %0").takes_addresses


def test_pythons_exports_are_read_from_its_headers():
    header = """
        /* PyAPI_FUNC(int) PyOld_Gone(void); */
        PyAPI_FUNC(void) _Py_NO_RETURN Py_Exit(int);
        PyAPI_FUNC(PyObject *) PyList_GetItem(
            PyObject *, Py_ssize_t);
        PyAPI_DATA(PyTypeObject) PyList_Type, PyListIter_Type;
        PyAPI_DATA(char) *(*PyOS_ReadlineFunctionPointer)(FILE *, FILE *, const char *);
    """
    assert exports_in(header) == [
        *("Py_Exit", "PyList_GetItem", "PyList_Type DATA", "PyListIter_Type DATA"),
        "PyOS_ReadlineFunctionPointer DATA",
    ]


def test_without_the_compilers_the_error_ends_with_the_command_that_installs_them(tiny, tmp_path):
    said = tiny.fail(TARGET | {"cuda": "off"}, XDG_DATA_HOME=tmp_path, CONDA_PREFIX=None)
    command = f"micromamba create -y -p {tmp_path}/cuwheel/win_amd64 -c conda-forge clang-22 "
    assert said.splitlines()[-1].strip().startswith(command)


def test_a_framework_is_refused_with_the_reason(tiny):
    tiny.option('framework = "torch"')
    assert "tiny._core links PyTorch, which MSVC built" in tiny.fail(TARGET)


def test_a_plain_extension_is_refused(tiny):
    extension = "setuptools.Extension('tiny.plain', ['src/cpu.cpp'])"
    tiny.write("setup.py", f"import setuptools\nsetuptools.setup(ext_modules=[{extension}])")
    assert "the plain extension tiny.plain for Linux" in tiny.fail(TARGET)
    text = (tiny.root / "pyproject.toml").read_text()
    tiny.write("pyproject.toml", text.partition("[[tool.cuwheel")[0])
    assert "the project's extensions are plain" in tiny.fail(TARGET)


def test_an_editable_install_is_refused(tiny):
    editable = "from cuwheel import backend; backend.build_wheel = backend.build_editable\n"
    assert "an editable or in-place build is for this machine" in tiny.fail(
        TARGET, prelude=editable
    )
