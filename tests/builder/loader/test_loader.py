"""The choice at import, on machines that a stand-in driver describes."""

import json
import os
import random
import re
import sys

import pytest

from cuwheel._runtime import verdict
from harness import run

IMPORT = """
import json, os, warnings
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    import tiny._core as core
assert core.backend() == core.__cuwheel__["backend"]
starts = os.environ.get("STANDIN_STARTS", "")
starts = open(starts).read().split() if os.path.exists(starts) else []
assert str(os.getpid()) not in starts, "CUDA was started in the importing process"
said = [str(warning.message) for warning in caught]
print(json.dumps(core.__cuwheel__ | {"warnings": said, "children": len(starts)}))
"""


def load(wheel, **env):
    return json.loads(wheel.python(IMPORT, **env))


def toolkit_version(wheel):
    major, minor = map(int, re.search(r"using CUDA (\d+)\.(\d+)", wheel.log).groups())
    return major * 1000 + minor * 10


@pytest.mark.parametrize("nvml", [True, False])
@pytest.mark.parametrize("gpu", [80, 86, 90, 120])
def test_a_gpu_that_can_run_it_gets_cuda_quietly(tiny_wheel, machine, gpu, nvml):
    found = load(tiny_wheel, **machine(gpu, nvml=nvml))
    assert (found["backend"], found["warnings"], found["children"]) == ("cuda", [], int(not nvml))
    assert f"Card {gpu}" in found["reason"] and found["archs"] == ["80", "90+PTX"]


def test_an_old_gpu_gets_one_warning_with_the_images_and_the_cure(tiny_wheel, machine):
    found = load(tiny_wheel, **machine("61 61"))
    (warning,) = found["warnings"]
    assert found["backend"] == "cpu"
    assert re.search(r"Card 61 \(sm_61\).*sm_80, sm_90\+PTX.*CUWHEEL_ARCHS=61 pip install", warning)


def test_a_new_gpu_needs_ptx_and_a_driver_that_can_compile_it():
    build = {"toolkit": "12.9", "archs": ["80", "90+PTX"], "distribution": "tiny"}
    assert verdict.obstacle(build, 12090, 120) == verdict.obstacle(build, 12020, 90) == ""
    assert "too old to compile PTX" in verdict.obstacle(build, 12080, 120)
    assert "CUWHEEL_ARCHS=120" in verdict.obstacle(build | {"archs": ["90"]}, 13000, 120)
    assert "CUWHEEL_ARCHS=100" in verdict.obstacle(build | {"archs": ["90a+PTX"]}, 13000, 100)
    assert verdict.obstacle(build | {"archs": ["100f-virtual"]}, 13000, 103) == ""
    assert "sm_100f" in verdict.obstacle(build | {"archs": ["100f-virtual"]}, 13000, 120)


def test_forbidding_the_jit_rules_ptx_out(tiny_wheel, machine):
    found = load(tiny_wheel, **machine(120), CUDA_DISABLE_PTX_JIT=1)
    assert found["backend"] == "cpu" and "CUDA_DISABLE_PTX_JIT" in found["warnings"][0]


def test_an_old_driver_is_named(tiny_wheel, machine):
    old = (toolkit_version(tiny_wheel) // 1000 - 1) * 1000 + 20
    found = load(tiny_wheel, **machine(90, version=old))
    assert found["backend"] == "cpu"
    assert re.search(rf"driver is too old.* {old // 1000}\.2.*Upgrade", found["warnings"][0])


@pytest.mark.parametrize(("fault", "words"), [("stub", "stub"), ("mismatch", "kernel module")])
def test_a_broken_driver_is_named(tiny_wheel, machine, fault, words):
    found = load(tiny_wheel, **machine(90, fault=fault))
    assert found["backend"] == "cpu" and words in found["reason"] and len(found["warnings"]) == 1


@pytest.mark.parametrize("nvml", [True, False])
@pytest.mark.parametrize(
    ("gpus", "selection"), [("", None), ("90", ""), ("90", "-1"), ("90", "1"), ("90", "none")]
)
def test_no_visible_gpu_gives_no_warning(tiny_wheel, machine, gpus, selection, nvml):
    found = load(tiny_wheel, **machine(gpus, nvml=nvml) | {"CUDA_VISIBLE_DEVICES": selection})
    assert (found["backend"], found["warnings"]) == ("cpu", [])
    assert ("CUDA_VISIBLE_DEVICES" in found["reason"]) == (selection is not None)


@pytest.mark.parametrize(
    ("selection", "order", "backend", "warnings", "children"),
    [
        (None, None, "cuda", 1, 0),
        ("0", None, "cuda", 0, 1),  # CUDA puts the fastest first; NVML does not.
        ("1", None, "cpu", 1, 1),
        ("0", "PCI_BUS_ID", "cpu", 1, 0),
        ("1,7,0", "PCI_BUS_ID", "cuda", 0, 0),
        ("GPU-1-ab", None, "cuda", 0, 0),
        ("GPU-0-abcd", None, "cpu", 1, 0),
    ],
)
def test_mixed_gpus_follow_what_cuda_will_see(
    tiny_wheel, machine, selection, order, backend, warnings, children
):
    env = machine("61 90") | {"CUDA_VISIBLE_DEVICES": selection, "CUDA_DEVICE_ORDER": order}
    found = load(tiny_wheel, **env)
    assert (found["backend"], len(found["warnings"])) == (backend, warnings)
    assert found["children"] == children


def test_nvml_and_cuda_give_the_same_answer(machine):
    code = "from cuwheel._runtime.driver import survey; print([g.arch for g in survey().gpus])"
    rng = random.Random(0)
    for _ in range(20):
        gpus = " ".join(rng.choices(["61", "90"], k=rng.randint(1, 3)))
        form = rng.choice(["{}", "GPU-{}-abcd"])
        env = {
            "CUDA_VISIBLE_DEVICES": ",".join(map(form.format, rng.sample(range(4), 2))),
            "CUDA_DEVICE_ORDER": rng.choice([None, "PCI_BUS_ID"]),
        }
        quick, true = (
            run(sys.executable, "-c", code, **machine(gpus, nvml=nvml) | env).stdout
            for nvml in (True, False)
        )
        assert quick == true, (gpus, env)


def test_a_partitioned_gpu_is_left_to_cuda(tiny_wheel, machine):
    assert load(tiny_wheel, **machine(90, fault="mig"))["children"] == 1


def test_the_backend_variable_overrules(tiny_wheel, machine):
    found = load(tiny_wheel, **machine(61), CUWHEEL_BACKEND=" CPU ")
    assert (found["backend"], found["warnings"]) == ("cpu", [])
    for wish, words in [("cuda", "cannot use CUDA: Card 61"), ("gpu", "Set it to cpu, cuda")]:
        output = tiny_wheel.python(IMPORT, check=False, **machine(61), CUWHEEL_BACKEND=wish)
        assert re.search(f"ImportError: .*{words}", output)


def test_a_build_without_a_toolkit_tells_how_to_get_one_with(tiny, machine):
    wheel = tiny.build(no_toolkit=True)
    (warning,) = load(wheel, **machine(90))["warnings"]
    assert warning.endswith(
        "`CUWHEEL_CUDA=require pip install --force-reinstall --no-deps --no-cache-dir "
        "--no-binary tiny tiny`."
    )
    origin = {"url": "https://example.org/t.git", "vcs_info": {"vcs": "git", "commit_id": "ab12"}}
    (wheel.site / "tiny-1.0.dist-info/direct_url.json").write_text(json.dumps(origin))
    assert "'tiny @ git+https://example.org/t.git@ab12'" in load(wheel, **machine(90))["reason"]
    assert load(tiny.build({"cuda": "off"}), **machine(90))["warnings"] == []


def test_a_cuda_only_module_raises_or_loads(tiny, machine):
    tiny.option('cpu = "none"')
    wheel = tiny.build()
    assert load(wheel, **machine(90))["backend"] == "cuda"
    output = wheel.python(IMPORT, check=False, **machine(""))
    assert "ImportError: tiny._core has no CPU version, and cannot use CUDA: the driver" in output
    tiny.option('without-gpu = "load"')
    found = load(tiny.build(), **machine(""))
    assert (found["backend"], found["warnings"]) == ("cuda", [])


def test_a_cuda_module_that_does_not_load_gives_way(tiny, machine):
    wheel = tiny.build()
    wheel.binary("cuda").write_bytes(b"damaged")
    found = load(wheel, **machine(90))
    assert found["backend"] == "cpu" and "does not load" in found["warnings"][0]


def test_threads_reloads_and_spawned_workers_get_the_same_module(tiny_wheel):
    code = """
import importlib, multiprocessing
from concurrent.futures import ThreadPoolExecutor
def use(_):
    from tiny._core import scale
    return scale(4)
print(set(ThreadPoolExecutor(8).map(use, range(8))))
import tiny._core as core
with multiprocessing.get_context("spawn").Pool(1) as pool:
    print(pool.apply(core.scale, (5,)))
print(importlib.reload(core).scale(6), hasattr(core, "missing"))
"""
    assert tiny_wheel.python(code, CUWHEEL_BACKEND="cpu").split() == ["{8}", "10", "12", "False"]


def test_without_a_driver_nothing_heavy_is_imported(tiny_wheel, tmp_path):
    (tmp_path / "libcuda.so.1").touch()
    code = "import sys, tiny._core; print(*sys.modules)"
    env = {"PYTHONPATH": tiny_wheel.site, "LD_LIBRARY_PATH": tmp_path}
    modules = run(sys.executable, "-S", "-c", code, **env).stdout.split()
    assert "tiny._core" in modules and not {"ctypes", "json", "re", "typing"} & set(modules)


@pytest.mark.gpu
def test_the_real_driver_agrees_with_cuda(tmp_path):
    code = "from cuwheel._runtime.driver import survey; print(*survey().gpus)"
    uuid = run("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").stdout.split()[0]
    (tmp_path / "libnvidia-ml.so.1").touch()
    hidden = f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    answers = []
    for selection in (
        None,
        "0",
        uuid,
        uuid[:12],
        "0,99",
        "",
        "-1",
        "99",
        "99,0",
        "GPU-none",
        "0,0",
    ):
        quick, true = (
            run(sys.executable, "-c", code, CUDA_VISIBLE_DEVICES=selection, **env).stdout
            for env in ({}, {"LD_LIBRARY_PATH": hidden})
        )
        assert quick == true, selection
        answers.append("sm_" in true)
    assert answers[:10] == [True] * 5 + [False] * 5


@pytest.mark.gpu
def test_a_child_forked_after_import_can_use_the_gpu(tiny_wheel):
    code = """
import os, tiny._core as core
if os.fork() == 0:
    print(core.backend(), core.scale(4), flush=True)
    os._exit(0)
os.wait()
print(core.scale(5))
"""
    # NVML leaves a thread behind, of which Python warns at fork.
    assert tiny_wheel.python(code, PYTHONWARNINGS="ignore::DeprecationWarning") == "cuda 8\n10"


@pytest.mark.gpu
@pytest.mark.full
@pytest.mark.parametrize("order", [1, -1])
def test_it_shares_a_process_with_other_cuda_libraries(tiny_wheel, order):
    uses = [
        "import torch; assert torch.ones(3, device='cuda').sum() == 3",
        "import cupy; assert cupy.ones(3).sum() == 3",
        "import cukernels as ck; assert ck.FlatIndex([[1.0]]).device == 'cuda:0'",
        "import tiny._core as core; assert (core.backend(), core.scale(4)) == ('cuda', 8)",
    ]
    assert tiny_wheel.python("\n".join([*uses[::order] * 2, "print('done')"])).endswith("done")
