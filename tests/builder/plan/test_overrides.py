"""An extension's own architectures, and other options for some of its sources."""

import pytest

from cuwheel._build.overrides import source_archs
from cuwheel._config.archs import parse_archs
from cuwheel._config.target import Override, Target
from cuwheel._toolchain.device.nvcc.toolkit import Nvcc
from plans import plan


def override(project, text):
    project.append("pyproject.toml", f"[[tool.cuwheel.extension.override]]\n{text}")


def built_macros(planned, source):
    return {name for name in planned.macros(source)[-1] if name.startswith("CUWHEEL_HAS_")}


def test_an_extensions_archs_yield_only_to_whoever_builds(tiny):
    tiny.option('archs = [86]\n[tool.cuwheel]\narchs = "20"')

    def archs(config=None, **env):
        return plan(tiny, config, **{"CUWHEEL_ARCHS": None} | env).cuda_archs("src/scale.cu")

    assert archs(TORCH_CUDA_ARCH_LIST="7.5") == [860]
    assert archs(CUWHEEL_ARCHS="80") == [800]
    assert archs({"archs": "89"}) == [890]
    tiny.replace("pyproject.toml", "[86]", '"86 91"')
    assert "sm_91, which archs of tiny._core asks for" in tiny.fail(CUWHEEL_ARCHS=None)


@pytest.mark.parametrize(
    ("wanted", "build", "archs", "macros"),
    [
        ("90a", "80 90+PTX", [900], "80 90 90A"),
        ("80 90a", "86", [800], "80 86"),
        ("80+PTX", "90", [800], "80 90"),
        ("90a", "80 86", None, "80 86"),
    ],
)
def test_an_override_is_built_where_the_build_has_its_generation(
    tiny, wanted, build, archs, macros
):
    tiny.write("src/special.cu", "")
    override(tiny, f'sources = ["src/spec*"]\narchs = "{wanted}"')
    planned = plan(tiny, CUWHEEL_ARCHS=build)
    if archs:
        assert planned.cuda_archs("src/special.cu") == archs
    else:
        assert "src/special.cu" not in planned.linked_sources("cuda")
        assert "leaving out src/special.cu" in planned.log
    expected = {f"CUWHEEL_HAS_SM{arch}" for arch in macros.split()}
    assert (
        built_macros(planned, "src/scale.cu") == built_macros(planned, "src/module.cpp") == expected
    )
    assert not built_macros(planned, "src/cpu.cpp")


def test_an_overrides_flags_reach_its_sources_alone(tiny):
    tiny.option('define-macros = ["A=1", "B=1"]')
    override(tiny, 'sources = ["src/scale.cu", "./src/module.cpp"]\nDefine_Macros = ["A=2"]')
    override(tiny, 'sources = ["**/s*.cu"]\nnvcc-args = ["-DC=3"]')
    override(tiny, 'sources = ["src/*.cpp"]\nextra-compile-args = ["-DC=4"]')
    planned = plan(tiny)
    for source, values in {
        "src/scale.cu": ["2", "1", "3"],
        "src/factor.cu": ["1", "1", None],
        "src/module.cpp": ["2", "1", "4"],
        "src/cpu.cpp": ["1", "1", "4"],
    }.items():
        assert all(list(map(macros.get, "ABC")) == values for macros in planned.macros(source))


def test_a_source_for_one_architecture_is_not_emulated(tiny):
    tiny.replace("pyproject.toml", 'cpu-sources = ["src/cpu.cpp"]', 'cpu = "emulate"')
    tiny.write("src/hopper.cu", "")
    override(tiny, 'sources = ["src/hopper.cu"]\narchs = "90a"')
    planned = plan(tiny)
    assert set(planned.linked_sources("cuda")) - set(planned.linked_sources("cpu")) == {
        "src/hopper.cu"
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('archs = "90a"', "Each override requires sources"),
        ('sources = ["src/tiny.h"]', "'src/tiny.h' in an override of tiny._core matches none"),
        ('sources = ["src/*.cu"]\nnvcc-arg = []', "Did you mean 'nvcc-args'?"),
        ('sources = ["src/*.cu"]\narchs = "native"', "by number"),
        ('sources = ["src/*.cu"]\narchs = "90f"', "cannot build sm_90f, which an override"),
        ('sources = ["src/*.cu"]\nnvcc-args = ["-arch=sm_90a"]', "holds -arch=sm_90a"),
    ],
)
def test_a_wrong_override_is_refused(tiny, text, message):
    override(tiny, text)
    assert message in tiny.fail()


def test_code_for_hopper_is_left_out_by_a_toolkit_without_suffixes(capsys):
    archs, hopper = parse_archs("90"), Override(("hopper.cu",), parse_archs("90a"))
    target = Target("k", ("plain.cu", "hopper.cu"), override=(hopper,))
    assert source_archs(target, archs, Nvcc("nvcc", "11.8", archs.real)) == {"plain.cu": archs}
    assert "requires CUDA 12" in capsys.readouterr().err
