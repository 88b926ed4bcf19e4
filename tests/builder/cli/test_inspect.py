import json
import os
import re
import shutil
import struct
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from cuwheel import _cli
from cuwheel._binary import fatbin as fatbin_reader
from cuwheel._toolchain.device.nvcc import find
from harness import cuobjdump, run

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


def assert_agrees_with_cuobjdump(report, root):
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
    folder = Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "cuwheel-tests/wheels"
    )
    pattern = requirement.replace("-", "_").replace("==", "-") + "-*.whl"
    if not any(folder.glob(pattern)):
        options = ["--no-deps", "--only-binary=:all:", "--python-version=3.12", "-d", folder]
        run(sys.executable, "-m", "pip", "download", *options, requirement)
    wheel = next(folder.glob(pattern))
    report = inspect(wheel)
    with zipfile.ZipFile(wheel) as archive:
        libraries = [name for name in archive.namelist() if re.search(r"\.so(\.\d+)*$", name)]
        archive.extractall(tmp_path, libraries)
    assert sorted(binary["path"] for binary in report["binaries"]) == sorted(libraries)
    assert_agrees_with_cuobjdump(report, tmp_path)
    assert report["least_driver"] == driver
    assert outcomes(report, 80, 90) == "native native"
    shutil.rmtree(tmp_path)
