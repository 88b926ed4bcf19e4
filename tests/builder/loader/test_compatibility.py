"""Which GPUs and drivers can run a build, as the loader and `cuwheel inspect` judge it."""

import json
import shutil
from pathlib import Path

import pytest

from cuwheel import _cli
from cuwheel._binary.compatibility import GENERATIONS, Code
from cuwheel._binary.fatbin import Image
from cuwheel._config.archs import Arch
from cuwheel._runtime import verdict
from harness import EXTRA_TOOLKITS

FIRST_RECORD = Path(__file__).parent / "saved" / "v1-cuwheel.json"
GPUS = (50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 107, 110, 120, 121)


def build(archs, toolkit="12.9", **more):
    return {"toolkit": toolkit, "archs": archs.split(), "distribution": "tiny", **more}


def usable(archs, toolkit):
    return [gpu for gpu in GPUS if not verdict.obstacle(build(archs, toolkit), 99000, gpu)]


@pytest.mark.parametrize(
    ("archs", "toolkit", "gpus"),
    [
        ("50", "12.9", [50, 52]),
        ("60 70", "12.9", [60, 61, 70, 75]),
        ("53 62 72 87", "12.9", [53, 62, 72, 87]),
        ("80", "13.1", [80, 86, 89]),
        ("80", "13.2", [80, 86, 87, 89]),
        ("86", "13.5", [86, 87, 89]),
        ("87", "13.5", [87]),
        ("100", "13.5", [100, 103, 107]),
        ("100f-virtual", "12.9", [100, 103, 107]),
        ("101", "12.9", [101, 110]),
        ("110a", "13.0", [101, 110]),
        ("107", "13.5", [107]),
        ("86-virtual", "12.9", list(GPUS[GPUS.index(86) :])),
        ("101-virtual", "12.9", [101, 110, 120, 121]),
    ],
)
def test_tegra_stands_apart_from_its_family(archs, toolkit, gpus):
    assert usable(archs, toolkit) == gpus


@pytest.mark.parametrize(
    ("toolkit", "ptx_version", "outcome"),
    [
        ("13.0", None, "cpu"),
        ("13.2", None, "native"),
        (None, (9, 2), "native"),
        (None, None, "cpu"),
    ],
)
def test_inspect_judges_orin_by_the_toolkit(toolkit, ptx_version, outcome):
    images = [Image("cubin", Arch(80), 1, None, (1, 8), False)]
    if ptx_version:
        images.append(Image("ptx", Arch(90), 1, None, ptx_version, False))
    assert Code(images, toolkit).outcome(87, has_cpu=True) == outcome


def test_inspect_knows_rubin():
    assert GENERATIONS[107][0] == "Rubin"
    assert Code([Image("cubin", Arch(100), 1, None, (1, 8), False)]).outcome(107, True) == "native"


def test_only_zstd_requires_a_later_driver():
    assert "550.54" in verdict.obstacle(build("90", compression=["lz4", "zstd"]), 12030, 90)
    assert not verdict.obstacle(build("90", compression=["zstd"]), 12040, 90)
    assert not verdict.obstacle(build("90", compression=["lz4"]), 12000, 90)


@pytest.mark.full
@pytest.mark.parametrize("toolkit", [p for p in EXTRA_TOOLKITS if p.name == "12.9"], ids=["12.9"])
def test_a_driver_that_cannot_unpack_the_images_gets_the_cpu_module(tiny, machine, toolkit):
    tiny.option('nvcc-args = ["--compress-mode=size"]')
    wheel = tiny.build(CUWHEEL_TOOLKIT=toolkit, CUWHEEL_ARCHS="90+PTX")
    code = "import tiny._core as m; print(m.backend())"
    said = wheel.python(code, **machine(90, version=12020))
    assert "Upgrade the driver to 550.54" in said and said.endswith("cpu")
    assert wheel.python(code, **machine(90, version=12040)) == "cuda"


def test_a_record_from_the_first_release_is_read_whole(tmp_path, capsys):
    record = json.loads(FIRST_RECORD.read_text())
    shutil.copy(FIRST_RECORD, tmp_path / "cuwheel.json")
    for name in record["files"].values():
        (tmp_path / name).touch()
    assert _cli.main(["inspect", "--json", str(tmp_path)]) == 0
    assert json.loads(capsys.readouterr().out)["modules"] == [record]
    assert verdict.obstacle(record, 99000, 90) == ""
