"""What PyTorch and CMake accept in their own variables."""

import pytest

from cuwheel._config.environment import flags_from
from cuwheel._config.settings import Settings, merge_settings
from cuwheel._messages import UserError
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.device.nvcc.flags import adopt_ccbin, for_nvcc
from harness import environment
from plans import plan


def settings(**environ):
    return merge_settings({}, environ, {})


@pytest.mark.parametrize(
    ("text", "archs"),
    [
        ("Ampere+Tegra", "87"),
        ("Ampere+Tegra+PTX", "87+PTX"),
        ("Ampere;Ampere+Tegra", "80 86+PTX 87"),
        ("Rubin", "107+PTX"),
        ("Kepler Kepler+Tesla", "35+PTX 37"),
        ("Maxwell+Tegra;Volta+Tegra;Blackwell+Tegra", "53 72 110"),
        ("10.7a+PTX 9.0a", "90a 107a+PTX"),
        ("native", "native"),
    ],
)
def test_pytorchs_names(text, archs):
    assert str(settings(TORCH_CUDA_ARCH_LIST=text).archs) == archs


def test_a_name_that_pytorch_lacks_is_refused():
    with pytest.raises(UserError, match=r"'hopper\+tegra' is not an architecture"):
        settings(TORCH_CUDA_ARCH_LIST="Hopper+Tegra")


@pytest.mark.parametrize("environ", [{"CUDAARCHS": "OFF"}, {"MAX_JOBS": "0"}, {"MAX_JOBS": "auto"}])
def test_a_value_that_leaves_the_choice_to_the_tool_counts_as_unset(environ):
    assert settings(**environ) == Settings()


@pytest.mark.parametrize("form", ["{}", '"{}"', "ccache '{}'"])
@pytest.mark.parametrize("flags", ["", "--use_fast_math -DA=1"])
def test_cudacxx_is_a_program_and_its_flags(tmp_path, form, flags):
    nvcc = tmp_path / "a toolkit" / "nvcc"
    nvcc.parent.mkdir()
    nvcc.touch(0o755)
    environ = {"CUDACXX": f"{form.format(nvcc)} {flags}", "NVCC_APPEND_FLAGS": "-w"}
    assert find.named(settings(**environ)) == (str(nvcc), "CUDACXX")
    assert for_nvcc(flags_from(environ), ["-G"], True)[1:] == [*flags.split(), "-G", "-w"]


def test_flags_in_cudacxx_meet_our_settings_as_others_do():
    environ = {"CUDACXX": "nvcc -ccbin g++-11 -arch=sm_80"}
    assert adopt_ccbin(settings(**environ), flags_from(environ)).host_compiler == ("g++-11",)
    with pytest.raises(UserError, match="CUDACXX holds -arch=sm_80"):
        for_nvcc(flags_from(environ), [], True)
    with pytest.raises(UserError, match=r"CUDACXX .* No closing quotation"):
        settings(CUDACXX="nvcc '-DA")


def test_flags_in_cudacxx_reach_the_build_unless_a_setting_names_the_toolkit(tiny):
    nvcc = next(find.search(environment())).nvcc
    cudacxx = f"{nvcc} -DFACTOR=7"
    for named, factor in ((None, "7"), (nvcc, None)):
        planned = plan(tiny, CUDACXX=cudacxx, CUWHEEL_TOOLKIT=named)
        assert {macros.get("FACTOR") for macros in planned.macros("src/scale.cu")} == {factor}


def test_cudatoolkit_root_is_a_list(tmp_path):
    (tmp_path / "nvcc").touch(0o755)
    found = find.named(settings(CUDAToolkit_ROOT=f"{tmp_path}/absent:{tmp_path}"))
    assert found.nvcc == f"{tmp_path}/nvcc"
