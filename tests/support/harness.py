"""Building real projects in subprocesses, and looking at the result with NVIDIA's own tools."""

import glob
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from fork_server import READ_AT_START, run_forked

REPOSITORY = Path(__file__).parents[2]
PROJECTS = REPOSITORY / "tests" / "builder" / "projects"
REFERENCE = REPOSITORY / "benchmarks" / "reference-project"
EXTRA_TOOLKITS = sorted(path.parent for path in REPOSITORY.glob(".toolkits/*/ready"))
# Parameters: the machine's own choice, and with --full those of ci/install-toolkit.sh.
TOOLKITS = [
    pytest.param(None, id="default"),
    *(pytest.param(path, id=path.name, marks=pytest.mark.full) for path in EXTRA_TOOLKITS),
]
TIMEOUT = 1500
# For bindings whose speed is beside the point. Optimising their templates takes most of a build.
UNOPTIMISED = {"CXXFLAGS": "-O0"}

# What a developer may have set, and what would change a test's build.
SCRUBBED = re.compile(
    r"CUWHEEL_.*|NVCC_.*|(C|CPP|CXX|LD)FLAGS|CUDAARCHS|CUDA_ARCH|CUDA_COMPUTE_CAP|MAX_JOBS"
    r"|TORCH_CUDA_ARCH_LIST|SOURCE_DATE_EPOCH"
)

BUILD = """
from cuwheel import backend
backend.build_wheel({folder!r}, {config!r})
"""
HIDE_TOOLKITS = """
from cuwheel._toolchain.device.nvcc import find
find.search = lambda environ: iter(())
"""
TOOLKIT_VARIABLES = ("CUDACXX", "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT")


def full(*values):
    """Parameters that only --full runs."""
    return [pytest.param(value, marks=pytest.mark.full) for value in values]


def run_cache(tmp_path_factory):
    """One for the whole run, across workers, and never the developer's own."""
    base = tmp_path_factory.getbasetemp()
    return (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"


def from_pypi(program):
    return [p for folder in sys.path for p in glob.glob(f"{folder}/nvidia/cu13/bin/{program}")]


def environment(**changes):
    """This process's, scrubbed. None removes a variable."""
    env = {name: value for name, value in os.environ.items() if not SCRUBBED.fullmatch(name)}
    if not shutil.which("nvcc"):
        # A toolkit from PyPI lies in this environment, where builds in another would not find it.
        env["PATH"] = os.pathsep.join([env["PATH"], *map(os.path.dirname, from_pypi("nvcc"))])
    return {name: str(value) for name, value in (env | changes).items() if value is not None}


def run(*command, cwd=None, check=True, **env):
    """Both streams are in `stdout`."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(**env),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=TIMEOUT,
    )
    assert not check or done.returncode == 0, done.stdout
    return done


def conda_environment(prefix, *packages):
    """Its folder of programs."""
    run(
        "micromamba",
        "create",
        "-y",
        "--override-channels",
        "-c",
        "conda-forge",
        "-p",
        prefix,
        *packages,
    )
    return prefix / "bin"


def cuobjdump(*args):
    wheels = from_pypi("cuobjdump")
    program = wheels[0] if wheels else shutil.which("cuobjdump")
    assert program, "the tests need cuobjdump: pip install nvidia-cuda-cuobjdump"
    path = f"{os.path.dirname(program)}:{os.environ['PATH']}"
    return run(program, *args, PATH=path, check=False).stdout


def images(binary):
    """Sorted names such as sm_80.cubin and sm_90.ptx, once each."""
    listing = cuobjdump("-all", "-lelf", "-lptx", binary)
    return sorted(set(re.findall(r"sm_\w+\.(?:cubin|ptx)", listing)))


def exports(binary):
    return sorted(run("nm", "-D", "--defined-only", "-j", binary).stdout.split())


@dataclass
class Wheel:
    path: Path
    site: Path
    """Where it is unpacked."""
    log: str

    @classmethod
    def unpack(cls, folder, log):
        (path,) = Path(folder).glob("*.whl")
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path.with_name("site"))
        return cls(path, path.with_name("site"), log)

    @property
    def names(self):
        with zipfile.ZipFile(self.path) as archive:
            return sorted(name for name in archive.namelist() if ".dist-info/" not in name)

    def binary(self, backend):
        (path,) = self.site.rglob(f"{backend}.*.so")
        return path

    def python(self, code, check=True, **env):
        """What the code prints, run away from the sources."""
        path = os.pathsep.join(filter(None, [str(self.site), os.environ.get("PYTHONPATH")]))
        env = {"PYTHONPATH": path, **env}
        return run(sys.executable, "-c", code, cwd=self.site, check=check, **env).stdout.strip()


class Project:
    """A private copy of a project. It builds for sm_90 alone, unless a test says otherwise."""

    def __init__(self, source, root, cache):
        self.root = Path(shutil.copytree(source, root))
        self.env = {"CUWHEEL_CACHE_DIR": cache, "CUWHEEL_ARCHS": "90"}

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def append(self, name, text):
        self.write(name, (self.root / name).read_text() + text + "\n")

    def replace(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def option(self, text):
        """Add a line to the last table of pyproject.toml, which is the extension's."""
        self.append("pyproject.toml", text)

    def run(self, *command, check=True, **env):
        return run(*command, cwd=self.root, check=check, **(self.env | env))

    def join_kernels(self):
        """Move tiny's two CUDA sources into src/scale.cu, which halves the work of a build."""
        factor = self.root / "src/factor.cu"
        self.append("src/scale.cu", factor.read_text())
        factor.unlink()

    def call_backend(self, config=None, no_toolkit=False, prelude="", **env):
        """The folder for the wheel, and the finished process, which ran `prelude` first."""
        out = tempfile.mkdtemp(prefix="wheel", dir=self.root.parent)
        code = prelude + BUILD.format(folder=out, config=config or {})
        env = self.env | env
        if no_toolkit:
            code = HIDE_TOOLKITS + code
            env = dict.fromkeys(TOOLKIT_VARIABLES) | env
        if READ_AT_START.intersection(env):
            return out, run(sys.executable, "-c", code, cwd=self.root, check=False, **env)
        return out, run_forked(code, self.root, environment(**env), TIMEOUT)

    def build(self, config=None, no_toolkit=False, **env):
        """Through the backend, which is seconds quicker than pip."""
        out, done = self.call_backend(config, no_toolkit, **env)
        assert done.returncode == 0, done.stdout
        return Wheel.unpack(out, done.stdout)

    def sdist(self, **env):
        """The folder in which it is unpacked."""
        out = Path(tempfile.mkdtemp(prefix="sdist", dir=self.root.parent))
        code = f"from cuwheel import backend; backend.build_sdist({str(out)!r})"
        done = run_forked(code, self.root, environment(**(self.env | env)), TIMEOUT)
        assert done.returncode == 0, done.stdout
        with tarfile.open(next(out.glob("*.tar.gz"))) as archive:
            archive.extractall(out / "unpacked", filter="data")
        (root,) = (out / "unpacked").iterdir()
        return root

    def pip_wheel(self, *options, **env):
        out = tempfile.mkdtemp(prefix="wheel", dir=self.root.parent)
        pip = [sys.executable, "-m", "pip", "wheel", "-v", "--no-deps", "-w", out, *options, "."]
        return Wheel.unpack(out, self.run(*pip, **env).stdout)

    def fail(self, config=None, no_toolkit=False, **env):
        """The one message that a failed build ends with."""
        out, done = self.call_backend(config, no_toolkit, **env)
        assert done.returncode != 0 and not list(Path(out).glob("*.whl")), done.stdout
        assert "Traceback" not in done.stdout, done.stdout
        assert done.stdout.count("cuwheel: error: ") == 1, done.stdout
        return done.stdout.partition("cuwheel: error: ")[2]
