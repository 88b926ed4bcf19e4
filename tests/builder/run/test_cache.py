"""The cache may cost time, and nothing else."""

import os
import random
import re
import shutil
import sys
import time
from pathlib import Path

import pybind11
import pytest

from cuwheel._build.stages import MANY_SOURCES
from cuwheel._cache import Cache, sha256
from harness import EXTRA_TOOLKITS, PROJECTS, TOOLKITS, Project, conda_environment
from plans import misses

RUN = "from tiny._core import *; print(scale(21))"


def compiled(wheel):
    """What was not restored, less the host links."""
    return sorted(set(re.findall(r"cuwheel: \[\d+/\d+\] (src/\S+|device link)", wheel.log)))


def contents(wheel):
    return {name: sha256((wheel.site / name).read_bytes()) for name in wheel.names}


def answer(wheel):
    return wheel.python(RUN, CUWHEEL_BACKEND="cpu")


@pytest.fixture
def own(tiny, tmp_path):
    """The tiny project with a cache of its own."""
    tiny.env["CUWHEEL_CACHE_DIR"] = tmp_path / "cache"
    return tiny


@pytest.mark.full
def test_it_survives_isolation_another_path_and_an_sdist(own, cuwheel_links, tmp_path):
    own.replace("pyproject.toml", '["cuwheel"]', '["cuwheel", "pybind11"]')
    own.append("src/tiny.h", "#include <pybind11/conduit/pybind11_platform_abi_id.h>")
    own.replace(
        "src/tiny.h", "#include <pybind11", "#define PYBIND11_BUILD_ABI\n#include <pybind11"
    )
    toolkit = re.search(r" at (.+) \(from", own.build().log)[1]
    env = {"PIP_FIND_LINKS": cuwheel_links, "CUWHEEL_TOOLKIT": toolkit}
    first = own.pip_wheel(**env)
    copy = Project(own.sdist(), tmp_path / "else where", tmp_path / "cache")
    second = copy.pip_wheel(**env)
    assert compiled(second) == [] and contents(second) == contents(first)


def edit_keeping_size_and_time(project, name, pattern, value):
    path = project.root / name
    before = path.stat()
    path.write_text(re.sub(rf"(?<={pattern})\d\d", str(value), path.read_text()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def toggle(project, name, text):
    if (project.root / name).exists():
        (project.root / name).unlink()
    else:
        project.write(name, text)


def flip(project, variable, a, b):
    project.env[variable] = b if project.env.get(variable) == a else a


EDITS = {
    "source": lambda p, n: edit_keeping_size_and_time(p, "src/knobs.cu", "own = ", n),
    "header": lambda p, n: edit_keeping_size_and_time(p, "late/knob.h", "KNOB ", n),
    "header of one architecture": lambda p, n: p.write("src/ampere.h", f"#define AMPERE {n}"),
    "shadowing header": lambda p, n: toggle(p, "early/knob.h", f"#define KNOB {n}"),
    "shadowing a macro's header": lambda p, n: toggle(p, "src/named.h", f"#define NAMED {n}"),
    "optional header": lambda p, n: toggle(p, "late/maybe.h", f"#define MAYBE {n}"),
    "CXXFLAGS": lambda p, n: p.env.update(CXXFLAGS=f"-DFROM_CXX={n}"),
    "macro": lambda p, n: edit_keeping_size_and_time(p, "pyproject.toml", "FACTOR=", n),
    "NVCC_PREPEND_FLAGS": lambda p, n: p.env.update(NVCC_PREPEND_FLAGS=f"-DFROM_NVCC={n}"),
    "NVCC_APPEND_FLAGS": lambda p, n: flip(p, "NVCC_APPEND_FLAGS", "--use_fast_math", ""),
    "CPATH": lambda p, n: flip(p, "CPATH", "elsewhere", None),
    "archs": lambda p, n: flip(p, "CUWHEEL_ARCHS", "80 86", "80 90+PTX"),
    "lto": lambda p, n: flip(p, "CUWHEEL_LTO", "off", "auto"),
}
KNOBS = """
#include "knob.h"
#define HEADER "named.h"
#include HEADER
#if __has_include(<maybe.h>)
#include <maybe.h>
#else
#define MAYBE 0
#endif
#if __has_include(<far.h>)
#define FAR 100
#else
#define FAR 0
#endif
#if __CUDA_ARCH__ == 800
#include "ampere.h"
#else
#define AMPERE 0
#endif
#ifndef FROM_NVCC
#define FROM_NVCC 0
#endif
constexpr int own = 10;
__global__ void knobs(float* x) {
  *x = sinf(*x) * (own + KNOB + NAMED + MAYBE + FAR + AMPERE + FROM_NVCC + FROM_CXX + FACTOR);
}
const char* backend() { return "cuda"; }
int scale(int) { knobs<<<1, 1>>>(nullptr); return 0; }
"""


def add_knobs(project):
    """Make the tiny project depend on each thing in EDITS."""
    for path in project.root.glob("src/*.cu"):
        path.unlink()
    files = {"src/knobs.cu": KNOBS, "src/ampere.h": "#define AMPERE 1", "elsewhere/far.h": ""}
    files |= {"late/knob.h": "#define KNOB 10", "late/named.h": "#define NAMED 1"}
    for name, text in (files | {"early/other.h": ""}).items():
        project.write(name, text)
    project.append("src/cpu.cpp", '#include "knob.h"\nint knob = std::rand() + KNOB + FROM_CXX;')
    project.replace("src/cpu.cpp", '#include "tiny.h"', '#include <cstdlib>\n#include "tiny.h"')
    project.option('include-dirs = ["early", "late"]\ndefine-macros = ["FACTOR=10"]')
    project.env |= {"CUWHEEL_ARCHS": "80 86", "CXXFLAGS": "-DFROM_CXX=1"}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """The project with knobs, and its wheel from an empty cache."""
    folder = tmp_path_factory.mktemp("knobs")
    project = Project(PROJECTS / "tiny", folder / "project", folder / "cache")
    add_knobs(project)
    project.append("src/knobs.cu", "void careless() { int forgotten; }")
    project.append("src/tiny.h", "#define PYBIND11_BUILD_ABI")
    project.append("src/tiny.h", "#include <pybind11/conduit/pybind11_platform_abi_id.h>")
    return project, project.build()


@pytest.fixture
def warm(first, tmp_path):
    """A copy of that project in another folder, with the same cache."""
    project = Project(first[0].root, tmp_path / "else where", None)
    shutil.rmtree(project.root / "build")
    project.env = dict(first[0].env)
    return project


@pytest.mark.xdist_group("knobs")
def test_a_second_build_compiles_nothing_and_gives_the_same_files_and_warnings(first, warm):
    cold, again = first[1], warm.build()
    assert compiled(cold) == ["device link", "src/cpu.cpp", "src/knobs.cu", "src/module.cpp"]
    assert compiled(again) == [] and contents(again) == contents(cold)
    assert "] tiny._core (cuda)" in cold.log and "] tiny._core" not in again.log
    for wheel in (cold, again):
        assert wheel.log.count('"forgotten" was declared but never referenced') == 1


@pytest.mark.xdist_group("knobs")
def test_packages_may_move_as_they_do_under_pips_isolation(warm, tmp_path):
    shutil.copytree(Path(pybind11.__file__).parent, tmp_path / "site-packages/pybind11")
    assert misses(warm, PYTHONPATH=tmp_path / "site-packages") == []


@pytest.mark.xdist_group("knobs")
@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_a_miss_for_the_sources_that_it_reaches(warm, name):
    EDITS[name](warm, 11)
    expected = ["src/knobs.cu"]
    if name in ("header", "shadowing header"):
        expected = ["src/cpu.cpp", "src/knobs.cu"]
    if name == "archs":  # It sees CUWHEEL_HAS_SM90 and the like.
        expected = ["src/knobs.cu", "src/module.cpp"]
    if name in ("CXXFLAGS", "macro", "CPATH"):
        expected = ["src/cpu.cpp", "src/knobs.cu", "src/module.cpp"]
    assert misses(warm) == expected


@pytest.mark.xdist_group("knobs")
@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_only_another_toolkit_is_a_miss(first, warm, toolkit):
    is_the_same = toolkit is None or f" at {toolkit}/" in first[1].log
    assert ("src/knobs.cu" in misses(warm, CUWHEEL_TOOLKIT=toolkit)) != is_the_same


@pytest.mark.xdist_group("knobs")
def test_a_source_that_reads_the_same_in_both_builds_is_compiled_once(first, warm):
    def shared(project):
        objects = project.root.glob("build/cuwheel/module_cpp*/cuda.o")
        return [path.is_symlink() for path in objects]

    assert shared(first[0]) == [True]
    warm.append("src/module.cpp", "#ifdef CUWHEEL_WITH_CUDA\nint only_with_cuda;\n#endif")
    assert compiled(warm.build()) == ["src/module.cpp"]
    assert shared(warm) == [False]


def enlarge(project):
    """So that the cache gets an entry for the whole build."""
    for number in range(MANY_SOURCES):
        project.write(f"more/{number}.c", "")
    project.replace("pyproject.toml", '"src/cpu.cpp"', '"src/cpu.cpp", "more/*.c"')


def is_restored_whole(project):
    return not list(project.root.glob("build/cuwheel/cpu_cpp-*"))


def test_a_large_build_is_restored_whole_until_anything_changes(own):
    enlarge(own)
    own.write("late/factor.h", "#define FACTOR 3\n#warning three")
    own.write("early/other.h", "")
    own.replace("src/cpu.cpp", '#include "tiny.h"', '#include <factor.h>\n#include "tiny.h"')
    own.option('include-dirs = ["early", "late"]')
    own.env["CUWHEEL_CUDA"] = "off"
    cold, again = own.build(), own.build()
    assert is_restored_whole(own) and contents(again) == contents(cold)
    assert "warning: #warning three" in again.log
    assert len(misses(own, CPATH="src")) == MANY_SOURCES + 2
    own.write("early/factor.h", "#define FACTOR 4")
    assert misses(own) == ["src/cpu.cpp"]
    (own.root / "early/factor.h").unlink()
    own.write("late/factor.h", "#define FACTOR 5")
    assert misses(own) == ["src/cpu.cpp"]


@pytest.mark.full
@pytest.mark.xdist_group("knobs")
@pytest.mark.parametrize("name", EDITS)
def test_no_edit_hides_from_the_entry_for_a_whole_build(warm, name):
    enlarge(warm)
    warm.build()
    assert misses(warm) == [] and is_restored_whole(warm)
    EDITS[name](warm, 12)
    assert "src/knobs.cu" in misses(warm)


@pytest.mark.full
@pytest.mark.parametrize("seed", [0, 1])
def test_after_random_edits_a_cached_build_equals_a_clean_one(own, seed):
    add_knobs(own)
    rng = random.Random(seed)
    # The second seed undoes edits too, which brings older entries back into play.
    names = rng.sample([*EDITS] * (1 + seed), len(EDITS) * (1 + seed))
    last = contents(own.build())
    assert misses(own) == [], "nothing is cached, so this tests nothing"
    for name, value in zip(names, rng.sample(range(11, 100), len(names)), strict=True):
        EDITS[name](own, value)
        cached = contents(own.build())
        assert cached == contents(own.build({"cache-dir": "off"})), name
        hidden = name == "header" and (own.root / "early/knob.h").exists()
        assert cached != last or hidden or seed, f"{name} changed nothing, so it tests nothing"
        last = cached


def test_a_changed_compiler_is_a_miss(own):
    wrapper = own.root / "c++wrapper"
    wrapper.write_text('#!/bin/sh\nexec g++ -DFACTOR=$(cat "$0.factor") "$@"\n')
    wrapper.chmod(0o755)
    for factor in (3, 4):
        own.write("c++wrapper.factor", str(factor))
        wheel = own.build(CUWHEEL_HOST_COMPILER=wrapper, CUWHEEL_CUDA="off")
        assert answer(wheel) == str(21 * factor)


def test_a_changed_response_file_is_a_miss(own):
    for factor in (3, 4):
        own.write("flags.txt", f"-DFACTOR={factor}")
        assert answer(own.build({"cuda": "off"}, CXXFLAGS="@flags.txt")) == str(21 * factor)


def test_a_path_in_a_macro_is_part_of_the_key(own, tmp_path):
    other = Project(own.root, tmp_path / "other", tmp_path / "cache")
    for project in (own, other):
        project.option(f"define-macros = ['TEXT=\"{project.root}/data\"']")
        wheel = project.build({"cuda": "off"})
        assert wheel.python("from tiny._core import *; print(text())") == f"{project.root}/data"


def test_a_system_folder_behind_a_link_is_followed(own):
    own.replace("src/tiny.h", "once", "once\n#include <factor.h>")
    link = own.root / "a-link-with-a-long-name"
    for factor in (3, 4):
        own.write(f"v{factor}/factor.h", f"#define FACTOR {factor}")
        link.unlink(missing_ok=True)
        link.symlink_to(f"v{factor}")
        assert answer(own.build({"cuda": "off"}, CPLUS_INCLUDE_PATH=link)) == str(21 * factor)


def test_a_name_that_a_macro_quotes_is_watched_too(own):
    probe = "#define Q(x) #x\n#if __has_include(Q(opt.h))\n#define FACTOR 3\n#endif"
    own.replace("src/tiny.h", "once", f"once\n{probe}")
    assert answer(own.build({"cuda": "off"})) == "42"
    own.write("src/opt.h", "")
    assert answer(own.build({"cuda": "off"})) == "63"


def test_a_source_that_reads_the_clock_is_never_cached(own):
    own.append("src/cpu.cpp", "const char* built = __TIME__;")
    own.append("src/module.cpp", "// __DATE__ in a comment is harmless")
    own.build({"cuda": "off"})
    assert misses(own, {"cuda": "off"}) == ["src/cpu.cpp"]
    own.option('define-macros = ["TEXT=__TIME__"]')
    own.build({"cuda": "off"})
    assert misses(own, {"cuda": "off"}) == ["src/cpu.cpp", "src/module.cpp"]


def test_a_file_edited_during_the_build_is_not_stored(own):
    own.write("late.sh", '#!/bin/sh\n"$@" && sed -i "s/FACTOR 2/FACTOR 3/" src/tiny.h\n')
    own.replace("pyproject.toml", '["src/module.cpp"]', "[]")
    own.append("src/cpu.cpp", '#include "module.cpp"')
    config = {"cuda": "off", "launcher": "sh late.sh"}
    assert [answer(own.build(config)) for _ in range(2)] == ["42", "63"]


def test_damage_is_a_miss(own):
    own.env["CUWHEEL_CUDA"] = "off"
    own.write("src/a.c", "")
    own.write("src/b.c", "")
    own.replace("pyproject.toml", '"src/cpu.cpp"', '"src/cpu.cpp", "src/*.c"')
    first, rng = own.build(), random.Random(0)
    entries = sorted(own.env["CUWHEEL_CACHE_DIR"].rglob("*.zip"))
    originals = [path.read_bytes() for path in entries]
    for index, (path, data) in enumerate(zip(entries, originals, strict=True)):
        at = rng.randrange(len(data) // 4, len(data) // 2)
        flipped = data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
        path.write_bytes([flipped, data[:at], originals[index - 1], b""][index % 4])
    assert contents(own.build()) == contents(first)
    assert misses(own) == []


def test_a_cache_that_cannot_be_written_costs_only_time(own):
    own.write("file", "")
    wheel = own.build({"cache-dir": "file/cache", "cuda": "off"})
    assert answer(wheel) == "42" and wheel.log.count("cannot be written") == 1


def test_the_least_recently_used_go_first_and_other_files_stay(tmp_path):
    cache, rng = Cache(str(tmp_path)), random.Random(0)
    for question in "abc":
        cache.remember(question, rng.randbytes(1000).hex())
        time.sleep(0.02)
    strangers = [tmp_path / "notes.zip", cache.files()[0][0].with_name("notes.zip")]
    for path in strangers:
        path.write_text("mine")
    cache.recall("a")
    assert 0 < cache.trim(3500) <= 3500
    assert [bool(cache.recall(question)) for question in "abc"] == [True, False, True]
    assert cache.trim(0) == 0
    assert sorted(path for path in tmp_path.rglob("*") if path.is_file()) == sorted(strangers)


def test_a_build_keeps_the_cache_within_its_size(own):
    cache = Cache(own.env["CUWHEEL_CACHE_DIR"])
    cache.remember("old", random.Random(0).randbytes(40_000).hex())
    own.build({"cache-size": "20k", "cuda": "off"})
    assert 0 < sum(stat.st_size for _, stat in cache.files()) <= 20480


@pytest.mark.parametrize(
    ("toolkit", "archs"),
    [
        pytest.param(None, "80+PTX", id="sm_80"),
        pytest.param(None, "80 86+PTX", id="default", marks=pytest.mark.full),
        *(pytest.param(p, "80 86+PTX", id=p.name, marks=pytest.mark.full) for p in EXTRA_TOOLKITS),
    ],
)
def test_clean_builds_in_two_folders_are_identical(tiny, tmp_path, toolkit, archs):
    tiny.join_kernels()
    tiny.append("src/scale.cu", "namespace { __global__ void hidden() {} }")
    tiny.append("src/scale.cu", "int used = (hidden<<<1, 1>>>(), printf(__FILE__));")
    tiny.replace("src/scale.cu", '#include "tiny.h"', '#include <cstdio>\n#include "tiny.h"')
    other = Project(tiny.root, tmp_path / "a/longer/path", "off")
    env = {"SOURCE_DATE_EPOCH": 1700000000, "CUWHEEL_TOOLKIT": toolkit}
    config = {"cache-dir": "off", "archs": archs}
    first, second = tiny.build(config, **env), other.build(config | {"jobs": "1"}, **env)
    assert first.path.read_bytes() == second.path.read_bytes()


@pytest.mark.full
def test_device_code_is_shared_between_python_versions(own, cuwheel_links, tmp_path):
    version = "3.11" if sys.version_info[:2] == (3, 10) else "3.10"
    other = conda_environment(tmp_path / "python", f"python={version}", "pip") / "python"
    toolkit = re.search(
        r" at (.+) \(from", own.pip_wheel("-f", cuwheel_links, CUWHEEL_TOOLKIT=None).log
    )[1]
    pip = [other, "-m", "pip", "wheel", "-v", "-f", cuwheel_links, "."]
    log = own.run(*pip, CUWHEEL_TOOLKIT=toolkit).stdout
    assert set(re.findall(r"\] (src/\S+|device link)", log)) == {"src/module.cpp"}


def test_extensions_built_one_by_one_share_sources_without_a_cache(tiny):
    tiny.write(
        "setup.py",
        "import cuwheel, setuptools\n"
        "class Each(cuwheel.BuildExt):\n"
        "    def build_extension(self, ext): super().build_extension(ext)\n"
        "setuptools.setup(cmdclass={'build_ext': Each})",
    )
    tiny.option('[[tool.cuwheel.extension]]\nname = "tiny.other._core"')
    tiny.option('sources = ["src/module.cpp", "src/*.cu"]\ncpu-sources = ["src/cpu.cpp"]')
    first, second = tiny.build({"cache-dir": "off", "cuda": "off"}).site.rglob("cpu.*.so")
    assert first.read_bytes() == second.read_bytes()
