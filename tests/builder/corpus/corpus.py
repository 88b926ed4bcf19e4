"""The programs in programs/, and building them with plain nvcc or with cuwheel."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from cuwheel._config.pyproject import tomllib
from harness import BUILD, Wheel, environment, run

FOLDER = Path(__file__).with_name("programs")
PROJECT = """
[build-system]
requires = ["cuwheel"]
build-backend = "cuwheel.backend"

[project]
name = "corpus"
version = "1.0"

[tool.setuptools]
packages = ["corpus"]
"""


@dataclass(frozen=True)
class Program:
    """A folder's program.toml, whose keys README.md describes."""

    name: str
    expected: str
    rdc: list[bool]
    linked: list[str] = field(default_factory=list)
    prebuilt: str | None = None
    nvcc_args: list[str] = field(default_factory=list)
    undef_macros: list[str] = field(default_factory=list)
    device_runtime: bool = False
    quick: bool = False

    @classmethod
    def read(cls, path):
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        return cls(path.parent.name, **{k.replace("-", "_"): v for k, v in table.items()})

    @property
    def sources(self):
        """Relative to its folder, as are the prebuilt ones."""
        return [name for name in self._files() if not name.startswith("prebuilt/")]

    @property
    def prebuilt_sources(self):
        return [name for name in self._files() if name.startswith("prebuilt/")]

    def is_linked(self, source):
        return source.endswith(".cu") and any(fnmatch(source, glob) for glob in self.linked)

    def _files(self):
        folder = FOLDER / self.name
        paths = [*folder.rglob("*.cu"), *folder.rglob("*.cpp")]
        return sorted(path.relative_to(folder).as_posix() for path in paths)


PROGRAMS = [Program.read(path) for path in sorted(FOLDER.glob("*/program.toml"))]


@dataclass(frozen=True)
class Mode:
    """One way to build. Whatever is not given stays at its default."""

    plain: bool = False
    """With ordinary nvcc commands, in place of cuwheel."""
    settings: dict[str, str] = field(default_factory=dict)
    """cuwheel's. Plain nvcc follows only `lto = "on"`, with -dlto."""
    rdc: bool | None = None
    arch: int = 90
    """It gets machine code and PTX."""
    toolkit: Path | None = None
    """One from ci/install-toolkit.sh, in place of the nvcc on PATH."""

    def allows(self, program):
        return self.rdc is None or self.rdc in program.rdc

    @property
    def nvcc(self):
        if self.toolkit:
            return self.toolkit / "bin/nvcc"
        return Path(shutil.which("nvcc", path=environment()["PATH"]))


@dataclass(frozen=True)
class Built:
    library: Path | None
    """It exports `run`. None if the build failed."""
    log: str


def build(programs, mode, folder, cache):
    """A Built for each program's name. `folder` must be new, and `cache` is cuwheel's."""
    shutil.copytree(FOLDER, folder)
    _for_each(programs, lambda program: _prebuild(program, mode, folder))
    if mode.plain:
        return _for_each(programs, lambda program: _with_nvcc(program, mode, folder))
    together = _with_cuwheel(programs, mode, folder, "together", cache)
    if len(programs) == 1 or all(built.library for built in together.values()):
        return together
    # So that only the programs at fault fail. If there is none, the fault is in sharing a project.
    apart = _for_each(programs, lambda p: _with_cuwheel([p], mode, folder, p.name, cache)[p.name])
    return together if all(built.library for built in apart.values()) else apart


def _for_each(programs, work):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return dict(zip([p.name for p in programs], pool.map(work, programs), strict=True))


def _nvcc(mode, folder, *args):
    host = [f"-ccbin={path}" for path in mode.toolkit.glob("bin/*-g++")] if mode.toolkit else []
    return run(mode.nvcc, *host, "-Xcompiler=-fPIC", *args, cwd=folder, check=False)


def _gencode(mode, code):
    return f"-gencode=arch=compute_{mode.arch},code=[{code}_{mode.arch},compute_{mode.arch}]"


def _compile(program, source, mode, folder, lto):
    path = f"{program.name}/{source}"
    flags = [_gencode(mode, "sm")]
    if program.is_linked(source):
        flags = ["-rdc=true", _gencode(mode, "lto" if lto else "sm")]
    return _nvcc(mode, folder, *flags, *program.nvcc_args, "-I.", "-c", path, "-o", f"{path}.o")


def _prebuilt_files(program):
    if program.prebuilt in ("archive", "library"):
        return [f"{program.name}/libprebuilt.a"]
    return [f"{program.name}/{source}.o" for source in program.prebuilt_sources]


def _prebuild(program, mode, folder):
    """As another project would have, with plain nvcc and no LTO."""
    for source in program.prebuilt_sources:
        done = _compile(program, source, mode, folder, lto=False)
        assert done.returncode == 0, done.stdout
    if program.prebuilt in ("archive", "library"):
        objects = [f"{program.name}/{source}.o" for source in program.prebuilt_sources]
        run("ar", "rcs", *_prebuilt_files(program), *objects, cwd=folder)


def _with_nvcc(program, mode, folder):
    lto = mode.settings.get("lto") == "on" and any(map(program.is_linked, program.sources))
    steps = [_compile(program, source, mode, folder, lto) for source in program.sources]
    library = folder / f"lib{program.name}.so"
    # In NVIDIA's wheels, the runtime is not where nvcc looks.
    link = ["-shared", _gencode(mode, "sm"), f"-L{mode.nvcc.parents[1]}/lib", "-Xlinker=-z,defs"]
    if lto:
        link.append("-dlto")
    link += [f"{program.name}/{source}.o" for source in program.sources]
    steps.append(_nvcc(mode, folder, *link, *_prebuilt_files(program), "-o", library))
    failed = any(step.returncode for step in steps)
    return Built(None if failed else library, "".join(step.stdout for step in steps))


def _extension(program, mode):
    options = {
        "name": f"corpus.{program.name}",
        "kind": "library",
        "cuda-sources": [f"{program.name}/{source}" for source in program.sources],
        "include-dirs": ["."],
        "nvcc-args": program.nvcc_args,
        "undef-macros": program.undef_macros,
    }
    if program.prebuilt == "library":
        options |= {"libraries": ["prebuilt"], "library-dirs": [program.name]}
    else:
        options["extra-objects"] = _prebuilt_files(program)
    if mode.rdc is not None:
        options["rdc"] = mode.rdc
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in options.items() if value != []]
    return "\n[[tool.cuwheel.extension]]\n" + "".join(lines)


def _with_cuwheel(programs, mode, folder, name, cache):
    """As the extensions of one project."""
    root = folder / "projects" / name
    (root / "corpus").mkdir(parents=True)
    (root / "corpus/__init__.py").touch()
    for header in folder.glob("*.h"):
        shutil.copy(header, root)
    for program in programs:
        shutil.copytree(folder / program.name, root / program.name)
    extensions = "".join(_extension(program, mode) for program in programs)
    (root / "pyproject.toml").write_text(PROJECT + extensions)
    config = {"archs": f"{mode.arch}+PTX", "toolkit": str(mode.nvcc), "cache-dir": str(cache)}
    code = BUILD.format(folder="dist", config=config | mode.settings)
    done = run(sys.executable, "-c", code, cwd=root, check=False)
    if done.returncode != 0:
        return {program.name: Built(None, done.stdout) for program in programs}
    site = Wheel.unpack(root / "dist", done.stdout).site
    return {p.name: Built(site / f"corpus/lib{p.name}.so", done.stdout) for p in programs}
