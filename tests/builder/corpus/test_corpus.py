"""What plain nvcc builds, cuwheel builds, with the same kernels, variables and results."""

import fcntl
import functools
import pickle
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from corpus import PROGRAMS, Mode, build
from device_symbols import device_symbols
from harness import EXTRA_TOOLKITS, cuobjdump, environment, run, run_cache

ASK_THE_GPU = """
import ctypes
cuda, major, minor = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(), ctypes.c_int()
assert cuda.cuInit(0) == 0
assert cuda.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), 0) == 0
print(major.value * 10 + minor.value)
"""
RUN = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).run()"


@dataclass(frozen=True)
class Variant:
    """A mode, and its place in the comparison."""

    mode: Mode
    reference: str | None = None
    """The variant of plain nvcc that it must match."""
    for_older_gpu: bool = False
    """Then only its PTX can run here, as for the user of a later GPU."""

    @property
    def is_compared(self):
        """In its machine code, and with PTX forced."""
        return self.reference is not None and not self.for_older_gpu

    def takes(self, program):
        if self.for_older_gpu:
            # Forcing PTX would force it on the device runtime and on archives too.
            return program.device_runtime or program.prebuilt is not None
        return self.mode.allows(program)


NO_LTO = Mode(settings={"lto": "off"})
WHOLE = Mode(settings={"nvcc-mode": "whole"})
VARIANTS = {
    "nvcc": Variant(Mode(plain=True)),
    "default": Variant(Mode(), "nvcc"),
    "no_lto": Variant(NO_LTO, "nvcc"),
    "whole": Variant(WHOLE, "nvcc"),
    # The build itself fails if trimming changes a source's code.
    "trimmed": Variant(Mode(settings={"trim-headers": "verify"}), "nvcc"),
    "rdc_true": Variant(Mode(rdc=True), "nvcc"),
    "rdc_false": Variant(Mode(rdc=False), "nvcc"),
    "older_nvcc": Variant(Mode(plain=True), for_older_gpu=True),
    "older_default": Variant(Mode(), "older_nvcc", for_older_gpu=True),
    "older_no_lto": Variant(NO_LTO, "older_nvcc", for_older_gpu=True),
    "older_whole": Variant(WHOLE, "older_nvcc", for_older_gpu=True),
}
# nvcc's own -dlto fails in the layout of NVIDIA's wheels, and works in these toolkits.
for toolkit in EXTRA_TOOLKITS:
    with_lto = Mode(settings={"lto": "on"}, toolkit=toolkit)
    VARIANTS[f"nvcc_lto_{toolkit.name}"] = Variant(replace(with_lto, plain=True))
    VARIANTS[f"lto_{toolkit.name}"] = Variant(with_lto, f"nvcc_lto_{toolkit.name}")


def is_worth_running(variant, program):
    """If all its sources must be linked, rdc = true makes the same link as the default."""
    return not (variant.mode.rdc and program.linked == ["*"])


def cases(wanted):
    """Each variant's tests go to one worker, so that the variants build side by side."""
    params = []
    for name, variant in VARIANTS.items():
        for program in PROGRAMS:
            if not (variant.takes(program) and wanted(variant, program)):
                continue
            marks = [pytest.mark.xdist_group(f"corpus-{name}")]
            if not (program.quick and name in ("nvcc", "default")):
                marks.append(pytest.mark.full)
            params.append(pytest.param(name, program, marks=marks, id=f"{name}-{program.name}"))
    return pytest.mark.parametrize(("variant", "program"), params)


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str
    errors: str

    def check(self, program):
        assert (self.status, self.output) == (0, program.expected.strip()), self.errors


def execute(library, force_ptx=False):
    """In a process of its own, because a failed kernel spoils its context."""
    env = environment(
        CUDA_FORCE_PTX_JIT=int(force_ptx),
        CUDA_CACHE_DISABLE=1,
        CUDA_DEVICE_MAX_CONNECTIONS=1,  # A context starts sooner.
    )
    command = [sys.executable, "-S", "-c", RUN, library]
    try:
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    except subprocess.TimeoutExpired as error:
        return Outcome(-1, "", str(error))
    return Outcome(done.returncode, done.stdout.strip(), done.stderr)


class Results:
    """Builds and runs of the selected programs, each done once for all workers."""

    def __init__(self, cache, selected):
        self.cache = cache
        self.folder = cache.with_name("corpus")
        self.folder.mkdir(exist_ok=True)
        self.selected = selected
        self.known = {}

    @functools.cached_property
    def arch(self):
        asked = run(sys.executable, "-c", ASK_THE_GPU, check=False)
        return int(asked.stdout) if asked.returncode == 0 else 90

    def library(self, variant, program):
        built = self._builds(variant)[program.name]
        assert built.library, f"{variant} does not build {program.name}:\n{built.log}"
        return built.library

    def outcome(self, variant, program, force_ptx=False):
        self.library(variant, program)

        def run_all():
            libraries = {n: b.library for n, b in self._builds(variant).items() if b.library}
            with ThreadPoolExecutor(4) as pool:
                outcomes = pool.map(lambda path: execute(path, force_ptx), libraries.values())
                return dict(zip(libraries, outcomes, strict=True))

        return self._once(f"{variant}-{'ptx' if force_ptx else 'runs'}", run_all)[program.name]

    def _builds(self, variant):
        def build_all():
            names = {
                program.name
                for name, program in self.selected
                if variant in (name, VARIANTS[name].reference)
            }
            arch = 75 if VARIANTS[variant].for_older_gpu else self.arch
            mode = replace(VARIANTS[variant].mode, arch=arch)
            programs = [program for program in PROGRAMS if program.name in names]
            return build(programs, mode, self.folder / variant, self.cache)

        return self._once(f"{variant}-builds", build_all)

    def _once(self, key, compute):
        if key not in self.known:
            saved = self.folder / f"{key}.pickle"
            with open(self.folder / f"{key}.lock", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not saved.exists():
                    saved.write_bytes(pickle.dumps(compute()))
                self.known[key] = pickle.loads(saved.read_bytes())
        return self.known[key]


@pytest.fixture(scope="session")
def results(request, tmp_path_factory):
    mine = [item.callspec.params for item in request.session.items if item.path == Path(__file__)]
    return Results(run_cache(tmp_path_factory), [(p["variant"], p["program"]) for p in mine])


@cases(lambda variant, program: variant.is_compared)
def test_the_kernels_and_variables_are_those_of_plain_nvcc(results, variant, program):
    ours = device_symbols(results.library(variant, program))
    plain = device_symbols(results.library(VARIANTS[variant].reference, program))
    assert plain.kernels
    assert ours.kernels == plain.kernels
    if VARIANTS[VARIANTS[variant].reference].mode.settings.get("lto") == "on":
        # nvcc's own LTO folds the variables that no host code names.
        assert ours.variables >= plain.variables
    else:
        assert ours.variables == plain.variables


@cases(lambda variant, program: variant.is_compared and program.name.endswith("_math"))
def test_floating_point_options_give_the_instructions_of_plain_nvcc(results, variant, program):
    def arithmetic(name):
        listing = cuobjdump("-sass", results.library(name, program))
        return Counter(re.findall(r"\bF(?:ADD|MUL|FMA)\S*", listing))

    plain = arithmetic(VARIANTS[variant].reference)
    assert plain
    assert arithmetic(variant) == plain


@pytest.mark.gpu
@cases(is_worth_running)
def test_the_result_is_the_expected_one(results, variant, program):
    outcome = results.outcome(variant, program)
    if reference := VARIANTS[variant].reference:
        plain = results.outcome(reference, program)
        assert (outcome.status, outcome.output) == (plain.status, plain.output), outcome.errors
    outcome.check(program)


@pytest.mark.gpu
@cases(lambda variant, program: variant.is_compared and is_worth_running(variant, program))
def test_ptx_alone_gives_the_result_wherever_that_of_plain_nvcc_does(results, variant, program):
    outcome = results.outcome(variant, program, force_ptx=True)
    if (outcome.status, outcome.output) != (0, program.expected.strip()):
        plain = execute(results.library(VARIANTS[variant].reference, program), force_ptx=True)
        if plain.status != 0 or plain.output == outcome.output:
            pytest.xfail(f"plain nvcc's PTX fails too: {plain.output} {plain.errors}")
    outcome.check(program)
