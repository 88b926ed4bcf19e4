import json
import os
import re
import shutil
import struct
import zipfile
from collections import Counter
from pathlib import Path

import pytest

import pypi
import wine
from cuwheel import _cli
from cuwheel._binary import fatbin as fatbin_reader
from cuwheel._toolchain.device.nvcc import find
from harness import cuobjdump, run
from windows_sample import SAMPLE, SPARE, renamed

NVCC = next((found.nvcc for found in find.search(os.environ)), "nvcc")
# NVIDIA's wheels have lib where nvcc expects lib64.
WHEEL_LIBRARIES = f"-L{Path(NVCC).parent.parent}/lib"
KERNEL = "__global__ void NAME(int* p) { *p = 1; }\n"


@pytest.fixture
def inspect(capsys):
    def call(target, *options, status=0):
        assert _cli.main(["inspect", str(target), "--json", *options]) == status
        return json.loads(capsys.readouterr().out)

    return call


def outcomes(report, *gpus):
    rows = {
        int(row["arch"]): row["outcome"] + ("?" if row["partly"] else "") for row in report["gpus"]
    }
    return " ".join(rows[gpu] for gpu in gpus)


def nvcc(output, codes, *flags):
    source = output.with_suffix(".cu")
    source.write_text(KERNEL.replace("NAME", output.stem))
    flags += tuple(f"-gencode=arch=compute_{c.split('_')[1]},code={c}" for c in codes.split())
    run(NVCC, source, "-o", output, "-Xcompiler=-fPIC", *flags)
    return output


def fatbin(path, *units, version=(8, 0), flags=0):
    """Headers alone, for what no one toolkit writes. A unit is a list such as "sm_80 ptx_90a"."""
    data = b""
    for unit in units:
        body = b""
        for kind, number, suffix in re.findall(r"(sm|ptx)_(\d+)([af]?)", unit):
            bits = flags | {"": 0, "a": 1 << 20, "f": 1 << 21}[suffix]
            code, (major, minor) = (1, version) if kind == "ptx" else (2, (1, 7))
            body += struct.pack("<H2xIQ8xHHI8xQ16x", code, 64, 8, minor, major, int(number), bits)
            body += b".text.k\0"
        data += struct.pack("<4sHHQ", fatbin_reader.MAGIC, 1, 16, len(body)) + body
    path.write_bytes(data)
    return path


def assert_agrees_with_cuobjdump(report, root, cuobjdump=cuobjdump):
    assert any(binary["images"] for binary in report["binaries"])
    for binary in report["binaries"]:
        # Its lists of names drop the f of a family's machine code; its dump does not.
        dump = cuobjdump("-all", root / binary["path"])
        theirs = Counter(re.findall(r"Fatbin (elf|ptx) code:\n=+\narch = sm_(\w+)", dump))
        ours = Counter()
        for image in binary["images"]:
            if kind := {"cubin": "elf", "ptx": "ptx"}.get(image["kind"]):
                ours[kind, image["arch"]] += image["count"]
        assert ours == theirs, binary["path"]


def test_our_wheel_agrees_with_cuobjdump_and_knows_of_its_fallback(tiny_wheel, inspect):
    report = inspect(tiny_wheel.path)
    assert_agrees_with_cuobjdump(report, tiny_wheel.site)
    assert outcomes(report, 75, 80, 89, 90, 120) == "cpu native native native ptx"
    (module,) = report["modules"]
    assert report["least_driver"] == {"12": "550.54", "13": "580"}[module["toolkit"][:2]]
    assert report["ptx_needs_cuda"] == module["toolkit"]
    assert list(report["bytes_by_arch"]) == ["80", "90"]
    assert any("libc.so.6" in binary["needed"] for binary in report["binaries"])
    for same in (tiny_wheel.site, tiny_wheel.binary("cuda")):
        assert inspect(same)["gpus"] == report["gpus"]


def test_the_text_names_cards_and_sizes(tiny_wheel, capsys):
    assert _cli.main(["inspect", str(tiny_wheel.path), "--require", "60"]) == 1
    text = capsys.readouterr().out
    assert re.search(r"sm_80 +machine code +1 image +[\d.]+ KiB", text)
    assert re.search(r"T4.* falls back to CPU\n.*A100.* runs natively", text)
    assert re.search(r"problem: tiny/_core/cuda\S+ lacks sm_60,", text)


@pytest.mark.parametrize(
    "archs, status", [("80,90+PTX", 0), ("8.0", 0), ("80+PTX", 1), ("86", 1), ("90a", 1)]
)
def test_require_asks_for_exactly_these_images(tiny_wheel, inspect, archs, status):
    assert len(inspect(tiny_wheel.path, "--require", archs, status=status)["findings"]) == status


def test_require_holds_for_every_binary(tmp_path, inspect):
    fatbin(tmp_path / "good.fatbin", "sm_80 sm_100f")
    fatbin(tmp_path / "short.fatbin", "sm_100")
    (finding,) = inspect(tmp_path, "--require", "80,100", status=1)["findings"]
    assert finding.startswith("short.fatbin lacks sm_80,")


def test_a_cpu_only_wheel_fails_require(tiny, inspect):
    wheel = tiny.build(CUWHEEL_CUDA="off")
    assert {row["outcome"] for row in inspect(wheel.path)["gpus"]} == {"cpu"}
    assert "no device code" in inspect(wheel.path, "--require", "90", status=1)["findings"][0]


@pytest.mark.parametrize("name", ["tiny", "Tiny-Dist", "tiny._core"])
def test_an_installed_package_is_read_without_importing_it(
    tiny_wheel, tmp_path, monkeypatch, inspect, name
):
    site = shutil.copytree(tiny_wheel.site, tmp_path / "site")
    (site / "tiny/__init__.py").write_text("raise SystemExit('imported')")
    (site / "tiny-1.0.dist-info").rename(site / "tiny_dist-1.0.dist-info")
    monkeypatch.syspath_prepend(site)
    assert outcomes(inspect(name), 75, 80) == "cpu native"


def test_a_missing_or_damaged_module_is_a_finding(tiny_wheel, tmp_path, inspect):
    site = shutil.copytree(tiny_wheel.site, tmp_path / "site")
    os.truncate(next(site.rglob("cuda.*.so")), 5000)
    next(site.rglob("cpu.*.so")).unlink()
    damaged, missing = inspect(site, status=1)["findings"]
    assert "cut short" in damaged and "is missing" in missing
    (site / "tiny/_core/cuwheel.json").write_text('{"format": 1, "files": 3}')
    assert any("cuwheel.json cannot be read" in f for f in inspect(site, status=1)["findings"])


@pytest.mark.parametrize("name", ["libcuda-1a2b3c4d.so.580.65", "renamed.so"])
def test_a_bundled_driver_is_a_finding(tiny_wheel, tmp_path, inspect, name):
    soname = "libcuda.so.1" if name == "renamed.so" else name
    run("g++", "-shared", "-xc++", os.devnull, f"-Wl,-soname,{soname}", "-o", tmp_path / name)
    wheel = shutil.copy(tiny_wheel.path, tmp_path)
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.write(tmp_path / name, f"tiny.libs/{name}")
        archive.write(tiny_wheel.binary("cpu"), "tiny.libs/libcudart-1a2b3c4d.so.13")
    (finding,) = inspect(wheel, status=1)["findings"]
    assert name in finding and "--exclude libcuda.so.1" in finding


def windows_wheel(folder, files):
    with zipfile.ZipFile(folder / "a-1-py3-none-win_amd64.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
    return wheel.filename


def test_a_wheel_for_windows_is_read_like_one_for_linux(tmp_path, inspect):
    wheel = windows_wheel(tmp_path, {"a/core.pyd": SAMPLE.read_bytes(), "a/MZ.txt": "MZ" * 99})
    report = inspect(wheel, "--require", "80,90+PTX")
    (binary,) = report["binaries"]
    assert binary["archs"] == ["80", "90+PTX"] and "nvcuda.dll" in binary["needed"]
    assert list(report["bytes_by_arch"]) == ["80", "90"]
    assert outcomes(report, 75, 86, 90, 120) == "fails native native ptx"
    assert (report["least_driver"], report["notes"]) == ("580", [])
    assert inspect(SAMPLE)["gpus"] == report["gpus"]
    (finding,) = inspect(wheel, "--require", "75", status=1)["findings"]
    assert finding.startswith("a/core.pyd lacks sm_75,")


@pytest.mark.parametrize("name", ["nvcuda.dll", "NVCUDA-1a2b3c4d.DLL", "renamed.dll"])
def test_a_bundled_driver_for_windows_is_a_finding(tmp_path, inspect, name):
    data = renamed("sample.pyd", "nvcuda.dll" if name == "renamed.dll" else "other.dll")
    files = {f"a.libs/{name}": data, "a.libs/nvcudart-1a2b3c4d.dll": SAMPLE.read_bytes()}
    (finding,) = inspect(windows_wheel(tmp_path, files), status=1)["findings"]
    assert name in finding and "delvewheel repair --exclude nvcuda.dll" in finding


@pytest.mark.parametrize(
    "dll, flags, driver",
    [
        ("cudart64_110.dll", 0, "452.39"),
        ("nvrtc64_120_0.dll", 0, "528.33"),
        ("CUDART64_12-0123456789abcdef.dll", 0x8000, "551.61"),
        ("cufft64_11.dll", 0, None),
    ],
)
def test_the_minimum_driver_is_that_for_windows(tmp_path, inspect, dll, flags, driver):
    data = renamed(SPARE, dll).replace(b"cublas64", b"another_")
    (tmp_path / "a.dll").write_bytes(re.sub(rb"\.nv_fatb|__nv_rel", b".no_code", data))
    fatbin(tmp_path / "k.fatbin", "sm_80", flags=flags)
    assert inspect(tmp_path)["least_driver"] == driver


def test_a_program_for_windows_leaves_linux_its_own_driver(tmp_path, inspect):
    data = re.sub(rb"\.nv_fatb|__nv_rel|cublas64", b"another_", SAMPLE.read_bytes())
    (tmp_path / "launcher.exe").write_bytes(data)
    unit = fatbin(tmp_path / "k.fatbin", "sm_90a")
    section = f"--add-section=.nv_fatbin={unit}"
    run("objcopy", section, shutil.which("true"), tmp_path / "k.so")
    assert inspect(tmp_path)["least_driver"] == "525"


def test_a_wheel_over_the_limit_of_pypi_is_told_so(tiny_wheel, tmp_path, inspect):
    assert inspect(tiny_wheel.path)["notes"] == []
    wheel = shutil.copy(tiny_wheel.path, tmp_path)
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.writestr("tiny/weights", bytes(100 << 20))
    assert "over PyPI's limit" in inspect(wheel)["notes"][0]
    os.unlink(wheel)


@pytest.mark.parametrize("mode, name", [("none", None), ("speed", "lz4"), ("size", "zstd")])
def test_compression_and_suffixes_are_read_as_nvcc_writes_them(tmp_path, inspect, mode, name):
    flags = ["-fatbin", f"--compress-mode={mode}"]
    if name:
        flags.append("-Xfatbin=-compress-all")
    report = inspect(nvcc(tmp_path / "k.fatbin", "sm_90a compute_90a sm_100f", *flags))
    assert_agrees_with_cuobjdump(report, tmp_path)
    (binary,) = report["binaries"]
    assert binary["archs"] == ["90a+PTX", "100f"]
    assert all(image["compression"] == ([name] if name else []) for image in binary["images"])
    assert outcomes(report, 89, 90, 100, 103, 120) == "fails native native native fails"


def test_the_empty_image_of_a_link_step_covers_no_gpu(tmp_path, inspect):
    unit = nvcc(tmp_path / "k.o", "sm_90", "-c")
    run(NVCC, "-shared", WHEEL_LIBRARIES, "-arch=sm_80", unit, "-o", tmp_path / "k.so")
    report = inspect(tmp_path / "k.so", "--require", "80", status=1)
    assert_agrees_with_cuobjdump(report, tmp_path)
    assert outcomes(report, 80, 90) == "fails native"


def test_relocatable_ptx_counts_only_if_every_object_has_some(tmp_path, inspect):
    with_ptx = nvcc(tmp_path / "a.o", "sm_80 compute_80", "-dc")
    without = nvcc(tmp_path / "b.o", "sm_80", "-dc")
    for units, later, status in (([with_ptx], "ptx", 0), ([with_ptx, without], "fails", 1)):
        run(NVCC, "-shared", WHEEL_LIBRARIES, "-arch=sm_80", *units, "-o", tmp_path / "k.so")
        report = inspect(tmp_path / "k.so", "--require", "80+PTX", status=status)
        assert_agrees_with_cuobjdump(report, tmp_path)
        assert outcomes(report, 75, 80, 90) == f"fails native {later}"


def test_a_gpu_that_only_some_kernels_are_built_for_is_marked(tmp_path, inspect):
    report = inspect(fatbin(tmp_path / "k.fatbin", "sm_80 sm_90 ptx_100f", "sm_90a"))
    assert outcomes(report, 80, 90, 103, 120) == "native? native ptx? fails"


@pytest.mark.parametrize(
    "unit, options, driver, release",
    [
        ("ptx_80", {"version": (7, 8)}, "450.80", "11.8"),
        ("ptx_80", {"version": (8, 7)}, "525", "12.8"),
        ("ptx_80", {"version": (8, 8), "flags": 0x8000}, "550.54", "12.9"),
        ("sm_90a", {}, "525", None),
        ("sm_80", {}, None, None),
    ],
)
def test_the_minimum_driver_follows_the_images(tmp_path, inspect, unit, options, driver, release):
    report = inspect(fatbin(tmp_path / "k.fatbin", unit, **options))
    assert (report["least_driver"], report["ptx_needs_cuda"]) == (driver, release)


@pytest.mark.full
@pytest.mark.parametrize(
    "requirement, driver",
    [
        ("cupy-cuda12x==13.6.0", "525"),
        ("nvidia-nvjpeg-cu12==12.4.0.76", "525"),
        ("nvidia-nvjpeg==13.0.1.86", "580"),
    ],
)
def test_wheels_from_pypi_agree_with_cuobjdump(tmp_path, inspect, requirement, driver):
    wheel = pypi.download(requirement)
    report = inspect(wheel)
    with zipfile.ZipFile(wheel) as archive:
        libraries = [name for name in archive.namelist() if re.search(r"\.so(\.\d+)*$", name)]
        archive.extractall(tmp_path, libraries)
    assert sorted(binary["path"] for binary in report["binaries"]) == sorted(libraries)
    assert_agrees_with_cuobjdump(report, tmp_path)
    assert report["least_driver"] == driver
    assert outcomes(report, 80, 90) == "native native"
    shutil.rmtree(tmp_path)


@pytest.mark.full
@pytest.mark.parametrize(
    "requirement, driver",
    [
        ("cupy-cuda12x==13.6.0", "528.33"),
        ("nvidia-nvjpeg==13.0.1.86", "580"),
        # With relocatable device code.
        ("bitsandbytes==0.51.0", "580"),
    ],
)
def test_windows_wheels_from_pypi_agree_with_cuobjdump_exe(tmp_path, inspect, requirement, driver):
    wheel = pypi.download(requirement, "win_amd64")
    report = inspect(wheel)
    with zipfile.ZipFile(wheel) as archive:
        libraries = [name for name in archive.namelist() if name.endswith((".pyd", ".dll"))]
        archive.extractall(tmp_path, libraries)
    assert sorted(binary["path"] for binary in report["binaries"]) == sorted(libraries)
    assert_agrees_with_cuobjdump(report, tmp_path, wine.cuobjdump)
    assert report["least_driver"] == driver
    assert outcomes(report, 80, 90) == "native native"
    on_windows = wine.python("-m", "cuwheel", "inspect", wheel, "--json", PYTHONPATH=wine.BUILDER)
    assert json.loads(on_windows.stdout) == report | {"target": wine.path(wheel)}
    shutil.rmtree(tmp_path)
