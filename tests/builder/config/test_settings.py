import pytest

from cuwheel._config.pyproject import read_table, tomllib
from cuwheel._config.settings import merge_settings, warn_of_unknown_variables
from cuwheel._messages import UserError
from harness import REPOSITORY


def test_the_strongest_source_wins():
    config, table = {"archs": "75"}, {"archs": [86, "89"]}
    environ = {"CUWHEEL_ARCHS": "80", "CUDAARCHS": "90", "TORCH_CUDA_ARCH_LIST": "7.0"}
    for source, key, archs, origin in [
        (config, "archs", "75", "-Carchs"),
        (environ, "CUWHEEL_ARCHS", "80", "CUWHEEL_ARCHS"),
        (table, "archs", "86 89", "[tool.cuwheel]"),
        (environ, "CUDAARCHS", "90+PTX", "CUDAARCHS"),
        (environ, "TORCH_CUDA_ARCH_LIST", "70", "TORCH_CUDA_ARCH_LIST"),
    ]:
        settings = merge_settings(config, environ, table)
        assert (str(settings.archs), settings.origins["archs"]) == (archs, origin)
        del source[key]
    assert str(merge_settings(config, environ, table).archs) == "60 70 75 80 86 89 90+PTX"


def test_force_cpu_is_cuda_off():
    assert merge_settings({}, {"CUWHEEL_FORCE_CPU": "1"}, {"cuda": "require"}).cuda == "off"
    assert merge_settings({}, {"CUWHEEL_FORCE_CPU": "0"}, {}).cuda == "auto"


def test_case_spacing_quotes_and_toml_types_are_forgiven():
    environ = {"CUWHEEL_CUDA": ' "Require" ', "CUWHEEL_JOBS": ""}
    settings = merge_settings({"Build_Type": "DEBUG"}, environ, {"lto": False, "jobs": 3})
    assert (settings.cuda, settings.build_type) == ("require", "debug")
    assert (settings.lto, settings.jobs) == ("off", 3)


@pytest.mark.parametrize(
    ("config", "environ", "table", "message"),
    [
        ({"arch": "80"}, {}, {}, r"-Carch is unknown. Did you mean 'archs'\?"),
        ({}, {}, {"extensions": []}, r"Did you mean 'extension'\?"),
        ({}, {"CUWHEEL_CUDA": "requier"}, {}, r"CUWHEEL_CUDA .* Did you mean 'require'\?"),
        ({"lto": "on"}, {}, {"lto": "maybe"}, r"\[tool.cuwheel\] sets lto to 'maybe'"),
        ({}, {"CUWHEEL_JOBS": "0"}, {}, "CUWHEEL_JOBS sets jobs to '0'"),
        ({"toolkit-version": "~12"}, {}, {}, "a range such as"),
        ({}, {"CUWHEEL_FORCE_CPU": "1", "CUWHEEL_CUDA": "require"}, {}, "contradicts"),
    ],
)
def test_a_wrong_setting_names_its_source_and_the_cure(config, environ, table, message):
    with pytest.raises(UserError, match=message):
        merge_settings(config, environ, table)


def test_an_unknown_variable_only_warns(capsys):
    warn_of_unknown_variables({"CUWHEEL_ARCH": "80", "CUWHEEL_BACKEND": "cpu"})
    (warning,) = capsys.readouterr().err.splitlines()
    assert "CUWHEEL_ARCH is not a setting" in warning and "'CUWHEEL_ARCHS'" in warning


def test_the_table_is_read_past_a_byte_order_mark_and_crlf(tmp_path):
    (tmp_path / "pyproject.toml").write_bytes(b'\xef\xbb\xbf[tool.cuwheel]\r\nlto = "off"\r\n')
    assert read_table(tmp_path) == {"lto": "off"}


def test_single_brackets_are_explained(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.cuwheel.extension]\nname = "a"\n')
    with pytest.raises(UserError, match="double brackets"):
        read_table(tmp_path)


def test_the_root_repeats_the_builders_needs():
    root, builder = (
        tomllib.loads((REPOSITORY / folder / "pyproject.toml").read_text())
        for folder in (".", "builder")
    )
    repeated = [need for need in root["build-system"]["requires"] if "pybind11" not in need]
    # Its builds for Linux read no Windows binary.
    repeated = [need.removesuffix("; sys_platform == 'win32'") for need in repeated]
    assert repeated == builder["project"]["dependencies"]
