"""A PEP 517 backend: setuptools' own, with cuwheel's table and `-C` settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from setuptools import build_meta

from cuwheel._build.settings import load_settings
from cuwheel._config.pyproject import spelled
from cuwheel._config.settings import Settings
from cuwheel._messages import reported
from cuwheel._process import collect_garbage_rarely
from cuwheel._setuptools import build_ext, distribution, hook

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

_Config = Mapping[str, Any] | None
_SETUPTOOLS_KEYS = ("--build-option", "--global-option", "editable-mode", "quiet", "--quiet")


def _configure(config: _Config) -> dict[str, Any]:
    """Keep our settings for build_ext, and return setuptools' own."""
    collect_garbage_rarely()
    theirs = {k: v for k, v in (config or {}).items() if spelled(k) in _SETUPTOOLS_KEYS}
    build_ext.config_settings = {k: v for k, v in (config or {}).items() if k not in theirs}
    hook.attach()
    _load()
    return theirs


def _load() -> Settings:
    with reported():
        return load_settings(build_ext.config_settings)


def get_requires_for_build_wheel(config_settings: _Config = None) -> list[str]:
    from cuwheel._build.requirements import requirements

    requires = build_meta.get_requires_for_build_wheel(_configure(config_settings))
    with reported():
        return [*requires, *requirements(_load(), distribution.targets.values())]


get_requires_for_build_editable = get_requires_for_build_wheel


def get_requires_for_build_sdist(config_settings: _Config = None) -> list[str]:
    return build_meta.get_requires_for_build_sdist(_configure(config_settings))


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: _Config = None
) -> str:
    config = _configure(config_settings)
    return build_meta.prepare_metadata_for_build_wheel(metadata_directory, config)


prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel


def build_wheel(
    wheel_directory: str, config_settings: _Config = None, metadata_directory: str | None = None
) -> str:
    name = build_meta.build_wheel(wheel_directory, _configure(config_settings), metadata_directory)
    if (settings := _load()).is_cross:
        from cuwheel._setuptools.cross import check_wheel

        with reported():
            check_wheel(Path(wheel_directory, name), settings)
    return name


def build_editable(
    wheel_directory: str, config_settings: _Config = None, metadata_directory: str | None = None
) -> str:
    config = _configure(config_settings)
    return build_meta.build_editable(wheel_directory, config, metadata_directory)


def build_sdist(sdist_directory: str, config_settings: _Config = None) -> str:
    return build_meta.build_sdist(sdist_directory, _configure(config_settings))
