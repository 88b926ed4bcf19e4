"""Each build tool's recipe for the reference project, at its best, and an environment for it."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import Requirement

REFERENCE = Path(__file__).with_name("reference-project")
BUILDER = Path(__file__).parents[1] / "builder"
NAMES = ("cuwheel", "scikit-build-core", "meson-python", "PyTorch")
WITH_CCACHE = ("scikit-build-core+ccache", "meson-python+ccache")
FETCHED = ("pybind11", "scikit-build-core", "meson-python", "patchelf", "cmake", "ninja")


@dataclass(frozen=True)
class Tool:
    name: str
    packages: tuple[str, ...]
    env: dict[str, str]
    options: tuple[str, ...] = ()
    peer: str | None = None
    """Its folder in the project's peers."""
    rebuilds: str | None = None
    """The option with which an editable install rebuilds at import."""
    has_cache: bool = False

    def checkout(self, folder: Path) -> Path:
        shutil.copytree(REFERENCE, folder, ignore=shutil.ignore_patterns("peers", "build"))
        if self.peer:
            (folder / "pyproject.toml").unlink()
            shutil.copytree(REFERENCE / "peers" / self.peer, folder, dirs_exist_ok=True)
        return folder


def tool(name: str, archs: tuple[int, ...], cache: Path) -> Tool:
    """It builds machine code for `archs`, and PTX for the last."""
    dotted = " ".join(f"{n / 10}" for n in archs) + "+PTX"
    if name == "cuwheel":
        env = {"CUWHEEL_ARCHS": dotted, "CUWHEEL_LTO": "on", "CUWHEEL_CACHE_DIR": str(cache)}
        packages = ("setuptools", "packaging", *(["tomli"] if sys.version_info < (3, 11) else []))
        return Tool(name, packages, env, rebuilds="-Ceditable-rebuild=on", has_cache=True)
    if name == "PyTorch":
        env = {"TORCH_CUDA_ARCH_LIST": dotted, "NVCC_APPEND_FLAGS": "--threads=0"}
        return Tool(name, (), env, peer="torch")
    peer = name.removesuffix("+ccache")
    if peer == "scikit-build-core":
        env = {"CUDAARCHS": "-real;".join(map(str, archs)), "CUDAFLAGS": "--threads=0"}
        found = Tool(name, (peer,), env, peer=peer, rebuilds="-Ceditable.rebuild=true")
        launchers = {
            f"CMAKE_{language}_COMPILER_LAUNCHER": "ccache" for language in ("CXX", "CUDA")
        }
    else:
        codes = [f"-gencode=arch=compute_{n},code=sm_{n}" for n in archs]
        codes += [f"-gencode=arch=compute_{archs[-1]},code=compute_{archs[-1]}", "--threads=0"]
        options = [
            f"-Csetup-args=-D{key}={' '.join(codes)}" for key in ("cuda_args", "cuda_link_args")
        ]
        env = {"CXX": "g++", "CUDACXX": "nvcc"}
        found = Tool(name, (peer,), env, (*options, "-Cbuild-dir=build"), peer)
        launchers = {key: f"ccache {program}" for key, program in env.items()}
    if name == peer:
        # meson uses any ccache that it finds.
        return replace(found, env=env | {"CCACHE_DISABLE": "1"})
    # The last two let another checkout, and another of pip's environments, hit.
    ccache = {
        "CCACHE_DIR": str(cache),
        "CCACHE_BASEDIR": str(cache.parent),
        "CCACHE_NOHASHDIR": "1",
    }
    return replace(found, env=env | launchers | ccache, rebuilds=None, has_cache=True)


def isolating_python(python: str, wheels: Path, venv: Path) -> str:
    """An environment with the newest pip. `wheels` gets all that a build in it requires."""
    subprocess.run([python, "-m", "venv", venv], check=True)
    pip = [f"{venv}/bin/python", "-m", "pip", "-q"]
    subprocess.run([*pip, "install", "--upgrade", "pip"], check=True)
    subprocess.run([*pip, "wheel", "-w", str(wheels), str(BUILDER), *FETCHED], check=True)
    return pip[0]


def own_python(tool: Tool, venv: Path) -> str:
    """An environment with links to only those installed packages that `tool` requires.

    Side by side, they would slow each other: scikit-build-core has plugins for setuptools.
    """
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    if not tool.peer:
        (site / "cuwheel").symlink_to(BUILDER / "src/cuwheel")
    wanted = ["pip", "pybind11", *tool.packages]
    for name in wanted:
        try:
            package = importlib.metadata.distribution(name)
        except importlib.metadata.PackageNotFoundError:
            raise SystemExit(f"{tool.name} requires {name}. Install it, or see --tools.") from None
        for top in {file.parts[0] for file in package.files or ()} - {"..", "__pycache__"}:
            if not os.path.lexists(site / top):
                (site / top).symlink_to(str(package.locate_file(top)))
        for each in map(Requirement, package.requires or ()):
            if each.name not in wanted and (not each.marker or each.marker.evaluate({"extra": ""})):
                wanted.append(each.name)
    return f"{venv}/bin/python"
