"""Finding NVIDIA's DLLs under wine, with stand-ins where its wheels and installers put them."""

import shutil

import pytest

import wine
from windows_driver import compile_dll

pytestmark = pytest.mark.full

LOAD = """
import _winapi, ctypes, os, sys
from cuwheel._runtime import libraries
{prelude}
try:
    libraries.load({{sys.argv[1]: "its-wheel"}}, int(sys.argv[2]))
except ImportError as error:
    sys.exit(str(error))
for name in sys.argv[3:]:
    print(_winapi.GetModuleFileName(ctypes.CDLL(name)._handle))
"""


@pytest.fixture(scope="module")
def dlls(tmp_path_factory):
    """One that needs nothing, and one that needs the first."""
    folder = tmp_path_factory.mktemp("dlls")
    (folder / "plain.c").write_text("int link(void) { return 1; }")
    (folder / "needy.c").write_text("int link(void); int use(void) { return link(); }")
    plain = compile_dll(folder / "nvJitLink_120_0.dll", folder / "plain.c")
    return plain, compile_dll(folder / "needy.dll", folder / "needy.c", plain)


@pytest.fixture
def put(dlls, tmp_path):
    def put(name, needy=False):
        path = tmp_path / "my [files]" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.startswith("site/") and (product := name.split("/")[2]) != "cu13":
            (path.parents[3] / f"nvidia_{product}_cu12-1.dist-info").mkdir(exist_ok=True)
        return shutil.copy(dlls[needy], path)

    return put


@pytest.fixture
def load(tmp_path):
    def load(name, major, *also, prelude="", **options):
        """The paths of the DLLs that are then loaded, or the error."""
        code, path = LOAD.format(prelude=prelude), [wine.BUILDER, tmp_path / "my [files]/site"]
        done = wine.python(
            "-c", code, name, major, name, *also, check=False, PYTHONPATH=path, **options
        )
        return done.stdout.splitlines()

    return load


def test_a_wheel_of_the_same_major_release_is_taken(put, load):
    for major, path in [
        (12, put("site/nvidia/curand/bin/curand64_10.dll")),
        (13, put("site/nvidia/cu13/bin/x86_64/curand64_10.dll")),
    ]:
        assert load("curand64_10.dll", major) == [wine.path(path)]


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        ("CUDA_PATH", "bin"),
        ("CUDA_PATH", "bin/x64"),
        ("CUDA_PATH_V13_0", "bin/x64"),
        ("CONDA_PREFIX", "Library/bin"),
        ("PATH", "."),
    ],
)
def test_a_toolkit_serves_after_the_wheels(put, load, tmp_path, variable, folder):
    path, env = put(f"cuda/{folder}/cublas64_13.dll"), {variable: tmp_path / "my [files]/cuda"}
    assert load("cublas64_13.dll", 13, **env) == [wine.path(path)]
    path = put("site/nvidia/cu13/bin/x86_64/cublas64_13.dll")
    assert load("cublas64_13.dll", 13, **env) == [wine.path(path)]


def test_a_copy_that_is_loaded_is_shared(put, load):
    put("site/nvidia/cublas/bin/cublas64_12.dll")
    path = wine.path(put("torch/lib/cublas64_12.dll"))
    assert load("cublas64_12.dll", 12, prelude=f"ctypes.CDLL({path!r})") == [path]


def test_the_current_folder_is_not_searched(put, load):
    folder = put("here/cublas64_12.dll").parent
    assert load("cublas64_12.dll", 12, cwd=folder, PATH=".;;", CUDA_PATH="") == [
        "cublas64_12.dll is missing. Run: pip install its-wheel"
    ]


def test_one_wheel_finds_the_dll_of_another(put, load):
    path = wine.path(put("site/nvidia/cusparse/bin/cusparse64_12.dll", needy=True))
    (error,) = load("cusparse64_12.dll", 12)
    assert error.startswith(f"{path} is damaged, or a DLL that it needs is missing")
    put("site/nvidia/nvjitlink/bin/nvJitLink_120_0.dll")
    assert load("cusparse64_12.dll", 12) == [path]


@pytest.mark.parametrize(
    ("name", "companion"),
    [
        ("cuda_nvrtc/bin/nvrtc64_120_0.dll", "cuda_nvrtc/bin/nvrtc-builtins64_129.dll"),
        ("cublas/bin/cublas64_12.dll", "cuda_nvrtc/bin/nvrtc-builtins64_129.dll"),
        ("cudnn/bin/cudnn64_9.dll", "cudnn/bin/cudnn_ops64_9.dll"),
        ("cuda_cupti/bin/cupti64_2025.2.1.dll", "cuda_cupti/bin/nvperf_host.dll"),
    ],
)
def test_what_a_library_opens_by_name_is_loaded_with_it(put, load, name, companion):
    first, second = put(f"site/nvidia/{name}"), put(f"site/nvidia/{companion}")
    assert load(first.name, 12, second.name) == [wine.path(first), wine.path(second)]
