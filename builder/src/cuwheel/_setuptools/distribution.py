"""Adding our extensions, commands and checks to a project."""

from collections.abc import Mapping
from typing import Any

from setuptools import Distribution

from cuwheel._build.settings import load_settings
from cuwheel._config.target import Target
from cuwheel._messages import UserError, reported
from cuwheel._setuptools import build_ext
from cuwheel._setuptools.build_ext import BuildExt
from cuwheel._setuptools.extension import declared, from_table
from cuwheel._setuptools.lock import one_build_at_a_time
from cuwheel._setuptools.placement import ours
from cuwheel._setuptools.sdist import WithoutGeneratedFiles
from cuwheel._wheel import watched

_BUILDING = ("build", "build_ext", "bdist_wheel", "editable_wheel")

targets: dict[str, Target] = {}
"""The project's extensions, from which the backend learns what to fetch."""


def adopt(dist: Distribution, table: Mapping[str, Any]) -> None:
    if "run_commands" in vars(dist):
        return
    if listed := from_table(table, dist.ext_modules or []):
        dist.ext_modules = [*(dist.ext_modules or []), *listed]
    if not ours(dist):
        return
    vars(dist)["_cuwheel_began"] = watched.now()
    targets.update({ext.name: declared(ext) for ext in ours(dist)})
    names = [extension.name for extension in dist.ext_modules or []]
    for name in names:
        if names.count(name) > 1:
            raise UserError(f"The extension {name} is declared twice. Remove or rename one.")

    # The project's class comes first, so that what it does before calling super() still counts.
    theirs = dist.get_command_class("build_ext")
    if issubclass(BuildExt, theirs):
        dist.cmdclass["build_ext"] = BuildExt
    elif not issubclass(theirs, BuildExt):
        dist.cmdclass["build_ext"] = type("build_ext", (theirs, BuildExt), {})
    sdist = dist.get_command_class("sdist")
    dist.cmdclass["sdist"] = type("sdist", (WithoutGeneratedFiles, sdist), {})

    run = dist.run_commands

    def run_commands() -> None:
        with reported(), one_build_at_a_time():
            _prepare_for_target(dist)
            run()
            _check_all_built(dist)

    dist.run_commands = run_commands  # type: ignore[method-assign]


def _prepare_for_target(dist: Distribution) -> None:
    if {*_BUILDING, "develop", "install"}.isdisjoint(dist.commands):
        return
    if (settings := load_settings(build_ext.config_settings)).is_cross:
        from cuwheel._setuptools import cross

        cross.configure(dist, settings)


def _check_all_built(dist: Distribution) -> None:
    commands = [dist.get_command_obj(name) for name in dist.commands if name in _BUILDING]
    if not commands or any(getattr(command, "skip_build", False) for command in commands):
        return
    built = getattr(dist.get_command_obj("build_ext"), "_cuwheel_outputs", {})
    for extension in ours(dist):
        if extension.name not in built:
            raise UserError(
                f"{extension.name} was declared, but the project's own build commands never built "
                "it. Have them call super().run(), super().build_extensions() and "
                "super().build_extension(ext), or derive from cuwheel.BuildExt."
            )
