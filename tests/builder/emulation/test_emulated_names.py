"""The emulation's headers, enumerations and flags, beside the toolkit's."""

import re
from pathlib import Path

import pytest

from cuwheel._cache import open_cache
from cuwheel._config.settings import merge_settings
from cuwheel._emulation import INCLUDE
from cuwheel._toolchain import choose as toolchain_choice
from harness import environment, run

# Placeholders, and counts that change with each release.
UNSTABLE = re.compile(r"\w+Reserved\d+|cudaDevAttrMax|cudaGraphNodeTypeCount")
# Texture formats that are left out, so that code which uses one is refused.
REFUSED = re.compile(r"cuda(ChannelFormatKind|ResViewFormat)\w*(NV12|Normalized|Compressed)\w*")


def compiler(folder, tmp_path, source, *options, check=True):
    (tmp_path / "a.cpp").write_text(f"#include <cuda_runtime.h>\n{source}\n")
    command = ["g++", "-std=c++17", "-isystem", folder, *options, "a.cpp"]
    return run(*command, cwd=tmp_path, check=check)


def declared(folder, tmp_path):
    """Each enumeration's enumerators, the macros that are numbers, and the version."""
    text = compiler(folder, tmp_path, "", "-E", "-P", "-dD").stdout
    macros = set(re.findall(r"#define (cuda\w+) (?:\(\(int\)|\()?-?\d", text))
    version = int(re.search(r"#define CUDART_VERSION\s+(\d+)", text)[1])
    bodies = re.findall(r"enum\s+(cuda\w+)[\s:\w]*\{([^}]*)\}", re.sub(r"(?m)^#.*", "", text))
    enumerations = {
        name: {
            word for word in re.findall(r"(?:^|,)\s*(\w+)", body) if not UNSTABLE.fullmatch(word)
        }
        for name, body in bodies
    }
    return enumerations, macros, version


def test_enumerations_are_whole_and_have_the_toolkits_numbers(tmp_path):
    settings = merge_settings({"cuda": "require", "cache-dir": "off"}, {}, {})
    toolkit = toolchain_choice.choose(settings, environment(), open_cache(None, {})).toolkit
    folders = (INCLUDE, toolkit.include_dirs[0])
    (ours, our_flags, _), (theirs, their_flags, version) = (declared(f, tmp_path) for f in folders)
    if version <= 13000:
        missing = [word for name in ours for word in theirs.get(name, set()) - ours[name]]
        assert not [word for word in missing if not REFUSED.fullmatch(word)]
    names = sorted(our_flags.union(*ours.values()) & their_flags.union(*theirs.values()))
    assert len(names) > 350
    prints = "".join(f'printf("{name} %lld\\n", (long long){name});' for name in names)
    said = []
    for folder in folders:
        compiler(folder, tmp_path, f"#include <stdio.h>\nint main() {{ {prints} }}")
        said.append(run(tmp_path / "a.out").stdout)
    assert said[0] == said[1]


def test_the_small_headers_compile_and_define_their_guards(tmp_path):
    small = [path for path in Path(INCLUDE).rglob("*.h") if path.stat().st_size < 50]
    small = [path for path in small if "thrust" not in path.parts]
    assert len(small) > 30
    source = "".join(f"#include <{path.relative_to(INCLUDE)}>\n" for path in small)
    source += """
#if !defined(__DRIVER_TYPES_H__) || !defined(__CUDA_RUNTIME_H__) || defined(__cuda_cuda_h__)
#error
#endif
static_assert(alignof(double4_16a) == 16 && alignof(double4) == 16 && sizeof(short3) == 6);
inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
int main() { return nvtxRangePush("all") + cudaThreadSynchronize(); }
"""
    compiler(INCLUDE, tmp_path, source, "-fsyntax-only")


def test_clusters_are_refused(tmp_path):
    result = compiler(INCLUDE, tmp_path, "void __cluster_dims__(2) f();", "-E", check=False)
    assert re.search(r"a.cpp:2.*clusters cannot be emulated", result.stdout)


@pytest.mark.parametrize(
    ("statement", "status"), [("make_int2(1, 2)", 0), ("cudaGraphLaunch(0, 0)", 1)]
)
def test_c_gets_the_types_and_cannot_call_what_is_only_for_cxx(tmp_path, statement, status):
    (tmp_path / "a.c").write_text(f"#include <cuda.h>\nvoid f(dim3 d) {{ {statement}; }}\n")
    result = run("gcc", "-fsyntax-only", "-isystem", INCLUDE, "a.c", cwd=tmp_path, check=False)
    assert result.returncode == status
