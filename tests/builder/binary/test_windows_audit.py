import sys
from types import SimpleNamespace

import pytest

from cuwheel._config.archs import parse_archs
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._wheel.audit import audit
from cuwheel._wheel.record import Product, make_record
from windows_sample import SAMPLE, SPARE, renamed

OWN_PYTHON = f"python3{sys.version_info.minor}.dll"


@pytest.fixture
def check(tmp_path):
    def call(dll="KERNEL32.dll", backend="cuda", archs="80,90+PTX", release=True, **options):
        (tmp_path / "m.pyd").write_bytes(renamed(SPARE, dll))
        target = Target(**{"name": "a._core", **options})
        context = SimpleNamespace(target=target, build=SimpleNamespace(release=release))
        return audit(str(tmp_path / "m.pyd"), backend, context, parse_archs(archs))

    return call


@pytest.mark.parametrize(
    "dll",
    [
        "KERNEL32.dll",
        "api-ms-win-crt-heap-l1-1-0.dll",
        "ucrtbase.dll",
        "VCRUNTIME140_1.dll",
        "msvcp140_codecvt_ids.dll",
        "nvcuda.dll",
        OWN_PYTHON,
    ],
)
def test_what_users_have_passes(check, capsys, dll):
    assert {dll, "cublas64_13.dll"} <= set(check(dll))
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "dlls, cause",
    [
        ("cudart64_13.dll cudart64_110.dll", "only machines with a CUDA toolkit"),
        ("ucrtbased.dll VCRUNTIME140D.dll VCRUNTIME140_1D.dll", "a debug runtime"),
        ("MSVCP140D.dll MSVCP140D_ATOMIC_WAIT.dll VCOMP140D.DLL", "a debug runtime"),
        ("libstdc++-6.dll libc++.dll libunwind.dll", "mingw-w64's"),
        ("libwinpthread-1.dll libgcc_s_seh-1.dll", "mingw-w64's"),
        (f"python39.dll {OWN_PYTHON.replace('.', '_d.')}", f"rely only on {OWN_PYTHON}"),
    ],
)
def test_what_users_lack_is_refused(check, dlls, cause):
    for dll in dlls.split():
        with pytest.raises(UserError, match=cause) as error:
            check(dll)
        assert f"The CUDA build of a._core needs {dll}," in str(error.value)


def test_a_debug_build_is_only_warned_of_its_runtime(check, capsys):
    check("ucrtbased.dll", release=False)
    assert "a debug runtime" in capsys.readouterr().err


def test_a_preloaded_package_may_bring_the_cuda_runtime(check):
    assert "cudart64_13.dll" in check("cudart64_13.dll", preload=("torch",))


def test_the_cpu_module_may_only_delay_load_the_driver(check):
    assert "nvcuda.dll" in check(backend="cpu")
    with pytest.raises(UserError, match="would not import without a GPU"):
        check("nvcuda.dll", backend="cpu")


def test_the_limited_api_rules_out_the_dll_of_one_release(check):
    limited = {"py_limited_api": True, "define_macros": ("Py_LIMITED_API=0x030A0000",)}
    assert "python3.dll" in check(**limited)
    assert OWN_PYTHON in check(OWN_PYTHON, py_limited_api=True)
    with pytest.raises(UserError, match=r"only on python3\.dll"):
        check(OWN_PYTHON, **limited)


def test_exports_and_device_code_are_checked(check, capsys):
    with pytest.raises(UserError, match=r"does not define PyInit_other \(it has: PyInit__core\)"):
        check(name="a.other")
    with pytest.raises(UserError, match="lacks the device code for 86"):
        check(archs="80,86")
    check(name="a.other", kind="library", export_symbols=("answer", "question"))
    assert "does not define question of export-symbols" in capsys.readouterr().err


def test_the_record_knows_the_compression():
    product = Product({"cuda": str(SAMPLE)}, "")
    assert make_record(Target("a._core"), product, "a", ".pyd")["compression"] == ["zstd"]
